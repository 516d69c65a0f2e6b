#include "core/hardware/export/process.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"

#include <array>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <thread>

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace lutra {
namespace fs = std::filesystem;
namespace {

constexpr std::chrono::milliseconds pollTime{50};
constexpr std::chrono::seconds timeToEnd{2};
/// A program that never ends its line is cut off here, so that its output cannot fill the memory.
constexpr std::size_t longestLine = 1 << 16;

bool isExecutable(const fs::path& path) {
    std::error_code ignored;
    return fs::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
}

/// A running program in a process group of its own, which ends with this object.
class Child {
public:
    Child(const fs::path& program, std::vector<std::string> command, const fs::path& folder) {
        std::array<int, 2> ends{};
        if (pipe2(ends.data(), O_CLOEXEC) != 0) {
            fail("{} cannot be started: {}", program.string(), std::generic_category().message(errno));
        }
        const int error = spawn(program, command, folder, ends[1]);
        close(ends[1]);
        output_ = ends[0];
        if (error != 0) {
            close(output_);
            fail("{} cannot be started in {}: {}", program.string(), folder.string(),
                 std::generic_category().message(error));
        }
    }
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;

    ~Child() {
        close(output_);
        kill(-id_, SIGTERM);
        const auto deadline = std::chrono::steady_clock::now() + timeToEnd;
        while (!status() && std::chrono::steady_clock::now() < deadline) {
            std::this_thread::sleep_for(pollTime);
        }
        kill(-id_, SIGKILL);
        waitpid(id_, nullptr, 0);
    }

    /// Nothing while it runs. An ended program is not reaped yet, so that its group's id cannot pass to another.
    std::optional<int> status() const {
        siginfo_t info{};
        if (waitid(P_PID, static_cast<id_t>(id_), &info, WEXITED | WNOHANG | WNOWAIT) != 0) {
            return EXIT_FAILURE;
        }
        if (info.si_pid == 0) {
            return std::nullopt;
        }
        return info.si_code == CLD_EXITED ? info.si_status : 128 + info.si_status;
    }

    /// Appends what the program has printed, waiting a moment for it. Tells whether there was anything.
    bool readInto(std::string& text) const {
        pollfd request{.fd = output_, .events = POLLIN};
        if (poll(&request, 1, static_cast<int>(pollTime.count())) <= 0) {
            return false;
        }
        std::array<char, 4096> buffer{};
        const ssize_t count = read(output_, buffer.data(), buffer.size());
        if (count > 0) {
            text.append(buffer.data(), static_cast<std::size_t>(count));
        } else if (!status()) {
            std::this_thread::sleep_for(pollTime);
        }
        return count > 0;
    }

private:
    int spawn(const fs::path& program, std::vector<std::string>& command, const fs::path& folder, int output) {
        std::vector<char*> words;
        for (std::string& word : command) {
            words.push_back(word.data());
        }
        words.push_back(nullptr);
        posix_spawn_file_actions_t actions;
        posix_spawn_file_actions_init(&actions);
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
        posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
        posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
        posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
        sigset_t none;
        sigemptyset(&none);
        posix_spawnattr_t attributes;
        posix_spawnattr_init(&attributes);
        posix_spawnattr_setsigmask(&attributes, &none);
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
        const int error = posix_spawn(&id_, program.c_str(), &actions, &attributes, words.data(), environ);
        posix_spawnattr_destroy(&attributes);
        posix_spawn_file_actions_destroy(&actions);
        return error;
    }

    pid_t id_ = 0;
    int output_ = -1;
};

/// Passes on the complete lines, and keeps the rest.
void passLines(std::string& text, const LineSink& log) {
    std::string_view rest = text;
    for (std::size_t end = rest.find('\n'); end != std::string_view::npos; end = rest.find('\n')) {
        if (log) {
            log(rest.substr(0, end > 0 && rest[end - 1] == '\r' ? end - 1 : end));
        }
        rest.remove_prefix(end + 1);
    }
    text.erase(0, text.size() - rest.size());
}

} // namespace

void WatchedLog::operator()(std::string_view line) {
    for (const std::string_view word : words_) {
        if (found_.empty() && line.find(word) != std::string_view::npos) {
            found_ = line;
        }
    }
    if (log_) {
        log_(line);
    }
}

std::string WatchedLog::cause(int status) const {
    return found_.empty() ? fmt::format("exit status {}", status) : found_;
}

std::optional<fs::path> findProgram(const std::string& name) {
    if (name.find('/') != std::string::npos) {
        return isExecutable(name) ? std::optional(fs::absolute(name)) : std::nullopt;
    }
    const char* path = std::getenv("PATH");
    for (const std::string_view folder : split(path != nullptr ? path : "", ':')) {
        if (!folder.empty() && isExecutable(fs::path(folder) / name)) {
            return fs::absolute(fs::path(folder) / name);
        }
    }
    return std::nullopt;
}

int runProcess(const std::vector<std::string>& command, const fs::path& folder, const LineSink& log, const Job& job) {
    const bool isPath = command.front().find('/') != std::string::npos;
    const std::optional<fs::path> program = findProgram(isPath ? (folder / command.front()).string() : command.front());
    if (!program) {
        fail("the program {} was not found; install it, or put it on the PATH", command.front());
    }
    job.throwIfStopped();
    const Child child(*program, command, folder);
    std::string text;
    for (;;) {
        job.throwIfStopped();
        const std::optional<int> status = child.status();
        const bool ended = !child.readInto(text) && status;
        passLines(text, log);
        if (!text.empty() && (ended || text.size() > longestLine)) {
            passLines(text += '\n', log);
        }
        if (ended) {
            return *status;
        }
    }
}

} // namespace lutra
