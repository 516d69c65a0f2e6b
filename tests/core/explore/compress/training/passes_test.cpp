#include "core/base/utility.hpp"
#include "core/compile/lower/lower.hpp"
#include "core/explore/compress/training/chords.hpp"
#include "core/explore/compress/training/free_scales.hpp"
#include "core/explore/compress/training/labels.hpp"
#include "core/explore/compress/training/lut_prices.hpp"
#include "core/explore/compress/training/offsets.hpp"
#include "core/explore/compress/training/student.hpp"
#include "core/explore/compress/training/survey.hpp"
#include "core/run/block/simd.hpp"
#include "core/run/reference/reference.hpp"
#include "tests/support/networks.hpp"
#include "tests/support/random_models.hpp"
#include "tests/support/small_models.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <ranges>

namespace lutra::training {
namespace {

using namespace lutra::testing;

/// A model as a network, with one block of rows on which it should give its own outputs.
struct UnrolledCase {
    explicit UnrolledCase(Model given, const TrainingTask& task = {})
        : model(std::move(given)), inputs(smoothRows(model)),
          outputs(runFloat(lowerExactly(model), inputs.toArrays(model.inputShapes()))),
          objective(model, Function::Linear, task, outputs), targets(objective.targetsFor(inputs, outputs)),
          lessons(inputs, targets), network(Student(model, model, {}, objective).network()) {}

    static RowTable smoothRows(const Model& model) {
        RowTable rows(randomInputs(model, 1, passSamples));
        Dice dice(2);
        std::ranges::generate(rows.numbers, [&] { return static_cast<float>(dice.real(2)); });
        return rows;
    }

    /// Away from the float model's weights, at which every gradient is zero.
    void disturb() {
        Dice dice(3);
        for (int parameter = 0; parameter < sizeOf(network.values); ++parameter) {
            network.values[parameter] += isTrained(parameter) ? static_cast<float>(dice.real(0.1)) : 0;
        }
    }

    bool isTrained(int parameter) const {
        const ParameterRole role = network.graph.roleOf(parameter);
        return role == ParameterRole::Weight || role == ParameterRole::Bias;
    }

    double loss() const { return lossOn(network.graph, network.values, lessons, 1); }

    std::vector<float> gradient() const {
        std::vector<SampleLanes> results(network.graph.ops.size());
        std::vector<SampleLanes> slopes(results.size());
        std::vector<float> sums(network.values.size());
        passForward(network.graph, network.values.data(), lessons.block(0), results.data());
        passBackward(network.graph, network.values.data(), results.data(), slopes.data(), sums.data());
        return sums;
    }

    /// The share of the gradient's length by which it differs from finite differences, over some parameters.
    double gradientError() {
        const std::vector<float> sums = gradient();
        double errors = 0;
        double squares = 1e-12;
        for (int parameter = 0; parameter < sizeOf(sums); parameter += 1 + sizeOf(sums) / 60) {
            if (isTrained(parameter)) {
                constexpr float nudge = 0x1p-8F;
                const float value = network.values[parameter];
                network.values[parameter] = value + nudge;
                const double above = loss();
                network.values[parameter] = value - nudge;
                const double slope = (above - loss()) / (2 * nudge);
                network.values[parameter] = value;
                errors += std::pow(slope - sums[parameter] / passSamples, 2);
                squares += slope * slope;
            }
        }
        return std::sqrt(errors / squares);
    }

