// What a design comes to where it says little or nothing.

#include "core/compile/lower/lower.hpp"
#include "core/run/emulator/emulator.hpp"
#include "core/run/reference/reference.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/networks.hpp"
#include "tests/support/random_models.hpp"
#include "tests/support/small_models.hpp"

#include <gmock/gmock.h>

namespace lutra::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string settingOf(const Model& model, const Design& design, const char* layer, const char* knob) {
    const Plan plan = compile(model, design);
    const EffectiveSetting* setting = plan.findSetting(model.find(layer), knob);
    return setting == nullptr ? "none" : fmt::format("{} {}", toString(setting->value), nameOf(setting->origin));
}

double worstError(const Model& model, const Design& design, const std::vector<Array>& inputs) {
    const std::vector<double> fixed = emulate(compile(model, design), inputs)[0].toVector();
    const std::vector<double> exact = runFloat(lowerExactly(model), inputs)[0].toVector();
    double worst = 0;
    for (std::size_t i = 0; i < exact.size(); ++i) {
        worst = std::max(worst, std::abs(fixed[i] - exact[i]));
    }
    return worst;
}

TEST(Defaults, WeightsAreFittedAndTheAccumulatorHoldsEverySum) {
    const Model model = chainModel({2}, {denseLayer("fc", Tensor({2, 1}, {2.5, -0.5}), Tensor({1}, {0.1}))});
    EXPECT_EQ(settingOf(model, {}, "fc", knobs::weight), "ap_fixed<16,3,AP_RND,AP_SAT> default");
    EXPECT_EQ(settingOf(model, {}, "fc", knobs::result), "ap_fixed<16,6,AP_TRN,AP_SAT> default");
    // The sums reach 3 * 32, and the products have 10 + 13 fractional bits.
    EXPECT_EQ(settingOf(model, {}, "fc", knobs::accum), "ap_fixed<31,8> default");
}

TEST(Defaults, AutomaticAccumulatorsNeverOverflowWhateverThePrecision) {
    int accumulators = 0;
    for (unsigned seed = 0; seed < 6 * randomLayerKinds; ++seed) {
        Design design;
        design.setEverywhere(knobs::precision, Dice(seed).type(4, 18));
        const Plan plan = compile(randomModel(seed), design);
        for (std::size_t value = 0; value < plan.values.size(); ++value) {
            if (plan.program.values[value].knob.ends_with(knobs::accum)) {
                const BoundValue& bound = plan.values[value];
                ASSERT_FALSE(bound.mayOverflow) << seed;
                ASSERT_GE(bound.type.fraction(), bound.exactFraction) << seed;
                ++accumulators;
            }
        }
    }
    EXPECT_GT(accumulators, 100);
}

TEST(Defaults, TablesCoverEveryValueOfTheDefaultType) {
    std::vector<double> values;
    for (int code = -32 * 1024; code < 31 * 1024; code += 7) {
        values.push_back(code / 1024.0);
    }
    using enum Function;
    for (const Function function : {Sigmoid, Tanh, Softplus, Softsign, Elu, Swish, Gelu, GeluTanh, Mish, Erf}) {
        const Model model = chainModel({1}, {activationLayer("f", Activation::of(function))});
        EXPECT_LT(worstError(model, {}, {Array({1}, values)}), 0.01) << Activation::of(function).name;
    }
}

TEST(Defaults, ASoftmaxIsRightForScoresAsFarApartAsTheirTypeAllows) {
    for (const int classes : {2, 5, 40}) {
        const Model model = chainModel({classes}, {activationLayer("softmax", Activation::of(Function::Softmax))});
        for (const double deviation : {1, 8}) {
            std::vector<double> scores = normalInputs(model, 50, deviation)[0].toVector();
            scores[0] = 31;
            scores[1] = -32;
            EXPECT_LT(worstError(model, {}, {Array({classes}, scores)}), 0.02) << classes << ", " << deviation;
        }
    }
}

TEST(Defaults, AQuantisedResultThatIsTooWideKeepsItsRange) {
    // As in a QDQ model: a step that is no power of two, then 8-bit codes whose scale multiplies the sum.
    const GridQuantiser grid{.type = {8, 8, true, Rounding::RndConv, Overflow::Sat}, .scale = Tensor::scalar(0.05)};
    Weights codes{Tensor({4, 1}, {127, -120, 111, 125}), FixedType{8, 8}};
    codes.scale = Tensor({1}, {0.003});
    const Model model =
        chainModel({4}, {activationLayer("round", {.quantiser = grid}), {"fc", "Dense", layers::Dense{codes}}});
    EXPECT_LT(worstError(model, {}, {Array({4}, {3, -3, 2.5, 1, -1, 2, -4, 0.5})}), 1e-3);
}

TEST(Defaults, AMaskAheadOfASoftmaxTakesNoBitsFromTheScores) {
    const layers::Affine mask{{Tensor::scalar(0.5)}, {Tensor({4}, {0, -1e4, 0.25, -1e4})}};
    const Model model =
        chainModel({4}, {{"mask", "Scale", mask}, activationLayer("softmax", Activation::of(Function::Softmax))});
    EXPECT_LT(worstError(model, {}, normalInputs(model, 50)), 0.01);
}

