// Holds FIFO depths and streamed latencies against a model that runs the stages cycle by cycle.

#include "core/base/utility.hpp"
#include "core/compile/lower/lower.hpp"
#include "core/hardware/estimate/calibration.hpp"
#include "core/hardware/schedule/fifo_depths.hpp"
#include "core/hardware/schedule/pipeline_bound.hpp"
#include "core/model/model_builder.hpp"
#include "tests/core/hardware/hls/projects.hpp"
#include "tests/core/hardware/schedule/cycle_model.hpp"
#include "tests/support/networks.hpp"
#include "tests/support/random_models.hpp"
#include "tests/support/small_models.hpp"

#include <gmock/gmock.h>

#include <cmath>

namespace lutra::testing {
namespace {

struct Streamed {
    Streamed(const Model& model, Design design) : plan(compile(model, design)) {
        design.set(Scope::model(), knobs::ioType, "stream");
        schedule = lutra::schedule(model, plan, design);
    }

    std::vector<int> deepFifos() const {
        std::vector<int> depths;
        for (const Link& link : schedule.links) {
            if (link.depth > Link::leastDepth) {
                depths.push_back(link.depth);
            }
        }
        return depths;
    }

    /// Each pipeline is as short as can be, as long as the depths allow for, or anything between.
    std::vector<PipelineShape> randomShapes(Dice& dice) const {
        std::vector<PipelineShape> shapes;
        for (const Stage& stage : schedule.stages) {
            const int least = stage.wordsRead + stage.wordsWritten - 1;
            const int most = std::max(least, mostHeldStepsOf(plan, schedule, stage) * stage.interval.value_or(0));
            const int depth = dice.pick({least, most, dice.between(least, most)});
            shapes.push_back({stage.interval.value_or(depth + 1), stage.interval ? depth : depth + 1});
        }
        return shapes;
    }

    std::vector<StepTime> estimatedTimes() const {
        std::vector<StepTime> times = costOf(circuitOf(plan, schedule), builtInCalibration().constants).steps;
        for (StepTime& time : times) {
            time = {std::ceil(time.pace), std::ceil(time.depth)};
        }
        return times;
    }

    std::optional<int> cyclesAt(const std::vector<StepTime>& times) const {
        std::vector<PipelineShape> shapes;
        for (const StepTime& time : times) {
            const int pace = static_cast<int>(time.pace);
            const int depth = static_cast<int>(time.depth);
            shapes.push_back({pace, schedule.stages[shapes.size()].interval ? depth : std::min(depth, pace)});
        }
        return cyclesOfOneSample(plan.program, schedule, shapes);
    }

