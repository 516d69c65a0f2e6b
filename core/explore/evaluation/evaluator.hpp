#pragma once

#include "core/compile/program/plan.hpp"
#include "core/hardware/estimate/estimate.hpp"
#include "core/hardware/schedule/schedule.hpp"
#include "core/model/model.hpp"
#include "core/run/emulator/overflows.hpp"
#include "core/run/metrics/metrics.hpp"

namespace lutra {

/// All that is known of one design: a value, cheap to copy.
struct Evaluation {
    Design design;
    std::shared_ptr<const Plan> plan;
    std::shared_ptr<const Schedule> schedule;
    /// Under the Verilog back end: what is counted and exported.
    std::shared_ptr<const Machine> machine;
    std::shared_ptr<const Estimate> estimate;
    /// These three have the same ids. They are empty without data.
    Scores floatScores;
    Scores fixedScores;
    std::map<std::string, Loss, std::less<>> losses;
    /// Of the Plan and the Schedule.
    Notices notices;
};

/// Evaluates designs of one model on one data set, and does no work twice: float runs once, and designs that differ
/// only in hardware settings share their Plan and scores. Any thread may call any method.
class Evaluator {
public:
    /// After an edit, only the first changed layer and those after it are emulated. `layerCacheBytes` replaces the
    /// emulator's budget for that; 0 suits a single design. Background jobs read this cache but add nothing to it.
    explicit Evaluator(std::shared_ptr<const Model> model, std::optional<DataSet> data = {},
                       std::optional<std::size_t> layerCacheBytes = {});
    /// The same model and data at another working point. The two share all that they have worked out.
    Evaluator(const Evaluator& other, const WorkingPoint& point);
    ~Evaluator();
    Evaluator(const Evaluator&) = delete;
    Evaluator& operator=(const Evaluator&) = delete;

    const Model& model() const { return *model_; }
    const std::shared_ptr<const Model>& sharedModel() const { return model_; }
    const std::optional<DataSet>& data() const { return data_; }

    /// Throws an Error if the design cannot be built or the data does not allow a chosen metric.
    Evaluation evaluate(const Design& design, const Job& job = {}, const ScoreOptions& options = {},
                        GraphEffort effort = GraphEffort::Full) const;
    /// Plan, Schedule and Estimate; nothing is emulated. Throws an Error if the back end refuses the design.
    Evaluation estimateOnly(const Design& design, const Job& job = {}, GraphEffort effort = GraphEffort::Full) const;
    /// As evaluate, at quick effort. If the back end refuses the design, there is a notice in place of the Estimate.
    Evaluation glance(const Design& design, const Job& job = {}, const ScoreOptions& options = {}) const;
    /// Plan and the outline of the Schedule, which no back end refuses.
    Evaluation outlined(const Design& design) const;
    /// Plan, scores and losses; nothing is scheduled or estimated.
    Evaluation scoreOnly(const Design& design, const Job& job = {}, const ScoreOptions& options = {}) const;

    std::shared_ptr<const Plan> plan(const Design& design) const;
    /// The model as its framework computes it.
    const Program& exactProgram() const;
    /// One array an output. Both throw an Error without data.
    std::vector<Array> floatOutputs(const Job& job = {}) const;
    std::vector<Array> fixedOutputs(const Design& design, const Job& job = {}) const;
    /// The same for computeScores and rocCurves. Outputs that are too large to keep come as derived arrays.
    std::vector<Array> floatOutputsToScore(const Job& job = {}) const;
    std::vector<Array> fixedOutputsToScore(const Design& design, const Job& job = {}) const;
    /// Such outputs, with the overflows behind them. It keeps no layers for the next design.
    CountedRun countedRun(const Design& design, const Job& job = {}) const;
    /// The function of that name in diagnosis/settle.hpp.
    Design movedDefaults(const Job& job = {}) const;
    /// How often the emulator has run.
    std::size_t emulations() const;

private:
    struct Caches;

    bool keepsOutputs() const;
    std::shared_ptr<const Program> sharedExactProgram() const;
    Evaluation planned(const Design& design) const;
    void addScores(Evaluation& evaluation, const Job& job, const ScoreOptions& options) const;

    std::shared_ptr<const Model> model_;
    std::optional<DataSet> data_;
    std::shared_ptr<Caches> caches_;
};

} // namespace lutra
