#include "core/explore/compress/training/free_scales.hpp"

#include "core/base/utility.hpp"
#include "core/model/shape_inference.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace lutra::training {
namespace {

/// Sets of operations, each named by its first.
class OpGroups {
public:
    explicit OpGroups(int count) : parents_(countingTo(count)) {}

    int of(int op) {
        while (parents_[op] != op) {
            op = parents_[op] = parents_[parents_[op]];
        }
        return op;
    }

    void join(int a, int b) {
        const auto [first, second] = std::minmax({of(a), of(b)});
        parents_[second] = first;
    }

private:
    std::vector<int> parents_;
};

bool mayBeRescaled(const ScalarGraph& graph, int parameter) {
    return graph.roleOf(parameter) != ParameterRole::Fixed && graph.parameters[parameter].lockedType < 0;
}

} // namespace

FreeScales::FreeScales(const ScalarGraph& graph) : groups_(graph.parameters.size()), groupCount_(graph.firstOfLoss) {
    using enum ScalarOp::Kind;
    OpGroups groups(graph.firstOfLoss);
    const auto link = [&](int parameter, int above, int below) {
        GroupPair& known = groups_[parameter];
        if (!mayBeRescaled(graph, parameter)) {
            groups.join(above, below);
        } else if (known.above == pinned) {
            known = {above, below};
        } else {
            groups.join(known.above, above);
            groups.join(known.below, below);
        }
    };
    for (int index = oneOp + 1; index < graph.firstOfLoss; ++index) {
        const ScalarOp& op = graph.ops[index];
        for (const ScalarTerm& term : graph.termsOf(op)) {
            // An empty sum is zero at any scale.
            if (graph.ops[term.op].kind != Sum || graph.ops[term.op].termCount > 0) {
                link(term.parameter, index, term.op);
            }
        }
        if (op.kind == Quantise) {
            link(graph.grids[op.detail].step, index, pinned);
            link(graph.grids[op.detail].reach, index, pinned);
        } else if (op.kind != Sum && op.kind != Select) {
            groups.join(index, pinned);
        }
    }
    for (const int output : graph.outputs) {
        groups.join(output, pinned);
    }
    for (GroupPair& pair : groups_) {
        pair = {groups.of(pair.above), groups.of(pair.below)};
    }
}

std::vector<float> FreeScales::tidyingFactors(const ScalarGraph& graph, std::span<const float> values) const {
    // With one step for all channels, the type that holds them all is no wider than the widest.
    constexpr float usualStep = 0.125F;
    std::vector<float> scales(groupCount_);
    scales[pinned] = 1;
    for (const ScalarGrid& grid : graph.grids) {
        float& scale = scales[groups_[grid.step].above];
        scale = scale > 0 ? scale : usualStep / values[grid.step];
    }
    for (const ScalarTerm& term : std::views::reverse(graph.terms)) {
        const auto [above, below] = groups_[term.parameter];
        scales[above] = scales[above] > 0 ? scales[above] : 1;
        scales[below] = scales[below] > 0 ? scales[below] : scales[above] * std::abs(values[term.parameter]);
    }
    std::ranges::replace(scales, 0.0F, 1.0F);
    std::vector<float> factors;
    for (const auto& [above, below] : groups_) {
        factors.push_back(scales[above] / scales[below]);
    }
    return factors;
}

void FreeScales::balance(std::vector<WeightMove>& moves, std::span<const float> values) const {
    // The slopes of the penalties by the logarithm of each scale.
    std::vector<double> incoming(groupCount_);
    std::vector<double> outgoing(groupCount_);
    // The weights that read a channel share its lean by their squares, in their units.
    std::vector<double> squares(groupCount_);
    auto pruned = moves | std::views::filter([&](const WeightMove& move) {
                      return move.force > 0 && move.anchor == 0 && move.rate > 0 && values[move.parameter] != 0;
                  });
    for (const WeightMove& move : pruned) {
        const auto [above, below] = groups_[move.parameter];
        const double size = std::abs(values[move.parameter]);
        incoming[above] += move.force * size / (size + move.knee);
        outgoing[below] += move.force * size / (size + move.knee);
        squares[below] += size * (size + move.knee) / move.rate / move.rate;
    }
    for (WeightMove& move : pruned) {
        if (const int group = groups_[move.parameter].below; group != pinned && incoming[group] > 0) {
            const double share = static_cast<double>(values[move.parameter]) / move.rate / move.rate / squares[group];
            move.lean = static_cast<float>((incoming[group] - outgoing[group]) * share);
        }
    }
}

} // namespace lutra::training
