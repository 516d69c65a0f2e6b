#include "app/window/job_runner.hpp"

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

namespace lutra {

void callOnThreadOf(QObject& receiver, std::function<void()> step) {
    // Qt's own lock orders the two threads too, but ThreadSanitizer cannot see into Qt.
    static std::mutex handOver;
    const std::lock_guard sending(handOver);
    auto call = [step = std::move(step)] {
        {
            const std::lock_guard receiving(handOver);
        }
        step();
    };
    QMetaObject::invokeMethod(&receiver, std::move(call), Qt::QueuedConnection);
}

/// A thread with a queue of one.
class JobRunner::Worker {
public:
    void replace(std::function<void()> next) {
        const std::lock_guard lock(mutex_);
        next_ = std::move(next);
        waiting_.notify_one();
    }

private:
    void serve(const std::stop_token& stop) {
        std::unique_lock lock(mutex_);
        while (waiting_.wait(lock, stop, [this] { return next_ != nullptr; })) {
            std::function<void()> current = std::exchange(next_, nullptr);
            lock.unlock();
            current();
            current = nullptr;
            lock.lock();
        }
    }

    std::mutex mutex_;
    std::condition_variable_any waiting_;
    std::function<void()> next_;
    std::jthread thread_{[this](const std::stop_token& stop) { serve(stop); }};
};

JobRunner::JobRunner(Priority priority, QObject* parent)
    : QObject(parent), priority_(priority), worker_(std::make_unique<Worker>()) {}

JobRunner::~JobRunner() {
    stop_.request_stop();
    worker_.reset();
}

void JobRunner::cancel() {
    stop_.request_stop();
    ++request_;
    if (busy_) {
        setBusy(false);
        emit cancelled();
    }
}

void JobRunner::finishEarly() {
    stop_.request_stop();
}

void JobRunner::submit(Task task) {
    stop_.request_stop();
    stop_ = {};
    // Whether a request is still the newest is decided on arrival, on the thread that makes requests.
    const auto post = [this, request = ++request_](Delivery delivery) {
        callOnThreadOf(*this, [this, request, delivery = std::move(delivery)] {
            if (request == request_) {
                delivery();
            }
        });
    };
    const auto report = [this, post, last = std::make_shared<std::chrono::steady_clock::time_point>()](double share) {
        constexpr std::chrono::milliseconds interval(40);
        if (const auto now = std::chrono::steady_clock::now(); now - *last >= interval) {
            *last = now;
            post([this, share] { emit progressed(share); });
        }
    };
    const Job job{.stop = stop_.get_token(), .progress = report, .background = priority_ == Priority::Background};
    worker_->replace([this, post, job, task = std::move(task)] {
        Delivery outcome;
        try {
            job.throwIfStopped();
            outcome = task(job);
        } catch (const Cancelled&) {
            outcome = [this] { emit cancelled(); };
        } catch (const std::bad_alloc&) {
            outcome = [this] { emit failed(tr("There is not enough memory for this.")); };
        } catch (const std::exception& error) {
            outcome = [this, message = QString::fromUtf8(error.what())] { emit failed(message); };
        }
        post([this, outcome] {
            setBusy(false);
            outcome();
        });
    });
    setBusy(true);
}

void JobRunner::setBusy(bool busy) {
    if (std::exchange(busy_, busy) != busy) {
        emit busyChanged(busy);
    }
}

} // namespace lutra
