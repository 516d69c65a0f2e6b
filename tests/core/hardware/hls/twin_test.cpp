// Builds the libraries of exported projects, loads them, and holds them against the emulator.

#include "core/base/files.hpp"
#include "core/compile/lower/lower.hpp"
#include "core/hardware/export/project_folder.hpp"
#include "core/hardware/hls/vendor_tools.hpp"
#include "core/project/exported_project.hpp"
#include "core/run/emulator/emulator.hpp"
#include "tests/core/hardware/hls/projects.hpp"
#include "tests/support/files.hpp"
#include "tests/support/networks.hpp"
#include "tests/support/random_models.hpp"

#include <dlfcn.h>
#include <gmock/gmock.h>

#include <cmath>
#include <future>

namespace lutra::testing {
namespace {

using TwinRows = std::vector<std::vector<double>>;

/// A sample a row, with the arrays one after another.
TwinRows twinRowsOf(const std::vector<Array>& arrays) {
    TwinRows rows(arrays.front().samples());
    for (const Array& array : arrays) {
        const std::vector<double> values = array.toVector();
        for (std::size_t index = 0; index < values.size(); ++index) {
            rows[index / array.sampleSize()].push_back(values[index]);
        }
    }
    return rows;
}

Simulation makeTwin(const std::filesystem::path& folder, const char* target) {
    return run({"make", target, "TWIN_FLAGS=-O0 -DNDEBUG -Wall -Wextra -Werror -Wno-unknown-pragmas",
                "AP_TYPES=" + std::filesystem::absolute(apTypesFolder()).string(),
                "EMULATOR=" + std::filesystem::absolute(fixture("twin")).string()},
               folder);
}

/// The library of a design, in this process. Its names are global, so that a second one could be taken for it.
class LoadedTwin {
public:
    LoadedTwin(const Model& model, const Design& design, std::size_t samples = 32) {
        const std::vector<Array> arrays = randomInputs(model, 5, samples);
        inputs_ = twinRowsOf(arrays);
        expected = twinRowsOf(emulate(compile(model, design), arrays));
        writeProject(generateProject(model, design, {arrays}), folder_.path());
        const Simulation made = makeTwin(folder_.path(), "lib");
        const std::string name = exportNamesOf(model).stem;
        void* library = dlopen((folder_ / ("lib" + name + ".so")).c_str(), RTLD_NOW | RTLD_GLOBAL);
        if (library == nullptr) {
            throw std::logic_error(made.log);
        }
        predict = reinterpret_cast<decltype(predict)>(dlsym(library, (name + "_predict").c_str()));
    }

    TwinRows outputs() const {
        TwinRows rows(inputs_.size(), std::vector<double>(expected.front().size()));
        for (std::size_t sample = 0; sample < rows.size(); ++sample) {
            predict(inputs_[sample].data(), rows[sample].data());
        }
        return rows;
    }

