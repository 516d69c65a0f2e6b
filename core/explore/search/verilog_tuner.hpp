#pragma once

#include "core/explore/search/search_judge.hpp"

namespace lutra {

/// The goal's base with hardware that the Verilog back end can build, for a search to start from. That is the pace of
/// the budget's interval. Without one, a base that is too large gets as many multipliers as the part has DSPs.
Design withStartingPace(const Evaluator& evaluator, const SearchGoal& goal, const Job& job);

/// Chooses hardware by the figures of the Verilog back end. Counting a design takes far longer than estimating it, so
/// this sets all layers to one period at once, and reads from each count what every layer takes.
class VerilogTuner {
public:
    using Rating = std::function<Standing(const Costing&)>;

    VerilogTuner(const SearchJudge& judge, const SearchGoal& goal, Rating rating)
        : judge_(judge), goal_(goal), rating_(std::move(rating)) {}

    /// Only the strategies change.
    Design withBestStrategies(const Design& design) const;
    Design withBestPace(const Design& design) const;
    /// The design with each strategy and, if the pace may vary, at a ladder of periods. All can be built.
    std::vector<Design> variantsOf(const Design& design, bool variesPace) const;

private:
    /// Without an estimate if the design cannot be built.
    struct Counted {
        Design design;
        Standing standing;
        Costing costing;
        std::shared_ptr<const Estimate> estimate;
    };

    Counted counted(const Design& design) const;
    Counted keepingPeriod(const Design& design, std::int64_t period) const;
    Counted bestAt(const Design& design, std::int64_t period) const;
    /// Steps away from a period, ever more finely, while the design gets better.
    Counted bestFrom(const Design& design, std::int64_t period, std::int64_t slowest) const;
    Counted withQuickerLayers(const Design& design, Counted slow) const;
    Counted mixOf(const std::vector<Counted>& designs) const;
    const Model& model() const { return judge_.searched().model(); }

    const SearchJudge& judge_;
    const SearchGoal& goal_;
    Rating rating_;
};

} // namespace lutra
