#pragma once

#include <QObject>

#include <functional>
#include <memory>
#include <thread>

namespace lutra {

class Project;

/// The thread on which the window reads and writes project files, so that a slow disk or another program's lock never
/// freezes it. Unlike a JobRunner it does all that it is given, in order.
class StoreQueue : public QObject {
    Q_OBJECT

public:
    StoreQueue();
    /// Finishes the work, but delivers no more.
    ~StoreQueue() override;

    /// Calls `work()` in the background, and then `done(result)` on this object's thread.
    /// If the work throws, `failed` is emitted instead.
    template <typename Work, typename Done>
    void post(Work work, Done done) {
        submit([work = std::move(work), done = std::move(done)]() -> Step {
            const auto result = std::make_shared<decltype(work())>(work());
            return [done, result] { done(std::move(*result)); };
        });
    }
    /// The same project, closed by this queue whoever lets go of it last. Any thread may call this.
    std::shared_ptr<Project> closingHere(std::shared_ptr<Project> project) const;
    bool isBusy() const;

signals:
    void failed(const QString& message);

private:
    using Step = std::function<void()>;
    class Line;

    void submit(std::function<Step()> task);

    std::shared_ptr<Line> line_;
    int undelivered_ = 0;
    std::jthread thread_;
};

} // namespace lutra
