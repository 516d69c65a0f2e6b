// compare_with_qonnx.py runs the same kind of files in qonnx and in hls4ml.

#include "core/compile/lower/lower.hpp"
#include "core/hardware/qonnx/qonnx.hpp"
#include "core/read/model_source.hpp"
#include "core/run/emulator/emulator.hpp"
#include "core/run/reference/reference.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/random_models.hpp"
#include "tests/support/small_models.hpp"

#include <gmock/gmock.h>

namespace lutra::testing {
namespace {

void expectSameWhenReadBack(const Model& model, const Design& design, const std::vector<Array>& inputs) {
    const Plan plan = compile(model, design);
    const Model read = importModel({.files = {{"written.onnx", toQonnx(model, plan).bytes}}});
    ASSERT_EQ(read.outputShapes(), model.outputShapes());
    const std::vector<Array> expected = emulate(plan, inputs);
    const std::vector<Array> found = runFloat(lowerExactly(read), inputs);
    for (std::size_t i = 0; i < expected.size(); ++i) {
        EXPECT_EQ(found[i].toVector(), expected[i].toVector());
    }
}

Model threeChannels() {
    return chainModel({1}, {denseLayer("fc", Tensor({1, 3}, {1, -0.75, 0.5}), Tensor({3}, {0, 0.125, -1}))});
}

TEST(Qonnx, CastsEachChannelAsTheEmulatorDoesInEveryMode) {
    std::vector<double> ramp;
    for (int step = -128; step < 128; ++step) {
        ramp.push_back(step / 16.0);
    }
    for (const Rounding rounding : allRoundings) {
        for (const Overflow overflow : {Overflow::Wrap, Overflow::Sat, Overflow::SatSym}) {
            const auto type = [&](int width, int integer, bool isSigned) {
                return FixedType{width, integer, isSigned, rounding, overflow};
            };
            for (const Setting& result : std::vector<Setting>{
                     type(4, 2, true), type(1, 1, true), ElementTypes({type(5, 3, true), type(2, 1, false), noBits}),
                     ElementTypes({type(1, 0, true), type(3, 4, true), type(4, 0, false)})}) {
                SCOPED_TRACE(toString(result));
                Design design;
                design.set(Scope::model(), knobs::precision, FixedType{8, 4});
                design.set(Scope::layer("fc"), knobs::result, result);
                expectSameWhenReadBack(threeChannels(), design, {Array({1}, ramp)});
            }
        }
    }
}

TEST(Qonnx, RandomModelsAreReadBackWithTheSameOutputs) {
    Design design;
    design.set(Scope::model(), knobs::precision, FixedType{7, 3, true, Rounding::Trn, Overflow::Sat});
    int refused = 0;
    for (unsigned seed = 0; seed < 2 * randomLayerKinds; ++seed) {
        SCOPED_TRACE(seed);
        const Model model = randomModel(seed, 2);
        const std::string error = errorOf([&] { expectSameWhenReadBack(model, design, randomInputs(model, seed, 8)); });
        if (error != "(no error)") {
            // The quantisers of random models have any modes, and some of these QONNX lacks.
            EXPECT_THAT(error, ::testing::ContainsRegex("QONNX .* overflow mode"));
            ++refused;
        }
    }
    EXPECT_LT(refused, 10);
}

TEST(Qonnx, RefusesAnAccumulatorThatRoundsItsTerms) {
    Design design;
    design.set(Scope::layer("fc"), knobs::accum, FixedType{8, 4});
    EXPECT_THAT(errorOf([&] { toQonnx(threeChannels(), compile(threeChannels(), design)); }),
                ::testing::StartsWith("layer 'fc': its accumulator rounds"));
}

} // namespace
} // namespace lutra::testing
