#include "core/explore/compress/training/survey.hpp"

#include "core/base/utility.hpp"

#include <algorithm>
#include <cmath>

namespace lutra::training {
namespace {

/// Means and variances of several groups of one size, taken together.
struct PooledMoments {
    double count = 0;
    double sum = 0;
    double squares = 0;

    void add(double groupMean, double groupVariance) {
        ++count;
        sum += groupMean;
        squares += groupVariance + groupMean * groupMean;
    }
    void add(const PooledMoments& other) {
        count += other.count;
        sum += other.sum;
        squares += other.squares;
    }
    /// A deviation of exactly zero stays.
    void widenTo(double least) {
        const double own = deviation();
        squares += own > 1e-5 * std::abs(mean()) && own < least ? count * (least * least - own * own) : 0;
    }
    float mean() const { return static_cast<float>(sum / count); }
    float deviation() const {
        return static_cast<float>(std::sqrt(std::max(squares / count - sum * sum / (count * count), 0.0)));
    }
};

} // namespace

int biasOf(const ScalarGraph& graph, const ScalarOp& op) {
    const int last = op.termCount > 0 ? graph.termsOf(op).back().parameter : oneParameter;
    return graph.roleOf(last) == ParameterRole::Bias ? last : oneParameter;
}

void inspectBlocks(const ScalarGraph& graph, std::span<const float> values, const Lessons& lessons, std::size_t first,
                   std::size_t count, const std::function<void(std::span<const SampleLanes>)>& look) {
    std::vector<SampleLanes> results(graph.ops.size());
    for (std::size_t block = first; block < first + std::min(count, lessons.blocks()); ++block) {
        passForward(graph, values.data(), lessons.block(block % lessons.blocks()), results.data());
        look(results);
    }
}

double lossOn(const ScalarGraph& graph, std::span<const float> values, const Lessons& lessons, std::size_t blocks) {
    PooledMoments loss;
    inspectBlocks(graph, values, lessons, 0, blocks,
                  [&](std::span<const SampleLanes> results) { loss.add(momentsOf(results.back()).mean, 0); });
    return loss.mean();
}

std::vector<Surroundings> survey(const ScalarGraph& graph, std::span<const float> values, const Lessons& lessons,
                                 std::size_t firstBlock) {
    constexpr std::size_t blocks = 8;
    std::vector<PooledMoments> ofOps(graph.firstOfLoss);
    inspectBlocks(graph, values, lessons, firstBlock, blocks, [&](std::span<const SampleLanes> results) {
        for (int op = 0; op < graph.firstOfLoss; ++op) {
            const LaneMoments moments = momentsOf(results[op]);
            ofOps[op].add(moments.mean, moments.variance);
        }
    });
    std::vector<Surroundings> all(values.size());
    std::vector<PooledMoments> inputs(values.size());
    std::vector<PooledMoments> sums(values.size());
    for (int op = 0; op < graph.firstOfLoss; ++op) {
        const int bias = biasOf(graph, graph.ops[op]);
        if (graph.ops[op].kind == ScalarOp::Kind::Quantise) {
            const ScalarGrid& grid = graph.grids[graph.ops[op].detail];
            const int step = grid.step;
            inputs[step].add(ofOps[graph.termsOf(graph.ops[op]).front().op]);
            sums[step].add(ofOps[op]);
            // What seldom leaves zero or its bound may do so at any time.
            ofOps[op].widenTo(std::max(values[step] * 0.4, values[grid.reach] * 0.03));
        }
        for (const ScalarTerm& term : graph.termsOf(graph.ops[op])) {
            int& own = all[term.parameter].bias;
            own = term.op != oneOp && (inputs[term.parameter].count == 0 || own == bias) ? bias : oneParameter;
            inputs[term.parameter].add(ofOps[term.op]);
            sums[term.parameter].add(ofOps[op]);
        }
    }
    for (int parameter = 0; parameter < sizeOf(all); ++parameter) {
        if (inputs[parameter].count > 0) {
            Surroundings& own = all[parameter];
            own.inputMean = inputs[parameter].mean();
            own.inputSpread = inputs[parameter].deviation();
            own.sumSpread = sums[parameter].deviation();
            // With no bias to take up the mean, that counts as much as the deviation does.
            if (own.bias == oneParameter && graph.roleOf(parameter) != ParameterRole::Step) {
                own.inputSpread = std::hypot(own.inputSpread, own.inputMean);
            }
        }
    }
    return all;
}

void fitGrids(ScalarGraph& graph, std::vector<float>& values, const Lessons& lessons) {
    constexpr std::size_t blocks = 64;
    std::vector<float> least(graph.grids.size());
    std::vector<float> largest(graph.grids.size());
    inspectBlocks(graph, values, lessons, 0, blocks, [&](std::span<const SampleLanes> results) {
        for (int op = 0; op < graph.firstOfLoss; ++op) {
            if (const int grid = graph.ops[op].detail; graph.ops[op].kind == ScalarOp::Kind::Quantise) {
                const auto [low, high] = std::ranges::minmax(results[op].of);
                least[grid] = std::min(least[grid], low);
                largest[grid] = std::max({largest[grid], -low, high});
            }
        }
    });
    for (int index = 0; index < sizeOf(graph.grids); ++index) {
        ScalarGrid& grid = graph.grids[index];
        if (graph.roleOf(grid.step) == ParameterRole::Step) {
            const float top = std::ldexp(1.0F, largest[index] > 0 ? std::ilogb(largest[index]) + 1 : 0);
            constexpr float spareReach = 16;
            constexpr float levels = 1024;
            grid.isSigned = grid.isSigned && (least[index] < 0 || !grid.saturates);
            values[grid.reach] = std::min(values[grid.reach], grid.saturates ? top : spareReach * top);
            values[grid.step] = std::max(values[grid.step], top / levels);
            values[grid.reach] = std::max(values[grid.reach], values[grid.step] * (grid.isSigned ? 1.0F : 2.0F));
        }
    }
}

} // namespace lutra::training
