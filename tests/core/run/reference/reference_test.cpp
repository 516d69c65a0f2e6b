#include "core/run/reference/reference.hpp"

#include "core/base/number/cast.hpp"
#include "core/compile/lower/lower.hpp"
#include "core/run/block/simd.hpp"
#include "core/run/reference/float_trace.hpp"
#include "tests/support/random_models.hpp"
#include "tests/support/small_models.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

namespace lutra::testing {
namespace {

using Reals = std::vector<double>;

Reals outputOf(const Model& model, const Reals& samples) {
    return runFloat(lowerExactly(model), {Array(model.inputShapes().front(), samples)}).front().toVector();
}

/// One node on a scalar input.
Program programOf(Primitive primitive) {
    return {.values = {{.shape = {1}}, {.shape = {1}}},
            .nodes = {{std::move(primitive), 1}},
            .inputs = {{0, {1}}},
            .outputs = {{1, {1}}}};
}

/// The bits of every output, with all NaNs made the same.
std::vector<std::uint64_t> bitsOf(const std::vector<Array>& outputs) {
    std::vector<std::uint64_t> bits;
    for (const Array& output : outputs) {
        for (const double value : output.doubles()) {
            bits.push_back(std::isnan(value) ? 1 : std::bit_cast<std::uint64_t>(value + 0.0));
        }
    }
    return bits;
}

TEST(Reference, ComputesADenseLayerForEachSample) {
    // Seven filters go through every size of tile.
    const Tensor kernel({2, 7}, {1, 2, 3, 4, 5, 6, 7, -1, -1, -1, -1, -1, -1, -1});
    const Model model = chainModel({2}, {denseLayer("dense", kernel, Tensor::filled({7}, 0.5), Function::Relu)});
    EXPECT_EQ(outputOf(model, {1, 3, 2, 0}),
              (Reals{0, 0, 0.5, 1.5, 2.5, 3.5, 4.5, 2.5, 4.5, 6.5, 8.5, 10.5, 12.5, 14.5}));
}

TEST(Reference, AveragesOnlyTheCellsInsideTheInput) {
    const layers::Pool pool{layers::Pool::Kind::Average, {WindowAxis{3}.paddedSame(3)}};
    EXPECT_EQ(outputOf(chainModel({3, 1}, {{.name = "pool", .kind = "Pool", .operation = pool}}), {1, 2, 6}),
              (Reals{1.5, 3, 4}));
}

TEST(Reference, FunctionsAreWithinAFewUnitsOfTheLastPlace) {
    Reals xs{0, 1e-300, -1e-9, 349.9, -350.1, 709, -740, 1e9, -1e9};
    Dice dice(1);
    for (int i = 0; i < 3000; ++i) {
        xs.push_back(dice.real(i % 3 == 0 ? 340 : 3) / 1.1);
    }
    using enum TableFunction;
    for (const TableFunction function : {Exp, NegativeExp, Sigmoid, Tanh, Erf}) {
        const Reals ys = runFloat(programOf(primitives::Table{function, 0}), {Array({1}, xs)}).front().toVector();
        for (std::size_t i = 0; i < xs.size(); ++i) {
            ASSERT_DOUBLE_EQ(ys[i], evaluate(function, xs[i])) << nameOf(function) << " at " << xs[i];
        }
    }
}

TEST(Reference, QuantisesAsACastOfTheFloat32Does) {
    for (unsigned seed = 0; seed < 200; ++seed) {
        Dice dice(seed);
        const FixedType grid = dice.type(1, seed % 4 == 0 ? 60 : 12);
        Reals xs{1e-30, -1e-30, 1e30, -1e30};
        for (int i = 0; i < 20; ++i) {
            const double tie = grid.step() * dice.between(-9, 9) / 2;
            xs.insert(xs.end(), {tie, tie * (1 + 1e-12), tie * (1 - 1e-7), dice.real(2) * grid.highest()});
        }
        Reals expected;
        for (const double x : xs) {
            expected.push_back(toReal(castReal(static_cast<float>(x), grid), grid.fraction()));
        }
        const Program program = programOf(primitives::Elementwise{primitives::Elementwise::Op::Quantise, {0}, grid});
        for (const std::string& target : simdTargets()) {
            const ScopedSimdTarget scope(target);
            ASSERT_EQ(runFloat(program, {Array({1}, xs)}).front().toVector(), expected)
                << toString(grid) << ' ' << target;
        }
    }
}

TEST(Reference, GivesTheSameBitsOnEveryTargetAndThreadCount) {
    for (unsigned seed = 0; seed < 6 * randomLayerKinds; ++seed) {
        const Model model = randomModel(seed);
        const Program program = lowerExactly(model);
        const std::vector<Array> inputs = randomInputs(model, seed, 2 * blockSamples + 1);
        const auto expected = bitsOf(runFloat(program, inputs, {.threads = 3}));
        for (const std::string& target : simdTargets()) {
            const ScopedSimdTarget scope(target);
            ASSERT_EQ(bitsOf(runFloat(program, inputs, {.threads = 1})), expected) << seed << ' ' << target;
        }
    }
}

TEST(FloatTrace, KeepsTheSumOfAMeanAndEveryStepOfAScan) {
    const Layer mean{
        .name = "mean", .kind = "Mean", .operation = layers::Reduction{layers::Reduction::Kind::Mean, {0}}};
    const Program program = lowerExactly(chainModel({3, 1}, {runningSumLayer("rnn", 1), mean}));
    FloatTrace trace(program);
    trace.run({Array({3, 1}, {1, 2, 5})}, 0);
    EXPECT_EQ(trace.valueOf(program.outputs[0].value).at(0, 0), 4);
    Reals found;
    for (const Node& node : program.nodes) {
        if (const auto* scan = std::get_if<primitives::Scan>(&node.primitive)) {
            const BlockValues next = trace.valueOf(scan->states[0].next);
            found.insert(found.end(), {next.at(0, 0), next.at(1, 0), next.at(2, 0)});
        } else if (const auto* reduce = std::get_if<primitives::Reduce>(&node.primitive)) {
            found.push_back(trace.valueOf(reduce->accumulator).at(0, 0));
        }
    }
    EXPECT_EQ(found, (Reals{1, 3, 8, 12}));
}

TEST(FloatTrace, RunsOneLayerOnValuesFromElsewhere) {
    for (unsigned seed = 0; seed < 2 * randomLayerKinds; ++seed) {
        const Model model = randomModel(seed);
        const Program program = lowerExactly(model);
        FloatTrace whole(program);
        whole.run(randomInputs(model, seed, 5), 0);
        for (std::size_t layer = 0; layer < model.layers.size(); ++layer) {
            FloatTrace alone(whole);
            alone.runLayer(static_cast<int>(layer), [&](ValueId value) { return whole.valueOf(value); });
            for (const Node& node : program.nodes) {
                if (node.layer == static_cast<int>(layer) && node.output != noValue) {
                    const auto bytesIn = [&](const FloatTrace& trace) {
                        return std::as_bytes(trace.valueOf(node.output).lanes());
                    };
                    ASSERT_TRUE(std::ranges::equal(bytesIn(alone), bytesIn(whole))) << seed << ' ' << layer;
                }
            }
        }
    }
}

} // namespace
} // namespace lutra::testing
