#pragma once

#include "core/explore/search/loss_gauge.hpp"
#include "core/explore/search/search.hpp"

#include <cmath>
#include <deque>
#include <mutex>

namespace lutra {

/// Whether the latency or the II is among the objectives.
bool minimisesTime(const SearchGoal& goal);

/// The value of one of searchObjectives().
double objectiveOf(const Outcome& outcome, std::string_view objective);

/// Whether the layer ends in a softmax that nothing but the model's output reads.
bool endsInPlainSoftmax(const Model& model, LayerId layer);

/// A loss as a share of its limit; 0 without one.
double shareOfLimit(double loss, const LossLimit& limit);

/// A design as the search sees it, on the searched rows. One that cannot be built has infinite figures.
struct Trial {
    Design design;
    /// The logarithm of the objectives, plus a steep penalty for each figure above the budget.
    double cost = HUGE_VAL;
    /// See LossGauge::harmOf and SearchJudge::weighHarmsAt.
    double harm = HUGE_VAL;
};

/// How well the hardware of a design serves the goal. Less is better, and each member outweighs those after it.
struct Standing {
    /// 0 within the budget.
    double overshoot = HUGE_VAL;
    /// The cycles by which the interval has grown, if it is to stay.
    std::int64_t slowdown = 0;
    double cost = HUGE_VAL;

    auto operator<=>(const Standing&) const = default;
};

/// Splits the rows into those to search on and those to hold out, and measures designs on them.
class SearchJudge {
public:
    SearchJudge(const Evaluator& evaluator, const SearchGoal& goal, const Job& job);

    const Evaluator& searched() const { return gauges_.front().searched.evaluator(); }
    /// Those of the goal's limits.
    std::vector<const Metric*> metrics() const;
    std::size_t heldOutRows() const { return gauges_.front().heldOut.rows(); }
    /// The number of numerically different designs that have been tried.
    int evaluations() const;

    /// Estimates only; nothing is emulated. Nothing if the design cannot be built.
    /// Any thread may call these three.
    std::optional<Costing> estimateOf(const Design& design) const;
    double costOf(const Design& design) const;
    Trial tryDesign(const Design& design) const;
    /// Runs `make` for each index, on all threads.
    template <typename Make>
    auto tryAll(std::size_t count, const Make& make) const {
        std::vector<decltype(make(count))> results(count);
        parallelFor(count, job_, [&](std::size_t index, int) { results[index] = make(index); });
        return results;
    }

    /// The largest share of a limit that the held-out rows let one expect the design to use; infinite if it cannot be
    /// built.
    double heldOutShare(const Design& design) const;
    Pick confirm(const Design& design) const;
    /// All the above go by quick figures. This gives a pick those of its export.
    Pick withSearchedGraphs(Pick pick) const;

    /// Harms of several metrics have no common unit. From now on each counts as the share of its limit that it comes
    /// to in this design.
    void weighHarmsAt(const Design& design);
    /// From now on, an interval longer than this design's counts against a design, unless the goal frees it.
    void holdIntervalOf(const Design& design);
    Standing standingOf(const Costing& costing) const;
    std::vector<Figure> overBudget(const Costing& costing) const;
    /// The goal's budget, with the size of the part for each resource that it does not limit.
    const Budget& budget() const { return budget_; }
    const Target& target() const { return target_; }

private:
    /// All that measures one limit.
    struct Gauges {
        Gauges(const Evaluator& evaluator, const LossLimit& wanted, std::span<const std::size_t> searchedRows,
               std::span<const std::size_t> heldOutRows, const Job& job);
        Gauges(const Gauges&) = delete;
        Gauges& operator=(const Gauges&) = delete;

        /// The design that stands in for this one before the gauges.
        Design gauged(const Design& design) const;

        GaugeBasis basis;
        LossLimit limit;
        LossGauge searched;
        LossGauge heldOut;
        double harmWeight = 1;
    };

    std::vector<double> harmsOf(const Design& design) const;
    void throwIfOver() const;
    Costing costingOf(Evaluation evaluation) const;
    bool mayWrapSums(const Design& design) const;

    const SearchGoal& goal_;
    Job job_;
    std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
    Target target_;
    Budget budget_;
    std::optional<std::int64_t> heldInterval_;
    const Evaluator& all_;
    std::deque<Gauges> gauges_;

    mutable std::mutex mutex_;
    /// By numeric hash, one for each limit.
    mutable std::map<Hash, std::vector<double>> harms_;
};

} // namespace lutra
