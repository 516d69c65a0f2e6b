// Designs on their way from and to hls4ml. tests/fixtures/hls4ml holds its own config files and compiled outputs.

#include "core/compile/lower/lower.hpp"
#include "core/project/config/config_file.hpp"
#include "core/read/data/array_files.hpp"
#include "core/read/model_source.hpp"
#include "core/run/emulator/emulator.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"
#include "tests/support/networks.hpp"

#include <gmock/gmock.h>

namespace lutra::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

/// The outputs of each sample side by side.
std::vector<double> outputsOf(const Model& model, const Design& design, const std::vector<Array>& inputs) {
    const std::vector<Array> outputs = emulate(compile(model, design), inputs);
    std::vector<double> values;
    for (std::size_t sample = 0; sample < inputs[0].samples(); ++sample) {
        for (const Array& output : outputs) {
            std::ranges::copy(output.slice(sample, 1).toVector(), std::back_inserter(values));
        }
    }
    return values;
}

std::string settingOf(const Model& model, std::string_view config, const char* layer, const char* knob) {
    const Plan plan = compile(model, parseConfig(config, model).design);
    const EffectiveSetting* setting = plan.findSetting(model.find(layer), knob);
    return setting == nullptr || setting->dormant ? "none" : toString(setting->value);
}

Notices noticesOf(const std::string& name, const std::string& granularity) {
    const Model model = importModel(readModelSource(fixture("hls4ml/" + name + "/model.h5")));
    return readConfig(fixture("hls4ml/" + name + '/' + granularity + ".yml"), model).notices;
}

TEST(Hls4mlHardware, AdderGraphsAndParallelPositionsTravelBothWays) {
    const Model model = Chain({6, 6, 2}).convolution("conv", 3).finish();
    const Layer& conv = model.layers[1];
    const LoadedConfig read = parseConfig(
        R"({"Model": {"Strategy": "distributed_arithmetic"}, "LayerName": {"conv": {"ParallelizationFactor": 4}}})",
        model);
    EXPECT_THAT(read.notices, IsEmpty());
    for (const Design& design : {read.design, parseConfig(toConfigText(read.design), model).design,
                                 parseConfig(toHls4mlConfig(model, read.design).text, model).design}) {
        EXPECT_EQ(design.resolve(conv, knobs::strategy).value, Setting("distributed"));
        EXPECT_EQ(design.resolve(conv, knobs::parallel).value, Setting(4));
    }

    const Design verilog = parseConfig(R"({"Lutra": 1, "Backend": "Verilog", "Cycles": 2})", model).design;
    EXPECT_EQ(parseConfig(toConfigText(verilog), model).design, verilog);
    const Hls4mlConfig written = toHls4mlConfig(model, verilog);
    EXPECT_THAT(written.text, ::testing::AllOf(HasSubstr(R"("Backend": "Vitis")"), HasSubstr("distributed_arithmetic"),
                                               HasSubstr(R"("ParallelizationFactor": 16)")));
    EXPECT_THAT(written.warnings, Contains(HasSubstr("no Verilog back end")));

    Design coarse = read.design;
    coarse.set(Scope::model(), knobs::accum, FixedType{});
    EXPECT_THAT(toHls4mlConfig(model, coarse).warnings, Contains(HasSubstr("ignores the accumulator's type")));
}

TEST(StockConfigs, GiveHls4mlsBitsAlsoAfterBeingExported) {
    for (const std::string name : {"quantised", "mixed"}) {
        const std::filesystem::path folder = fixture("hls4ml/" + name);
        const Model model = importModel(readModelSource(folder / "model.h5"));
        const std::vector<Array> inputs{readArray(folder / "x.npy")};
        for (const std::string granularity : {"model", "type", "name"}) {
            SCOPED_TRACE(fmt::format("{} by {}", name, granularity));
            const std::vector<double> expected = readArray(folder / (granularity + ".npy")).toVector();
            Design design = readConfig(folder / (granularity + ".yml"), model).design;
            EXPECT_EQ(outputsOf(model, design, inputs), expected);

            // No explicit config makes hls4ml cast there, as the export warns.
            design.erase(Scope::layer("crop"), knobs::result);
            const Design exported = parseConfig(toHls4mlConfig(model, design).text, model).design;
            EXPECT_EQ(outputsOf(model, exported, inputs), outputsOf(model, design, inputs));
        }
    }
}

