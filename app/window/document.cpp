#include "app/window/document.hpp"

#include "app/window/job_runner.hpp"
#include "core/store/project.hpp"

#include <QElapsedTimer>
#include <QTimer>
#include <QUndoStack>

#include <algorithm>

namespace lutra {

/// Undo and redo are the same swap.
class Document::Edit : public QUndoCommand {
public:
    Edit(Document& document, Snapshot other, const QString& text, QString gesture)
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
        setObsolete(other_.state == document_.state());
        return true;
    }

private:
    Document& document_;
    Snapshot other_;
    QString gesture_;
    QElapsedTimer age_;
};

Document::Document(QObject* parent)
    : QObject(parent), undoStack_(new QUndoStack(this)), keepTimer_(new QTimer(this)),
      runner_(std::make_unique<JobRunner>()) {
    constexpr int keepDelayMilliseconds = 400;
    keepTimer_->setSingleShot(true);
    keepTimer_->setInterval(keepDelayMilliseconds);
    connect(keepTimer_, &QTimer::timeout, this, [this] { project_->keepUnsaved(state()); });
    connect(runner_.get(), &JobRunner::cancelled, this, &Document::evaluated);
    connect(runner_.get(), &JobRunner::failed, this, [this](const QString& message) {
        evaluationError_ = message;
        emit evaluated();
    });
}

Document::~Document() = default;

void Document::open(std::shared_ptr<Project> project, const ProjectState& state, std::optional<DataSet> data) {
    runner_->cancel();
    keepTimer_->stop();
    undoStack_->clear();
    project_ = std::move(project);
    current_ = {state, isOpen() ? std::make_shared<const Evaluator>(project_->model(), std::move(data)) : nullptr};
    savedState_ = isOpen() ? project_->savedState() : state;
    selection_.clear();
    comparisons_.clear();
    evaluation_ = {};
    uncorrected_.reset();
    freshness_ = Freshness::Stale;
    evaluationError_.clear();
    emit changed({true, true, true, true, true, true});
    emit selectionChanged();
    emit reportsChanged();
    evaluateAgain();
}

const Metric* Document::headlineMetric() const {
    if (!hasData()) {
        return nullptr;
    }
    const std::vector<const Metric*> allowed = metricsFor(*evaluator()->data());
    const auto chosen = std::find(allowed.begin(), allowed.end(), findMetric(state().headlineMetric));
    return chosen != allowed.end() ? *chosen : allowed.front();
}

bool Document::isModified() const {
    const auto holdsResults = [this] { return !project_->sweeps().empty() || !project_->reports().empty(); };
    return isOpen() && (state() != savedState_ || (project_->isDraft() && holdsResults()));
}

void Document::markSaved() {
    keepTimer_->stop();
    savedState_ = state();
    undoStack_->setClean();
    emit saved();
}

void Document::setDesign(const Design& design, const QString& text, const QString& gesture) {
    Snapshot next = current_;
    next.state.design = design;
    push(std::move(next), text, gesture);
}

void Document::setBudget(const Budget& budget) {
    Snapshot next = current_;
    next.state.budget = budget;
    push(std::move(next), tr("Set the budget"));
}

void Document::setHeadlineMetric(const std::string& id) {
    Snapshot next = current_;
    next.state.headlineMetric = id;
    push(std::move(next), tr("Choose the metric"));
}

void Document::setEmbedsData(bool embeds) {
    Snapshot next = current_;
    next.state.embedData = embeds;
    push(std::move(next), embeds ? tr("Embed the data") : tr("Link the data"));
}

void Document::attachData(const DataSource& source, DataSet data, Hash hash) {
    Snapshot next{state(), std::make_shared<const Evaluator>(project_->model(), std::move(data))};
    next.state.data = source;
    next.state.dataHash = hash;
    push(std::move(next), tr("Attach data"));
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
    const auto score = [this](Evaluation hardware) {
        if (hasData()) {
            const auto work = [evaluator = evaluator(), design = design()](const Job& job) {
                return evaluator->evaluate(design, job, {.intervals = true});
            };
            runner_->start(work, [this](Evaluation whole) { accept(std::move(whole), Freshness::Current); });
        }
        accept(std::move(hardware), hasData() ? Freshness::Hardware : Freshness::Current);
    };
    // The estimate is shown first, since emulating a large data set takes far longer.
    if (isOpen()) {
        runner_->start(
            [evaluator = evaluator(), design = design()](const Job&) { return evaluator->estimateOnly(design); },
            score);
    }
    emit evaluated();
}

void Document::setComparisons(std::vector<Comparison> comparisons) {
    comparisons_ = std::move(comparisons);
    if (uncorrected_) {
        evaluation_.estimate = std::make_shared<const Estimate>(corrected(*uncorrected_, comparisons_));
        emit evaluated();
    }
}

void Document::push(Snapshot next, const QString& text, const QString& gesture) {
    if (isOpen() && (next.state != state() || next.evaluator != evaluator())) {
        undoStack_->push(new Edit(*this, std::move(next), text, gesture));
    }
}

// NOLINTNEXTLINE(bugprone-exception-escape): it is an edit, and no container swaps by it.
void Document::swap(Snapshot& other) {
    std::swap(current_, other);
    const Change change{.design = design() != other.state.design,
                        .numbers = design().numericHash() != other.state.design.numericHash(),
                        .data = evaluator() != other.evaluator,
                        .budget = state().budget != other.state.budget,
                        .metric = state().headlineMetric != other.state.headlineMetric};
    if (change.data) {
        evaluation_.floatScores.clear();
        evaluation_.fixedScores.clear();
        evaluation_.losses.clear();
    }
    keepTimer_->start();
    if (change.design || change.data) {
        evaluateAgain();
    }
    emit changed(change);
}

void Document::accept(Evaluation evaluation, Freshness freshness) {
    if (freshness == Freshness::Hardware) {
        evaluation.floatScores = std::move(evaluation_.floatScores);
        evaluation.fixedScores = std::move(evaluation_.fixedScores);
        evaluation.losses = std::move(evaluation_.losses);
    }
    evaluation_ = std::move(evaluation);
    freshness_ = freshness;
    uncorrected_ = evaluation_.estimate;
    setComparisons(std::move(comparisons_));
}

} // namespace lutra
