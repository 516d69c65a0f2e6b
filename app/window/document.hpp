#pragma once

#include "app/window/store_queue.hpp"
#include "core/explore/search/loss_limit.hpp"
#include "core/workbench/workbench.hpp"

#include <QObject>

class QTimer;
class QUndoStack;

namespace lutra {

class JobRunner;
class Project;

/// The open project as the window sees it: its state, the undo stack, the selection and the latest evaluation.
/// Panels listen to it and never to each other. It lives as long as the window, while projects come and go.
class Document : public QObject {
    Q_OBJECT

public:
    /// What differs from before. Opening or closing a project sets them all, as does turning to another of its models.
    struct Change {
        bool project = false;
        bool design = false;
        /// The design changed in a way that can change bits.
        bool numbers = false;
        /// There is a new evaluator(), for other data or another working point.
        bool data = false;
        bool budget = false;
        bool metric = false;
        bool exportOptions = false;
        /// The design changed only because its default types were settled on the data.
        bool settled = false;
        /// The design has another anomaly score or cut, so model() has other layers.
        bool layers = false;
    };
    /// How much of evaluation() is of the current design and data. Its estimate may come later: see
    /// isEstimateCurrent().
    enum class Freshness { Stale, Hardware, Current };

    explicit Document(QObject* parent = nullptr);
    ~Document() override;

    /// `data` is what `state.data` describes, if it could be loaded. A null project closes the document.
    void open(std::shared_ptr<Project> project, const ProjectState& state, std::optional<DataSet> data);
    bool isOpen() const { return bench_.has_value(); }
    /// These three need an open project. A background job takes a copy of the workbench with it.
    const Workbench& bench() const { return bench_.value(); }
    const std::shared_ptr<const Evaluator>& evaluator() const { return bench().evaluator(); }
    const Model& model() const { return bench().model(); }
    /// Null while the document is closed.
    std::shared_ptr<Project> project() const { return isOpen() ? bench_->project() : nullptr; }
    bool hasData() const { return isOpen() && bench_->data().has_value(); }

    /// Calls `work(project)` on the store's thread, after all earlier work, and then `done(result)` here, unless the
    /// project has been closed by then. Errors reach the banner. Nothing happens while the document is closed.
    template <typename Work, typename Done>
    void store(Work work, Done done) {
        if (isOpen()) {
            storeQueue_.post([work = std::move(work), project = project()] { return work(*project); },
                             [this, done = std::move(done), opening = openings_](auto&& result) {
                                 if (opening == openings_) {
                                     done(std::forward<decltype(result)>(result));
                                 }
                             });
        }
    }
    /// The same for work without a result.
    void store(std::function<void(Project&)> work);
    StoreQueue& storeQueue() { return storeQueue_; }

    const ProjectState& state() const;
    const Design& design() const { return state().design; }
    /// The chosen metric if the data allows it, and else the data's first. Null without data.
    const Metric* headlineMetric() const;
    /// Whether closing would lose anything.
    bool isModified() const;
    /// Call it after saving the state.
    void markSaved();
    QUndoStack& undoStack() const { return *undoStack_; }

    /// Each edit is one undo step. Quick edits in a row with the same `gesture`, such as a drag's, merge into one.
    void setDesign(const Design& design, const QString& text, const QString& gesture = {});
    /// A design with another anomaly score or cut becomes current only when this runner has made it ready.
    JobRunner& scoreChanger() const { return *scoreChanger_; }
    void setBudget(const Budget& budget);
    void setHeadlineMetric(const std::string& id);
    void setWorkingPoint(const WorkingPoint& point);
    void setEmbedsData(bool embeds);
    void setExportOptions(const ExportOptions& options);
    /// `hash` is data.hash(), which is better worked out in the background with the loading.
    void attachData(const DataSource& source, DataSet data, Hash hash);
    /// `next` is the workbench with another of the project's models.
    void replaceModel(const Workbench& next);

    /// In the order of the model. None stands for the whole model.
    const std::vector<LayerId>& selection() const { return selection_; }
    void select(std::vector<LayerId> layers);

    /// The latest that is known, with its estimate corrected by reports. Its pointers are null until there is one.
    const Evaluation& evaluation() const { return evaluation_; }
    const std::shared_ptr<const Estimate>& uncorrectedEstimate() const { return uncorrected_; }
    Freshness freshness() const { return freshness_; }
    /// Why the current design could not be evaluated, or nothing.
    const QString& evaluationError() const { return evaluationError_; }
    JobRunner& evaluationRunner() const { return *runner_; }
    /// A netlist is counted, and adder graphs are searched, beside the scoring. A quick estimate counts as current.
    bool isEstimateCurrent() const { return isEstimateCurrent_; }
    /// Why the back end gives no figures for the current design, or nothing.
    const QString& refusal() const { return refusal_; }
    JobRunner& estimateRunner() const { return *estimator_; }
    void evaluateAgain();

    /// Those of the latest search. Setting them is no edit.
    const LossLimits& lossLimits() const { return lossLimits_; }
    void setLossLimits(LossLimits limits);

    /// The imported reports that correct the estimates.
    std::vector<Comparison> comparisons() const;
    void setComparisons(std::vector<Comparison> comparisons);

signals:
    void changed(const lutra::Document::Change& change);
    /// The evaluation, its freshness or its error has changed.
    void evaluated();
    /// What to tell the user of default types that have moved.
    void settled(const lutra::Notices& notices);
    void selectionChanged();
    void saved();
    /// Emit it after adding a report to the project or removing one.
    void reportsChanged();

private:
    class Edit;

    void edit(const std::function<void(Workbench&)>& change, const QString& text, const QString& gesture = {});
    void swap(Workbench& other);
    void startAfresh();
    void scoreOrSettle();
    void takeSettled(const Design& design, const Notices& notices);
    void keepEdits();
    void acceptHardware(Evaluation hardware);
    void acceptScores(Evaluation scores);
    void estimateFurther(GraphEffort effort);
    void takeEstimate(std::shared_ptr<const Estimate> estimate);

    /// First, so that it is there to close the project.
    StoreQueue storeQueue_;
    int openings_ = 0;
    /// What undo and redo swap.
    std::optional<Workbench> bench_;
    /// What the state would be if the document were opened anew.
    ProjectState savedState_;
    std::vector<LayerId> selection_;
    Evaluation evaluation_;
    std::shared_ptr<const Estimate> uncorrected_;
    Freshness freshness_ = Freshness::Stale;
    QString evaluationError_;
    bool isEstimateCurrent_ = false;
    QString refusal_;
    LossLimits lossLimits_;
    QUndoStack* undoStack_;
    QTimer* keepTimer_;
    std::unique_ptr<JobRunner> runner_;
    std::unique_ptr<JobRunner> estimator_;
    std::unique_ptr<JobRunner> scoreChanger_;
};

} // namespace lutra
