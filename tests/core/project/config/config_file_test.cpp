#include "core/project/config/config_file.hpp"

#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"
#include "tests/support/networks.hpp"
#include "tests/support/random_models.hpp"

#include <gmock/gmock.h>

namespace lutra::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string textOf(std::string_view config) {
    return toConfigText(parseConfig(config, smallMlp()).design);
}

std::string asUtf16(std::string_view ascii) {
    std::string bytes = "\xff\xfe";
    for (const char letter : ascii) {
        bytes += {letter, '\0'};
    }
    return bytes;
}

TEST(ConfigSyntax, EveryOrdinarySpellingGivesTheSameDesign) {
    const std::string json = R"({"ClockPeriod": 4, "Model": {"ReuseFactor": 2, "Precision": "ap_fixed<12,4>"}})";
    const std::string yaml = "ClockPeriod: 4\nModel:\n  ReuseFactor: 2\n  Precision: ap_fixed<12,4>\n";
    const std::string spellings[] = {
        yaml,
        "\xef\xbb\xbf" + json + "\r\n",
        "KerasModel: !!python/object/apply:deserialize\n- !!binary |\n  UEsD\n  BBQA\n" + yaml,
        asUtf16(json),
        asUtf16(yaml),
        "# R\xe9glages\n---\n" + yaml + "...\n",
        "ClockPeriod: 4.0\r\nHLSConfig:\r\n  Model: {reuse_factor: '2', precision: 'fixed<12, 4>'}\r\n  LayerName:\r\n",
        "ClockPeriod: 4\rModel:\r  ReuseFactor: 2\r  Precision: ap_fixed<12,4>\r",
        "ClockPeriod: 4\nModel:\n\tReuseFactor: 2\n\tPrecision: ap_fixed<12,4>\n",
        "```yaml\nClockPeriod:\xc2\xa0 4\nModel:\n\xc2\xa0 ReuseFactor: 2\n  Precision: ap_fixed<12,4>\n```\n",
        "ClockPeriod: 4\nModel:\n  <<: &shared {ReuseFactor: 2}\n  Precision: ap_fixed<12,4>\n",
        "{'ClockPeriod': 4, 'Part': None, 'Model': {'ReuseFactor': 2, 'Precision': 'ap_fixed<12,4>', 'Trace': False}}",
        "// mine\n{\n\t\"ClockPeriod\":4, /* ns */\n\t\"Model\":{\"ReuseFactor\":2e0,\"Precision\":\"<12,4>\",},\n}",
    };
    const std::string expected = textOf(json);
    EXPECT_THAT(expected, AllOf(HasSubstr("\"ClockPeriod\": 4"), HasSubstr("\"default\": \"ap_fixed<12,4>\"")));
    for (const std::string& spelling : spellings) {
        EXPECT_EQ(errorOf([&] { EXPECT_EQ(textOf(spelling), expected) << spelling; }), "(no error)") << spelling;
    }
}

TEST(ConfigFaults, AreNamedWithTheNearestRightWord) {
    const std::pair<const char*, const char*> faults[] = {
        {"LayerName: {fc22: {ReuseFactor: 2}}", "no layer 'fc22'; did you mean 'fc2'?"},
        {"LayerName: {fc1_rleu: {Precision: 'fixed<8,2>'}}", "did you mean 'fc1_relu'?"},
        {"LayerType: {Dens: {ReuseFactor: 2}}", "no layer type 'Dens'; did you mean 'Dense'?"},
        {"Model: {ReuseFacter: 2}", "Model: neither Lutra nor hls4ml knows the key 'ReuseFacter'; did you mean"},
        {"Modle: {}", "did you mean 'Model'?"},
        {"Model: {Strategy: Resorce}", "did you mean 'resource'?"},
        {"LayerName: {fc1: {Precision: {wieght: 'fixed<8,2>'}}}", "fc1: hls4ml has no precision 'wieght'; did you"},
        {"LayerName: {fc1: {Precision: {state: 'fixed<8,2>'}}}", "add \"Lutra\": 1"},
        {"Model:\n  Precision: ap_fixed<10,7,AP_SAT,AP_RND>", "write ap_fixed<10,7,AP_RND,AP_SAT>"},
        {"ReuseFactor: 2", "belongs under Model"},
        {"Model: {ReuseFactor: [1, 2]}", "'ReuseFactor' must be a single value"},
        {"Model: {}\nModel: {}", "line 2: the key 'Model' appears twice"},
        {"Model:\n  ReuseFactor: 2\n\tStrategy: Latency", "line 3: it is indented with a tab"},
        {"Model: {}\n---\nLayerName: {}", "more than one document"},
        {"{\"Model\": {\n\"ReuseFactor\": 2", "line 2: not valid JSON"},
        {"{\"Model\": {}}\n{}", "line 2: there is more text"},
        {"", "this is no config"},
        {"Lutra: 2", "version 2"},
    };
    for (const auto& [text, cause] : faults) {
        EXPECT_THAT(errorOf([&] { textOf(text); }), HasSubstr(cause)) << text;
    }
}

