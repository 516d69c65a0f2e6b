#include "core/explore/compress/training/offsets.hpp"

#include "core/base/utility.hpp"
#include "core/explore/compress/training/survey.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <map>
#include <optional>

namespace lutra::training {
namespace {

/// For each grid whose values lie further from zero than they spread, the whole steps by which they can come down.
std::vector<float> offsetsOf(const ScalarGraph& graph, std::span<const float> values, const Lessons& lessons,
                             std::size_t firstBlock) {
    constexpr std::size_t blocks = 4;
    std::vector<float> lows(graph.grids.size(), FLT_MAX);
    std::vector<float> highs(graph.grids.size());
    inspectBlocks(graph, values, lessons, firstBlock, blocks, [&](std::span<const SampleLanes> results) {
        for (int op = 0; op < graph.firstOfLoss; ++op) {
            if (const int grid = graph.ops[op].detail;
                graph.ops[op].kind == ScalarOp::Kind::Quantise && lows[grid] > 0) {
                const auto [low, high] = std::ranges::minmax(results[op].of);
                lows[grid] = std::min(lows[grid], low);
                highs[grid] = std::max(highs[grid], high);
            }
        }
    });
    std::vector<float> offsets(graph.grids.size());
    for (int index = 0; index < sizeOf(offsets); ++index) {
        const ScalarGrid& grid = graph.grids[index];
        const float spread = highs[index] - lows[index];
        if (!grid.isSigned && graph.roleOf(grid.step) == ParameterRole::Step && spread > 0 && lows[index] > spread) {
            // Other rows go lower than these.
            offsets[index] = std::floor((lows[index] - spread / 3) / values[grid.step]) * values[grid.step];
        }
    }
    return offsets;
}

/// The change of each bias with which the values of one grid come down by `offset` and all later sums stay. There is
/// none if something else reads them, or if the sums that share a bias need different changes.
std::optional<std::map<int, float>> biasChangesFor(const ScalarGraph& graph, std::span<const float> values, int grid,
                                                   float offset) {
    const auto isOnGrid = [&](int op) {
        return graph.ops[op].kind == ScalarOp::Kind::Quantise && graph.ops[op].detail == grid;
    };
    std::vector<float> needs(graph.ops.size());
    std::vector<int> reads(graph.ops.size());
    for (int op = 0; op < sizeOf(graph.ops); ++op) {
        for (const ScalarTerm& term : graph.termsOf(graph.ops[op])) {
            ++reads[term.op];
            needs[op] += isOnGrid(term.op) ? offset * values[term.parameter] : 0;
            needs[term.op] -= isOnGrid(op) ? offset : 0;
        }
    }
    std::map<int, float> changes;
    for (int op = 0; op < sizeOf(graph.ops); ++op) {
        const int bias = graph.ops[op].kind == ScalarOp::Kind::Sum ? biasOf(graph, graph.ops[op]) : oneParameter;
        const bool isSharedSource = isOnGrid(op) && reads[graph.termsOf(graph.ops[op]).front().op] > 1;
        if (isSharedSource ||
            (bias == oneParameter ? needs[op] != 0 : changes.emplace(bias, needs[op]).first->second != needs[op])) {
            return std::nullopt;
        }
    }
    return changes;
}

} // namespace

void dropOffsets(const ScalarGraph& graph, std::vector<float>& values, const Lessons& lessons, std::size_t firstBlock) {
    const std::vector<float> offsets = offsetsOf(graph, values, lessons, firstBlock);
    for (int grid = 0; grid < sizeOf(offsets); ++grid) {
        if (const auto changes =
                offsets[grid] > 0 ? biasChangesFor(graph, values, grid, offsets[grid]) : std::nullopt) {
            for (const auto& [bias, change] : *changes) {
                values[bias] += change;
            }
            values[graph.grids[grid].reach] -= offsets[grid];
        }
    }
}

} // namespace lutra::training
