// Faults that cost users of other converters days each.

#include "core/compile/lower/lower.hpp"
#include "core/hardware/export/project_folder.hpp"
#include "core/hardware/hls/vendor_tools.hpp"
#include "core/project/exported_project.hpp"
#include "core/read/data/array_files.hpp"
#include "core/read/model_source.hpp"
#include "core/run/emulator/emulator.hpp"
#include "core/run/reference/reference.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"
#include "tests/support/networks.hpp"
#include "tests/support/random_models.hpp"

#include <gmock/gmock.h>

namespace lutra::testing {
namespace {

using ::testing::DoubleNear;
using ::testing::HasSubstr;
using ::testing::Pointwise;

std::vector<std::vector<double>> outputsOf(const Model& model, const Design& design, const std::vector<Array>& inputs) {
    std::vector<std::vector<double>> outputs;
    for (const Array& output : emulate(compile(model, design), inputs)) {
        outputs.push_back(output.toVector());
    }
    return outputs;
}

TEST(Regression, AnLstmKeepsItsBitsUnderResourceWithReuse16384AndStreaming) {
    const Model model = Chain({32, 95}).lstm("lstm", 32).dense("dense", 95, Function::Sigmoid).finish();
    const std::vector<Array> inputs = normalInputs(model, 2);
    Design resource;
    resource.setEverywhere(knobs::strategy, "resource");
    resource.setEverywhere(knobs::reuse, 16384);
    resource.setEverywhere(knobs::ioType, "stream");

    const auto latencyOutputs = outputsOf(model, {}, inputs);
    EXPECT_EQ(outputsOf(model, resource, inputs), latencyOutputs);
    EXPECT_THAT(latencyOutputs[0], Pointwise(DoubleNear(0.03), runFloat(lowerExactly(model), inputs)[0].toVector()));

    // The fault was in the generated loops, so those must give the same bits too.
    const ScratchFolder folder;
    writeProject(generateProject(model, resource, {.arrays = inputs, .samples = 2}), folder.path());
    std::string log;
    const auto keep = [&](std::string_view line) { log.append(line).push_back('\n'); };
    EXPECT_EQ(errorOf([&] { verifyProject(folder.path(), apTypesFolder(), keep); }), "(no error)") << log;
}

TEST(Regression, TheMeanOfAMaskIsNotCutToTheMasksStep) {
    const Model model = Chain({3})
                            .add("mask", layers::Identity{}, {.quantiser = StepQuantiser::around(0, 0, 0, 1)})
                            .add("share", layers::Reduction{layers::Reduction::Kind::Mean, {0}, true})
                            .finish();
    EXPECT_THAT(outputsOf(model, {}, {Array({3}, {-1, -1, -1, 1, -1, -1, 1, 1, -1, 1, 1, 1})})[0],
                Pointwise(DoubleNear(1e-3), {0.0, 1.0 / 3, 2.0 / 3, 1.0}));
}

TEST(Regression, AFunctionThatReachesALearnedQuantiserOffAnyGridIsNamed) {
    const ElementTypes types({FixedType{6, 1}, FixedType{5, 1}});
    const auto noticesWith = [&](const Operation& between) {
        return compile(Chain({4, 2})
                           .add("gate", layers::Identity{}, Activation::of(Function::Sigmoid))
                           .add("between", between, {.quantiser = types})
                           .finish(),
                       {})
            .notices;
    };
    EXPECT_THAT(noticesWith(layers::Reduction{layers::Reduction::Kind::Max, {0}}), ::testing::IsEmpty());
    EXPECT_THAT(noticesWith(layers::Reduction{layers::Reduction::Kind::Sum, {0}}),
                ::testing::ElementsAre(::testing::AllOf(HasSubstr("gate: "), HasSubstr("a step off"))));
}

TEST(Regression, AnAveragePoolDoesNotSumInTheTypeOfItsData) {
    const std::vector<double> means{17.97, 9.81, 4.86};
    std::vector<double> image;
    for (int pixel = 0; pixel < 64; ++pixel) {
        for (const double mean : means) {
            image.push_back(mean + (pixel - 31.5) / 9);
        }
    }
    const FixedType type = parseFixedType("ap_fixed<10,7,AP_RND,AP_SAT>");
    Design design;
    design.setEverywhere(knobs::precision, type);
    const Operation windowed = layers::Pool{layers::Pool::Kind::Average, Window(2, {.size = 8, .stride = 8})};
    const Operation global = layers::Reduction{layers::Reduction::Kind::Mean, {0, 1}};
    for (const Operation& pool : {windowed, global}) {
        const Model model = Chain({8, 8, 3}).add("pool", pool).finish();
        EXPECT_THAT(outputsOf(model, design, {Array({8, 8, 3}, image)})[0], Pointwise(DoubleNear(type.step()), means));
    }
}

/// Embedding, LSTM(go_backwards, return_sequences) and Dense, as Keras saved it and as tf2onnx converted it.
TEST(Regression, GoBackwardsReturnsStepsInKerassOrderAndSaysSo) {
    const std::filesystem::path folder = fixture("lower/go_backwards");
    const std::vector<double> keras = readArray(folder / "float.npy").toVector();
    const std::vector<Array> inputs{readArray(folder / "x.npy")};
    for (const char* file : {"model.h5", "model.onnx"}) {
        SCOPED_TRACE(file);
        const Model model = importModel(readModelSource(folder / file));
        EXPECT_THAT(runFloat(lowerExactly(model), inputs)[0].toVector(), Pointwise(DoubleNear(1e-5), keras));
        EXPECT_THAT(outputsOf(model, {}, inputs)[0], Pointwise(DoubleNear(0.04), keras));
        const auto lstm = std::ranges::find(model.layers, "LSTM", &Layer::kind);
        ASSERT_NE(lstm, model.layers.end());
        EXPECT_THAT(lstm->note, HasSubstr("output step 0 belongs to the last input step"));
    }
}

} // namespace
} // namespace lutra::testing