TEST(StockConfigs, WhatHls4mlDoesWithoutAWordGetsANotice) {
    EXPECT_THAT(noticesOf("quantised", "name"), Contains(HasSubstr("give that result a type to keep rounded")));
    EXPECT_THAT(noticesOf("quantised", "type"), Contains(HasSubstr("Dense for QDense")));
    EXPECT_THAT(noticesOf("mixed", "type"), Contains(HasSubstr("Pooling1D for AveragePooling1D")));
    EXPECT_THAT(noticesOf("mixed", "name"), Contains(HasSubstr("'block'; it is taken for a nested model")));
    const Model mixed = importModel(readModelSource(fixture("hls4ml/mixed/model.h5")));
    EXPECT_THAT(parseConfig("LayerName: {separable_depthwise: {Precision: auto}}", mixed).notices,
                Contains(HasSubstr("put them under 'separable'")));
}

TEST(Hls4mlsRules, TheModelsPrecisionReachesAccumulatorsButNotTables) {
    const char* config = "Model: {Precision: 'fixed<12,4>'}";
    EXPECT_EQ(settingOf(smallLstm(), config, "fc", knobs::accum), "ap_fixed<12,4>");
    EXPECT_EQ(settingOf(smallLstm(), config, "fc", "activation.table"), "ap_fixed<18,8>");
    EXPECT_EQ(settingOf(smallLstm(), config, "lstm", "state"), "ap_fixed<12,4>");
}

TEST(Hls4mlsRules, ANameBeatsAClassWhichBeatsTheModel) {
    const char* config = R"(
        Model: {Precision: {default: "fixed<10,4>", bias: "fixed<9,3>"}}
        LayerType: {Dense: {Precision: {weight: "fixed<8,2>", accum: auto}}}
        LayerName:
          fc2: {Precision: "fixed<7,2>"}
          fc1_relu: {Precision: {result: "ufixed<6,3>"}})";
    EXPECT_EQ(settingOf(smallMlp(), config, "fc1", knobs::weight), "ap_fixed<8,2>");
    EXPECT_EQ(settingOf(smallMlp(), config, "fc1", knobs::bias), "ap_fixed<9,3>");
    EXPECT_EQ(settingOf(smallMlp(), config, "fc1", knobs::accum), "ap_fixed<23,11>");
    EXPECT_EQ(settingOf(smallMlp(), config, "fc1", "activation.result"), "ap_ufixed<6,3>");
    EXPECT_EQ(settingOf(smallMlp(), config, "fc2", knobs::weight), "ap_fixed<7,2>");
}

TEST(Hls4mlsRules, TheUsersLayerKeepsANameThatLooksGenerated) {
    const Model model = Chain({3}).dense("fc1", 2).dense("fc1_relu", 2, Function::Relu).finish();
    const char* config = "LayerName: {fc1_relu: {Precision: 'fixed<8,2>'}, fc1_relu_relu: {Precision: 'fixed<5,1>'}}";
    EXPECT_EQ(settingOf(model, config, "fc1_relu", knobs::weight), "ap_fixed<8,2>");
    EXPECT_EQ(settingOf(model, config, "fc1_relu", "activation.result"), "ap_fixed<5,1>");
}

TEST(Hls4mlsRules, AnAutomaticResultFoldsANormalisationAndDropsACast) {
    const Model model = Chain({3}).dense("fc", 2).batchNorm("norm").finish();
    const auto configWith = [](const char* result) {
        return fmt::format("LayerName:\n fc:\n  Precision: {}\n fc_linear:\n  Precision: fixed<8,3>", result);
    };
    EXPECT_EQ(settingOf(model, configWith("auto"), "norm", knobs::fold), "yes");
    EXPECT_EQ(settingOf(model, configWith("auto"), "fc", "activation.result"), "none");
    EXPECT_EQ(settingOf(model, configWith("fixed<20,8>"), "norm", knobs::fold), "no");
    EXPECT_EQ(settingOf(model, configWith("fixed<20,8>"), "fc", "activation.result"), "ap_fixed<8,3>");
}

TEST(Hls4mlExport, SpellsOutAnAutomaticDesignWithTheSameBits) {
    for (const Model& model : {smallMlp(), smallCnn()}) {
        const std::vector<Array> inputs = normalInputs(model, 10);
        for (const ConfigSyntax syntax : {ConfigSyntax::Json, ConfigSyntax::Yaml}) {
            const Hls4mlConfig config = toHls4mlConfig(model, {}, syntax);
            EXPECT_EQ(config.text.find("auto"), std::string::npos);
            EXPECT_EQ(outputsOf(model, parseConfig(config.text, model).design, inputs), outputsOf(model, {}, inputs));
        }
    }
}

