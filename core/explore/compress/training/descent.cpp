#include "core/explore/compress/training/descent.hpp"

#include "core/base/utility.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace lutra::training {
namespace {

/// Below this, handing blocks to other threads takes longer than running them.
constexpr double leastSharedWork = 20000;

/// The room and the sums of one thread's share of a step.
struct Shard {
    std::vector<SampleLanes> results;
    std::vector<SampleLanes> slopes;
    std::vector<float> gradient;
    void learn(const ScalarGraph& graph, const std::vector<float>& values, const SampleLanes* block) {
        passForward(graph, values.data(), block, results.data());
        passBackward(graph, values.data(), results.data(), slopes.data(), gradient.data());
    }
};

std::vector<int> movedBy(const Stint& stint, const ScalarGraph& graph) {
    std::vector<int> moved;
    for (const WeightMove& move : stint.weights) {
        moved.push_back(move.parameter);
    }
    for (const GridMove& move : stint.grids) {
        moved.push_back(graph.grids[move.grid].step);
        moved.push_back(graph.grids[move.grid].reach);
    }
    return moved;
}

} // namespace

std::vector<float> Descent::run(const ScalarGraph& graph, std::vector<float>& values, const Stint& stint,
                                const Lessons& lessons, Draws& draws, const Job& job) {
    // Only the graph decides how the sums are split, so their rounding is the same on any number of threads.
    std::vector<Shard> shards(workOf(graph) < leastSharedWork ? 1 : stint.blocksPerStep);
    for (Shard& shard : shards) {
        shard.results.resize(graph.ops.size());
        shard.slopes.resize(graph.ops.size());
        shard.gradient.resize(values.size());
    }
    const std::vector<int> moved = movedBy(stint, graph);
    const float share = 1.0F / static_cast<float>(stint.blocksPerStep * passSamples);
    std::vector<float> gradient(values.size());
    std::vector<float> averages = values;
    std::vector<const SampleLanes*> blocks(stint.blocksPerStep);
    for (int done = 0; done < stint.steps; ++done) {
        std::ranges::generate(blocks, [&] { return lessons.block(draws.below(lessons.blocks())); });
        parallelFor(shards.size(), job, [&](std::size_t shard, int) {
            for (std::size_t block = shard; block < blocks.size(); block += shards.size()) {
                shards[shard].learn(graph, values, blocks[block]);
            }
        });
        for (const int parameter : moved) {
            float sum = 0;
            for (Shard& shard : shards) {
                sum += std::exchange(shard.gradient[parameter], 0.0F);
            }
            gradient[parameter] = sum * share;
        }
        step(graph, values, stint, gradient.data());
        const float weight = 1.0F / static_cast<float>(done + 1);
        for (const int parameter : moved) {
            averages[parameter] += weight * (values[parameter] - averages[parameter]);
        }
    }
    return averages;
}

float Descent::noiseOf(int parameter) const {
    return std::sqrt(squares_[parameter]);
}

void Descent::rescale(int parameter, float factor) {
    momenta_[parameter] /= factor;
    squares_[parameter] /= factor * factor;
}

inline float Descent::observe(int parameter, float gradient, float forgetting) {
    // This keeps both averages of a gradient of zero away from the slow, denormal numbers.
    constexpr float least = 1e-17F;
    gradient += least;
    momenta_[parameter] += 0.1F * (gradient - momenta_[parameter]);
    squares_[parameter] += forgetting * (gradient * gradient - squares_[parameter]);
    return 1 / (std::sqrt(squares_[parameter]) + least);
}

void Descent::step(const ScalarGraph& graph, std::vector<float>& values, const Stint& stint, const float* gradient) {
    const float forgetting = std::max(1.0F / static_cast<float>(++steps_), 0.005F);
    for (const WeightMove& move : stint.weights) {
        const float centred = gradient[move.parameter] - move.inputMean * gradient[move.bias];
        const float pace = move.rate * observe(move.parameter, centred, forgetting);
        const float before = values[move.parameter];
        const float distance =
            before - std::clamp(pace * (momenta_[move.parameter] + move.lean), -move.rate, move.rate) - move.anchor;
        const float pull = pace * move.force / (std::abs(before - move.anchor) + move.knee);
        const float after = move.anchor + distance - std::clamp(distance, -pull, pull);
        values[move.parameter] = std::abs(distance) > pull ? after : move.anchor;
        values[move.bias] -= (after - before) * move.inputMean;
    }
    for (const GridMove& move : stint.grids) {
        const ScalarGrid& grid = graph.grids[move.grid];
        float& step = values[grid.step];
        float& reach = values[grid.reach];
        const auto growth = [&](int parameter, float slope) {
            const float pace = move.rate * observe(parameter, slope, forgetting);
            return 1 - std::clamp(std::numbers::ln2_v<float> * pace * momenta_[parameter], -0.1F, 0.1F);
        };
        if (move.keepsBits) {
            const float both = growth(grid.step, gradient[grid.step] + gradient[grid.reach]);
            step *= both;
            reach *= both;
            continue;
        }
        // The last bit only goes with the channel.
        const float coarsest = grid.isSigned ? 1 : 0.5F;
        const float price = step < coarsest * reach ? move.price / std::numbers::ln2_v<float> : 0;
        if (grid.saturates) {
            reach = std::max(reach * growth(grid.reach, gradient[grid.reach] + price),
                             std::min(1.02F * reach, move.leastReach));
        }
        step = std::clamp(step * growth(grid.step, gradient[grid.step] - price), 0x1p-20F * reach, coarsest * reach);
    }
}

double workOf(const ScalarGraph& graph) {
    constexpr double workOfAnOperation = 3;
    return sizeOf(graph.terms) + workOfAnOperation * sizeOf(graph.ops);
}

} // namespace lutra::training
