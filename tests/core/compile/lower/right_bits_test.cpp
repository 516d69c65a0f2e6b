// With no settings, tables, signs and quantisers give the steps that float gives.

#include "core/compile/lower/lower.hpp"
#include "core/model/functions.hpp"
#include "core/read/data/array_files.hpp"
#include "core/read/model_source.hpp"
#include "core/run/emulator/emulator.hpp"
#include "core/run/reference/reference.hpp"
#include "tests/support/files.hpp"
#include "tests/support/networks.hpp"
#include "tests/support/small_models.hpp"

#include <gmock/gmock.h>

#include <cmath>

namespace lutra::testing {
namespace {

using ::testing::DoubleNear;
using ::testing::Pointwise;
using Numbers = std::vector<double>;

Design withTypes(const FixedType& input, const std::optional<FixedType>& result = {}) {
    Design design;
    design.set(Scope::layer("x"), knobs::result, input);
    if (result) {
        design.set(Scope::layer("f"), knobs::result, *result);
    }
    return design;
}

/// The number of outputs in which fixed point and float are further apart than rounding explains.
int wrongOutputs(const Model& model, const std::vector<Array>& inputs, const Design& design = {}) {
    const Numbers fixed = emulate(compile(model, design), inputs)[0].toVector();
    const Numbers exact = runFloat(lowerExactly(model), inputs)[0].toVector();
    int wrong = 0;
    for (std::size_t i = 0; i < exact.size(); ++i) {
        wrong += std::abs(fixed[i] - exact[i]) > 1e-5 ? 1 : 0;
    }
    return wrong;
}

Activation quantiser(int bits, bool isSigned, const Tensor& scale, Rounding rounding = Rounding::RndConv) {
    return {.quantiser = GridQuantiser{.type = {bits, bits, isSigned, rounding, Overflow::Sat}, .scale = scale}};
}

/// Samples on the grid of the default type, so that the input's cast changes nothing.
std::vector<Array> gridInputs(const Model& model, int samples, double deviation) {
    Numbers values = normalInputs(model, samples, deviation)[0].toVector();
    for (double& value : values) {
        value = std::round(value * 1024) / 1024;
    }
    return {Array(model.inputShapes()[0], values)};
}

std::vector<Array> everyCodeWithin(int reach, int fraction) {
    Numbers values;
    for (int code = -(reach << fraction); code <= reach << fraction; ++code) {
        values.push_back(std::ldexp(code, -fraction));
    }
    return {Array({1}, values)};
}

TEST(AutomaticTables, ASoftmaxTellsScoresApartAtAnyStep) {
    for (const Function function : {Function::Softmax, Function::LogSoftmax}) {
        const Model model = chainModel({3}, {activationLayer("f", Activation::of(function))});
        for (int integer = -8; integer <= 24; ++integer) {
            const FixedType type{8, integer};
            const double step = type.step();
            const std::vector inputs{Array({3}, {0, step, 16 * step, 8 * step, 0, -8 * step, step, step, 0})};
            EXPECT_THAT(emulate(compile(model, withTypes(type, FixedType{48, 32})), inputs)[0].toVector(),
                        Pointwise(DoubleNear(0.01), runFloat(lowerExactly(model), inputs)[0].toVector()))
                << integer;
        }
    }
}

TEST(AutomaticTables, ServeInputsThatAreVeryCoarseOrVeryFine) {
    using enum Function;
    constexpr FixedType result{80, 40, true, Rounding::Rnd, Overflow::Sat};
    for (const Function function :
         {Sigmoid, Tanh, Erf, Softplus, Softsign, Elu, Selu, Swish, Gelu, GeluTanh, Mish, Log, Sqrt, Reciprocal}) {
        const Model model = chainModel({1}, {activationLayer("f", Activation::of(function))});
        for (const FixedType type :
             {FixedType{8, 12}, {8, 14}, {8, 20}, {16, -2}, {16, -8}, {40, 6}, {56, 6}, {40, 30}}) {
            SCOPED_TRACE(fmt::format("{} of {}", Activation::of(function).name, toString(type)));
            Numbers values;
            const double unit = std::clamp(0.0625, type.step(), type.highest() / 100);
            for (const int count : {1, 3, 10, 30, 99}) {
                const double x = std::floor(count * unit / type.step()) * type.step();
                values.insert(values.end(), {x, function == Log || function == Sqrt ? x : -x});
            }
            double scale = 0;
            for (const double x : values) {
                scale = std::max(scale, std::abs(evaluate(function, x)));
            }
            const Numbers got = emulate(compile(model, withTypes(type, result)), {Array({1}, values)})[0].toVector();
            for (std::size_t i = 0; i < values.size(); ++i) {
                const double wanted = evaluate(function, values[i]);
                EXPECT_NEAR(got[i], wanted, 0.02 * std::max(std::abs(wanted), std::min(scale, 1.0))) << values[i];
            }
        }
    }
}

TEST(AutomaticTables, AnExponentialOfCoarseValuesReachesZeroAndTheTopOfItsType) {
    const Model model = chainModel({1}, {activationLayer("f", Activation::of(Function::Exp))});
    const Plan plan = compile(model, withTypes({8, 14}, FixedType{16, 6, true, Rounding::Rnd, Overflow::Sat}));
    EXPECT_THAT(emulate(plan, {Array({1}, {-64, 0, 64})})[0].toVector(),
                Pointwise(DoubleNear(0.002), Numbers{0, 1, 32}));
}

TEST(Ties, AnAverageOfQuantisedValuesIsRoundedAsInFloat) {
    const Tensor perChannel({2}, {0.173F, 0.29F});
    for (const Tensor& scale : {Tensor::scalar(0.173F), Tensor::scalar(0.29F), Tensor::scalar(0.61F), perChannel}) {
        for (const Rounding rounding : {Rounding::RndConv, Rounding::Trn}) {
            for (const WindowAxis axis : {WindowAxis{2, 2}, {3, 3}, {4, 2}, {3, 1, 1, 1, 1}}) {
                const Model model =
                    chainModel({6, 6, 2}, {activationLayer("in", quantiser(4, true, scale)),
                                           {"pool", "Pool", layers::Pool{layers::Pool::Kind::Average, Window(2, axis)}},
                                           activationLayer("out", quantiser(4, true, scale, rounding))});
                EXPECT_EQ(wrongOutputs(model, gridInputs(model, 40, 1)), 0) << scale[0] << ", " << axis.size;
            }
        }
    }
}

TEST(Ties, AScaleMayHoldTheDivisorOfAnAverage) {
    for (const float scale : {0.173F, 0.29F, 0.61F, 0.047F}) {
        const float coarse = scale / 9 * 16;
        const Model model = chainModel({9, 1}, {activationLayer("in", quantiser(6, false, Tensor::scalar(scale))),
                                                {"mean", "Mean", layers::Reduction{layers::Reduction::Kind::Mean, {0}}},
                                                activationLayer("out", quantiser(6, false, Tensor::scalar(coarse)))});
        Numbers values;
        Numbers wanted;
        for (int sum = 8; sum < 48; sum += 16) {
            values.insert(values.end(), {sum * double{scale}, 0, 0, 0, 0, 0, 0, 0, 0});
            wanted.push_back(std::nearbyint(sum / 16.0) * coarse);
        }
        const std::vector inputs{Array({9, 1}, values)};
        EXPECT_THAT(emulate(compile(model, {}), inputs)[0].toVector(), Pointwise(DoubleNear(1e-6), wanted)) << scale;
        EXPECT_THAT(runFloat(lowerExactly(model), inputs)[0].toVector(), Pointwise(DoubleNear(1e-6), wanted)) << scale;
    }
}

TEST(Ties, AQuotientIsNotCutOntoATie) {
    const Activation whole{.quantiser = GridQuantiser{{4, 4, true, Rounding::RndConv, Overflow::Sat}}};
    const Model model = chainModel({9, 1}, {activationLayer("in", whole),
                                            {"mean", "Mean", layers::Reduction{layers::Reduction::Kind::Mean, {0}}},
                                            activationLayer("out", whole)});
    EXPECT_EQ(wrongOutputs(model, gridInputs(model, 300, 3)), 0);
}

TEST(Signs, AFaintChannelKeepsItsSign) {
    const Activation sign{.quantiser = StepQuantiser{{{0, true}}, {-1, 1}}};
    for (const double faint : {1e-3, 1e-6, 1e-9, 1e-30}) {
        const Tensor scales({4}, {0.4, faint, -3 * faint, 0});
        const Tensor biases({4}, {0.1, -0.7003 * faint, faint, -faint});
        const Layer norm{"norm", "BatchNormalization", layers::Affine{{scales}, {biases}}};
        const Layer pool{"pool", "MaxPool", layers::Pool{layers::Pool::Kind::Max, {{2, 2}}}};
        const Layer fused = denseLayer("fused", scales.reshaped({1, 4}), biases);
        for (const Model& model : {chainModel({4}, {norm, activationLayer("sign", sign)}),
                                   chainModel({2, 4}, {norm, pool, activationLayer("sign", sign)}),
                                   chainModel({1}, {fused, activationLayer("sign", sign)})}) {
            EXPECT_EQ(wrongOutputs(model, gridInputs(model, 200, 1)), 0) << faint << ", " << model.layers[1].name;
        }
    }
}

TEST(Signs, AChannelIsNotRaisedWhereItsValueIsUsed) {
    const Layer norm{"norm", "BatchNormalization", layers::Affine{{Tensor({2}, {1, 1e-9})}, {Tensor({2}, {0, 0})}}};
    const Activation steps{.quantiser = StepQuantiser{{{1e-5, true}}, {0, 1}}};
    const Model model = chainModel({2}, {norm, activationLayer("steps", steps)});
    EXPECT_EQ(wrongOutputs(model, gridInputs(model, 50, 1)), 0);
}

TEST(ExactSteps, EveryInputOfARealFunctionLandsOnItsTrainedStep) {
    for (const int bits : {2, 4, 8, 10}) {
        for (const auto& [function, integer] :
             {std::pair{Function::Tanh, 1}, {Function::Sigmoid, 0}, {Function::HardSwish, 3}}) {
            const GridQuantiser grid{{bits, integer, integer > 0, Rounding::RndConv, Overflow::Sat}};
            const Model joined = chainModel({1}, {activationLayer("f", {.function = function, .quantiser = grid})});
            const Model apart = chainModel(
                {1}, {activationLayer("f", Activation::of(function)), activationLayer("q", {.quantiser = grid})});
            for (const int fraction : {0, 5, 11}) {
                SCOPED_TRACE(fmt::format("{}, {} bits, fraction {}", Activation::of(function).name, bits, fraction));
                const Design design = withTypes({5 + fraction, 5});
                const std::vector<Array> inputs = everyCodeWithin(10, fraction);
                const Plan plan = compile(joined, design);
                // In float, the Plan still computes the function itself.
                EXPECT_EQ(runFloat(plan.program, inputs)[0].toVector(),
                          runFloat(lowerExactly(joined), inputs)[0].toVector());
                EXPECT_EQ(wrongOutputs(joined, inputs, design), 0);
                EXPECT_EQ(wrongOutputs(apart, inputs, design), 0);
            }
        }
    }
}

TEST(ExactSteps, TheScaleNeedNotBeAPowerOfTwo) {
    const Model model = chainModel({1}, {activationLayer("f", Activation::of(Function::Sigmoid)),
                                         activationLayer("q", quantiser(6, false, Tensor::scalar(0.0161F)))});
    EXPECT_EQ(wrongOutputs(model, everyCodeWithin(10, 10)), 0);
}

/// The answers are those of PyTorch with Brevitas, of qonnx and of QKeras.
TEST(ExactSteps, SavedModelsGiveTheirFrameworksAnswers) {
    for (const char* file : {"truncating_pool_round/model.onnx", "truncating_pool_floor/model.onnx",
                             "faint_batch_norm/model.onnx", "real_tanh/model.h5"}) {
        const std::filesystem::path path = fixture("lower") / file;
        const Plan plan = compile(importModel(readModelSource(path)), {});
        EXPECT_THAT(emulate(plan, {readArray(path.parent_path() / "x.npy")})[0].toVector(),
                    Pointwise(DoubleNear(1e-4), readArray(path.parent_path() / "float.npy").toVector()))
            << file;
    }
}

TEST(ExactSteps, GiveWayToAFormThatIsSet) {
    const GridQuantiser grid{{8, 1, true, Rounding::RndConv, Overflow::Sat}};
    const Model model = chainModel({1}, {activationLayer("f", {.function = Function::Tanh, .quantiser = grid})});
    Design design;
    design.set(Scope::model(), knobs::tableForm, "hls4ml");
    // That table reads the entry for 0 up to 1/128.
    EXPECT_EQ(emulate(compile(model, design), {Array({1}, {7.0 / 1024})})[0].toVector(), Numbers{0});
    EXPECT_EQ(emulate(compile(model, {}), {Array({1}, {7.0 / 1024})})[0].toVector(), Numbers{1.0 / 128});
}

} // namespace
} // namespace lutra::testing
