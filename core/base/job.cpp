#include "core/base/job.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include <pthread.h>

namespace lutra {
namespace {

int coreCount() {
    static const int cores = std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
    return cores;
}

/// One call of parallelFor. The pool's mutex guards `freeWorkers`, `helping` and `failure`.
struct Loop {
    std::size_t count;
    const Job& job;
    const std::function<void(std::size_t, int)>& body;
    std::atomic<std::size_t> next = 0;
    std::vector<int> freeWorkers;
    int helping = 0;
    std::exception_ptr failure;

    bool wantsHelp() const { return !freeWorkers.empty() && next < count; }
};

class Pool {
public:
    static Pool& shared() {
        static Pool pool;
        // A forked copy, such as a worker of Python's multiprocessing, has none of the threads, and would wait for
        // them.
        [[maybe_unused]] static const int once = pthread_atfork(nullptr, nullptr, [] { std::construct_at(&pool); });
        return pool;
    }

    void run(Loop& loop) {
        const int urgency = loop.job.background ? 0 : 1;
        std::unique_lock lock(mutex_);
        while (threads_.size() < loop.freeWorkers.size()) {
            threads_.emplace_back([this](const std::stop_token& stop) { serve(stop); });
        }
        loops_.push_back(&loop);
        urgentLoops_ += urgency;
        lock.unlock();
        changed_.notify_all();

        while (step(loop, 0)) {
        }

        lock.lock();
        std::erase(loops_, &loop);
        urgentLoops_ -= urgency;
        changed_.wait(lock, [&] { return loop.helping == 0; });
    }

private:
    /// Runs one index; false when none is left.
    bool step(Loop& loop, int worker) {
        const std::size_t index = loop.next++;
        if (index >= loop.count) {
            return false;
        }
        try {
            loop.job.throwIfStopped();
            loop.body(index, worker);
            if (worker == 0) {
                loop.job.report(static_cast<double>(index + 1) / static_cast<double>(loop.count));
            }
        } catch (...) {
            const std::lock_guard lock(mutex_);
            loop.failure = loop.failure ? loop.failure : std::current_exception();
            loop.next = loop.count;
        }
        return true;
    }

    Loop* mostUrgent() const {
        Loop* best = nullptr;
        for (Loop* loop : loops_) {
            if (loop->wantsHelp() && (best == nullptr || (best->job.background && !loop->job.background))) {
                best = loop;
            }
        }
        return best;
    }

    void serve(const std::stop_token& stop) {
        std::unique_lock lock(mutex_);
        Loop* loop = nullptr;
        while (changed_.wait(lock, stop, [&] { return (loop = mostUrgent()) != nullptr; })) {
            const int worker = loop->freeWorkers.back();
            loop->freeWorkers.pop_back();
            ++loop->helping;
            lock.unlock();
            while (step(*loop, worker) && !(loop->job.background && urgentLoops_ > 0)) {
            }
            lock.lock();
            loop->freeWorkers.push_back(worker);
            --loop->helping;
            changed_.notify_all();
        }
    }

    std::mutex mutex_;
    std::condition_variable_any changed_;
    std::vector<Loop*> loops_;
    std::atomic<int> urgentLoops_ = 0;
    // Last, so that the threads are joined before the members that they use are destroyed.
    std::vector<std::jthread> threads_;
};

} // namespace

void Job::throwIfStopped() const {
    if (stop.stop_requested()) {
        throw Cancelled();
    }
}

void Job::report(double share) const {
    if (progress) {
        progress(share);
    }
}

Job Job::part(double from, double to) const {
    Job step = *this;
    if (progress) {
        step.progress = [whole = progress, from, to](double share) { whole(from + share * (to - from)); };
    }
    return step;
}

Job Job::quiet() const {
    return {.stop = stop, .threads = threads, .background = background};
}

int Job::workers() const {
    constexpr int mostThreads = 1024;
    return threads > 0 ? std::min(threads, mostThreads) : coreCount();
}

void parallelFor(std::size_t count, const Job& job, const std::function<void(std::size_t, int)>& body) {
    const int workers = static_cast<int>(std::min<std::size_t>(job.workers(), count));
    if (workers <= 1) {
        for (std::size_t index = 0; index < count; ++index) {
            job.throwIfStopped();
            body(index, 0);
            job.report(static_cast<double>(index + 1) / static_cast<double>(count));
        }
        return;
    }
    Loop loop{.count = count, .job = job, .body = body};
    for (int worker = workers - 1; worker > 0; --worker) {
        loop.freeWorkers.push_back(worker);
    }
    Pool::shared().run(loop);
    if (loop.failure) {
        std::rethrow_exception(loop.failure);
    }
    job.report(1);
}

} // namespace lutra