TEST(Defaults, ATinyFloorDoesNotSpoilTheReciprocalAfterIt) {
    const Activation guard{.function = Function::Clamp, .slope = 1, .floor = 1e-12};
    const Model model = chainModel(
        {1}, {activationLayer("guard", guard), activationLayer("inverse", Activation::of(Function::Reciprocal))});
    Design design;
    design.set(Scope::layer("guard"), knobs::result, Automatic());
    // The table has 32 cells an octave, so 1 / 0.5 may be off by half a cell.
    EXPECT_LE(worstError(model, design, {Array({1}, {0.5, 1, 3})}), 2.0 / 64);
}

TEST(Defaults, AGruWithPiecewiseLinearFunctionsTakesWideValues) {
    const auto weights = [](const std::vector<double>& values) { return Weights{Tensor({1, 3}, values)}; };
    layers::Recurrent::Direction cell{weights({0.3, -0.7, 0.9}), weights({-0.4, 0.6, 0.2})};
    cell.activation = Activation::of(Function::Relu);
    cell.gateActivation = {.function = Function::Clamp, .slope = 0.2, .offset = 0.5, .floor = 0, .ceiling = 1};
    const layers::Recurrent gru{.cell = layers::Recurrent::Cell::Gru, .directions = {cell}, .resetAfter = true};
    const Model model = chainModel({5, 1}, {{"gru", "GRU", gru}});
    Design design;
    design.setEverywhere(knobs::precision, FixedType{32, 8});
    EXPECT_LT(worstError(model, design, normalInputs(model, 20)), 1e-3);
}

TEST(Softmax, ArgmaxMarksTheFirstMaximum) {
    const Model model = chainModel({4}, {activationLayer("softmax", Activation::of(Function::Softmax))});
    Design design;
    design.set(Scope::model(), knobs::softmaxForm, "argmax");
    EXPECT_THAT(emulate(compile(model, design), {Array({4}, {-1, 3, 3, 0})})[0].toVector(), ElementsAre(0, 1, 0, 0));
}

TEST(Folding, IsASettingThatLeavesOnlyTheFirstLayersTypes) {
    const Model model = Chain({4}).dense("fc", 3).batchNorm("norm").finish();
    EXPECT_EQ(settingOf(model, {}, "norm", knobs::fold), "no default");
    Design design;
    design.set(Scope::model(), knobs::fold, "yes");
    EXPECT_EQ(settingOf(model, design, "norm", "scale"), "none");
    EXPECT_LT(worstError(model, design, normalInputs(model, 20)), 0.02);

    const Model activated = Chain({4}).dense("fc", 3, Function::Relu).batchNorm("norm").finish();
    EXPECT_THAT(compile(activated, design).notices, ElementsAre(HasSubstr("norm: not folded")));
}

TEST(TrainedTypes, GiveWayOnlyToTheirOwnKnob) {
    const Layer dense{"fc", "QDense", layers::Dense{{Tensor({1, 1}, {0.75}), FixedType{3, 1}}}};
    const Activation rounding{.quantiser = GridQuantiser{{4, 2, true, Rounding::RndConv, Overflow::Sat}}};
    const Model model = chainModel({1}, {dense, activationLayer("round", rounding)});
    const auto outputOf = [&](const Design& design) {
        return emulate(compile(model, design), {Array({1}, {0.75})})[0].toVector()[0];
    };
    Design design;
    design.setEverywhere(knobs::precision, FixedType{12, 4});
    EXPECT_EQ(settingOf(model, design, "fc", knobs::weight), "ap_fixed<3,1> trained");
    EXPECT_EQ(outputOf(design), 0.5);

    design.set(Scope::model(), knobs::result, Grown());
    EXPECT_EQ(outputOf(design), 0.5);
    design.set(Scope::layer("round"), knobs::result, Grown());
    EXPECT_EQ(outputOf(design), 0.5625);
    design.set(Scope::layer("fc"), knobs::weight, FixedType{2, 1});
    EXPECT_EQ(outputOf(design), 0.375);
}

TEST(GrownTypes, FollowHls4mlsRulesUpToTheMaximum) {
    const Model model =
        Chain({5}).dense("fc", 3).add("norm", layers::LayerNorm{{0}, Weights{Tensor::scalar(1)}}).finish();
    Design design;
    design.set(Scope::model(), knobs::precision, FixedType{16, 6});
    design.set(Scope::model(), knobs::tableForm, "hls4ml");
    design.set(Scope::layer("norm"), knobs::result, Grown());
    EXPECT_EQ(settingOf(model, design, "norm", knobs::result), "ap_fixed<32,12> layer");
    design.set(Scope::layer("fc"), knobs::result, Grown());
    EXPECT_EQ(settingOf(model, design, "fc", knobs::result), "ap_fixed<36,16> layer");
    design.set(Scope::model(), "maximum", FixedType{24, 10});
    EXPECT_EQ(settingOf(model, design, "fc", knobs::result), "ap_fixed<24,10> layer");
}

TEST(Limits, ADesignThatIsTooWideNamesItsLayer) {
    Design design;
    design.setEverywhere(knobs::precision, FixedType{100, 6});
    EXPECT_THAT(errorOf([&] { compile(smallMlp(), design); }), ::testing::AllOf(HasSubstr("'fc1'"), HasSubstr("126")));
}

} // namespace
} // namespace lutra::testing
