#include "app/cli/run.hpp"

#include <atomic>
#include <condition_variable>
#include <csignal>
#include <cstdio>
#include <iostream>
#include <thread>

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

namespace {

std::atomic<bool> interrupted = false;

/// The first signal stops the job in good order; a second ends the program at once.
extern "C" void onSignal(int number) {
    interrupted = true;
    std::signal(number, SIG_DFL);
}

/// A signal handler may not request a stop itself, so a thread passes it on.
std::jthread forwardSignals(std::stop_source& job) {
    std::signal(SIGINT, onSignal);
    std::signal(SIGTERM, onSignal);
    return std::jthread([&job](const std::stop_token& exiting) {
        std::mutex mutex;
        std::condition_variable_any wake;
        std::unique_lock lock(mutex);
        while (!exiting.stop_requested()) {
            if (wake.wait_for(lock, exiting, std::chrono::milliseconds(50), [] { return interrupted.load(); })) {
                job.request_stop();
                return;
            }
        }
    });
}

} // namespace

int main(int argc, char** argv) {
#ifdef SIGXFSZ
    // A limit on file sizes then fails the write, which is reported, in place of ending the program.
    std::signal(SIGXFSZ, SIG_IGN);
#endif
    std::stop_source stop;
    const std::jthread forwarder = forwardSignals(stop);
    lutra::cli::Console console(std::cout, std::cerr, isatty(fileno(stderr)) != 0, stop.get_token());
    return lutra::cli::run({argv + 1, argv + argc}, console);
}
