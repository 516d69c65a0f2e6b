#pragma once

#include "app/window/document.hpp"
#include "app/window/job_runner.hpp"
#include "core/explore/cluster/cluster_watch.hpp"

#include <QTimer>

namespace lutra {

class ExploreView;
class JobList;
class ResultFeed;
class Shell;
struct JobCard;

/// Sends sweeps and syntheses to Slurm, and follows the jobs of the open project, whichever program sent them.
class ClusterController : public QObject {
    Q_OBJECT

public:
    ClusterController(Shell& shell, ExploreView& view, ResultFeed& feed);

    void submitSweep(const SweepSpec& spec, const ClusterSettings& settings);
    void askToSynthesise(const std::vector<MarkedDesign>& designs);

    /// False while the project's jobs are being read, or one is on its way.
    bool knowsJobs() const { return !isListing_ && submitting_ == 0; }
    /// Whether a job is at work on this sweep.
    bool isAt(const SweepRecord& sweep) const;

signals:
    void jobsChanged();
    void sweepCancelled(const lutra::SweepRecord& sweep);

private:
    using Command = std::function<void(ClusterWatch&, const Job&)>;

    void follow(const Document::Change& change);
    void submit(Command command);
    void send(Command command);
    void work();
    void take(const ClusterWatch::News& news);
    JobCard cardOf(const ClusterWatch::Entry& job);
    void showCards();

    Shell& shell_;
    Document& document_;
    ResultFeed& feed_;
    JobList& cards_;
    /// Only the runner's thread uses it.
    std::shared_ptr<ClusterWatch> watch_;
    std::vector<Command> commands_;
    std::vector<ClusterWatch::Entry> jobs_;
    bool isListing_ = false;
    int submitting_ = 0;
    QTimer nextPoll_;
    JobRunner runner_{JobRunner::Priority::Background};
};

} // namespace lutra
