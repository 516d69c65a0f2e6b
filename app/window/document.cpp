#include "app/window/document.hpp"

#include "app/window/job_runner.hpp"
#include "core/model/anomaly_score.hpp"
#include "core/project/store/project.hpp"
#include "core/workbench/types.hpp"

#include <QElapsedTimer>
#include <QTimer>
#include <QUndoStack>

#include <algorithm>
#include <utility>

namespace lutra {
namespace {

void takeNewNotices(Notices& notices, const Notices& more) {
    for (const std::string& notice : more) {
        if (std::ranges::count(notices, notice) == 0) {
            notices.push_back(notice);
        }
    }
}

} // namespace

/// Undo and redo are the same swap.
class Document::Edit : public QUndoCommand {
public:
    Edit(Document& document, Workbench other, const QString& text, QString gesture)
        : QUndoCommand(text), document_(document), other_(std::move(other)), gesture_(std::move(gesture)) {
        age_.start();
    }

    void undo() override { document_.swap(other_); }
    void redo() override { document_.swap(other_); }
    int id() const override { return gesture_.isEmpty() ? -1 : 0; }

    bool mergeWith(const QUndoCommand* later) override {
        constexpr int pauseMilliseconds = 1000;
        if (static_cast<const Edit*>(later)->gesture_ != gesture_ || age_.restart() > pauseMilliseconds) {
            return false;
        }
        setObsolete(other_.state() == document_.state());
        return true;
    }

private:
    Document& document_;
    Workbench other_;
    QString gesture_;
    QElapsedTimer age_;
};

Document::Document(QObject* parent)
    : QObject(parent), undoStack_(new QUndoStack(this)), keepTimer_(new QTimer(this)),
      runner_(std::make_unique<JobRunner>()), estimator_(std::make_unique<JobRunner>(JobRunner::Priority::Background)),
      scoreChanger_(std::make_unique<JobRunner>()) {
    constexpr int keepDelayMilliseconds = 400;
    keepTimer_->setSingleShot(true);
    keepTimer_->setInterval(keepDelayMilliseconds);
    connect(keepTimer_, &QTimer::timeout, this, &Document::keepEdits);
    auto* signOfLife = new QTimer(this);
    connect(signOfLife, &QTimer::timeout, this, &Document::keepEdits);
    signOfLife->start(keepingInterval);
    connect(runner_.get(), &JobRunner::cancelled, this, &Document::evaluated);
    connect(runner_.get(), &JobRunner::failed, this, [this](const QString& message) {
        evaluationError_ = message;
        emit evaluated();
    });
    connect(estimator_.get(), &JobRunner::cancelled, this, &Document::evaluated);
    connect(estimator_.get(), &JobRunner::failed, this, [this](const QString& message) {
        refusal_ = message;
        isEstimateCurrent_ = false;
        takeEstimate(nullptr);
    });
}

Document::~Document() {
    undoStack_->disconnect();
    undoStack_->clear();
}

void Document::open(std::shared_ptr<Project> project, const ProjectState& state, std::optional<DataSet> data) {
    runner_->cancel();
    estimator_->cancel();
    scoreChanger_->cancel();
    lossLimits_.clear();
    keepTimer_->stop();
    undoStack_->clear();
    savedState_ = project ? project->savedState() : state;
    bench_.reset();
    if (project) {
        bench_.emplace(std::move(project), state, std::move(data));
    }
    startAfresh();
}

void Document::startAfresh() {
    ++openings_;
    selection_.clear();
    evaluation_ = {};
    uncorrected_.reset();
    freshness_ = Freshness::Stale;
    evaluationError_.clear();
    isEstimateCurrent_ = false;
    refusal_.clear();
    emit changed({true, true, true, true, true, true});
    emit selectionChanged();
    emit reportsChanged();
    evaluateAgain();
}

void Document::store(std::function<void(Project&)> work) {
    store(
        [work = std::move(work)](Project& project) {
            work(project);
            return true;
        },
        [](bool) {});
}

void Document::keepEdits() {
    store([state = state()](Project& project) { project.keepUnsaved(state); });
}

const ProjectState& Document::state() const {
    return isOpen() ? bench_->state() : savedState_;
}

const Metric* Document::headlineMetric() const {
    return isOpen() ? bench_->headlineMetric() : nullptr;
}

bool Document::isModified() const {
    return isOpen() && (state() != savedState_ || (project()->isDraft() && project()->holdsResults()));
}

void Document::markSaved() {
    keepTimer_->stop();
    savedState_ = state();
    // Older edits may still have been on their way.
    keepEdits();
    undoStack_->setClean();
    emit saved();
}

void Document::setDesign(const Design& design, const QString& text, const QString& gesture) {
    if (!isOpen() || addedScoreOf(design) == model().score) {
        edit([&](Workbench& bench) { bench.setDesign(design); }, text, gesture);
        return;
    }
    scoreChanger_->start(
        [before = bench(), design](const Job& job) {
            Workbench next = before;
            next.setDesign(design, job);
            return next;
        },
        [this, text](const Workbench& next) { edit([&](Workbench& bench) { bench = next; }, text); });
}

void Document::setBudget(const Budget& budget) {
    edit([&](Workbench& bench) { bench.setBudget(budget); }, tr("Set the budget"));
}

void Document::setExportOptions(const ExportOptions& options) {
    edit([&](Workbench& bench) { bench.setExportOptions(options); }, tr("Set the export's options"));
}

void Document::setHeadlineMetric(const std::string& id) {
    edit([&](Workbench& bench) { bench.setHeadlineMetric(id); }, tr("Choose the metric"));
}

void Document::setWorkingPoint(const WorkingPoint& point) {
    edit([&](Workbench& bench) { bench.setWorkingPoint(point); }, tr("Set the working point"));
}

void Document::setEmbedsData(bool embeds) {
    edit([&](Workbench& bench) { bench.setEmbedsData(embeds); }, embeds ? tr("Embed the data") : tr("Link the data"));
}

void Document::attachData(const DataSource& source, DataSet data, Hash hash) {
    edit([&](Workbench& bench) { bench.setData(source, std::move(data), hash); }, tr("Attach data"));
}

void Document::replaceModel(const Workbench& next) {
    const Workbench own(storeQueue_.closingHere(next.project()), next.state(), next.data());
    edit([&](Workbench& bench) { bench = own; }, tr("Replace the model"));
}

void Document::select(std::vector<LayerId> layers) {
    std::sort(layers.begin(), layers.end());
    layers.erase(std::unique(layers.begin(), layers.end()), layers.end());
    if (layers != selection_) {
        selection_ = std::move(layers);
        emit selectionChanged();
    }
}

void Document::evaluateAgain() {
    freshness_ = Freshness::Stale;
    evaluationError_.clear();
    isEstimateCurrent_ = false;
    refusal_.clear();
    // An HLS estimate is shown first, since emulating a large data set takes far longer. A netlist may take longer
    // still.
    if (isOpen()) {
        runner_->start(
            [evaluator = evaluator(), design = design()](const Job& job) {
                return targetOf(design).isVerilog() ? evaluator->outlined(design)
                                                    : evaluator->estimateOnly(design, job, GraphEffort::Quick);
            },
            [this](Evaluation hardware) { acceptHardware(std::move(hardware)); });
    }
    estimator_->cancel();
    emit evaluated();
}

void Document::scoreOrSettle() {
    const auto work = [unsettled = bench()](const Job& job) {
        Workbench bench = unsettled;
        const Notices notices = settleTypes(bench, job);
        if (bench.design() != unsettled.design()) {
            return Evaluation{.design = bench.design(), .notices = notices};
        }
        return bench.evaluator()->scoreOnly(bench.design(), job, {.intervals = true});
    };
    runner_->start(work, [this](Evaluation result) {
        if (result.plan) {
            acceptScores(std::move(result));
        } else {
            takeSettled(result.design, result.notices);
        }
    });
}

// This is no edit: it follows from the data, and would follow again after an undo or from the file as it is saved.
void Document::takeSettled(const Design& design, const Notices& notices) {
    if (state() == savedState_) {
        savedState_.design = design;
    } else {
        keepTimer_->start();
    }
    bench_->setDesign(design);
    evaluateAgain();
    emit changed({.design = true, .numbers = true, .settled = true});
    if (!notices.empty()) {
        emit settled(notices);
    }
}

void Document::setLossLimits(LossLimits limits) {
    if (std::exchange(lossLimits_, std::move(limits)) != lossLimits_) {
        emit evaluated();
    }
}

std::vector<Comparison> Document::comparisons() const {
    return isOpen() ? bench_->comparisons() : std::vector<Comparison>();
}

void Document::setComparisons(std::vector<Comparison> comparisons) {
    if (isOpen()) {
        bench_->setComparisons(std::move(comparisons));
        if (uncorrected_) {
            takeEstimate(uncorrected_);
        }
    }
}

void Document::edit(const std::function<void(Workbench&)>& change, const QString& text, const QString& gesture) {
    if (!isOpen()) {
        return;
    }
    Workbench next = bench();
    change(next);
    if (next.state() != state() || next.evaluator() != evaluator()) {
        undoStack_->push(new Edit(*this, std::move(next), text, gesture));
    }
}

// NOLINTNEXTLINE(bugprone-exception-escape): it is an edit, and no container swaps by it.
void Document::swap(Workbench& other) {
    scoreChanger_->cancel();
    if (other.project() != project()) {
        runner_->cancel();
        estimator_->cancel();
        std::swap(bench_.value(), other);
        keepTimer_->start();
        startAfresh();
        return;
    }
    // Reports are stored as they come, and are no part of an edit.
    other.setComparisons(comparisons());
    const bool hasOtherLayers = other.model().score != model().score;
    if (hasOtherLayers) {
        // Nothing that goes by the numbers of the old layers may outlive them.
        runner_->cancel();
        estimator_->cancel();
        select({});
        evaluation_ = {};
        uncorrected_.reset();
        freshness_ = Freshness::Stale;
        isEstimateCurrent_ = false;
    }
    std::swap(bench_.value(), other);
    const Change change{.design = design() != other.state().design,
                        .numbers = design().numericHash() != other.state().design.numericHash(),
                        .data = evaluator() != other.evaluator(),
                        .budget = state().budget != other.state().budget,
                        .metric = state().headlineMetric != other.state().headlineMetric,
                        .exportOptions = state().exportOptions != other.state().exportOptions,
                        .layers = hasOtherLayers};
    if (change.data) {
        evaluation_.floatScores.clear();
        evaluation_.fixedScores.clear();
        evaluation_.losses.clear();
    }
    keepTimer_->start();
    if (hasOtherLayers) {
        emit changed(change);
        evaluateAgain();
        return;
    }
    if (change.design || change.data) {
        evaluateAgain();
    }
    emit changed(change);
}

// The scores of the design before stay in view until their successors come, and so does its estimate.
void Document::acceptHardware(Evaluation hardware) {
    if (hasData()) {
        scoreOrSettle();
        hardware.floatScores = std::move(evaluation_.floatScores);
        hardware.fixedScores = std::move(evaluation_.fixedScores);
        hardware.losses = std::move(evaluation_.losses);
    }
    freshness_ = hasData() ? Freshness::Hardware : Freshness::Current;
    isEstimateCurrent_ = hardware.estimate != nullptr;
    if (!hardware.estimate || hardware.estimate->isQuick) {
        estimateFurther(hardware.estimate ? GraphEffort::Full : GraphEffort::Quick);
    }
    evaluation_ = std::move(hardware);
    takeEstimate(isEstimateCurrent_ ? evaluation_.estimate : uncorrected_);
}

void Document::acceptScores(Evaluation scores) {
    evaluation_.floatScores = std::move(scores.floatScores);
    evaluation_.fixedScores = std::move(scores.fixedScores);
    evaluation_.losses = std::move(scores.losses);
    takeNewNotices(evaluation_.notices, scores.notices);
    freshness_ = Freshness::Current;
    emit evaluated();
}

void Document::estimateFurther(GraphEffort effort) {
    estimator_->start([evaluator = evaluator(), design = design(),
                       effort](const Job& job) { return evaluator->estimateOnly(design, job, effort); },
                      [this](const Evaluation& hardware) {
                          if (hardware.estimate->isQuick) {
                              estimateFurther(GraphEffort::Full);
                          }
                          takeNewNotices(evaluation_.notices, hardware.notices);
                          isEstimateCurrent_ = true;
                          takeEstimate(hardware.estimate);
                      });
}

void Document::takeEstimate(std::shared_ptr<const Estimate> estimate) {
    uncorrected_ = std::move(estimate);
    evaluation_.estimate = uncorrected_;
    evaluation_ = bench().withReports(std::move(evaluation_));
    emit evaluated();
}

} // namespace lutra
