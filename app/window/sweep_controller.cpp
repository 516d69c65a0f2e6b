#include "app/window/sweep_controller.hpp"

#include "app/window/cluster_controller.hpp"
#include "app/window/result_feed.hpp"
#include "app/window/shell.hpp"
#include "core/workbench/exploring.hpp"
#include "widgets/explore/explore_view.hpp"
#include "widgets/explore/job_list.hpp"
#include "widgets/explore/sweep_dialog.hpp"
#include "widgets/theme/icons.hpp"
#include "widgets/theme/labels.hpp"

#include <QAction>

namespace lutra {
namespace {

constexpr std::string_view abandonedPrefix = "sweep.cancelled.";
constexpr int mostCards = 3;
/// A forecast from less than this is mostly wrong.
constexpr int leastTimedMilliseconds = 2000;

/// By what it computes, since a sweep has no id in its first moments.
std::string keyOf(const SweepRecord& sweep) {
    return std::string(abandonedPrefix) + toHex(Hasher().add(sweep.definition).add(sweep.data).value());
}

std::set<std::string> abandonedIn(const Project& project) {
    std::set<std::string> keys;
    for (const auto& [key, value] : project.viewValues()) {
        if (key.starts_with(abandonedPrefix) && value == "1") {
            keys.insert(key);
        }
    }
    return keys;
}

QString titleOf(const SweepRecord& sweep) {
    return SweepController::tr("Sweep of %1").arg(toQString(sweep.name));
}

} // namespace

SweepController::SweepController(Shell& shell, ExploreView& view, ResultFeed& feed, ClusterController& cluster)
    : shell_(shell), document_(shell.document()), feed_(feed), cluster_(cluster), cards_(view.addJobList()) {
    auto* action = new QAction(icon("sweep"), tr("S&weep…"), this);
    action->setObjectName("sweep");
    action->setIconText(tr("Sweep"));
    action->setToolTip(tr("Try every combination of some settings"));
    action->setShortcut(tr("Ctrl+Shift+W"));
    shell.addCommand(action, Shell::Menu::Explore, Shell::ToolBar::Work);
    shell.watch(runner_, tr("Sweeping"));
    connect(action, &QAction::triggered, this, &SweepController::openDialog);
    connect(&view, &ExploreView::sweepRequested, this, &SweepController::openDialog);
    connect(&view, &ExploreView::resumeRequested, this, &SweepController::resume);
    connect(&document_, &Document::changed, this, &SweepController::follow);
    connect(&feed, &ResultFeed::updated, this, &SweepController::showCards);
    connect(&cluster, &ClusterController::jobsChanged, this, &SweepController::showCards);
    connect(&cluster, &ClusterController::sweepCancelled, this, &SweepController::abandon);
    connect(&reader_, &JobRunner::failed, &shell, &Shell::showError);
    connect(&runner_, &JobRunner::failed, this, [this](const QString& message) {
        shell_.showError(tr("The sweep has stopped: %1").arg(message));
        showCards();
    });
    connect(&runner_, &JobRunner::cancelled, this, [this] {
        feed_.refresh();
        showCards();
    });
    connect(&runner_, &JobRunner::progressed, this, [this](double share) {
        if (!clock_.isValid()) {
            clock_.start();
            firstShare_ = share;
        }
        share_ = share;
        showCards();
    });
}

void SweepController::follow(const Document::Change& change) {
    if (change.data) {
        runner_.cancel();
        pacer_.cancel();
    }
    if (dialog_ && change.data) {
        dialog_->reject();
    }
    if (!change.project) {
        return;
    }
    delete dialog_;
    reader_.cancel();
    abandoned_.reset();
    current_ = {};
    if (document_.isOpen()) {
        reader_.start([project = document_.project()](const Job&) { return abandonedIn(*project); },
                      [this](std::set<std::string> keys) {
                          abandoned_ = std::move(keys);
                          showCards();
                      });
    }
    showCards();
}

void SweepController::openDialog() {
    if (!document_.hasData()) {
        shell_.offer(tr("A sweep scores each design on your data."), tr("Attach data…"),
                     [this] { emit shell_.dataRequested({}); });
        return;
    }
    if (!dialog_) {
        dialog_ = new SweepDialog(document_.evaluator()->sharedModel(), &shell_);
        connect(dialog_, &QDialog::accepted, this, &SweepController::startFromDialog);
    }
    dialog_->setContext(document_.design(), document_.selection(), document_.project()->isDraft());
    dialog_->open();
    pacer_.start([evaluator = document_.evaluator(),
                  design = document_.design()](const Job& job) { return measurePace(*evaluator, design, job); },
                 [this](const Pace& pace) { dialog_->setPace(pace, Job().workers()); });
}

void SweepController::startFromDialog() {
    try {
        const SweepSpec spec = dialog_->spec();
        if (const std::optional<ClusterSettings> settings = dialog_->cluster()) {
            const SweepRecord sweep{.definition = toText(spec), .data = document_.state().scoringKey()};
            if (isRunning(sweep)) {
                runner_.cancel();
            }
            cluster_.submitSweep(spec, *settings);
        } else {
            run(spec);
        }
        shell_.showTab(Shell::Tab::Explore);
        cards_.parentWidget()->setFocus();
    } catch (const Error& error) {
        shell_.showError(toQString(error.what()));
    }
}

void SweepController::resume(const SweepRecord& sweep) {
    try {
        if (!document_.hasData() || sweep.data != document_.state().scoringKey()) {
            fail("this sweep was begun on other data; attach that data to resume it, or start a new sweep");
        }
        run(parseSweepSpec(sweep.definition, document_.model(), sweep.weights));
    } catch (const Error& error) {
        shell_.showError(toQString(error.what()));
    }
}

void SweepController::run(const SweepSpec& spec) {
    const SweepRecord sweep{.name = spec.title(),
                            .definition = toText(spec),
                            .data = document_.state().scoringKey(),
                            .points = pointCount(spec)};
    if (cluster_.isAt(sweep)) {
        fail("this sweep is running on Slurm; cancel it there to go on with it here");
    }
    current_ = sweep;
    share_ = 0;
    clock_.invalidate();
    setAbandoned(sweep, false);
    runner_.start(
        [bench = document_.bench(), spec, listener = feed_.listener()](const Job& job) {
            Destination destination(bench);
            return sweepDesigns(bench, spec, destination, job, listener);
        },
        [this](SweepSummary summary) {
            if (summary.added == 0) {
                summary.notices.emplace_back("all points of this sweep were already among the results");
            } else if (summary.failed > 0) {
                summary.notices.push_back(
                    fmt::format("{} of {} points failed; the filter status=failed lists them with their reasons",
                                summary.failed, summary.added));
            }
            current_ = summary.sweep;
            shell_.showNotices(summary.notices);
            feed_.refresh();
            showCards();
        });
    showCards();
}

void SweepController::abandon(const SweepRecord& sweep) {
    setAbandoned(sweep, true);
    if (isRunning(sweep)) {
        runner_.cancel();
    }
    showCards();
}

void SweepController::setAbandoned(const SweepRecord& sweep, bool abandoned) {
    const std::string key = keyOf(sweep);
    if (!abandoned_ || (abandoned ? abandoned_->insert(key).second : abandoned_->erase(key) > 0)) {
        feed_.edit([key, abandoned](Project& project, ResultTable::Rows rows) {
            project.setViewValues({{key, abandoned ? "1" : "0"}});
            return rows;
        });
    }
}

bool SweepController::isRunning(const SweepRecord& sweep) const {
    return runner_.isBusy() && sweep.engine == engineVersion && keyOf(sweep) == keyOf(current_);
}

JobCard SweepController::runningCard() {
    std::int64_t finished = 0;
    for (const SweepRecord& sweep : feed_.results()->sweeps) {
        finished = isRunning(sweep) ? sweep.finished : finished;
    }
    QString status = tr("%L1 of %L2 points").arg(finished).arg(current_.points);
    if (clock_.isValid() && clock_.elapsed() >= leastTimedMilliseconds && share_ > firstShare_) {
        const double seconds = static_cast<double>(clock_.elapsed()) / 1000 * (1 - share_) / (share_ - firstShare_);
        status += tr(", %1 left").arg(toQString(describeDuration(seconds)));
    }
    return {titleOf(current_),
            status,
            std::max(share_, static_cast<double>(finished) / static_cast<double>(current_.points)),
            {{"pauseSweep", tr("Pause"), [this] { runner_.cancel(); }},
             {"cancelSweep", tr("Cancel"), [this] { abandon(current_); }}}};
}

void SweepController::showCards() {
    QList<JobCard> cards;
    if (runner_.isBusy()) {
        cards.append(runningCard());
    }
    const std::vector<SweepRecord>& sweeps = feed_.results()->sweeps;
    for (auto next = sweeps.rbegin(); next != sweeps.rend() && cards.size() < mostCards && cluster_.knowsJobs();
         ++next) {
        const SweepRecord& sweep = *next;
        // The feed is a moment behind a sweep that has just ended.
        const bool isComplete = sweep.finished >= sweep.points || sweep.id == current_.id;
        if (!isComplete && sweep.engine == engineVersion && sweep.model == document_.state().model &&
            sweep.data == document_.state().scoringKey() && !isRunning(sweep) && !cluster_.isAt(sweep) && abandoned_ &&
            !abandoned_->contains(keyOf(sweep))) {
            cards.append({titleOf(sweep),
                          tr("Paused at %L1 of %L2 points").arg(sweep.finished).arg(sweep.points),
                          static_cast<double>(sweep.finished) / static_cast<double>(sweep.points),
                          {{"resumeSweep", tr("Resume"), [this, sweep] { resume(sweep); }},
                           {"cancelSweep", tr("Cancel"), [this, sweep] { abandon(sweep); }}}});
        }
    }
    cards_.setCards(cards);
}

} // namespace lutra
