// Models that the real frameworks saved, with their answers: tests/fixtures/keras.

#include "core/compile/lower/lower.hpp"
#include "core/read/model_source.hpp"
#include "core/run/emulator/emulator.hpp"
#include "core/run/reference/reference.hpp"
#include "tests/core/read/keras/saved_cases.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

namespace lutra {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

const Layer& layerOf(const Model& model, std::string_view name) {
    return model.layers.at(model.find(name));
}

class SavedByKeras : public ::testing::TestWithParam<std::string> {};

TEST_P(SavedByKeras, GivesTheFrameworksAnswersInFloat) {
    const Model model = importCase(GetParam());
    expectClose(model, runFloat(lowerExactly(model), arraysOf(GetParam(), "x")), arraysOf(GetParam(), "y"), 2e-5);
}

INSTANTIATE_TEST_SUITE_P(Fixtures, SavedByKeras, ::testing::ValuesIn(answeredCases(false)), testNameOfCase);

TEST(KerasFixedPoint, AQuantisedModelGivesQKerassBitsWithNoSettings) {
    for (const char* name : {"keras2/qkeras_network_h5", "keras2_13/relu_with_sigmoid_h5", "qkeras3/network_keras"}) {
        const Model model = importCase(name);
        expectClose(model, emulate(compile(model, {}), arraysOf(name, "x")), arraysOf(name, "y"), 0);
    }
}

TEST(KerasFixedPoint, ComposedLayersAndFunctionsStayNearKerasWithNoSettings) {
    for (const char* name : {"keras3/logic_keras", "keras3/own_activations_keras", "keras3/normalisations_keras",
                             "keras3/plain_attention_keras"}) {
        const Model model = importCase(name);
        expectClose(model, emulate(compile(model, {}), arraysOf(name, "x")), arraysOf(name, "y"), 0.03);
    }
}

TEST(KerasFolders, OpenByTheirConfigTooAndGiveTheModelTheirName) {
    const fs::path folder = folderOf("keras3/normalisations_folder");
    const Model model = importModel(readModelSource(folder / "config.json"));
    EXPECT_EQ(model.hash, importModel(readModelSource(folder / "")).hash);
    EXPECT_EQ(model.name, "normalisations_folder");
}

TEST(KerasHalfPrecision, IsReadWithOneNotice) {
    EXPECT_THAT(importCase("keras3/half_precision_keras").notices, ElementsAre(HasSubstr("16-bit floats")));
}

TEST(KerasFixedPoint, EveryQuantisedFamilyStaysNearQKerasWithNoSettings) {
    for (const auto& [name, tolerance] : {std::pair{"keras2/qkeras_weights_h5", 0.001},
                                          {"keras2/qkeras_convolutions_h5", 0.002},
                                          {"keras2/qkeras_recurrent_h5", 0.02}}) {
        const Model model = importCase(name);
        expectClose(model, emulate(compile(model, {}), arraysOf(name, "x")), arraysOf(name, "y"), tolerance);
    }
}

TEST(KerasNames, AreTheUsersAndAreQualifiedOnlyWhereTheyClash) {
    const Model model = importCase("keras2/nested_h5");
    EXPECT_EQ(model.layers[model.inputs[0]].name, "b");
    for (const char* name : {"mix", "mix#2", "mix#3", "block/mix", "block/mix#2", "frozen", "norm#2"}) {
        EXPECT_NE(model.find(name), noLayer) << name;
    }
    EXPECT_EQ(layerOf(model, "block/mix#2").sourceName, "mix");
    EXPECT_EQ(layerOf(model, "block/mix#2").call, 1);
}

TEST(KerasNames, TimeDistributedKeepsBothAndPruningTheInnerOne) {
    const Model sequences = importCase("keras2/sequences_h5");
    EXPECT_EQ(layerOf(sequences, "each").wrappedName, "inside");
    EXPECT_TRUE(std::get<layers::Input>(layerOf(sequences, "tokens").operation).integral);
    const Model pruned = importCase("keras2/pruned_h5");
    EXPECT_EQ(layerOf(pruned, "conv").kind, "Conv1D");
    EXPECT_THAT(layerOf(pruned, "conv").note, HasSubstr("Pruned"));
}

TEST(KerasNotes, GoBackwardsSaysInWhichOrderStepsAreReturned) {
    const Model model = importCase("keras2/recurrent_h5");
    EXPECT_THAT(layerOf(model, "backwards").note, HasSubstr("output step 0 belongs to the last input step"));
}

TEST(KerasGenerations, AreToldApartInEveryFormat) {
    for (const std::string& name : answeredCases(false)) {
        if (name.find("sequential") != std::string::npos) {
            EXPECT_EQ(importCase(name).framework, name.starts_with("keras3") ? Framework::Keras3 : Framework::Keras2);
        }
    }
}

TEST(QKerasTypes, KernelsHaveTheTypeThatTheyWereTrainedFor) {
    const Model model = importCase("keras2/qkeras_weights_h5");
    const auto kernelOf = [&](const char* name) {
        return std::get<layers::Dense>(layerOf(model, name).operation).kernel;
    };
    EXPECT_EQ(toString(kernelOf("plain").trained.value()), "ap_fixed<5,2>");
    EXPECT_EQ(toString(kernelOf("unsigned").trained.value()), "ap_ufixed<4,0>");
    EXPECT_EQ(toString(kernelOf("ternary").trained.value()), "ap_fixed<2,2>");
    EXPECT_FALSE(kernelOf("plain").scale);
    EXPECT_EQ(toString(kernelOf("halved").trained.value()), "ap_fixed<4,1>");
    EXPECT_EQ(kernelOf("halved").scale.value()[0], 0.5);
    EXPECT_EQ(kernelOf("scaled").scale.value().size(), 1);
    EXPECT_EQ(toString(kernelOf("auto").trained.value()), "ap_fixed<4,1>");
    EXPECT_THAT(kernelOf("auto").scale.value().shape(), ElementsAre(3));
}

TEST(QKerasTypes, ABuiltInQuantiserStaysWithItsLayer) {
    const Activation activation = layerOf(importCase("keras2/qkeras_convolutions_h5"), "activated").activation;
    EXPECT_EQ(activation.name, "quantized_relu");
    EXPECT_EQ(toString(std::get<GridQuantiser>(activation.quantiser.value()).type),
              "ap_ufixed<6,2,AP_RND_CONV,AP_SAT>");
}

} // namespace
} // namespace lutra