    void (*predict)(const double*, double*) = nullptr;
    TwinRows expected;

private:
    ScratchFolder folder_;
    TwinRows inputs_;
};

Design withInputType(const Model& model, const FixedType& type) {
    Design design;
    design.set(Scope::layer(model.layers[model.inputs.front()].name), knobs::result, type);
    return design;
}

TEST(Twin, GivesTheEmulatorsBitsThroughEveryKindOfPort) {
    const LoadedTwin twin(modelOfEverything(), scheduled({}, "resource", 4, "stream"));
    EXPECT_EQ(twin.outputs(), twin.expected);
}

TEST(Twin, OfAVerilogProjectIsTheSame) {
    const Model model = residualModel(3, 4);
    Design design;
    design.set(Scope::model(), knobs::backend, std::string("verilog"));
    const LoadedTwin twin(model, design);
    EXPECT_EQ(twin.outputs(), twin.expected);
}

TEST(Twin, CastsNumbersToItsPortsAsTheEmulatorDoes) {
    for (const unsigned seed : seedsOr(0, 3)) {
        const Model model = randomModel(seed, 1);
        Dice dice(seed);
        const LoadedTwin twin(model, withInputType(model, dice.type(2, 12)));
        EXPECT_EQ(twin.outputs(), twin.expected) << "seed " << seed;
    }
}

TEST(Twin, TakesCallsFromManyThreadsThoughItsArraysAreTooLargeForTheStack) {
    const Model model = Chain({100, 100}).dense("fc", 1).batchNorm("norm").finish();
    const LoadedTwin twin(model, {}, 16);
    std::vector<std::future<TwinRows>> runs(4);
    for (std::future<TwinRows>& outputs : runs) {
        outputs = std::async(std::launch::async, [&] { return twin.outputs(); });
    }
    for (std::future<TwinRows>& outputs : runs) {
        EXPECT_EQ(outputs.get(), twin.expected);
    }
}

TEST(Twin, TwoVersionsOfOneNameKeepApartAndNeitherTakesANonNumber) {
    const Model model = Chain({4}).dense("fc", 3).finish();
    const LoadedTwin fine(model, withInputType(model, {.width = 14, .integer = 6}));
    const LoadedTwin coarse(model, withInputType(model, {.width = 7, .integer = 6}));
    ASSERT_NE(fine.expected, coarse.expected);
    EXPECT_EQ(fine.outputs(), fine.expected);
    EXPECT_EQ(coarse.outputs(), coarse.expected);

    std::vector<double> outputs(3);
    fine.predict(std::vector<double>{0, 1, std::nan(""), 2}.data(), outputs.data());
    EXPECT_THAT(outputs, ::testing::Each(::testing::IsNan()));
}

TEST(Twin, IsLoadedAsCmsLoadsItsModelsOnlyIfThatWasAskedFor) {
    const Model model = Chain({2}).dense("fc", 1).finish();
    const Plan plan = compile(model, {});
    const ScratchFolder folder;
    const auto write = [&](bool hasCmsWrapper) {
        writeProject(generateHls(model, plan, schedule(model, plan, {}), {.options = {"axo_v2", hasCmsWrapper}}, {}),
                     folder.path());
    };
    write(false);
    EXPECT_THAT(makeTwin(folder.path(), "cms").log, ::testing::HasSubstr("Export again with the wrapper"));
    write(true);
    const Simulation made = makeTwin(folder.path(), "cms");
    ASSERT_EQ(made.status, 0) << made.log;

    folder.write("loader.cpp", fmt::format(R"(
        #include "twin/axo_v2_ports.h"
        #include <dlfcn.h>
        #include <emulator.h>
        int main() {{
            void* library = dlopen("./axo_v2.so", RTLD_LAZY | RTLD_LOCAL);
            auto* model = reinterpret_cast<hls4mlEmulator::Model* (*)()>(dlsym(library, "create_model"))();
            axo_v2_twin::{}_in_t inputs[] = {{0.75, -1.5}};
            axo_v2_twin::fc_out_t result;
            model->prepare_input(inputs);
            model->predict();
            model->read_result(&result);
            reinterpret_cast<void (*)(hls4mlEmulator::Model*)>(dlsym(library, "destroy_model"))(model);
            printf("%.17g", result.to_double());
        }})",
                                           model.layers.front().name));
    const Simulation loaded =
        run({"sh", "-c", R"(g++ -std=c++17 -isystem "$0" -I "$1" loader.cpp -ldl && ./a.out)",
             std::filesystem::absolute(apTypesFolder()), std::filesystem::absolute(fixture("twin"))},
            folder.path());
    const std::vector<Array> inputs{Array({2}, std::vector{0.75, -1.5})};
    EXPECT_EQ(loaded.log, fmt::format("{:.17g}\n", emulate(plan, inputs).front().toVector().front()));
}

} // namespace
} // namespace lutra::testing
