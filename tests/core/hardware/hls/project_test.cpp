#include "core/base/text.hpp"
#include "core/compile/lower/lower.hpp"
#include "core/hardware/export/listing.hpp"
#include "core/hardware/export/names.hpp"
#include "core/hardware/export/report_layers.hpp"
#include "core/hardware/export/warnings.hpp"
#include "core/project/config/config_file.hpp"
#include "core/project/exported_project.hpp"
#include "tests/core/hardware/hls/projects.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/networks.hpp"
#include "tests/support/random_models.hpp"

#include <gmock/gmock.h>

namespace lutra::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

/// The identifiers and numbers of a line, outside comments and strings.
std::vector<std::string> wordsOf(std::string_view line) {
    std::vector<std::string> words(1);
    bool inString = false;
    for (const char c : line.substr(0, line.find("//"))) {
        inString = inString != (c == '"');
        if (!inString && (std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_')) {
            words.back() += c;
        } else if (!words.back().empty()) {
            words.emplace_back();
        }
    }
    return words;
}

void expectSynthesisable(const ProjectFile& file) {
    static const std::set<std::string> forbidden{"new",    "delete", "malloc", "virtual", "float", "double", "std",
                                                 "printf", "throw",  "goto",   "while",   "half",  "auto"};
    static const std::set<std::string> pragmas{"aggregate",    "allocation", "array_partition", "array_reshape",
                                               "bind_storage", "dataflow",   "dependence",      "function_instantiate",
                                               "inline",       "interface",  "pipeline",        "stream",
                                               "unroll"};
    for (const std::string_view line : split(file.content, '\n')) {
        const std::vector<std::string> words = wordsOf(line);
        for (const std::string& word : words) {
            ASSERT_FALSE(forbidden.contains(word)) << file.path << ": " << line;
        }
        if (line.starts_with("#pragma")) {
            ASSERT_TRUE(words[1] == "HLS" && pragmas.contains(words[2])) << file.path << ": " << line;
        }
    }
}

Schedule streamsOf(const Model& model) {
    const Design design = scheduled({}, "latency", 1, "stream");
    return schedule(model, compile(model, design), design);
}

std::vector<ExportWarning> warningsOf(const Model& model, const Design& design) {
    return hlsWarnings(model, compile(model, design), design);
}

TEST(Firmware, StaysInTheSynthesisableSubset) {
    for (unsigned seed = 0; seed < 2 * randomLayerKinds; ++seed) {
        const Model model = randomModel(seed);
        const Design design = scheduled(randomDesign(model, seed, maxWidth), seed % 4 < 2 ? "latency" : "resource", 4,
                                        seed % 2 == 0 ? "stream" : "parallel");
        for (const ProjectFile& file : firmwareOf(model, design).files) {
            expectSynthesisable(file);
        }
    }
}

TEST(Firmware, NoStreamOrWeightWordIsWiderThanTheToolsTake) {
    const Model model = Chain({2, 1000}).dense("big", 512).finish();
    for (const Link& link : streamsOf(model).links) {
        EXPECT_THAT(link.lanes, ::testing::AnyOf(250, 256));
    }
    const std::string source = sourceOf(firmwareOf(model, scheduled({}, "resource", 1000, "stream")));
    EXPECT_THAT(source, HasSubstr("banks = 3;"));
    EXPECT_THAT(source, HasSubstr("array_reshape variable=big_weights_codes type=block factor=171 dim=2"));
}

TEST(Firmware, EachLayerHasItsLinesAndItsModule) {
    const Model model = Chain({4}).dense("fc", 3).dense("fc_1", 3).dense("fc1", 2, Function::Softmax).finish();
    const FirmwareProject project = firmwareOf(model, {});
    const std::vector<std::string_view> lines = split(sourceOf(project), '\n');
    ASSERT_EQ(project.layers.size(), 3U);
    for (const LayerCode& code : project.layers) {
        EXPECT_THAT(lines[code.firstLine - 1], HasSubstr('"' + model.layers[code.layer].name + '"'));
        EXPECT_EQ(lines[code.lastLine - 1], "}");
        EXPECT_EQ(project.layerOfModule(code.function), code.layer);
        EXPECT_EQ(project.layerOfModule("grp_" + code.function + "_fu_212"), code.layer);
    }
    EXPECT_EQ(project.findLayer(model.find("x")), nullptr);
    EXPECT_EQ(project.layerOfModule("layer_fc2"), noLayer);
}

TEST(Firmware, IsListedWithEachLayersFunctionAndConstants) {
    const Model model = Chain({4}).dense("a\", b", 3).dense("a", 2, Function::Softmax).finish();
    const Plan plan = compile(model, {});
    const FirmwareListing listing = listFirmware(model, plan, schedule(model, plan, {}));
    EXPECT_THAT(listing.layerFunctions, ElementsAre("", "layer_a_b", "layer_a"));
    const Listing& source = listing.files[0];
    const Listing& weights = listing.files[2];
    for (const auto& [file, ending] : {std::pair(&source, "}"), std::pair(&weights, "};")}) {
        ASSERT_EQ(file->sections().size(), 2U);
        for (const Listing::Section& section : file->sections()) {
            EXPECT_THAT(file->line(section.first), HasSubstr(quotedName(model.layers[section.layer].name)));
            EXPECT_EQ(file->line(section.end - 1), ending);
            EXPECT_EQ(file->sectionAt(section.first), &section);
            EXPECT_EQ(file->sectionAt(section.end - 1), &section);
            EXPECT_EQ(file->sectionAt(section.end), nullptr);
            EXPECT_EQ(file->lineAt(file->offsetOf(section.first)), section.first);
        }
        EXPECT_EQ(file->lineAt(file->text().size()), file->lineCount() - 1);
    }
}

TEST(Firmware, AReportsModulesAreSetBesideTheirLayers) {
    const Model model = smallMlp();
    const Plan plan = compile(model, {});
    const Schedule planned = schedule(model, plan, {});
    const Estimate estimated = estimate(model, plan, planned);
    const Report report{.modules = {{"i1", "entry_proc", {}}, {"i2", "layer_fc2", {.figures = {.lut = 7}}}}};
    const std::vector<ComparedLayer> layers =
        compareLayers(model, generateFirmware(model, plan, planned), estimated, report);
    ASSERT_EQ(layers.size(), 1U);
    EXPECT_EQ(layers[0].name, "fc2");
    EXPECT_EQ(layers[0].reported.lut, 7);
    EXPECT_EQ(layers[0].estimated, *estimated.findLayer(model.find("fc2")));
}

TEST(Firmware, TheTopIsOnePipelineUnlessALayerLoops) {
    const auto topOf = [](const Model& model, const Design& design) {
        const std::string source = sourceOf(firmwareOf(model, design));
        return source.substr(source.find("void chain_top"));
    };
    EXPECT_THAT(topOf(smallMlp(), scheduled({}, "latency", 4, "parallel")), HasSubstr("pipeline II=4"));
    EXPECT_THAT(topOf(smallMlp(), scheduled({}, "resource", 4, "parallel")), HasSubstr("dataflow"));
    EXPECT_THAT(topOf(smallLstm(), {}), HasSubstr("dataflow"));
    EXPECT_THAT(topOf(smallMlp(), scheduled({}, "latency", 1, "stream")), HasSubstr("interface axis port=x_in"));
}

TEST(Firmware, AStreamedImageIsNeverHeldWhole) {
    const Model model = Chain({40, 40, 3})
                            .add("pad", layers::Reindex{{{-1, 0, 0, 1, 2, 3, 5, 8, 13, 21, 34, 39}, {}, {}}})
                            .convolution("conv", 4)
                            .batchNorm("norm")
                            .pool("pool", layers::Pool::Kind::Max)
                            .flatten("flat")
                            .finish();
    const Schedule flow = streamsOf(model);
    for (const Link& link : flow.links) {
        EXPECT_LE(link.lanes, 4);
        const bool followsPool = link.joinsStages() && flow.stages[link.from].layer == model.find("pool");
        EXPECT_EQ(link.depth, followsPool ? 19 : 2);
    }
    for (const Stage& stage : flow.stages) {
        EXPECT_EQ(stage.trips, flow.links[stage.outputs.front()].words);
    }
}

TEST(Names, BecomeIdentifiersAndComments) {
    EXPECT_EQ(toIdentifier("a/b"), "a_b");
    EXPECT_EQ(toIdentifier("2x"), "n2x");
    EXPECT_EQ(toIdentifier("größe"), "gr_e");
    EXPECT_EQ(toIdentifier("__$(y)__"), "y");
    EXPECT_EQ(toIdentifier("?"), "unnamed");
    EXPECT_EQ(quotedName("größe"), "\"größe\"");
    EXPECT_EQ(quotedName("a\n\\?\?/\xe2\x80\xae"), R"("a\x0a\x5c\x3f?/\xe2\x80\xae")");
}

TEST(Project, UsersNamesNeverReachTheScripts) {
    Model model = Chain({2}).dense("x]; exit", 2).dense("$(y) | @TOP@", 2).finish();
    model.name = "$(x]; exit)";
    Model plain = Chain({2}).dense("a", 2).dense("b", 2).finish();
    plain.name = "x_exit";
    const FirmwareProject hostile = generateProject(model, {});
    const FirmwareProject harmless = generateProject(plain, {});
    for (const char* script : {"Makefile", "build.tcl", "hls_config.cfg", "run_hls4ml.py"}) {
        EXPECT_EQ(hostile.findFile(script)->content, harmless.findFile(script)->content);
    }
    EXPECT_THAT(hostile.findFile("README.md")->content, HasSubstr(R"(| \$(y) \| @TOP@ | `layer_y_TOP` |)"));
    EXPECT_THAT(hostile.findFile("build.tcl")->content, HasSubstr("\nset_top x_exit_top\n"));
    EXPECT_THAT(hostile.findFile("build.tcl")->content,
                HasSubstr("}\nopen_solution -reset solution -flow_target vivado\n"
                          "set_part {xcvu13p-flga2577-2-e}\ncreate_clock -period 5\n"));

    Design design;
    EXPECT_THAT(errorOf([&] {
                    design.set(Scope::model(), knobs::part, std::string("x}; exit"));
                    generateProject(plain, design);
                }),
                HasSubstr("x}; exit"));
}

TEST(Project, IsTheSameEachTimeAndHoldsItsDesign) {
    const Model model = modelOfEverything();
    const Design design = scheduled(randomDesign(model, 5), "resource", 4, "stream");
    const FirmwareProject one = generateProject(model, design, {}, {.threads = 1});
    const FirmwareProject two = generateProject(model, design);
    ASSERT_EQ(one.files.size(), two.files.size());
    for (const ProjectFile& file : one.files) {
        EXPECT_EQ(file.content, two.findFile(file.path)->content) << file.path;
    }
    Design built = design;
    built.settle(Scope::model(), knobs::result, knobOf(knobs::result).fallback);
    EXPECT_EQ(parseConfig(one.findFile(designFilePath)->content, model).design, built);
    for (const std::string& path : constantProjectPaths()) {
        EXPECT_NE(one.findFile(path), nullptr) << path;
    }
}

TEST(Project, TakesTheFirstSamplesAndRefusesOthersShapes) {
    const Model model = Chain({2}).dense("fc", 1).finish();
    const Array data({2}, {0.5, -1.25, 3, 0.0001, 7, 8});
    EXPECT_EQ(generateProject(model, {}, {{data}, 2}).findFile("tb_data/inputs.txt")->content, "0.5 -1.25\n3 0\n");
    EXPECT_THAT(errorOf([&] { generateProject(model, {}, {{Array({3}, {1, 2, 3})}}); }), HasSubstr("x: "));
    EXPECT_THAT(errorOf([&] { generateProject(model, {}, {{data, data}}); }), HasSubstr("1 inputs"));
}

TEST(Project, ABoardSelectsItsPartAndAnUnknownBoardIsWarnedOf) {
    Design design;
    for (const auto& [board, part] : {std::pair("pynq-z2", "xc7z020clg400-1"),
                                      {"PYNQ Z1", "xc7z020clg400-1"},
                                      {"alveo-u250", "xcu250-figd2104-2L-e"},
                                      {"kv260", "xck26-sfvc784-2LV-c"},
                                      {"U50", "xcu50-fsvh2104-2-e"}}) {
        design.set(Scope::model(), knobs::part, std::string(board));
        const FirmwareProject project = generateProject(smallMlp(), design);
        EXPECT_THAT(project.findFile("build.tcl")->content, HasSubstr(fmt::format("set_part {{{}}}", part)));
        EXPECT_THAT(project.findFile(hls4mlConfigPath)->content, HasSubstr(part));
        EXPECT_TRUE(targetOf(design).part.hasCapacity());
    }
    design.set(Scope::model(), knobs::part, std::string("cmod-a7"));
    EXPECT_THAT(warningsOf(smallMlp(), design).at(0).message, HasSubstr("'cmod-a7' is no board"));
}

TEST(Warnings, ASmallDesignHasNone) {
    EXPECT_THAT(warningsOf(smallMlp(), {}), IsEmpty());
}

TEST(Warnings, EachRemedyRemovesItsWarningAndKeepsTheBits) {
    const Model model = Chain({48, 48, 2}).convolution("conv", 2).flatten("flat").dense("huge", 12).finish();
    Design design;
    design.set(Scope::model(), knobs::backend, std::string("vivado"));
    const std::vector<ExportWarning> warnings = warningsOf(model, design);
    ASSERT_EQ(warnings.size(), 4U);
    EXPECT_THAT(warnings[0].message, HasSubstr("unlikely to fit xcvu13p"));
    EXPECT_THAT(warnings[1].message, HasSubstr("x: io_parallel keeps all its 4608 values"));
    EXPECT_THAT(warnings[2].message, HasSubstr("huge: 50784 multiplies"));
    EXPECT_EQ(warnings[2].remedy->label, "Use Resource with reuse 23");
    for (const ExportWarning& warning : warnings) {
        const Design mended = warning.remedy.value().appliedTo(design);
        EXPECT_EQ(mended.numericHash(), design.numericHash());
        for (const ExportWarning& left : warningsOf(model, mended)) {
            EXPECT_NE(left.message, warning.message);
        }
    }
    for (const ExportWarning& left : warningsOf(model, warnings[0].remedy->appliedTo(design))) {
        EXPECT_THAT(left.message, Not(HasSubstr("unlikely to fit")));
    }
}

} // namespace
} // namespace lutra::testing
