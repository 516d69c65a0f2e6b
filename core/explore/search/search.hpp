#pragma once

#include "core/explore/results/outcome.hpp"
#include "core/explore/search/loss_limit.hpp"
#include "core/hardware/estimate/budget.hpp"
#include "core/hardware/estimate/correction.hpp"

#include <chrono>

namespace lutra {

/// What a search can minimise: "area", "latency", "ii", "lut", "ff", "dsp" and "bram18".
std::vector<std::string> searchObjectives();

struct SearchGoal {
    /// Gives the target, the interval, the locked settings, and all else that the search does not vary.
    Design base;
    LossLimits limits;
    /// Several count alike, in proportion: halving one is worth doubling another.
    std::vector<std::string> objectives{"area"};
    /// A resource without a limit here is limited by the size of the part.
    Budget budget;
    /// They correct every estimate that the search goes by.
    std::vector<Comparison> reports;
    /// Looks for the Pareto front over the loss and each objective, and not for one design.
    bool wholeFront = false;
    /// Decides which rows are held out.
    int seed = 1;
    /// The number of designs after which it stops refining one that it has found.
    int effort = 1500;
    /// When it has passed, the search ends with the best so far.
    std::optional<std::chrono::duration<double>> timeLimit;

    /// "least area, auc loss ≤ 0.002".
    std::string title() const;
    /// The goal says nothing of time, so the reuse factors stay as they are unless the design is then over budget.
    bool holdsInterval() const;
};

/// Throws an Error if the goal makes no sense.
void checkGoal(const SearchGoal& goal);

/// What a design comes to.
struct Costing {
    /// As it is stored.
    Outcome estimated;
    /// With the figures that the reports lead one to expect.
    Outcome outcome;
};

/// What a design loses of one metric.
struct PickLoss {
    /// It names its metric.
    LossLimit limit;
    /// On all rows, as by an evaluation.
    Loss counted;
    /// What to expect on new rows, going by the rows that steered the search and by those that it kept apart. The
    /// held-out loss with its margin is what must keep the limit.
    Loss searched;
    Loss heldOut;

    /// The most that any of these speaks for.
    double worst() const;
};

/// A design that the search has tested. Its metrics are of all rows.
struct Pick : Costing {
    Design design;
    /// One for each limit of the goal.
    std::vector<PickLoss> losses;

    /// That of the first limit, over which a front is drawn.
    const PickLoss& loss() const { return losses.front(); }
};

struct SearchReport {
    /// The cheapest design that meets the goal.
    std::optional<Pick> best;
    /// If there is none, the constraint that binds.
    std::string obstacle;
    /// The picks within the goal's limits that no other beats, from the least loss to the most.
    std::vector<Pick> front;
    /// For comparison, the narrowest design of `fit --bits N` that keeps the limits by the same test.
    std::optional<Pick> uniform;
    int uniformBits = 0;

    int evaluations = 0;
    std::size_t searchedRows = 0;
    std::size_t heldOutRows = 0;
    /// The job was stopped, and this is the best so far.
    bool stopped = false;
    Notices notices;
};

/// Varies folds, softmaxes, widths, integer bits, rounding, tables, reuse, strategy and parallel positions, layer by
/// layer. The same goal gives the same report on any number of threads. `onPick` gets the designs that meet the goal,
/// on the calling thread.
/// A stopped job returns. Throws an Error for a goal that makes no sense, or without data.
SearchReport search(const Evaluator& evaluator, const SearchGoal& goal, const Job& job = {},
                    const std::function<void(const Pick&)>& onPick = {});

/// A few sentences on how the search went.
std::string describe(const SearchReport& report, const SearchGoal& goal);

/// A loss or a figure beside its limit, in words.
struct GoalLine {
    std::string label;
    std::string value;
    /// Empty if there is none.
    std::string limit;
    /// What kind of figure it is, or how sure.
    std::string note;

    bool operator==(const GoalLine&) const = default;
};
/// The losses, the LUTs, DSPs, latency and II, and whatever else the budget limits.
std::vector<GoalLine> goalLinesOf(const Pick& pick, const SearchGoal& goal);

} // namespace lutra
