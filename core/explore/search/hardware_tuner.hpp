#pragma once

#include "core/explore/search/search_moves.hpp"

namespace lutra {

class VerilogTuner;

/// Chooses reuse factors, strategies and parallel positions, as far as they are not locked. It asks the estimator only.
class HardwareTuner {
public:
    HardwareTuner(const SearchJudge& judge, const SearchGoal& goal) : judge_(judge), goal_(goal) {}

    /// The design with the hardware of the best Standing that can be found. If the goal holds the interval, the reuse
    /// factors are the base's, unless the design is then over budget.
    Design tuned(Design design) const;
    /// The design with each strategy and each of a ladder of reuse factors and of parallel positions, for all layers
    /// alike.
    std::vector<Design> uniformVariants(const Design& design, bool variesReuse) const;
    /// Writes down the factors that the schedule came to, so that the design raises no notice about moving them.
    Design withLegalReuse(Design design) const;

private:
    Design tuned(const Design& design, bool variesReuse) const;
    std::vector<Design> dialVariants(const Design& design, const Schedule& schedule, const Dial& dial,
                                     bool variesReuse) const;
    std::vector<std::string> strategies() const;
    std::shared_ptr<const Schedule> outlineOf(const Design& design) const;
    Standing standingOf(const Design& design) const;
    Standing standingOf(const Costing& costing) const;
    VerilogTuner verilogTuner() const;
    const Model& model() const { return judge_.searched().model(); }

    const SearchJudge& judge_;
    const SearchGoal& goal_;
};

} // namespace lutra
