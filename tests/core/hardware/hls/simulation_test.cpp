// Compiles exported projects with AMD's ap_fixed.h. Their test benches compare every bit with the emulator.

#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/compile/lower/lower.hpp"
#include "core/hardware/export/project_folder.hpp"
#include "core/hardware/hls/vendor_tools.hpp"
#include "core/project/exported_project.hpp"
#include "core/run/emulator/emulator.hpp"
#include "tests/core/hardware/hls/projects.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"
#include "tests/support/networks.hpp"
#include "tests/support/random_models.hpp"
#include "tests/support/small_models.hpp"

#include <gmock/gmock.h>

#include <set>

namespace lutra::testing {
namespace {

using ::testing::HasSubstr;

constexpr const char* strictFlags = "-pedantic-errors -Wall -Wextra -Werror -Wno-unknown-pragmas";

void expectPasses(const Simulation& simulation) {
    EXPECT_EQ(simulation.status, 0) << simulation.log;
    EXPECT_TRUE(simulation.log.find("PASSED") != std::string::npos);
}

Simulation runWith(const std::string& variables, const std::filesystem::path& folder) {
    return run({"sh", "-c", variables + " ./csim.exe"}, folder);
}

FirmwareProject everything(const std::string& strategy, int reuse, const std::string& io) {
    const Model model = modelOfEverything();
    return generateProject(model, scheduled({}, strategy, reuse, io), {randomInputs(model, 1, 16)});
}

std::vector<double> numbersIn(const std::filesystem::path& file) {
    std::vector<double> numbers;
    const std::string text = readFile(file);
    for (const std::string_view line : split(trimmed(text), '\n')) {
        for (const std::string_view word : split(line, ' ')) {
            numbers.push_back(parseReal(word).value());
        }
    }
    return numbers;
}

/// Who calls whom among the firmware's own functions, from GCC's -fcallgraph-info.
std::multimap<std::string, std::string> callsIn(const std::filesystem::path& folder) {
    std::multimap<std::string, std::string> calls;
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
        const std::string graph = entry.path().extension() == ".ci" ? readFile(entry.path()) : "";
        for (const std::string_view line : split(graph, '\n')) {
            if (line.starts_with("edge:") && line.find("label: \"") != std::string_view::npos) {
                const std::vector<std::string_view> fields = split(line, '"');
                if (fields[5].find("firmware/") != std::string_view::npos) {
                    calls.emplace(fields[1], fields[3]);
                }
            }
        }
    }
    return calls;
}

bool leadsBack(const std::multimap<std::string, std::string>& calls, const std::string& function,
               std::set<std::string> callers) {
    if (!callers.insert(function).second) {
        return true;
    }
    const auto [first, last] = calls.equal_range(function);
    return std::any_of(first, last, [&](const auto& call) { return leadsBack(calls, call.second, callers); });
}

TEST(CSimulation, TheModelOfEverythingHasEveryPrimitiveAndStage) {
    const Model model = modelOfEverything();
    const Design design = scheduled({}, "latency", 1, "stream");
    const Plan plan = compile(model, design);
    std::set<std::size_t> used;
    for (const Node& node : plan.program.nodes) {
        used.insert(node.primitive.index());
    }
    EXPECT_EQ(used.size(), std::variant_size_v<Primitive>);
    std::set<Stage::Kind> kinds;
    for (const Stage& stage : schedule(model, plan, design).stages) {
        kinds.insert(stage.kind);
    }
    EXPECT_EQ(kinds.size(), 6U);
    EXPECT_FALSE(plan.program.inputs.front().order.empty());
}

TEST(CSimulation, ParallelLatencyIsStrictCpp11WithoutHeapOrRecursion) {
    const ScratchFolder folder;
    expectPasses(simulate(everything("latency", 1, "parallel"), folder.path(),
                          fmt::format("-std=c++11 {} -fcallgraph-info", strictFlags)));

    const auto calls = callsIn(folder.path());
    ASSERT_GT(calls.size(), 100U);
    for (const auto& [caller, callee] : calls) {
        for (const char* forbidden : {"_Znw", "_Zna", "malloc", "__indirect_call", "to_double", "to_float"}) {
            EXPECT_THAT(callee, ::testing::Not(HasSubstr(forbidden))) << caller;
        }
        EXPECT_FALSE(leadsBack(calls, callee, {caller})) << caller;
    }
}

TEST(CSimulation, ParallelResourceWritesTheEmulatorsOutputsInTheFilesLayout) {
    const ScratchFolder folder;
    const Model model = modelOfEverything();
    const Design design = scheduled(randomDesign(model, 3, 24), "resource", 8, "parallel");
    const std::vector<Array> inputs = randomInputs(model, 2, 20);
    expectPasses(simulate(generateProject(model, design, {inputs}), folder.path()));

    const std::vector<Array> outputs = emulate(compile(model, design), inputs);
    std::vector<double> expected;
    for (std::size_t sample = 0; sample < defaultTestSamples; ++sample) {
        for (const Array& output : outputs) {
            const std::vector<double> values = output.slice(sample, 1).toVector();
            expected.insert(expected.end(), values.begin(), values.end());
        }
    }
    EXPECT_EQ(numbersIn(folder / "csim_output.txt"), expected);
}

TEST(CSimulation, StreamedResourceIsStrictCpp11WithTheCodesAndTheTopOfSynthesis) {
    const ScratchFolder folder;
    expectPasses(simulate(everything("resource", 4, "stream"), folder.path(),
                          fmt::format("-std=c++11 {} -DLUTRA_EXACT_CODES -DLUTRA_GLOBAL_TOP", strictFlags)));
}

TEST(CSimulation, StreamedLatencyRunsOnBoundedFifos) {
    const ScratchFolder folder;
    expectPasses(simulateConcurrently(everything("latency", 3, "stream"), folder.path()));
    expectPasses(runWith("PIPELINE_CYCLES=36", folder.path()));
}

TEST(CSimulation, ASkipConnectionOutlastsADividerThatHoldsItsResultsBack) {
    const ScratchFolder folder;
    const Design design = scheduled({}, "latency", 1, "stream");
    expectPasses(simulateConcurrently(generateProject(pooledSkipModel(), design, {.samples = 2}), folder.path()));
    expectPasses(runWith("PIPELINE_CYCLES=64", folder.path()));

    // A line and a few words are enough only for a pool that writes at once.
    expectPasses(runWith("FIFO_LIMIT=21", folder.path()));
    EXPECT_THAT(runWith("FIFO_LIMIT=21 PIPELINE_CYCLES=30", folder.path()).log, HasSubstr("DEADLOCK"));
}

TEST(CSimulation, TwoDesignsOfOneModelKeepTheirOwnBitsInOneProgram) {
    const ScratchFolder folder;
    const Model model = Chain({4}).dense("fc1", 3, Function::Relu).dense("fc2", 2).finish();
    // The ports are the same, so nothing but the namespace tells the two top functions apart.
    for (const int bits : {16, 7}) {
        Design design;
        design.set(Scope::model(), knobs::precision, FixedType{});
        design.set(Scope::layer("fc1"), knobs::weight, FixedType{.width = bits, .integer = 2});
        writeProject(generateProject(model, design), folder / std::to_string(bits));
    }
    ASSERT_NE(readFile(folder / "16/tb_data/expected.txt"), readFile(folder / "7/tb_data/expected.txt"));

    std::string both = "#include \"16/firmware/network.h\"\n#include \"7/firmware/network.h\"\n";
    for (const char* bits : {"16", "7"}) {
        const std::string header = readFile(folder / bits / "firmware/network.h");
        const std::size_t start = header.find("design_");
        both += fmt::format("auto* top{} = &chain_hls::{}::chain_top;\n", bits,
                            header.substr(start, header.find('_', start + sizeof "design_") - start));
    }
    folder.write("both.cpp", both);
    const Simulation built =
        run({"g++", "-w", "-isystem", std::filesystem::absolute(apTypesFolder()).string(), "16/firmware/network.cpp",
             "7/firmware/network.cpp", "7/testbench.cpp", "both.cpp", "-o", "both"},
            folder.path());
    ASSERT_EQ(built.status, 0) << built.log;
    expectPasses(run({"../both"}, folder / "7"));
}

TEST(CSimulation, WideWordsAndExtremeTypesKeepTheirBits) {
    const Model model = Chain({3, 60})
                            .add("wide", layers::Identity{}, Activation::of(Function::Relu))
                            .add("mean", layers::Reduction{layers::Reduction::Kind::Mean, {0}})
                            .dense("coarse", 4)
                            .dense("fine", 3)
                            .finish();
    Design design;
    const auto set = [&](const char* layer, const char* knob, const char* type) {
        design.set(Scope::layer(layer), knob, parseFixedType(type));
    };
    set("x", knobs::result, "ap_fixed<100,4,AP_RND_CONV,AP_SAT_SYM>");
    set("wide", knobs::result, "ap_ufixed<90,1,AP_RND_INF,AP_SAT_ZERO>");
    set("mean", knobs::accum, "ap_fixed<70,2,AP_RND_ZERO,AP_WRAP>");
    set("mean", knobs::result, "ap_fixed<20,-1,AP_TRN_ZERO,AP_SAT>");
    set("coarse", knobs::weight, "ap_fixed<80,1>");
    set("coarse", knobs::accum, "ap_fixed<66,-2,AP_RND_MIN_INF,AP_SAT_SYM>");
    set("coarse", knobs::result, "ap_fixed<33,-2,AP_RND,AP_SAT>");
    set("fine", knobs::result, "ap_fixed<126,3>");
    const ScratchFolder folder;
    const FirmwareProject project = generateProject(model, scheduled(design, "resource", 2, "stream"));
    EXPECT_THAT(project.findFile("firmware/network.h")->content, HasSubstr("lutra::word<x_input_t, 30>"));
    expectPasses(simulate(project, folder.path(), "-std=c++14"));
}

TEST(CSimulation, ADmaEngineSeesCIntegersAndGetsOnePacketForEachThatItSends) {
    const Model model = Chain({2, 3}).add("same", layers::Identity{}).finish();
    Design design;
    design.set(Scope::model(), knobs::precision, FixedType{.width = 10, .integer = 4});
    const ScratchFolder folder;
    FirmwareProject project = generateProject(model, scheduled(design, "latency", 1, "stream"));
    std::ranges::find(project.files, "testbench.cpp", &ProjectFile::path)->content = R"(
        int main() {
            hls::stream<ap_axiu<64, 0, 0, 0>> in, out;
            for (int beat = 0; beat < 4; beat++) {
                in.write({0x1234'0005'03ff'fe00ULL + beat, 0xff, 0xff, beat == 0 || beat == 3});
            }
            chain_top_axi(in, out);
            chain_top_axi(in, out);
            while (!out.empty()) {
                const auto beat = out.read();
                printf("%llx %x %d; ", beat.data.to_uint64(), beat.keep.to_uint(), beat.last.to_uint());
            }
        })";
    EXPECT_THAT(simulate(project, folder.path()).log,
                HasSubstr("5fffffe00 ff 0; 5fffffe01 ff 0; 5fffffe02 ff 0; 5fffffe03 ff 1; "));
    EXPECT_THAT(project.findFile("README.md")->content, HasSubstr("2 of 64 bits: 3 x int16, and 16 bits unused"));
}

TEST(CSimulation, HostileNamesCompileAndAWrongBitFails) {
    Chain chain({3});
    for (const char* name : {"input", "int", "a/b", "a_b", "A_B", "2x", "größe", "x]; exit", "$(y)", "", "INLINE",
                             "*/ #error", "line\n#error", "tail\\", "what?\?/", "\xe2\x80\xae"}) {
        chain.add(name, layers::Identity{}, Activation::of(Function::Relu));
    }
    Model model = chain.dense("main", 2).finish();
    model.name = "$(shell exit 1) ]; exit\n#error";
    const ScratchFolder scratch;
    const std::filesystem::path folder = scratch / "a $(folder) with 'odd' name";
    writeProject(generateProject(model, {}), folder);
    std::string log;
    const auto keep = [&](std::string_view line) { log.append(line).push_back('\n'); };
    EXPECT_EQ(errorOf([&] { verifyProject(folder, apTypesFolder(), keep); }), "(no error)") << log;
    EXPECT_THAT(log, HasSubstr("PASSED: all 32 outputs of 16 samples"));

    writeFileAtomically(folder / "tb_data/expected.txt", "1" + readFile(folder / "csim_output.txt").substr(1));
    const Simulation wrong = run({"./csim.exe"}, folder);
    EXPECT_NE(wrong.status, 0);
    EXPECT_THAT(wrong.log, HasSubstr("FAILED: 1 differences"));
}

TEST(CSimulation, EachElementIsCastAsAmdsTypesDoInEveryMode) {
    std::vector<FixedType> types{noBits};
    Dice dice(1);
    for (const Rounding rounding : allRoundings) {
        for (const Overflow overflow : allOverflows) {
            types.push_back({dice.between(1, 9), dice.between(-1, 3), !dice.oneIn(3), rounding, overflow});
        }
    }
    const Model model = chainModel({4, sizeOf(types)}, {activationLayer("q", {.quantiser = dice.types({4, 1}, 14)})});
    Design design;
    design.set(Scope::layer("x"), knobs::result, ElementTypes(types));
    const ScratchFolder folder;
    expectPasses(
        simulate(generateProject(model, scheduled(design, "latency", 1, "stream"), {randomInputs(model, 1, 200), 200}),
                 folder.path(), fmt::format("-std=c++11 {}", strictFlags)));
}

/// The test bench holds the bits of the design without its hardware settings.
TEST(CSimulation, RandomHardwareNeverChangesTheBitsOfRandomModelsAndTypes) {
    for (const unsigned seed : seedsOr(15, 21)) {
        SCOPED_TRACE(fmt::format("seed {}", seed));
        const Model model = randomModel(seed, 3);
        const Design numbers = randomDesign(model, seed);
        const Design design = withRandomHardware(numbers, model, seed);
        FirmwareProject project = generateProject(model, numbers, {randomInputs(model, seed, 16)});
        const FirmwareProject built = generateProject(model, design, {randomInputs(model, seed, 16)});
        std::erase_if(project.files, [](const ProjectFile& file) { return !file.path.starts_with("tb_data/"); });
        std::ranges::copy_if(built.files, std::back_inserter(project.files),
                             [](const ProjectFile& file) { return !file.path.starts_with("tb_data/"); });
        const ScratchFolder folder;
        if (targetOf(design).io == IoType::Parallel) {
            expectPasses(simulate(project, folder.path()));
        } else {
            expectPasses(simulateConcurrently(project, folder.path()));
            expectPasses(runWith("PIPELINE_CYCLES=36", folder.path()));
        }
    }
}

} // namespace
} // namespace lutra::testing
