#include "core/base/utility.hpp"
#include "core/hardware/netlist/netlist_count.hpp"
#include "core/hardware/netlist/retiming.hpp"
#include "tests/core/hardware/netlist/netlists.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/small_models.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

namespace lutra::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

/// Dense layers of these sizes, of which the first is the input's.
Model perceptronOf(const std::vector<int>& sizes, Function last = Function::Relu) {
    Dice dice(5);
    std::vector<Layer> layers;
    for (int i = 1; i < sizeOf(sizes); ++i) {
        const Tensor kernel = dice.tensor({sizes[i - 1], sizes[i]}, 1);
        layers.push_back(denseLayer(fmt::format("fc{}", i), kernel, dice.tensor({sizes[i]}, 1),
                                    i + 1 == sizeOf(sizes) ? last : Function::Relu));
    }
    return chainModel({sizes[0]}, std::move(layers));
}

Design designWith(std::initializer_list<std::pair<const char*, const char*>> settings) {
    Design design;
    for (const auto& [knob, text] : settings) {
        design.set(Scope::model(), knob, parseSetting(knob, text));
    }
    return design;
}

Design eightBitNetlistDesign() {
    return designWith({{knobs::precision, "ap_fixed<8,3,AP_RND,AP_SAT>"}});
}

TEST(NetlistPipeline, HasExactlyTheCyclesThatAreAskedFor) {
    const LoweredDesign lowered(perceptronOf({6, 8, 3}), eightBitNetlistDesign());
    const std::vector<PortCodes> samples = lowered.samples(1, 12);
    double slowest = HUGE_VAL;
    for (const int cycles : {1, 2, 3, 5, 9, 40}) {
        const Netlist netlist = lowered.inCycles(cycles);
        EXPECT_EQ(netlist.latency, cycles);
        EXPECT_TRUE(runNetlist(netlist, samples) == lowered.expected(samples));
        EXPECT_TRUE(cycles == 40 ? netlist.longestStageNs <= slowest : netlist.longestStageNs < slowest) << cycles;
        slowest = netlist.longestStageNs;
        std::int64_t sum = 0;
        for (const auto& [layer, count] : countNetlist(netlist).layers) {
            sum += count.latency;
        }
        EXPECT_EQ(sum, cycles);
    }
    EXPECT_TRUE(std::ranges::none_of(lowered.inCycles(0).cells, &NetCell::isClocked));
}

TEST(NetlistPipeline, KeepsTheClockWithNoCycleToSpare) {
    const LoweredDesign lowered(perceptronOf({6, 8, 3}), eightBitNetlistDesign());
    for (const double clockNs : {2.5, 4.0, 7.0}) {
        const Netlist netlist = lowered.atClock(clockNs);
        EXPECT_LE(netlist.longestStageNs, clockNs);
        EXPECT_GT(lowered.inCycles(netlist.latency - 1).longestStageNs, clockNs);
    }
    EXPECT_GT(lowered.atClock(0.5).longestStageNs, 0.5);
}

TEST(NetlistPipeline, PutsASpareRegisterAtTheWaistOfANetwork) {
    const LoweredDesign lowered(perceptronOf({8, 1, 8}), eightBitNetlistDesign());
    const netlisting::TimingGraph graph(lowered.netlist, DspFamily::Dsp48E2, false);
    const int wholeDelay = graph.leastPeriod(1);
    const std::int64_t outputBits = graph.registerBits(graph.earliest(wholeDelay), 1);
    // The one number in the middle is not negative, and so has seven bits.
    EXPECT_EQ(graph.registerBits(netlisting::stagesWithFewRegisters(graph, wholeDelay, 2, {}), 2), outputBits + 7);
}

TEST(NetlistPipeline, TakesFewerRegistersThanTheEarliestAndTheLatestStages) {
    const LoweredDesign lowered(perceptronOf({10, 12, 8, 4}), eightBitNetlistDesign());
    const netlisting::TimingGraph graph(lowered.netlist, DspFamily::Dsp48E2, false);
    const int period = 4400;
    const int count = graph.stagesNeeded(period);
    const netlisting::CellStages stages = netlisting::stagesWithFewRegisters(graph, period, count, {});
    EXPECT_LE(graph.longestStage(stages), period);
    EXPECT_LT(graph.registerBits(stages, count), graph.registerBits(graph.earliest(period), count));
    EXPECT_LT(graph.registerBits(stages, count), graph.registerBits(graph.latest(period, count), count));
}

TEST(NetlistPipeline, ALargeTableIsABlockRamIfThereIsARegisterForIt) {
    const LoweredDesign lowered(perceptronOf({2, 2}, Function::Sigmoid),
                                designWith({{knobs::precision, "ap_fixed<18,6>"}, {knobs::tableSize, "1024"}}));
    const std::vector<PortCodes> samples = lowered.samples(2, 12);
    const Netlist clocked = lowered.atClock(5);
    EXPECT_EQ(countNetlist(clocked).total.bram18, 2);
    EXPECT_TRUE(runNetlist(clocked, samples) == lowered.expected(samples));
    EXPECT_EQ(countNetlist(lowered.inCycles(1)).total.bram18, 0);
}

TEST(NetlistLowering, OnlyTheStrategiesWithMultipliersTakeDspBlocks) {
    const Model model = perceptronOf({4, 4});
    const auto blocksUnder = [&](const char* strategy) {
        const Design design = designWith({{knobs::precision, "ap_fixed<16,4>"}, {knobs::strategy, strategy}});
        return countNetlist(LoweredDesign(model, design).netlist).total.dsp;
    };
    EXPECT_EQ(blocksUnder("distributed"), 0);
    EXPECT_EQ(blocksUnder("latency"), 16);
}

TEST(NetlistLowering, RefusesWhatIsTooLargeAndNamesTheSettingsThatHelp) {
    Dice dice(6);
    const Model model = chainModel({400, 40}, {denseLayer("each", dice.tensor({40, 40}, 1), dice.tensor({40}, 1))});
    EXPECT_THAT(errorOf([&] { return LoweredDesign(model, designWith({{knobs::parallel, "all"}})); }),
                AllOf(HasSubstr("each:"), HasSubstr("raise reuse, lower parallel")));
}

} // namespace
} // namespace lutra::testing
