#include "core/compile/lower/lower.hpp"
#include "core/explore/evaluation/evaluator.hpp"
#include "core/explore/evaluation/memo.hpp"
#include "core/read/data/data_source.hpp"
#include "core/run/emulator/emulator.hpp"
#include "core/run/metrics/label_matching.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/plain_models.hpp"

#include <gmock/gmock.h>

#include <latch>
#include <thread>

namespace lutra::testing {
namespace {

Design withPrecision(int width) {
    Design design;
    design.setEverywhere(knobs::precision, FixedType{.width = width, .integer = 4});
    return design;
}

class Evaluating : public ::testing::Test {
protected:
    std::shared_ptr<const Model> model = std::make_shared<const Model>(modelOfShapes({4}, {2}, Function::Relu));
    DataSet data = loadDataSet({.random = {.samples = 300}}, *model);
    Evaluator evaluator{model, data};
};

TEST_F(Evaluating, HardwareEditsEmulateNothing) {
    Design design = withPrecision(12);
    const Evaluation first = evaluator.evaluate(design);
    design.setEverywhere(knobs::reuse, 4);
    design.setEverywhere(knobs::strategy, std::string("resource"));
    design.setEverywhere(knobs::clock, 2.5);
    const Evaluation second = evaluator.evaluate(design);

    EXPECT_EQ(evaluator.emulations(), 1);
    EXPECT_EQ(second.plan, first.plan);
    EXPECT_EQ(second.fixedScores.at("max_error").value, first.fixedScores.at("max_error").value);
    EXPECT_GT(second.estimate->hls.total.ii, first.estimate->hls.total.ii);
}

TEST_F(Evaluating, EachPrecisionGetsItsOwnScores) {
    const auto errorAt = [&](int width) { return evaluator.evaluate(withPrecision(width)).losses.at("max_error"); };
    EXPECT_GT(errorAt(8).value, 100 * errorAt(20).value);
    EXPECT_GT(errorAt(20).value, 0);
    EXPECT_EQ(evaluator.emulations(), 2);
    EXPECT_EQ(evaluator.fixedOutputs(withPrecision(8))[0].toVector(),
              emulate(compile(*model, withPrecision(8)), data.inputs)[0].toVector());
}

TEST_F(Evaluating, OptionsChooseMetricsAndIntervals) {
    const Evaluation plain = evaluator.scoreOnly({}, {}, {.metrics = {"relative_error"}});
    EXPECT_EQ(plain.fixedScores.size(), 1);
    EXPECT_FALSE(plain.losses.at("relative_error").margin);
    EXPECT_TRUE(evaluator.scoreOnly({}, {}, {.intervals = true}).losses.at("relative_error").isSignificant());
    EXPECT_EQ(evaluator.emulations(), 1);
    EXPECT_THAT(errorOf([&] { evaluator.evaluate({}, {}, {.metrics = {"auc"}}); }), ::testing::HasSubstr("needs"));
}

TEST_F(Evaluating, EstimatesNeedNoData) {
    EXPECT_GT(evaluator.estimateOnly({}).estimate->hls.total.lut, 0);
    EXPECT_EQ(evaluator.emulations(), 0);
    EXPECT_TRUE(Evaluator(model).evaluate({}).fixedScores.empty());
    EXPECT_THAT(errorOf([&] { Evaluator(model).fixedOutputs({}); }), ::testing::HasSubstr("no data"));
}

TEST_F(Evaluating, ThreadsShareOneEmulationOfEachDesign) {
    parallelFor(24, {.threads = 4}, [&](std::size_t index, int) {
        Design design = withPrecision(8 + static_cast<int>(index / 8));
        design.setEverywhere(knobs::reuse, 1 << index % 4);
        evaluator.evaluate(design);
    });
    EXPECT_EQ(evaluator.emulations(), 3);
}

TEST_F(Evaluating, AStoppedJobLeavesTheEvaluatorUsable) {
    const std::stop_source stop;
    stop.request_stop();
    EXPECT_THROW(evaluator.evaluate({}, {.stop = stop.get_token()}), Cancelled);
    EXPECT_EQ(evaluator.evaluate({}).floatScores.at("agreement").value, 1);
}

TEST(Memo, ForgetsWhatWentUnusedLongest) {
    Memo<int> memo(2);
    int computations = 0;
    std::vector<int> values;
    for (const Hash key : {1, 2, 1, 3, 1, 2}) {
        values.push_back(memo.get(key, {}, [&] { return ++computations; }));
    }
    EXPECT_THAT(values, ::testing::ElementsAre(1, 2, 1, 3, 1, 4));
}

TEST(Memo, WaitingForAnotherThreadCanBeStopped) {
    Memo<int> memo(1);
    std::latch started(1);
    std::latch released(1);
    const std::jthread slow([&] {
        memo.get(0, {}, [&] {
            started.count_down();
            released.wait();
            return 7;
        });
    });
    started.wait();
    const std::stop_source stop;
    stop.request_stop();
    EXPECT_THROW(memo.get(0, {.stop = stop.get_token()}, [] { return 0; }), Cancelled);
    released.count_down();
    EXPECT_EQ(memo.get(0, {}, [] { return 0; }), 7);
}

} // namespace
} // namespace lutra::testing
