#pragma once

#include "core/explore/evaluation/evaluator.hpp"
#include "core/hardware/estimate/correction.hpp"
#include "core/project/store/project_state.hpp"
#include "core/read/model_source.hpp"

namespace lutra {

class Project;

/// A model, its data, a design and perhaps a project: all that a user's verb works on. It is a value, cheap to copy, so
/// a background job takes its own. Changing it changes no file. The other headers of this folder hold the other verbs.
class Workbench {
public:
    /// Whether the emulator keeps each layer's outputs, so that the next design starts from the first changed layer.
    enum class Use { OneDesign, ManyDesigns };

    /// A model file, or a project with its saved state and its reports. No data is read yet.
    /// `weights` is for a JSON model.
    static Workbench open(const std::filesystem::path& path, const std::filesystem::path& weights = {},
                          Use use = Use::ManyDesigns);
    Workbench(ModelSource files, Use use);
    /// `data` is what `state.data` describes, if it has been loaded. This reads nothing from the project.
    Workbench(std::shared_ptr<Project> project, ProjectState state, std::optional<DataSet> data = {});

    const Model& model() const { return evaluator_->model(); }
    ModelSource modelSource() const;
    /// Null for a bare model.
    const std::shared_ptr<Project>& project() const { return project_; }
    /// A new one comes with each data set, working point, anomaly score and cut.
    const std::shared_ptr<const Evaluator>& evaluator() const { return evaluator_; }
    const std::optional<DataSet>& data() const { return evaluator_->data(); }
    const ProjectState& state() const { return state_; }
    const Design& design() const { return state_.design; }
    /// The chosen metric if the data allows it, and else the data's first. Null without data.
    const Metric* headlineMetric() const;

    /// A design with another anomaly score or cut brings another model(), and for another score the data is read again.
    /// If either fails, it throws an Error and changes nothing.
    void setDesign(Design design, const Job& job = {});
    void setBudget(const Budget& budget) { state_.budget = budget; }
    void setHeadlineMetric(std::string id) { state_.headlineMetric = std::move(id); }
    void setWorkingPoint(const WorkingPoint& point);
    void setUse(Use use) { use_ = use; }
    void setEmbedsData(bool embeds) { state_.embedData = embeds; }
    /// Throws an Error unless the name suits C++, Verilog and VHDL.
    void setExportOptions(ExportOptions options);

    /// Reads data, in place of any that was there. Returns what the user should be told.
    Notices loadData(const DataSource& source, const Job& job = {});
    /// Reads the data that the project was saved with, if it has any. Throws MissingData.
    Notices loadSavedData(const Job& job = {});
    /// Takes data that has been read from `source`. `hash` is data.hash().
    void setData(const DataSource& source, DataSet data, Hash hash);

    /// The project's reports, each beside the estimate of its design. They correct every estimate.
    const std::vector<Comparison>& comparisons() const { return comparisons_; }
    void setComparisons(std::vector<Comparison> comparisons) { comparisons_ = std::move(comparisons); }
    /// One of the evaluator's evaluations, with its estimate corrected.
    Evaluation withReports(Evaluation evaluation) const;

    /// What the design comes to for every layer, and the notices of its Plan and Schedule.
    std::vector<EffectiveSetting> settings(Notices& notices) const;
    /// Plan, Schedule and Estimate; nothing is emulated.
    Evaluation estimate(const Job& job = {}) const;
    /// Plan, scores and losses; nothing is estimated.
    Evaluation score(const ScoreOptions& options = {}, const Job& job = {}) const;
    /// Both of the above, at quick effort. There is no estimate if the back end refuses the design.
    Evaluation evaluate(const ScoreOptions& options = {}, const Job& job = {}) const;
    /// One array an output. All that need data throw an Error without it.
    std::vector<Array> predict(Notices& notices, const Job& job = {}) const;
    std::vector<Array> predictInFloat(const Job& job = {}) const;

    /// Throws an Error without data.
    const DataSet& requireData() const;

private:
    void useData(std::optional<DataSet> data, const std::shared_ptr<const Model>& model = {});

    /// Null where the project holds them.
    std::shared_ptr<const ModelSource> files_;
    std::shared_ptr<Project> project_;
    ProjectState state_;
    Use use_ = Use::ManyDesigns;
    std::shared_ptr<const Evaluator> evaluator_;
    std::vector<Comparison> comparisons_;
};

/// Whether Workbench::open takes this path for a project.
bool namesProject(const std::filesystem::path& path);

} // namespace lutra
