#pragma once

#include "app/window/document.hpp"
#include "app/window/job_runner.hpp"
#include "core/project/store/records.hpp"

#include <QElapsedTimer>
#include <QPointer>

#include <set>

namespace lutra {

class ClusterController;
class ExploreView;
class JobList;
class ResultFeed;
class Shell;
class SweepDialog;
struct JobCard;
struct SweepSpec;

/// Starts, pauses, resumes and cancels sweeps on this machine. A paused sweep is just one that lacks points and has not
/// been cancelled, so it is found again after a restart or a crash.
class SweepController : public QObject {
    Q_OBJECT

public:
    SweepController(Shell& shell, ExploreView& view, ResultFeed& feed, ClusterController& cluster);

    /// Stops the sweep if it is running, and no longer offers to resume it. Its results stay.
    void abandon(const SweepRecord& sweep);

private:
    void follow(const Document::Change& change);
    void openDialog();
    void startFromDialog();
    void resume(const SweepRecord& sweep);
    void run(const SweepSpec& spec);
    void setAbandoned(const SweepRecord& sweep, bool abandoned);
    bool isRunning(const SweepRecord& sweep) const;
    JobCard runningCard();
    void showCards();

    Shell& shell_;
    Document& document_;
    ResultFeed& feed_;
    ClusterController& cluster_;
    JobList& cards_;
    QPointer<SweepDialog> dialog_;
    /// Their keys among the project's view values. Nothing until those have been read.
    std::optional<std::set<std::string>> abandoned_;

    /// Of the sweep that is running, or ran last.
    SweepRecord current_;
    double share_ = 0;
    /// The first share that was reported, and the time since.
    double firstShare_ = 0;
    QElapsedTimer clock_;
    JobRunner reader_;
    JobRunner pacer_;
    JobRunner runner_{JobRunner::Priority::Background};
};

} // namespace lutra