    Model model;
    RowTable inputs;
    RowTable outputs;
    Objective objective;
    RowTable targets;
    Lessons lessons;
    ScalarNetwork network;
};

/// Whether a small change of a value may make a large one: at a stair, a pole or an index.
bool hasJumps(const Model& model) {
    return std::ranges::any_of(model.layers, [&](const Layer& layer) {
        const Function function = layer.activation.function;
        const bool looksUpResults = std::holds_alternative<layers::Embedding>(layer.operation) &&
                                    layer.operands.front().layer != model.inputs.front();
        return layer.activation.quantiser || looksUpResults || function == Function::Log ||
               function == Function::Sqrt || function == Function::Reciprocal;
    });
}

Model embeddingModel() {
    Chain chain({5});
    return chain.add("words", layers::Embedding{chain.normalWeights({3, 4}, 1)})
        .flatten("flat")
        .dense("out", 2)
        .finish();
}

double shareThatDiffers(const RowTable& got, const RowTable& wanted) {
    double differing = 0;
    for (std::size_t i = 0; i < wanted.numbers.size(); ++i) {
        differing += std::abs(got.numbers[i] - wanted.numbers[i]) <= 2e-3 * (1 + std::abs(wanted.numbers[i])) ? 0 : 1;
    }
    return differing / static_cast<double>(wanted.numbers.size());
}

TEST(TrainingPasses, ComputeWhatTheFloatReferenceDoes) {
    for (unsigned seed = 0; seed < 4 * randomLayerKinds; ++seed) {
        const UnrolledCase test(seed == 0 ? embeddingModel() : randomModel(seed));
        if (!hasJumps(test.model)) {
            EXPECT_EQ(shareThatDiffers(outputsOf(test.network, test.inputs, test.targets.columns), test.outputs), 0)
                << "seed " << seed;
        }
    }
}

TEST(TrainingPasses, KeepTrainedQuantisersAndPassSlopesThroughThem) {
    const GridQuantiser grid{FixedType{3, 1, true, Rounding::Rnd, Overflow::Sat}};
    const StepQuantiser signs{{{0, true}}, {-1, 1}};
    for (const Quantiser& quantiser : {Quantiser(grid), Quantiser(signs)}) {
        Model model = Chain({4}).dense("hidden", 8).dense("out", 2).finish();
        model.layers[1].activation.quantiser = quantiser;
        UnrolledCase test(model);
        EXPECT_LT(test.loss(), 1e-6);
        test.disturb();
        const double before = test.loss();
        const std::vector<float> slopes = test.gradient();
        const ScalarGraph& graph = test.network.graph;
        const auto isHidden = [&](const ScalarOp& op) { return op.kind == ScalarOp::Kind::Sum && op.termCount == 5; };
        for (const ScalarOp& op : graph.ops | std::views::filter(isHidden)) {
            for (const ScalarTerm& term : graph.termsOf(op)) {
                test.network.values[term.parameter] -= std::copysign(0.02F, slopes[term.parameter]);
            }
        }
        EXPECT_LT(test.loss(), before);
    }
}

TEST(TrainingPasses, FollowEveryFunctionOfATable) {
    for (int index = 0; index <= static_cast<int>(TableFunction::Log); ++index) {
        const auto function = static_cast<TableFunction>(index);
        for (const float x : {0.013F, 0.7F, 2.9F}) {
            const std::uint32_t piece = std::bit_cast<std::uint32_t>(x) >> chordShift;
            const float* chord = chordsOf(function) + 2 * piece;
            const double slope = (evaluate(function, x + 1e-5) - evaluate(function, x - 1e-5)) / 2e-5;
            const double value = chord[0] + chord[1] * (x - std::bit_cast<float>(piece << chordShift));
            EXPECT_NEAR(value, evaluate(function, x), 1e-4 * (1 + std::abs(value))) << nameOf(function);
            EXPECT_NEAR(chord[1], slope, 0.01 * (0.2 + std::abs(slope))) << nameOf(function);
        }
    }
}

TEST(TrainingPasses, GiveTheGradientOfEveryKindOfLayer) {
    for (unsigned seed = 0; seed < 4 * randomLayerKinds; ++seed) {
        UnrolledCase test(seed == 0 ? embeddingModel() : randomModel(seed, 2));
        if (!hasJumps(test.model)) {
            test.disturb();
            EXPECT_LT(test.gradientError(), 0.03) << "seed " << seed;
        }
    }
}

TEST(TrainingPasses, GiveTheGradientOnEveryInstructionSet) {
    for (const std::string& target : simdTargets()) {
        const ScopedSimdTarget scope(target);
        for (const Model& model : {smallMlp(), smallCnn(), smallLstm()}) {
            UnrolledCase test(model);
            EXPECT_LT(test.loss(), 1e-6) << target;
            test.disturb();
            EXPECT_LT(test.gradientError(), 0.02) << target;
        }
    }
}

TEST(TrainingPasses, FindEveryObjectiveLeastAtTheFloatModel) {
    const Model model = Chain({6}).dense("code", 3, Function::Tanh).dense("out", 6).finish();
    for (const Preserved preserved : {Preserved::Classes, Preserved::Values, Preserved::AnomalyScore}) {
        for (const std::optional<double> tail : {std::optional<double>(), std::optional(0.05)}) {
            UnrolledCase test(model, {.preserved = preserved, .tail = tail});
            EXPECT_NEAR(test.loss(), 0, 1e-4);
            test.disturb();
            EXPECT_GT(test.loss(), 1e-3);
            EXPECT_LT(test.gradientError(), 0.02);
        }
    }
}

TEST(TrainingPasses, CountTheErrorsOfAPositiveScoreInProportion) {
    const Model model = Chain({6}).dense("fc", 4, Function::Tanh).dense("score", 1, Function::Softplus).finish();
    UnrolledCase test(model, {.preserved = Preserved::AnomalyScore});
    EXPECT_NEAR(test.loss(), 0, 1e-4);
    test.disturb();
    EXPECT_GT(test.loss(), 1e-4);
    EXPECT_LT(test.gradientError(), 0.02);
}

TEST(TailWeights, AreHighestNearTheThreshold) {
    std::vector<double> odds;
    for (int row = -6000; row < 6000; ++row) {
        odds.push_back(row / 1000.0);
    }
    // Above odds of x lie log(1 + exp(-x)) / 6 of the background, which is 1% at 2.8.
    const TailWeights weights(odds, 0.01);
    EXPECT_GT(weights.at(2.8), 4 * weights.at(-2));
    EXPECT_GT(weights.at(-2), 0);
}

TEST(Offsets, LeaveAChannelThatIsAlwaysOnAndChangeNoOutput) {
    UnrolledCase test(chainModel({1}, {denseLayer("hidden", Tensor({1, 1}, {1}), Tensor({1}, {200}), Function::Relu),
                                       denseLayer("out", Tensor({1, 1}, {0.5}), Tensor({1}, {-100}))}));
    auto& [graph, values] = test.network;
    const ScalarGrid& grid = *std::ranges::find(graph.grids, false, &ScalarGrid::isSigned);
    values[grid.step] = 0.125;
    values[grid.reach] = 210;
    const double before = test.loss();
    dropOffsets(graph, values, test.lessons, 0);
    EXPECT_LT(values[grid.reach], 20);
    EXPECT_NEAR(test.loss(), before, 1e-5);
}

TEST(TrainingPasses, TellAGridWhetherItIsTooCoarseOrTooShort) {
    const auto slopeOf = [](ParameterRole role, float step, float reach) {
        UnrolledCase test(Chain({4}).dense("out", 3).finish());
        ScalarGrid& grid = test.network.graph.grids.front();
        grid.rounds = true;
        test.network.values[grid.step] = step;
        test.network.values[grid.reach] = reach;
        return test.gradient()[role == ParameterRole::Step ? grid.step : grid.reach];
    };
    EXPECT_GT(slopeOf(ParameterRole::Step, 0.5, 4), 0);
    EXPECT_EQ(slopeOf(ParameterRole::Reach, 0.5, 4), 0);
    EXPECT_LT(slopeOf(ParameterRole::Reach, 0.001F, 1), 0);
}

TEST(ScalarGraph, ShrinksWhenAChannelIsNoLongerRead) {
    UnrolledCase test(Chain({4}).dense("hidden", 3, Function::Relu).dense("out", 1).finish());
    auto& [graph, values] = test.network;
    const ScalarOp& sum = graph.ops[graph.termsOf(graph.ops[graph.outputs.front()]).front().op];
    values[graph.termsOf(sum).front().parameter] = 0;

    const ScalarGraph live = livePart(graph, values);
    EXPECT_EQ(graph.ops.size() - live.ops.size(), 2) << "the channel's sum and its grid";
    EXPECT_EQ(lossOn(live, values, test.lessons, 1), test.loss());
    EXPECT_LT(priceInLuts(live, values, 1).total, priceInLuts(graph, values, 1).total);
}

TEST(FreeScales, ChangeNoOutput) {
    int changed = 0;
    for (unsigned seed = 0; seed < 3 * randomLayerKinds; ++seed) {
        UnrolledCase test(seed == 0 ? smallCnn() : randomModel(seed));
        auto& [graph, values] = test.network;
        fitGrids(graph, values, test.lessons);
        const RowTable before = outputsOf(test.network, test.inputs, test.targets.columns);
        const std::vector<float> factors = FreeScales(graph).tidyingFactors(graph, values);
        std::ranges::transform(values, factors, values.begin(), std::multiplies());
        changed += std::ranges::count(factors, 1.0F) < std::ssize(factors) ? 1 : 0;
        EXPECT_LE(shareThatDiffers(outputsOf(test.network, test.inputs, test.targets.columns), before), 0.01) << seed;
    }
    EXPECT_GT(changed, 3);
}

TEST(SignedDigits, AreCountedAndRoundedTo) {
    EXPECT_EQ(signedDigitsOf(0), 0);
    EXPECT_EQ(signedDigitsOf(-0.25F), 1);
    EXPECT_EQ(signedDigitsOf(15), 2);
    EXPECT_EQ(signedDigitsOf(11), 3);
    EXPECT_EQ(nearestWithDigits(1.4F, 1), 1);
    EXPECT_EQ(nearestWithDigits(-1.6F, 1), -2);
    EXPECT_EQ(nearestWithDigits(6.9F, 2), 7);
    EXPECT_EQ(nearestWithDigits(4, 3), 4);
}

} // namespace
} // namespace lutra::training
