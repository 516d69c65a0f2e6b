#include "app/window/trigger_controller.hpp"

#include "app/window/shell.hpp"
#include "core/project/store/project.hpp"
#include "core/workbench/trigger.hpp"
#include "widgets/theme/labels.hpp"
#include "widgets/trigger/trigger_view.hpp"

#include <algorithm>

namespace lutra {
namespace {

constexpr const char* turnOnColumnKey = "trigger.column";
constexpr const char* turnOnBinsKey = "trigger.bins";

} // namespace

TriggerController::TriggerController(Shell& shell)
    : QObject(&shell), shell_(shell), document_(shell.document()), view_(new TriggerView) {
    shell.addTab(Shell::Tab::Trigger, view_);
    shell.watch(reporting_, tr("Finding the thresholds"));
    shell.watch(listing_, tr("Listing the columns"));
    shell.watch(binning_, tr("Filling the bins"));
    connect(&reporting_, &JobRunner::failed, this, [this](const QString& message) { view_->clear(message); });
    connect(&reporting_, &JobRunner::cancelled, this, [this] {
        if (!isDue_) {
            view_->clear(tr("This was cancelled. It starts again with the next edit."));
        }
    });
    connect(&listing_, &JobRunner::failed, view_, &TriggerView::clearTurnOn);
    connect(&binning_, &JobRunner::failed, view_, &TriggerView::clearTurnOn);
    connect(&binning_, &JobRunner::cancelled, this, [this] {
        if (!isDue_) {
            view_->clearTurnOn(tr("This was cancelled."));
        }
    });
    connect(&document_, &Document::changed, this, &TriggerController::follow);
    connect(&document_, &Document::evaluated, this, &TriggerController::reportIfDue);
    connect(&document_, &Document::saved, this, &TriggerController::keepChoice);
    connect(view_, &TriggerView::shown, this, &TriggerController::reportIfDue);
    connect(view_, &TriggerView::workingPointTyped, this, &TriggerController::readWorkingPoint);
    connect(view_, &TriggerView::turnOnChosen, this, &TriggerController::drawTurnOn);
    connect(view_, &TriggerView::dataRequested, this, [this] { emit shell_.dataRequested({}); });
}

void TriggerController::follow(const Document::Change& change) {
    if (!change.data && !change.numbers) {
        return;
    }
    isDue_ = true;
    report_.reset();
    reporting_.cancel();
    binning_.cancel();
    const ProjectState& state = document_.state();
    view_->setWorkingPoint(toQString(toString(state.workingPoint)));
    if (change.project || state.data != source_ || state.dataHash != dataHash_) {
        source_ = state.data;
        dataHash_ = state.dataHash;
        column_.reset();
        listing_.cancel();
        areColumnsListed_ = false;
        view_->clear(tr("Finding the thresholds…"));
    }
    if (change.project) {
        restoreChoice();
    }
    if (!document_.hasData() || !document_.bench().data()->labels) {
        isDue_ = false;
        view_->clear(tr("Attach data with labels to see thresholds, rates and efficiencies."), true);
        return;
    }
    view_->setOutdated();
    reportIfDue();
}

void TriggerController::readWorkingPoint(const QString& text) {
    try {
        const WorkingPoint point = parseWorkingPoint(text.toStdString(), document_.state().workingPoint);
        if (point != document_.state().workingPoint) {
            document_.setWorkingPoint(point);
        }
    } catch (const Error& error) {
        shell_.showError(toQString(error.what()));
    }
    view_->setWorkingPoint(toQString(toString(document_.state().workingPoint)));
}

void TriggerController::reportIfDue() {
    // The scoreboard goes first.
    const bool isScored =
        document_.freshness() == Document::Freshness::Current || !document_.evaluationError().isEmpty();
    if (!isDue_ || !isScored || !view_->isVisible()) {
        return;
    }
    isDue_ = false;
    reporting_.start([bench = document_.bench()](
                         const Job& job) { return std::make_shared<const TriggerReport>(reportTrigger(bench, job)); },
                     [this](std::shared_ptr<const TriggerReport> report) {
                         report_ = std::move(report);
                         view_->setReport(report_);
                         listColumns();
                         drawTurnOn();
                     });
}

void TriggerController::listColumns() {
    if (std::exchange(areColumnsListed_, true)) {
        return;
    }
    listing_.start([bench = document_.bench()](const Job& job) { return turnOnColumns(bench, job); },
                   [this](const std::vector<std::string>& names) {
                       QStringList shown;
                       std::ranges::transform(names, std::back_inserter(shown), toQString);
                       const bool hadChoice = !view_->column().isEmpty();
                       view_->offerColumns(shown);
                       if (!hadChoice) {
                           drawTurnOn();
                       }
                   });
}

void TriggerController::drawTurnOn() {
    if (!report_) {
        return;
    }
    const std::string name = view_->column().toStdString();
    if (name.empty()) {
        binning_.cancel();
        view_->clearTurnOn(tr("Choose a column below."));
        return;
    }
    binning_.start(
        [name, bins = view_->bins().toStdString(), bench = document_.bench(), report = report_,
         known = column_](const Job& job) {
            const Binning binning = parseBinning(bins);
            const auto column = known && known->name == name
                                    ? known
                                    : std::make_shared<const ColumnValues>(
                                          ColumnValues{name, turnOnValues(bench, parseArraySource(name), job.quiet())});
            return std::pair(
                column, std::make_shared<const TurnOn>(turnOnOf(bench, *report, name, column->values, binning, job)));
        },
        [this](const auto& drawn) {
            column_ = drawn.first;
            view_->setTurnOn(drawn.second);
        });
}

void TriggerController::keepChoice() {
    document_.store([column = view_->column().toStdString(), bins = view_->bins().toStdString()](Project& project) {
        project.setViewValues({{turnOnColumnKey, column}, {turnOnBinsKey, bins}});
    });
}

void TriggerController::restoreChoice() {
    view_->chooseColumn({}, {});
    document_.store([](const Project& project) { return project.viewValues(); },
                    [this](auto values) {
                        view_->chooseColumn(toQString(values[turnOnColumnKey]), toQString(values[turnOnBinsKey]));
                        drawTurnOn();
                    });
}

} // namespace lutra
