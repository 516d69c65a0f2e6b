#pragma once

#include <csignal>
#include <functional>
#include <sys/wait.h>
#include <unistd.h>

namespace lutra::testing {

/// A copy of this process that runs `body`. It has no threads, so its jobs must ask for one. It is killed at the end
/// of the scope.
class ChildProcess {
public:
    explicit ChildProcess(const std::function<void()>& body) : id_(fork()) {
        if (id_ == 0) {
            try {
                body();
            } catch (...) {
                _exit(1);
            }
            _exit(0);
        }
    }
    ~ChildProcess() { end(SIGKILL); }
    ChildProcess(const ChildProcess&) = delete;
    ChildProcess& operator=(const ChildProcess&) = delete;

    /// Sends a signal, or none for 0, and waits for the end. Returns the exit code, or 128 plus the fatal signal.
    int end(int signal = 0) {
        if (id_ > 0) {
            kill(id_, signal);
            waitpid(id_, &status_, 0);
            id_ = 0;
        }
        return WIFEXITED(status_) ? WEXITSTATUS(status_) : 128 + WTERMSIG(status_);
    }

private:
    pid_t id_;
    int status_ = 0;
};

} // namespace lutra::testing
