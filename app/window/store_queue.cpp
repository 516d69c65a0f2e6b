#include "app/window/store_queue.hpp"

#include "app/window/job_runner.hpp"

#include <condition_variable>
#include <deque>
#include <mutex>

namespace lutra {

/// The steps that wait. Projects share it, as one may outlive the queue.
class StoreQueue::Line {
public:
    /// Once the thread has ended, the step is dropped.
    void add(Step step) {
        const std::lock_guard lock(mutex_);
        if (!ended_) {
            steps_.push_back(std::move(step));
            ++unfinished_;
            waiting_.notify_one();
        }
    }

    void serve(const std::stop_token& stop) {
        std::unique_lock lock(mutex_);
        while (waiting_.wait(lock, stop, [this] { return !steps_.empty(); })) {
            Step step = std::move(steps_.front());
            steps_.pop_front();
            lock.unlock();
            step();
            step = nullptr;
            lock.lock();
            --unfinished_;
        }
        ended_ = true;
    }

    bool isBusy() {
        const std::lock_guard lock(mutex_);
        return unfinished_ > 0;
    }

private:
    std::mutex mutex_;
    std::condition_variable_any waiting_;
    std::deque<Step> steps_;
    int unfinished_ = 0;
    bool ended_ = false;
};

StoreQueue::StoreQueue()
    : line_(std::make_shared<Line>()), thread_([line = line_](const std::stop_token& stop) { line->serve(stop); }) {}

StoreQueue::~StoreQueue() = default;

std::shared_ptr<Project> StoreQueue::closingHere(std::shared_ptr<Project> project) const {
    Project* const same = project.get();
    return {same, [line = line_, owner = std::move(project)](Project*) mutable {
                line->add([closing = std::move(owner)] {});
            }};
}

bool StoreQueue::isBusy() const {
    return undelivered_ > 0 || line_->isBusy();
}

void StoreQueue::submit(std::function<Step()> task) {
    ++undelivered_;
    line_->add([this, task = std::move(task)] {
        Step outcome;
        try {
            outcome = task();
        } catch (const std::exception& error) {
            outcome = [this, message = QString::fromUtf8(error.what())] { emit failed(message); };
        }
        callOnThreadOf(*this, [this, outcome = std::move(outcome)] {
            --undelivered_;
            outcome();
        });
    });
}

} // namespace lutra
