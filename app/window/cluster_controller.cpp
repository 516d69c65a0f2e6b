#include "app/window/cluster_controller.hpp"

#include "app/window/result_feed.hpp"
#include "app/window/shell.hpp"
#include "widgets/explore/explore_view.hpp"
#include "widgets/explore/job_list.hpp"
#include "widgets/explore/slurm_form.hpp"
#include "widgets/theme/labels.hpp"

#include <algorithm>
#include <utility>

namespace lutra {

ClusterController::ClusterController(Shell& shell, ExploreView& view, ResultFeed& feed)
    : shell_(shell), document_(shell.document()), feed_(feed), cards_(view.addJobList()) {
    nextPoll_.setSingleShot(true);
    connect(&nextPoll_, &QTimer::timeout, this, &ClusterController::work);
    connect(&document_, &Document::changed, this, &ClusterController::follow);
    connect(&runner_, &JobRunner::failed, this, [this](const QString& message) {
        isListing_ = false;
        submitting_ = 0;
        shell_.showError(message);
        showCards();
    });
}

void ClusterController::follow(const Document::Change& change) {
    if (!change.project) {
        return;
    }
    runner_.cancel();
    nextPoll_.stop();
    commands_.clear();
    jobs_.clear();
    submitting_ = 0;
    isListing_ = document_.isOpen();
    watch_ = document_.isOpen() ? std::make_shared<ClusterWatch>(document_.project()) : nullptr;
    if (watch_) {
        send([](ClusterWatch& watch, const Job&) { watch.pickUp(); });
    }
    showCards();
}

void ClusterController::submitSweep(const SweepSpec& spec, const ClusterSettings& settings) {
    submit([evaluator = document_.evaluator(), state = document_.state(), spec, settings](
               ClusterWatch& watch, const Job& job) { watch.submitSweep(*evaluator, state, spec, settings, job); });
}

void ClusterController::askToSynthesise(const std::vector<MarkedDesign>& designs) {
    if (document_.project()->isDraft()) {
        shell_.showError(tr("Save the project first, in a folder that the cluster's nodes can reach."));
        return;
    }
    auto* dialog = new SynthesisDialog(static_cast<int>(designs.size()), &shell_);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(&document_, &Document::changed, dialog, &QDialog::reject);
    connect(dialog, &QDialog::accepted, this, [this, dialog, designs] {
        submit([designs, settings = dialog->settings()](ClusterWatch& watch, const Job& job) {
            watch.submitSynthesis(designs, settings, job);
        });
    });
    dialog->open();
}

bool ClusterController::isAt(const SweepRecord& sweep) const {
    return std::ranges::any_of(jobs_, [&](const ClusterWatch::Entry& job) {
        return !job.isOver && !sweep.definition.empty() && job.sweep.definition == sweep.definition &&
               job.sweep.data == sweep.data;
    });
}

void ClusterController::submit(Command command) {
    ++submitting_;
    send(std::move(command));
    showCards();
}

void ClusterController::send(Command command) {
    commands_.push_back(std::move(command));
    work();
}

/// One round: the user's commands if there are any, and else a look at each job.
void ClusterController::work() {
    if (runner_.isBusy()) {
        return;
    }
    nextPoll_.stop();
    const bool polls = commands_.empty();
    runner_.start(
        [watch = watch_, commands = std::exchange(commands_, {})](const Job& job) {
            for (const Command& command : commands) {
                command(*watch, job);
            }
            if (commands.empty()) {
                watch->poll(job);
            }
            return watch->takeNews();
        },
        [this, polls, submitted = submitting_](const ClusterWatch::News& news) {
            isListing_ = false;
            submitting_ -= submitted;
            if (submitted > 0) {
                // Points that other sweeps had computed have joined the new one.
                feed_.reload();
            }
            take(news);
            if (!commands_.empty()) {
                work();
            } else if (news.pause) {
                nextPoll_.start(polls ? *news.pause : std::chrono::milliseconds(0));
            }
        });
}

void ClusterController::take(const ClusterWatch::News& news) {
    jobs_ = news.jobs;
    for (const std::string& error : news.errors) {
        shell_.showError(toQString(error));
    }
    shell_.showNotices(news.notices);
    if (!news.results.empty()) {
        feed_.listener()(news.results);
    }
    if (news.reports > 0) {
        emit document_.reportsChanged();
    }
    for (const SweepRecord& sweep : news.cancelledSweeps) {
        emit sweepCancelled(sweep);
    }
    showCards();
}

JobCard ClusterController::cardOf(const ClusterWatch::Entry& job) {
    JobCard card{.title = tr("Slurm: %1").arg(toQString(job.title)), .status = toQString(job.status)};
    const auto button = [&](const char* name, const QString& text, const Command& command) {
        card.buttons.append({name, text, [this, command] { send(command); }});
    };
    if (job.isOver) {
        button("closeJob", tr("Close"),
               [folder = job.folder](ClusterWatch& watch, const Job&) { watch.forget(folder); });
    } else {
        card.share = job.share;
        button("cancelJob", tr("Cancel"),
               [folder = job.folder](ClusterWatch& watch, const Job& asking) { watch.cancel(folder, asking); });
    }
    return card;
}

void ClusterController::showCards() {
    QList<JobCard> cards;
    for (const ClusterWatch::Entry& job : jobs_) {
        cards.append(cardOf(job));
    }
    if (submitting_ > 0) {
        cards.append({.title = tr("Slurm"), .status = tr("Submitting…")});
    }
    cards_.setCards(cards);
    emit jobsChanged();
}

} // namespace lutra
