#pragma once

#include "core/explore/evaluation/evaluator.hpp"

namespace lutra {

/// Chooses each layer's reuse factors and parallel positions for the cycles that it may take of one sample.
/// It goes by the products alone, and builds nothing. What the design has locked stays.
class Paces {
public:
    /// Each layer keeps the strategy that it has in the design.
    Paces(const Evaluator& evaluator, Design design);

    struct Choice {
        Design design;
        /// By layer with products: the cycles that they take.
        std::map<LayerId, std::int64_t> cycles;
        /// Of all layers, with an adder graph as the multipliers that it replaces.
        std::int64_t multipliers = 0;

        std::int64_t period() const;
    };
    /// The fewest multipliers that take at most `period` cycles, or what `tighter` gives for a layer. A layer that
    /// cannot keep that is as fast as it can be.
    Choice within(std::int64_t period, const std::map<LayerId, std::int64_t>& tighter = {}) const;
    Choice slowest() const { return within(std::numeric_limits<std::int64_t>::max()); }

private:
    struct Pace;

    std::vector<int> valuesOf(LayerId layer, const char* knob) const;
    Pace paceOf(LayerId layer, int parallel, std::int64_t allowed) const;

    const Model& model_;
    Design design_;
    std::shared_ptr<const Schedule> outline_;
    /// By a product's output: the steps of the recurrent layer that it is in.
    std::map<ValueId, int> steps_;
};

} // namespace lutra
