#pragma once

#include <cstddef>
#include <exception>
#include <functional>
#include <stop_token>

namespace lutra {

/// Thrown by a call whose Job was stopped.
class Cancelled : public std::exception {
public:
    const char* what() const noexcept override { return "cancelled"; }
};

/// How a long call is stopped, watched and spread over threads.
struct Job {
    std::stop_token stop;
    /// Gets the share done, from 0 to 1, on the calling thread.
    std::function<void(double)> progress;
    /// The most threads to use; 0 means every core.
    int threads = 0;
    /// The pool serves background jobs, such as sweeps, only while no other job waits.
    bool background = false;

    void throwIfStopped() const;
    void report(double share) const;
    /// The same job for a step that covers the given part of its progress.
    Job part(double from, double to) const;
    /// The same job without progress reports, for calls made inside a loop that reports by itself.
    Job quiet() const;
    /// The number of threads that parallelFor may use, at least 1.
    int workers() const;
};

/// Runs `body(index, worker)` for each index below `count`, on the caller and the shared pool, and reports progress.
/// `worker` is below `job.workers()`, and no two bodies of this call run with the same one at once.
/// Calls may nest. The first exception ends the loop and is rethrown.
void parallelFor(std::size_t count, const Job& job, const std::function<void(std::size_t, int)>& body);

} // namespace lutra