/// With every layer of a class that hls4ml converts, so that only the operations count.
Model ofKnownClasses(Model model) {
    for (Layer& layer : model.layers) {
        layer.kind = "Dense";
    }
    return model;
}

TEST(Hls4mlExport, TakesNoClassOfKerasAsConvertibleUnlessItIsDeclared) {
    Model model = ofKnownClasses(Chain({3}).batchNorm("scale").finish());
    model.layers.back().kind = "BatchNormalization";
    EXPECT_THAT(toHls4mlConfig(model, {}).warnings, IsEmpty());
    for (const char* kind : {"Rescaling", "Normalization", "QBatchNormalization", "BrandNew"}) {
        model.layers.back().kind = kind;
        const Hls4mlConfig config = toHls4mlConfig(model, {});
        EXPECT_THAT(config.warnings, Contains(HasSubstr("scale: hls4ml cannot convert"))) << kind;
        EXPECT_FALSE(config.isEmulable);
    }
}

TEST(Hls4mlExport, MakesTheGapsOfASoftmaxSaturateAndTakesNoOtherTypeForThemBack) {
    const Model model = ofKnownClasses(smallMlp());
    Design design;
    design.set(Scope::layer("out"), knobs::result, parseFixedType("fixed<10,4,RND,SAT>"));
    const Hls4mlConfig config = toHls4mlConfig(model, design);
    EXPECT_THAT(config.warnings, IsEmpty());
    EXPECT_THAT(config.text, HasSubstr(R"("inp_norm_t": "ap_ufixed<10,3,AP_TRN,AP_SAT>")"));
    const std::vector<Array> inputs = normalInputs(model, 50);
    EXPECT_EQ(outputsOf(model, parseConfig(config.text, model).design, inputs), outputsOf(model, design, inputs));
    EXPECT_THAT(errorOf([&] { parseConfig("LayerName: {out_softmax: {inp_norm_t: 'ufixed<8,4>'}}", model); }),
                HasSubstr("make it ap_ufixed<16,5,AP_TRN,AP_SAT>"));
}

TEST(Hls4mlExport, WidensASaturatingAccumulatorWhoseResultSaturatesFirst) {
    const Model model = ofKnownClasses(smallMlp());
    Design design;
    design.set(Scope::layer("fc1"), knobs::accum, parseFixedType("fixed<10,2,RND,SAT>"));
    design.set(Scope::layer("fc1"), knobs::result, parseFixedType("fixed<6,1,RND,SAT>"));
    const Hls4mlConfig config = toHls4mlConfig(model, design);
    EXPECT_THAT(config.warnings, IsEmpty());
    const Design exported = parseConfig(config.text, model).design;
    EXPECT_THAT(settingOf(model, config.text, "fc1", knobs::accum), ::testing::Not(HasSubstr("SAT")));
    const std::vector<Array> inputs = normalInputs(model, 200);
    EXPECT_EQ(outputsOf(model, exported, inputs), outputsOf(model, design, inputs));
}

TEST(Hls4mlExport, WarnsOnlyWhereTheBitsWouldDiffer) {
    const Model cnn = ofKnownClasses(smallCnn());
    EXPECT_THAT(toHls4mlConfig(cnn, {}).warnings, IsEmpty());
    const auto warningsWith = [&](const char* layer, const char* knob, const char* type) {
        Design design;
        design.set(Scope::layer(layer), knob, parseFixedType(type));
        return toHls4mlConfig(cnn, design).warnings;
    };
    EXPECT_THAT(warningsWith("out", knobs::accum, "fixed<8,2,RND,SAT>"),
                Contains(HasSubstr("out: if the accumulator")));
    EXPECT_THAT(warningsWith("flat", knobs::result, "fixed<8,2>"), Contains(HasSubstr("flat: hls4ml does not cast")));
    EXPECT_THAT(toHls4mlConfig(smallLstm(), {}).warnings, Contains(HasSubstr("lstm: hls4ml needs one type")));
    EXPECT_THAT(toHls4mlConfig(ofKnownClasses(Chain({2}).dense("fc", 2, Function::Gelu).finish()), {}).warnings,
                Contains(HasSubstr("fc: hls4ml cannot convert")));
}

} // namespace
} // namespace lutra::testing
