// A few large samples run one at a time, and give what a block of many gives.

#include "core/compile/lower/lower.hpp"
#include "core/run/emulator/caching_emulator.hpp"
#include "core/run/emulator/emulator.hpp"
#include "core/run/emulator/fixed_routine.hpp"
#include "core/run/emulator/fixed_trace.hpp"
#include "core/run/reference/float_routine.hpp"
#include "core/run/reference/reference.hpp"
#include "tests/support/networks.hpp"

#include <gmock/gmock.h>

namespace lutra::testing {
namespace {

Model largeImageModel() {
    return Chain({100, 100, 3}).convolution("first", 4).convolution("second", 4).finish();
}

TEST(Lanes, OneLargeSampleTakesASmallMultipleOfItsSize) {
    const Plan plan = compile(largeImageModel(), {});
    const RoutineOptions options{.lanes = lanesFor(plan.program, 1)};
    constexpr std::size_t sampleBytes = sizeof(double) * 100 * 100 * 3;
    EXPECT_LT(makeFixedRoutine(plan, options).workspaceBytes, 6 * sampleBytes);
    EXPECT_LT(makeFloatRoutine(plan.program, options).workspaceBytes, 6 * sampleBytes);
    EXPECT_EQ(lanesFor(plan.program, blockSamples), mostLanes());
    EXPECT_EQ(lanesFor(lowerExactly(smallMlp()), 1), mostLanes());
}

TEST(Lanes, AFewLargeSamplesGiveWhatTheyGiveAmongMany) {
    const Model model = largeImageModel();
    const Plan plan = compile(model, {});
    const std::vector<Array> many = normalInputs(model, 9, 20);
    const std::vector few{many[0].slice(0, 3)};
    const std::vector<double> bits = emulate(plan, many)[0].slice(0, 3).toVector();
    EXPECT_EQ(emulate(plan, few)[0].toVector(), bits);
    EXPECT_EQ(runFloat(plan.program, few)[0].toVector(), runFloat(plan.program, many)[0].slice(0, 3).toVector());
    const CachingEmulator cached(few, std::size_t{1} << 26);
    for (int run = 0; run < 2; ++run) {
        EXPECT_EQ(cached.run(plan).outputs[0].toVector(), bits) << run;
    }

    const ValueId output = plan.program.outputs[0].value;
    FixedTrace wide(plan);
    FixedTrace single(plan, 1);
    CastCounts wideCounts;
    CastCounts singleCounts;
    for (std::size_t block = 0; block < blockCount(3, mostLanes()); ++block) {
        wide.run(few, block);
        wideCounts += wide.countsOf(output);
    }
    for (std::size_t block = 0; block < 3; ++block) {
        single.run(few, block);
        singleCounts += single.countsOf(output);
    }
    EXPECT_EQ(singleCounts, wideCounts);
    EXPECT_EQ(single.valueOf(output).at(single.valueOf(output).rows - 1, 0), bits.back());
}

} // namespace
} // namespace lutra::testing
