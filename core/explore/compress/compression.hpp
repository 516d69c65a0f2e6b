#pragma once

#include "core/explore/compress/departures.hpp"
#include "core/explore/search/loss_limit.hpp"
#include "core/explore/search/search.hpp"

namespace lutra {

struct CompressionGoal {
    /// Gives the target, the hardware settings and the locks. Its own weights, if it has any, play no part.
    Design base;
    /// All of them must hold. A front is drawn over the first.
    std::vector<LossLimit> limits;
    /// A resource without a limit here is limited by the size of the part.
    Budget budget;
    /// They correct the estimates that the budget is held against.
    std::vector<Comparison> reports;
    /// Spreads the designs over a wide range of losses, and not around the limit.
    bool wholeFront = false;
    int seed = 1;
    /// Multiplies the work of the training.
    double effort = 1;
    /// When it has passed, the best so far is taken. Without it, work that is forecast to take long is refused.
    std::optional<std::chrono::duration<double>> timeLimit;

    /// "auc loss ≤ 0.005".
    std::string title() const;
};

/// Throws an Error if the goal makes no sense.
void checkGoal(const CompressionGoal& goal);

/// The metrics that a compression can keep: those that the data allows, and those for which the float model can stand
/// in for labels. The first is the natural choice.
std::vector<const Metric*> compressionMetrics(const Model& model, const DataSet& data);

/// A limit to suggest, for a metric in which the float model has this score.
double usualCompressionLoss(const Metric& metric, double floatScore);

/// What a design loses of one metric.
struct CheckedLoss {
    LossLimit limit;
    /// What to expect on new rows, going by the rows that the training saw and by those that took no part in it. The
    /// held-out loss with its margin is what must keep the limit.
    Loss fitted;
    Loss heldOut;
    /// Counted on the labels of the held-out rows and of all rows, for a metric of class labels if there are any.
    std::optional<Loss> onHeldOutLabels;
    std::optional<Loss> onAllLabels;

    /// The most that any of these speaks for.
    double worst() const;
    bool isKept() const { return !limit.loss || worst() <= *limit.loss; }
};

/// A retrained design that has been tested. Its Costing is under its own back end, with the metrics of all rows.
struct CompressedDesign : Costing {
    Design design;
    /// One for each limit of the goal.
    std::vector<CheckedLoss> losses;
    /// Counted in the Verilog netlist wherever that can be built, whatever the design's back end.
    std::int64_t luts = 0;
    /// The same without a last softmax or sigmoid.
    std::int64_t logitLuts = 0;
    CostBasis lutBasis;
    std::vector<Figure> overBudget;
    /// On the held-out rows.
    Departures departures;

    /// Its LUTs are those of underVerilog(design), and not those of its Costing.
    bool isCountedUnderAnotherBackEnd() const;
    bool keepsLimits() const;
    bool meetsGoal() const { return keepsLimits() && overBudget.empty(); }
};

/// The index of the one with the fewest LUTs up to the logits, if any meets the goal.
std::optional<int> smallestThatMeetsGoal(const std::vector<CompressedDesign>& designs);

struct CompressionReport {
    /// See smallestThatMeetsGoal.
    std::optional<CompressedDesign> best;
    /// If there is none, the constraint that binds.
    std::string obstacle;
    /// Those that meet the goal and that no other beats, from the least loss to the most.
    std::vector<CompressedDesign> front;
    int designs = 0;
    std::size_t fittedRows = 0;
    std::size_t heldOutRows = 0;
    /// The data has no labels for a limit, so the float model stands in for them.
    bool lacksLabels = false;
    /// The job was stopped, and this is the best so far.
    bool stopped = false;
    Notices notices;
};

/// Is told how a compression goes, on the calling thread. Either member may be empty.
struct CompressionWatcher {
    /// Gets the seconds that the training should take, before it starts.
    std::function<void(double)> onForecast;
    /// Gets each design when it has been tested, and again if its figures improve.
    std::function<void(const CompressedDesign&)> onDesign;
};

/// Retrains the model on half of the rows, and confirms the results on the others. The same goal gives the same report
/// on any number of threads. A stopped job returns. Throws an Error for a goal that makes no sense or that the data
/// cannot judge, and for a model that would take too long.
CompressionReport compress(const Evaluator& evaluator, const CompressionGoal& goal, const Job& job = {},
                           const CompressionWatcher& watcher = {});

Design underVerilog(Design design);
/// The design without its own weights, and without the unlocked types, which were learnt with them.
Design withOriginalWeights(const Design& design, const Model& model);

/// A few sentences on the design's cost and losses, and on how sure those are.
std::string describe(const CompressedDesign& design);
/// The same for the whole run.
std::string describe(const CompressionReport& report, const CompressionGoal& goal);
/// "40 seconds", "12 minutes", "3 hours".
std::string durationText(double seconds);

} // namespace lutra
