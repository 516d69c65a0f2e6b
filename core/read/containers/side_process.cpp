#include "core/read/containers/side_process.hpp"

#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

namespace lutra {
namespace {

[[noreturn]] void failToStart(int error) {
    fail("no process could be started to read it: {}", std::generic_category().message(error));
}

/// Leaves the copy none of the program's files, and lets it die at once and in silence.
void cutLoose(int socket) {
    for (int file = 0; file < socket; ++file) {
        close(file);
    }
    closefrom(socket + 1);
    prctl(PR_SET_DUMPABLE, 0);
    for (const int fatal : {SIGSEGV, SIGBUS, SIGFPE, SIGABRT, SIGVTALRM}) {
        std::signal(fatal, SIG_DFL);
    }
    // An interrupt at the terminal is the program's to handle.
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGINT);
    sigprocmask(SIG_SETMASK, &blocked, nullptr);
}

} // namespace

void Wire::carryBytes(void* bytes, std::size_t count, bool sending) const {
    for (char* next = static_cast<char*>(bytes); count > 0;) {
        const ssize_t done = sending ? ::send(socket_, next, count, MSG_NOSIGNAL) : recv(socket_, next, count, 0);
        if (done > 0) {
            next += done;
            count -= static_cast<std::size_t>(done);
        } else if (done == 0 || errno != EINTR) {
            throw Broken();
        }
    }
}

SideProcess::SideProcess(double cpuSeconds, std::string failure) : failure_(std::move(failure)) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
        failToStart(errno);
    }
    process_ = fork();
    if (process_ == 0) {
        serve(ends[1], cpuSeconds);
    }
    const int error = errno;
    socket_ = ends[0];
    close(ends[1]);
    if (process_ < 0) {
        close(socket_);
        failToStart(error);
    }
}

SideProcess::~SideProcess() {
    kill(process_, SIGKILL);
    close(socket_);
    waitpid(process_, nullptr, 0);
}

void SideProcess::serve(int socket, double cpuSeconds) {
    cutLoose(socket);
    Wire wire(socket);
    try {
        while (true) {
            const auto request = wire.receive<Request>();
            allowCpuSeconds(cpuSeconds);
            try {
                request(wire);
            } catch (const Error& error) {
                wire.send(std::string(error.what()));
            } catch (const std::bad_alloc&) {
                wire.send(std::string("there is not enough memory to read it"));
            }
        }
    } catch (...) {
        _exit(0);
    }
}

void allowCpuSeconds(double seconds) {
    const itimerval limit{.it_value = {.tv_sec = static_cast<time_t>(seconds), .tv_usec = 1}};
    setitimer(ITIMER_VIRTUAL, &limit, nullptr);
}

} // namespace lutra
