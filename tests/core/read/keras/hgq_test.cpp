// Models that HGQ2 and the first HGQ saved, with their answers: tests/fixtures/keras/hgq*.

#include "core/base/files.hpp"
#include "core/compile/lower/lower.hpp"
#include "core/read/containers/zip.hpp"
#include "core/read/keras/keras_import.hpp"
#include "core/run/emulator/emulator.hpp"
#include "core/run/reference/reference.hpp"
#include "tests/core/read/keras/saved_cases.hpp"
#include "tests/support/errors.hpp"

namespace lutra {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using testing::errorOf;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class SavedByHgq : public ::testing::TestWithParam<std::string> {};

TEST_P(SavedByHgq, GivesTheFrameworksBitsWithNoSettings) {
    const Model model = importCase(GetParam());
    const std::vector<Array> inputs = arraysOf(GetParam(), "x");
    const std::vector<Array> outputs = arraysOf(GetParam(), "y");
    const Plan plan = compile(model, {});
    EXPECT_THAT(plan.notices, IsEmpty());
    for (const auto& [what, got] : {std::pair{"float", runFloat(lowerExactly(model), inputs)},
                                    {"fixed point", emulate(plan, inputs)},
                                    {"the plan in float", runFloat(plan.program, inputs)}}) {
        SCOPED_TRACE(what);
        expectClose(model, got, outputs, 0);
    }
    for (std::size_t i = 0; i < outputs.size(); ++i) {
        const std::span<const double> values = outputs[i].doubles();
        EXPECT_FALSE(std::ranges::equal(values.subspan(outputs[i].sampleSize()),
                                        values.first(values.size() - outputs[i].sampleSize())))
            << "output " << i << " of the fixture ignores its input";
    }
}

INSTANTIATE_TEST_SUITE_P(Fixtures, SavedByHgq, ::testing::ValuesIn(answeredCases(true)), testNameOfCase);

TEST(HgqLayers, KeepTheUsersNamesAndAddNone) {
    std::vector<std::string> layers;
    for (const char* name : {"hgq2/linformer_h5", "hgq2/recurrent_keras"}) {
        for (const Layer& layer : importCase(name).layers) {
            layers.push_back(layer.name + ' ' + layer.kind);
        }
    }
    EXPECT_THAT(layers, ElementsAre("x InputLayer", "linformer QLinformerAttention", "x InputLayer", "state InputLayer",
                                    "gru QGRU", "q_simple_rnn QSimpleRNN"));
}

TEST(HgqSettings, ATrainedTypeYieldsOnlyToItsOwnKnob) {
    const std::string name = "hgq2/tables_keras";
    const Model model = importCase(name);
    const auto outputsWith = [&](const Scope& scope, const std::string& knob, const FixedType& type) {
        Design design;
        design.set(scope, knob, type);
        return emulate(compile(model, design), arraysOf(name, "x")).front();
    };
    const auto isTrained = [&](const Array& got) {
        return std::ranges::equal(got.doubles(), arraysOf(name, "y").front().doubles());
    };
    EXPECT_TRUE(isTrained(outputsWith(Scope::model(), "input.result", {2, 1})));
    EXPECT_FALSE(isTrained(outputsWith(Scope::layer("elu"), "input.result", {2, 1})));
    // A wider type must not reach into the table of another element.
    EXPECT_TRUE(isTrained(outputsWith(Scope::layer("elu"), "input.result", {40, 20})));
}

TEST(HgqSettings, ATableSizeReplacesTheExactSteps) {
    const Model model = importCase("hgq2/functions_keras");
    Design design;
    EXPECT_EQ(compile(model, design).findSetting(model.find("tanh"), "activation.table_size"), nullptr);
    design.set(Scope::layer("tanh"), "activation.table_size", 64);
    const Plan plan = compile(model, design);
    EXPECT_EQ(plan.findSetting(model.find("tanh"), "activation.table_size")->value, Setting(64));
}

TEST(HgqInputs, ASignatureGivesTheInputItsType) {
    const Plan plan = compile(importCase("hgq1/signature_h5"), {});
    EXPECT_EQ(toString(plan.typeOf(plan.program.inputs.front().value)), "ap_fixed<9,4,AP_TRN,AP_SAT>");
}

TEST(HgqInputs, ARoundingQuantiserGetsTheOneBitThatDecidesIt) {
    // The finest element of the fixture's HQuantize has five fractional bits.
    const Plan plan = compile(importCase("hgq1/network_h5"), {});
    EXPECT_EQ(toString(plan.typeOf(plan.program.inputs.front().value)), "ap_fixed<12,6,AP_TRN,AP_SAT>");
}

/// What opening a fixture says after the first occurrence of some text in its configuration is replaced.
std::string refusalOfEditedHgq(const std::string& name, const std::string& from, const std::string& to) {
    const std::string bytes = readFile(testing::fixture("keras/" + name + "/model.keras"));
    const ZipReader archive(bytes);
    std::string architecture = archive.read("config.json");
    architecture.replace(architecture.find(from), from.size(), to);
    return errorOf([&] { importKerasJson(architecture, archive.read("model.weights.h5")); });
}

TEST(HgqRefusals, NameTheLayerAndTheOption) {
    EXPECT_THAT(errorOf([] { importCase("hgq2/refused_keras"); }), HasSubstr("'spiking' (hgq>QSimpleSNN)"));
    const auto ofProducts = [](const std::string& from, const std::string& to) {
        return refusalOfEditedHgq("hgq2/products_keras", from, to);
    };
    EXPECT_EQ(ofProducts(R"("dense")", R"("dense")"), "(no error)");
    for (const auto& [from, to, cause] :
         {std::tuple{R"("SAT_SYM")", R"("WRAP_SM")", R"(overflow_mode="WRAP_SM" is not supported)"},
          {R"("RND")", R"("UP")", R"(round_mode="UP" is not supported)"},
          {R"("kbi")", R"("float")", "expected kif, kbi or dummy"},
          {R"("scaler": null)", R"("scaler": 0)", "a number other than 0"},
          {R"("scaler": null)", R"("gain": 2)", "option gain=2 is not supported"},
          {R"("affine": null)", R"("affine": [1])", "a factor and an offset"},
          {R"("relu")", R"("glu")", "make them a layer after it"},
          {R"("units": 3)", R"("units": 4)", "its kernel has the shape (4, 3)"},
          {R"("units": 3)", R"("units": 3, "lora_rank": 2)", "lora_rank=2 is not supported"}}) {
        EXPECT_THAT(ofProducts(from, to), AllOf(HasSubstr("'dense'"), HasSubstr(cause))) << to;
    }
    EXPECT_THAT(refusalOfEditedHgq("hgq2/tables_keras", R"("activation": "elu")", R"("activation": "softmax")"),
                HasSubstr("expected a function of one value"));
    EXPECT_THAT(refusalOfEditedHgq("hgq2/linformer_keras", R"("fuse": "none")", R"("fuse": "qv")"),
                AllOf(HasSubstr("'linformer'"), HasSubstr("expected none, kv or qkv")));
}

TEST(HgqRefusals, WidthsThatDoNotFitAreFound) {
    EXPECT_THAT(refusalOfEditedHgq("hgq2/modes_keras", "[null, 8]", "[null, 7]"),
                HasSubstr("its quantiser has the shape (8), which does not fit (7)"));
}

} // namespace
} // namespace lutra