TEST(ConfigNotices, OtherBackEndsAndUnusedKeysAreSaidOnce) {
    const ScratchFolder folder;
    const LoadedConfig config = readConfig(folder.write("board.yml", R"(
        Backend: VivadoAccelerator
        XilinxPart: xc7z020clg400-1
        IOType: io_stream
        AcceleratorConfig: {Board: pynq-z2}
        HLSConfig:
          LayerName:
            fc1: {Trace: true}
            fc2: {Trace: true})"),
                                           smallMlp());
    EXPECT_THAT(config.notices, ElementsAre("board.yml: Lutra has no Backend 'VivadoAccelerator', and uses 'vivado'",
                                            HasSubstr("no effect in Lutra: AcceleratorConfig, Trace")));
    EXPECT_EQ(toString(config.design.resolve(knobs::part).value), "xc7z020clg400-1");
    EXPECT_EQ(toString(config.design.resolve(knobs::ioType).value), "stream");
}

TEST(ConfigNotices, OfTwoSpellingsOfAKeyTheLaterWins) {
    const LoadedConfig config = parseConfig("Model: {TableSize: 1024, table_size: 64}", smallMlp());
    EXPECT_EQ(toString(config.design.resolve(knobs::tableSize).value), "64");
    EXPECT_THAT(config.notices, ElementsAre(HasSubstr("Model: 'table_size' is set twice")));
}

TEST(LutrasRules, KeepEachSettingAsItStands) {
    const ScratchFolder folder;
    const LoadedConfig config = readConfig(folder.write("design.yml", R"(
        Lutra: 1
        Model: {Precision: "fixed<12,4>"}
        LayerName:
          fc1_relu: {Precision: "ufixed<8,3>"}
          fc2: {Precision: {state: "fixed<8,3>"}}
          out: {activation.Implementation: argmax})"),
                                           smallMlp());
    Design expected;
    expected.set(Scope::model(), knobs::precision, FixedType{12, 4});
    expected.set(Scope::layer("fc1"), "activation.result", FixedType{8, 3, false});
    expected.set(Scope::layer("fc2"), "state", FixedType{8, 3});
    expected.set(Scope::layer("out"), "activation.softmax_form", "argmax");
    EXPECT_EQ(config.design.entries(), expected.entries());
    EXPECT_THAT(config.notices, ElementsAre(HasSubstr("no such thing: state of fc2")));
}

void expectRoundTrip(const Model& model, const Design& design) {
    for (const ConfigSyntax syntax : {ConfigSyntax::Json, ConfigSyntax::Yaml}) {
        const std::string text = toConfigText(design, syntax);
        ASSERT_TRUE(parseConfig(text, model).design == design) << text;
    }
}

TEST(ConfigSyntax, AListOfTypesIsAListInAnySpelling) {
    const auto resultIn = [](const std::string& list) {
        const std::string config = "Lutra: 1\nLayerName:\n  x:\n    Precision:\n      result: " + list;
        return toString(*parseConfig(config, smallMlp()).design.find(Scope::layer("x"), knobs::result));
    };
    for (const char* list : {R"(["ap_fixed<8,3>", "none"])", "[ap_fixed<8,3>, None]", "'[<8,3>, none]'",
                             "\n      - ap_fixed<8,3>\n      - none"}) {
        EXPECT_EQ(resultIn(list), "[ap_fixed<8,3>, none]") << list;
    }
    EXPECT_EQ(resultIn("[[none], ['<8,3>']]"), "[[none], [ap_fixed<8,3>]]");
    EXPECT_THAT(errorOf([&] { resultIn("[none, {a: 1}]"); }), HasSubstr("entry 2"));
    EXPECT_THAT(errorOf([] { textOf("LayerName: {fc1: {Precision: {result: [none]}}}"); }),
                HasSubstr("hls4ml has no lists"));

    Design design;
    design.set(Scope::layer("x"), knobs::result, ElementTypes(std::vector(16, FixedType{8, 3})));
    EXPECT_THAT(toConfigText(design), HasSubstr(R"("result": ["ap_fixed<8,3>", "ap_fixed<8,3>",)"));
    const Hls4mlConfig exported = toHls4mlConfig(smallMlp(), design);
    EXPECT_THAT(exported.text, HasSubstr(R"("result": "ap_fixed<8,3>")"));
    EXPECT_THAT(exported.warnings, ::testing::Contains(HasSubstr("x: an hls4ml config has one type for a tensor")));
}

TEST(RoundTrips, KeepEveryKnobAndRandomDesigns) {
    Design everything;
    for (const Knob& knob : allKnobs()) {
        everything.set(Scope::model(), knob.name, knob.fallback);
        everything.set(knob.modelWide ? Scope::model() : Scope::kind("Layer"), knob.name, knob.fallback);
    }
    expectRoundTrip(smallMlp(), everything);
    for (unsigned seed = 0; seed < 3 * randomLayerKinds; ++seed) {
        const Model model = randomModel(seed);
        expectRoundTrip(model, randomDesign(model, seed));
    }
}

TEST(RoundTrips, KeepAnyLayerName) {
    Chain chain({2});
    Design design;
    for (const char* name : {"a: b", "#1", "null", "None", "<<", "\"q\" \\", "größe 😀", "two\nlines", "// x", "}", "X",
                             "no\u00a0space", "Model"}) {
        chain.dense(name, 2);
        design.set(Scope::layer(name), knobs::reuse, 2);
    }
    expectRoundTrip(chain.finish(), design);
}

} // namespace
} // namespace lutra::testing
