#include "core/read/data/columns/column_reader.hpp"

#include "core/base/resources.hpp"
#include "core/read/containers/side_process.hpp"

#include <nlohmann/json.hpp>

#include <array>
#include <csignal>
#include <cstdlib>

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace lutra {
namespace fs = std::filesystem;
namespace {

std::string variable(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

/// Where packaging/setup.sh installs the libraries.
fs::path usersEnvironment() {
    const fs::path cache = variable("XDG_CACHE_HOME");
    return (cache.empty() ? fs::path(variable("HOME")) / ".cache" : cache) / "lutra/venv";
}

/// The first is the .deb's, or in a build tree a link to that of the user who built it.
std::vector<std::string> pythonsToTry() {
    if (const std::string chosen = variable("LUTRA_PYTHON"); !chosen.empty()) {
        return {chosen};
    }
    std::error_code ignored;
    const fs::path prefix = fs::read_symlink("/proc/self/exe", ignored).parent_path().parent_path();
    return {prefix / "lib/lutra/venv/bin/python", usersEnvironment() / "bin/python", "python3"};
}

const char* nameOf(ColumnFormat format) {
    return format == ColumnFormat::Root ? "ROOT" : "Parquet";
}

[[noreturn]] void explainInstalling(ColumnFormat format) {
    const std::string chosen = variable("LUTRA_PYTHON");
    const std::string remedy =
        chosen.empty()
            ? fmt::format("no Python with them was found. Install them with `python3 -m venv {0} && "
                          "{0}/bin/pip install uproot pyarrow`, or set LUTRA_PYTHON to a Python that has them",
                          usersEnvironment().string())
            : fmt::format("LUTRA_PYTHON names no Python with them. Install them with `{} -m pip install "
                          "uproot pyarrow`",
                          chosen);
    fail("{} files are read by the Python packages {} and awkward, and {}", nameOf(format),
         format == ColumnFormat::Root ? "uproot" : "pyarrow", remedy);
}

} // namespace

class ColumnReader::Python {
public:
    /// A program that cannot be started is like one that ends at once.
    Python(std::string program, ColumnFormat format) {
        std::array<int, 2> ends{};
        if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
            fail("no process could be started to read it: {}", std::generic_category().message(errno));
        }
        socket_ = ends[0];
        std::array<std::string, 3> words{"-c", std::string(resource("python/read_columns.py")), nameOf(format)};
        std::array<char*, 5> command{program.data(), words[0].data(), words[1].data(), words[2].data(), nullptr};
        posix_spawn_file_actions_t actions;
        posix_spawn_file_actions_init(&actions);
        posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
        posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
        posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
        // In a group of its own, since an interrupt at the terminal is the program's to handle.
        posix_spawnattr_t attributes;
        posix_spawnattr_init(&attributes);
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
        if (posix_spawnp(&process_, program.c_str(), &actions, &attributes, command.data(), environ) != 0) {
            process_ = 0;
        }
        posix_spawnattr_destroy(&attributes);
        posix_spawn_file_actions_destroy(&actions);
        close(ends[1]);
    }
    Python(const Python&) = delete;
    Python& operator=(const Python&) = delete;

    ~Python() {
        close(socket_);
        if (process_ != 0) {
            kill(-process_, SIGKILL);
            waitpid(process_, nullptr, 0);
        }
    }

    /// False if the child has ended.
    bool converse(const Job& job, const std::function<void(Wire&)>& exchange) const {
        const std::stop_callback hangUp(job.stop, [this] { shutdown(socket_, SHUT_RDWR); });
        try {
            Wire wire(socket_);
            exchange(wire);
            return true;
        } catch (const Wire::Broken&) {
            job.throwIfStopped();
            return false;
        }
    }

    /// The script greets once it has found its libraries.
    static std::unique_ptr<Python> firstWithLibraries(ColumnFormat format, const Job& job) {
        for (const std::string& program : pythonsToTry()) {
            auto python = std::make_unique<Python>(program, format);
            if (python->converse(job, [](Wire& wire) { wire.receive<std::string>(); })) {
                return python;
            }
        }
        explainInstalling(format);
    }

private:
    int socket_ = -1;
    pid_t process_ = 0;
};

ColumnReader::ColumnReader() = default;
ColumnReader::~ColumnReader() = default;

void ColumnReader::ask(ColumnFormat format, const fs::path& file, const Json& request, const Job& job,
                       const Listener& listener) {
    // After a failure the child may be in the middle of an answer, so only one that has finished is kept.
    std::unique_ptr<Python> python = std::move(children_[format]);
    if (!python) {
        python = Python::firstWithLibraries(format, job);
    }
    const bool answered = python->converse(job, [&](Wire& wire) {
        wire.send(request.dump(-1, ' ', false, Json::error_handler_t::replace));
        wire.send(file.string());
        for (bool more = true; more;) {
            const Json answer = parseJson(wire.receive<std::string>());
            if (answer.contains("error")) {
                throw Error(answer.at("error").get<std::string>());
            }
            more = listener(answer, answer.contains("numbers") ? wire.receive<std::string>() : "");
        }
    });
    if (!answered) {
        fail("the Python that was reading it has ended; the file may be damaged, or the memory too small");
    }
    children_[format] = std::move(python);
}

Json ColumnReader::ask(ColumnFormat format, const fs::path& file, const Json& request, const Job& job) {
    Json result;
    ask(format, file, request, job, [&](const Json& answer, const std::string&) {
        result = answer;
        return false;
    });
    return result;
}

} // namespace lutra