    Plan plan;
    Schedule schedule;
};

Design designAt(const char* part, double clockNs) {
    Design design;
    design.set(Scope::model(), knobs::part, std::string(part));
    design.set(Scope::model(), knobs::clock, clockNs);
    return design;
}

/// Small reuse factors, so that a sample takes few cycles.
Design quickHardware(const Model& model, Dice& dice) {
    Design design = designAt(dice.pick({"xcvu13p", "xc7z020"}), dice.pick({2.0, 5.0}));
    for (const Layer& layer : model.layers) {
        design.set(Scope::layer(layer.name), knobs::strategy, dice.pick({"latency", "latency", "resource"}));
        design.set(Scope::layer(layer.name), knobs::reuse, dice.pick({1, 1, 1, 2, 4}));
    }
    return design;
}

TEST(Fifos, NoMixOfShortAndLongPipelinesDeadlocks) {
    int deadlocksAtHalf = 0;
    for (const unsigned seed : seedsOr(0, 60)) {
        Dice dice(seed);
        const Model model = randomImageModel(seed, true);
        const Streamed streamed(model, quickHardware(model, dice));
        Schedule halved = streamed.schedule;
        for (Link& link : halved.links) {
            link.depth = std::max(link.depth / 2, Link::leastDepth);
        }
        for (int attempt = 0; attempt < 4; ++attempt) {
            const std::vector<PipelineShape> shapes = streamed.randomShapes(dice);
            EXPECT_TRUE(cyclesOfOneSample(streamed.plan.program, streamed.schedule, shapes)) << "seed " << seed;
            deadlocksAtHalf += attempt == 0 && !cyclesOfOneSample(streamed.plan.program, halved, shapes) ? 1 : 0;
        }
    }
    EXPECT_GT(deadlocksAtHalf, 0);
}

TEST(Fifos, AllowForMoreThanTheLongestPipelineThatIsEstimated) {
    for (const unsigned seed : seedsOr(0, 6 * randomLayerKinds)) {
        const Model model = seed % 3 == 0 ? randomImageModel(seed, true) : randomModel(seed);
        const Streamed streamed(model, withRandomHardware(randomDesign(model, seed), model, seed));
        const std::vector<StepTime> times = streamed.estimatedTimes();
        for (int index = 0; index < sizeOf(times); ++index) {
            const Stage& stage = streamed.schedule.stages[index];
            if (stage.interval && !stage.flushes && !stage.isFork()) {
                EXPECT_GE(mostHeldStepsOf(streamed.plan, streamed.schedule, stage) * *stage.interval,
                          times[index].depth * builtInCalibration().denseSpread.latency)
                    << "seed " << seed;
            }
        }
    }
}

TEST(Fifos, OnlyTheSkipConnectionIsDeepAndItGrowsWithTheWidthAndTheClock) {
    const std::vector<int> depths = Streamed(residualModel(64, 64), {}).deepFifos();
    // Each convolution looks one line and one pixel ahead.
    ASSERT_THAT(depths, ::testing::ElementsAre(::testing::AllOf(::testing::Ge(2 * (65 + 32)), ::testing::Le(300))));
    EXPECT_EQ(Streamed(residualModel(16, 64), {}).deepFifos(), depths);
    EXPECT_GT(Streamed(residualModel(64, 64), designAt("xcvu13p", 2)).deepFifos(), depths);
    EXPECT_GT(Streamed(residualModel(64, 64), designAt("xc7z020", 5)).deepFifos(), depths);
    EXPECT_THAT(Streamed(residualModel(4, 5), {}).deepFifos(), ::testing::ElementsAre(4 * 5));
}

TEST(Fifos, TheBypassOfADenseLayerHoldsTheSamplesThatAreUnderWay) {
    ModelBuilder builder("skip", Framework::Keras3);
    const Operand x = builder.add({.name = "x", .operation = layers::Input{{16}}});
    Dice dice(1);
    Layer inner = denseLayer("fc", dice.tensor({16, 16}, 1), dice.tensor({16}, 1));
    inner.operands = {x};
    const Operand sum = builder.add({.name = "add", .operation = layers::Merge{}, .operands = {x, builder.add(inner)}});
    const Streamed streamed(std::move(builder).finish({sum}), designAt("xcvu13p", 2));
    EXPECT_THAT(streamed.deepFifos(), ::testing::ElementsAre(::testing::Ge(streamed.estimatedTimes()[1].depth)));
}

TEST(Fifos, TheUserSetsTheDepthOfThoseThatWaitAndHearsOfOneThatIsTooShort) {
    const Model model = pooledSkipModel();
    const Streamed automatic(model, {});
    const int safe = automatic.deepFifos().at(0);
    const EffectiveSetting* setting = automatic.schedule.findSetting(model.find("add"), "fifo_depth");
    ASSERT_NE(setting, nullptr);
    EXPECT_TRUE(setting->automatic);
    EXPECT_EQ(setting->value, Setting(safe));
    for (const int depth : {safe + 1, 40}) {
        Design design;
        design.set(Scope::layer("add"), "fifo_depth", depth);
        const Streamed streamed(model, design);
        EXPECT_THAT(streamed.deepFifos(), ::testing::ElementsAre(depth));
        EXPECT_EQ(streamed.schedule.notices.size(), depth < safe ? 1U : 0U);
    }
}

TEST(Fifos, ARowAfterAPoolKeepsTwoSlowLayersFromWaitingForEachOther) {
    const Model model = Chain({28, 28, 1})
                            .convolution("conv1", 2)
                            .pool("pool", layers::Pool::Kind::Max)
                            .convolution("conv2", 2)
                            .finish();
    Design design;
    design.set(Scope::layer("conv1"), knobs::reuse, 4);
    design.set(Scope::layer("conv2"), knobs::reuse, 16);
    Streamed streamed(model, design);
    const std::vector<StepTime> times = streamed.estimatedTimes();
    const auto cyclesAtDepth = [&](int depth) {
        for (Link& link : streamed.schedule.links) {
            link.depth = depth;
        }
        return streamed.cyclesAt(times).value();
    };
    const int cycles = streamed.cyclesAt(times).value();
    EXPECT_LE(cycles, 1.02 * cyclesAtDepth(1000));
    EXPECT_LE(1.1 * cycles, cyclesAtDepth(Link::leastDepth));
}

/// The estimate leaves out the cycles that neighbours lose when their bursts do not line up.
TEST(StreamedLatency, IsThatOfTheCycleModel) {
    std::vector<double> errors;
    for (const unsigned seed : seedsOr(0, 60)) {
        Dice dice(seed);
        const Model model = randomImageModel(seed, seed % 2 == 0);
        const Streamed streamed(model, quickHardware(model, dice));
        const std::vector<StepTime> times = streamed.estimatedTimes();
        const double estimated = simulatedLatencyOf(circuitOf(streamed.plan, streamed.schedule), times);
        errors.push_back(std::abs(estimated / streamed.cyclesAt(times).value() - 1));
    }
    std::ranges::sort(errors);
    EXPECT_LE(errors[errors.size() * 9 / 10], 0.05);
    EXPECT_LE(errors.back(), 0.15);
}

} // namespace
} // namespace lutra::testing
