#include "tests/core/hardware/netlist/netlists.hpp"

#include <gtest/gtest.h>

namespace lutra::testing {
namespace {

class RandomNetlist : public ::testing::TestWithParam<unsigned> {};

TEST_P(RandomNetlist, GivesTheTwinsBitsBeforeAndAfterPipelining) {
    unsigned seed = GetParam();
    while (isRecurrent(randomModel(seed, 3))) {
        seed += 1000;
    }
    const Model model = randomModel(seed, 3);
    Design design = randomDesign(model, seed, seed % 4 == 0 ? 72 : 20);
    design.set(Scope::model(), knobs::strategy, std::string(seed % 3 == 0 ? "latency" : "distributed"));
    const LoweredDesign lowered(model, design);
    const std::vector<PortCodes> samples = lowered.samples(seed, 9);
    const std::vector<PortCodes> expected = lowered.expected(samples);
    ASSERT_TRUE(runNetlist(lowered.netlist, samples) == expected);

    const int cycles = static_cast<int>(seed % 7);
    const Netlist piped = seed % 2 == 0 ? lowered.inCycles(cycles) : lowered.atClock(2 + cycles);
    EXPECT_TRUE(runNetlist(piped, samples) == expected);
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomNetlist, ::testing::Range(0U, 6 * randomLayerKinds));

} // namespace
} // namespace lutra::testing
