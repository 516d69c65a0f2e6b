#pragma once

#include "core/base/job.hpp"

#include <QObject>

#include <memory>

namespace lutra {

/// Has `step` called later on the receiver's thread, unless the receiver has gone by then.
void callOnThreadOf(QObject& receiver, std::function<void()> step);

/// Runs one kind of work on a background thread. The newest request wins: starting one stops the one before, whose
/// answer is then never delivered. Work captures values and shared pointers only, never a widget or the Document.
class JobRunner : public QObject {
    Q_OBJECT

public:
    /// Edits go ahead of background work in the shared pool.
    enum class Priority { Interactive, Background };

    explicit JobRunner(Priority priority = Priority::Interactive, QObject* parent = nullptr);
    /// Stops the work and waits for it.
    ~JobRunner() override;

    /// Calls `work(job)` in the background, and then `done(result)` on this object's thread.
    /// If the work throws, `failed` is emitted instead.
    template <typename Work, typename Done>
    void start(Work work, Done done) {
        submit([work = std::move(work), done = std::move(done)](const Job& job) -> Delivery {
            const auto result = std::make_shared<decltype(work(job))>(work(job));
            return [done, result] { done(std::move(*result)); };
        });
    }

    /// Stops the work; nothing is delivered, and `cancelled` is emitted.
    void cancel();
    /// Asks the work to stop, but still delivers what it returns: for work that can end with the best so far.
    void finishEarly();
    bool isBusy() const { return busy_; }

signals:
    void busyChanged(bool busy);
    void progressed(double share);
    void failed(const QString& message);
    void cancelled();

private:
    using Delivery = std::function<void()>;
    using Task = std::function<Delivery(const Job&)>;
    class Worker;

    void submit(Task task);
    void setBusy(bool busy);

    Priority priority_;
    bool busy_ = false;
    quint64 request_ = 0;
    std::stop_source stop_;
    std::unique_ptr<Worker> worker_;
};

} // namespace lutra
