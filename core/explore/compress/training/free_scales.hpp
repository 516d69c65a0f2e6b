#pragma once

#include "core/explore/compress/training/descent.hpp"

namespace lutra::training {

/// The channels whose scale does not matter. Between two sums with a ReLU, say, a channel may be multiplied by any
/// positive factor if the weights that read it are divided by that.
class FreeScales {
public:
    explicit FreeScales(const ScalarGraph& graph);

    /// Whether the sum or the grid that a parameter belongs to has a free scale.
    bool isFree(int parameter) const { return groups_[parameter].above != pinned; }

    /// A factor for each parameter, after which the graph computes the same. The first grid of each channel then has a
    /// step that is a power of two, and a channel without a grid is read with a weight of 1 or -1.
    std::vector<float> tidyingFactors(const ScalarGraph& graph, std::span<const float> values) const;

    /// The loss does not resist a change of a free scale, so penalties that pull harder on a channel's incoming weights
    /// than on its outgoing ones would shrink it for ever. This sets the leans that make the outgoing pull the same.
    void balance(std::vector<WeightMove>& moves, std::span<const float> values) const;

private:
    static constexpr int pinned = oneOp;

    /// A parameter grows with the scale of one group of operations, and shrinks with that of another.
    struct GroupPair {
        int above = pinned;
        int below = pinned;
    };
    std::vector<GroupPair> groups_;
    int groupCount_;
};

} // namespace lutra::training
