// Adder graphs and parallel positions in C simulation. The test benches compare every bit with the emulator.

#include "core/compile/lower/lower.hpp"
#include "core/project/exported_project.hpp"
#include "tests/core/hardware/hls/projects.hpp"
#include "tests/support/files.hpp"
#include "tests/support/networks.hpp"
#include "tests/support/random_models.hpp"

#include <gmock/gmock.h>

namespace lutra::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

void expectExactSimulation(const FirmwareProject& project, const std::string& flags = "-std=c++14 -DNDEBUG") {
    const ScratchFolder folder;
    const Simulation simulation = simulate(project, folder.path(), flags);
    EXPECT_EQ(simulation.status, 0) << simulation.log;
    EXPECT_THAT(simulation.log, HasSubstr("PASSED"));
}

TEST(UnrolledSimulation, EveryPrimitiveIsStrictCpp11WithTheWidthsOfSynthesis) {
    const Model model = modelOfEverything();
    Design design = scheduled({}, "distributed", 1, "parallel");
    design.set(Scope::model(), knobs::weight, FixedType{.width = 7, .integer = 2});
    design.set(Scope::model(), knobs::parallel, "all");
    design.set(Scope::layer("strided"), knobs::parallel, 3);
    design.set(Scope::layer("classes"), knobs::accum, parseFixedType("ap_fixed<9,3,AP_RND_CONV,AP_SAT>"));
    const FirmwareProject project = generateProject(model, design, {randomInputs(model, 1, 16)});
    EXPECT_THAT(sourceOf(project), HasSubstr("lutra::product_distributed<"));
    EXPECT_THAT(sourceOf(project), HasSubstr("for (int copy = 0; copy < 3;"));
    expectExactSimulation(project, "-std=c++11 -pedantic-errors -Wall -Wextra -Werror -Wno-unknown-pragmas -DNDEBUG "
                                   "-DLUTRA_EXACT_CODES");
}

TEST(UnrolledSimulation, RandomTypesAndHardwareKeepTheirBits) {
    for (const unsigned seed : seedsOr(0, 3)) {
        SCOPED_TRACE(fmt::format("seed {}", seed));
        const Model model = randomModel(seed);
        const Design design = withRandomUnrolling(randomDesign(model, seed), model, seed);
        expectExactSimulation(generateProject(model, design, {randomInputs(model, seed, 16)}));
    }
}

TEST(UnrolledSimulation, WeightsThatFeedOnlyElementsWithoutBitsAreZeroInTheCode) {
    const layers::Dense first{{Tensor({2, 2}, {77, 101, 45, 119})}};
    const layers::Dense second{{Tensor({2, 1}, {3, 87})}};
    const Model model = Chain({2}).add("first", first).add("second", second).finish();
    Design design;
    design.set(Scope::model(), knobs::weight, FixedType{.width = 8, .integer = 8});
    design.set(Scope::layer("first"), knobs::result, parseSetting(knobs::result, "[ap_fixed<12,9>, none]"));
    const FirmwareProject project = generateProject(model, design, {randomInputs(model, 1, 16)});
    const std::string& weights = project.findFile("firmware/weights.h")->content;
    EXPECT_THAT(weights, ::testing::AllOf(HasSubstr("{77, 45},"), HasSubstr("{0, 0},"), HasSubstr("{3, 0},")));
    EXPECT_THAT(weights, Not(HasSubstr("101, 119")));
    expectExactSimulation(project);
}

} // namespace
} // namespace lutra::testing
