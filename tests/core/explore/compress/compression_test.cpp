#include "core/explore/compress/compression.hpp"
#include "core/explore/compress/limit_judge.hpp"
#include "core/explore/compress/remains.hpp"
#include "core/explore/search/loss_gauge.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/random_models.hpp"
#include "tests/support/small_models.hpp"

#include <gmock/gmock.h>

#include <numeric>

namespace lutra::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

constexpr int features = 6;

std::shared_ptr<const Model> twoLayers(int hidden, int outputs, Function last) {
    Dice dice(3);
    return std::make_shared<const Model>(chainModel(
        {features},
        {denseLayer("hidden", dice.tensor({features, hidden}, 1), dice.tensor({hidden}, 0.5), Function::Relu),
         denseLayer("out", dice.tensor({hidden, outputs}, 1), dice.tensor({outputs}, 0.5), last)}));
}

DataSet unlabelledRows(int count, unsigned seed, std::optional<int> classAxis = 0) {
    const Tensor values = Dice(seed).tensor({count, features}, 2);
    return {.inputs = {Array({features}, {values.values().begin(), values.values().end()})}, .classAxis = classAxis};
}

class Compress : public ::testing::Test {
protected:
    std::shared_ptr<const Model> model = twoLayers(16, 3, Function::Softmax);
    Evaluator evaluator{model, unlabelledRows(400, 1)};
    CompressionGoal goal{.limits = {{"auc", 0.01}}, .effort = 0.05};
};

/// Pair by pair, with each row counting as signal by its float probability, and as background by the rest.
double expectedAuc(const Array& chances, const Array& scores) {
    const int classes = chances.sampleSize();
    double sum = 0;
    for (int signal = 0; signal < classes; ++signal) {
        const std::vector<double> chance = columnOf(chances.doubles(), classes, signal);
        const std::vector<double> score = columnOf(scores.doubles(), classes, signal);
        double ordered = 0;
        double pairs = 0;
        for (std::size_t a = 0; a < score.size(); ++a) {
            for (std::size_t b = 0; b < score.size(); ++b) {
                const double weight = chance[a] * (1 - chance[b]);
                ordered += weight * (score[a] > score[b] ? 1 : score[a] == score[b] ? 0.5 : 0);
                pairs += weight;
            }
        }
        sum += ordered / pairs;
    }
    return sum / classes;
}

TEST_F(Compress, KeepsEveryLimitOnNewRowsWithAFractionOfTheLuts) {
    goal.limits.push_back({"relative_error", 0.2});
    const CompressionReport report = compress(evaluator, goal);
    ASSERT_TRUE(report.best) << report.obstacle;
    EXPECT_EQ(report.heldOutRows, 200U);
    EXPECT_THAT(describe(report, goal), HasSubstr("expected under the float model's probabilities"));

    const Design& design = report.best->design;
    const Evaluator fresh(model, unlabelledRows(1000, 2));
    const Array exact = fresh.floatOutputs().front();
    EXPECT_LE(expectedAuc(exact, exact) - expectedAuc(exact, fresh.fixedOutputs(design).front()), 0.01);
    EXPECT_LE(fresh.scoreOnly(design).losses.at("relative_error").value, 0.2);

    const auto countOf = [&](Design counted) {
        counted.set(Scope::model(), knobs::backend, "verilog");
        return fresh.estimateOnly(counted).estimate->hls.total.lut;
    };
    EXPECT_EQ(report.best->luts, countOf(design));
    Design uniform;
    uniform.set(Scope::model(), knobs::precision, FixedType{8, 4});
    uniform.set(Scope::model(), knobs::softmaxForm, "skip");
    EXPECT_LT(2 * report.best->logitLuts, countOf(uniform));
    EXPECT_LT(report.best->logitLuts, report.best->luts);
    const LayerRemains left = remainsOf(*fresh.plan(design)).at(1);
    EXPECT_EQ(left.weights, features * 16);
    EXPECT_LT(left.weightsLeft, left.weights);
}

TEST_F(Compress, GivesOneDesignOnAnyThreadsAndLeavesLocksAlone) {
    const FixedType type{7, 3, false, Rounding::Trn, Overflow::Sat};
    goal.base.setByHand(Scope::layer("hidden"), "activation.result", type);
    goal.base.setByHand(Scope::layer("out"), knobs::strategy, "latency");
    const Design design = compress(evaluator, goal, {.threads = 1}).best.value().design;
    EXPECT_EQ(compress(evaluator, goal, {.threads = 3}).best.value().design, design);
    EXPECT_EQ(design.lockedPart(), goal.base.lockedPart());
    EXPECT_EQ(design.resolve(model->layers[1], knobs::strategy).value, Setting("distributed"));

    Design original = goal.base;
    original.set(Scope::model(), knobs::strategy, "distributed");
    EXPECT_EQ(withOriginalWeights(design, *model), original);
}

TEST_F(Compress, StopsWithTheBestSoFar) {
    std::stop_source stop;
    const auto stopOnceMet = [&](const CompressedDesign& design) {
        if (design.meetsGoal()) {
            stop.request_stop();
        }
    };
    const CompressionReport report = compress(evaluator, goal, {.stop = stop.get_token()}, {.onDesign = stopOnceMet});
    EXPECT_TRUE(report.stopped);
    EXPECT_EQ(report.front.size(), 1U);
    EXPECT_TRUE(report.best);
}

TEST_F(Compress, SaysWhatBindsAndWhatTheRowsCannotShow) {
    goal.limits = {{"efficiency", 0.2}};
    goal.budget = parseBudget("lut=5");
    const CompressionReport report = compress(evaluator, goal);
    EXPECT_FALSE(report.best);
    EXPECT_THAT(report.obstacle, HasSubstr("the budget binds"));
    EXPECT_THAT(report.notices, Contains(HasSubstr("too few to confirm the tail")));
}

TEST_F(Compress, RefusesAtOnceWhatItCannotDo) {
    const auto errorFor = [&](const Evaluator& rows) { return errorOf([&] { compress(rows, goal, {.threads = 1}); }); };
    EXPECT_THAT(errorFor(Evaluator(model, unlabelledRows(20, 1))), HasSubstr("20 rows are too few"));
    goal.effort = 100;
    EXPECT_THAT(errorFor(Evaluator(twoLayers(20000, 3, Function::Softmax), unlabelledRows(40, 1))),
                HasSubstr("would take about"));
    goal.limits = {{"mse", 0.1}};
    EXPECT_THAT(errorFor(evaluator), HasSubstr("needs targets"));
    goal.limits = {{"auc", 0}};
    EXPECT_THAT(errorFor(evaluator), HasSubstr("above 0"));
}

TEST_F(Compress, KeepsTheRankingOfAnAutoencoderWithoutLabels) {
    goal.limits = {{"anomaly_auc_mse", 0.05}};
    const CompressionReport report =
        compress(Evaluator(twoLayers(4, features, Function::Linear), unlabelledRows(1000, 1, {})), goal);
    ASSERT_TRUE(report.best) << report.obstacle;
    EXPECT_THAT(report.notices, Contains(HasSubstr("stand in for the signal")));
    EXPECT_TRUE(report.best->departures.ranksAnomalies);
    EXPECT_GT(report.best->departures.tails.front().kept, 0.5);
}

TEST_F(Compress, KeepsTheRankingOfAnOutputThatIsTheScore) {
    goal.limits = {{"anomaly_auc", 0.02}};
    const auto scorer = twoLayers(16, 1, Function::Softplus);
    const CompressionReport report = compress(Evaluator(scorer, unlabelledRows(1000, 1, {})), goal);
    ASSERT_TRUE(report.best) << report.obstacle;
    EXPECT_THAT(describe(report, goal), HasSubstr("own ranking"));
    EXPECT_GT(report.best->departures.tails.front().kept, 0.6);
}

TEST_F(Compress, CountsTheRowsAtTheWorkingPointByTheirWeights) {
    goal.limits = {{"efficiency", 0.2}};
    DataSet data = unlabelledRows(400, 1);
    const auto caveats = [&] { return LimitJudge(Evaluator(model, data), goal, {}).caveats(); };
    EXPECT_THAT(caveats(), Contains(HasSubstr("about 2 of the held-out rows pass the threshold; give 4000 rows")));
    data.workingPoint.share = 0.2;
    EXPECT_TRUE(caveats().empty());

    // As in a sample that is generated in slices, the rows with high scores are many and light.
    data.workingPoint.share = 0.01;
    std::vector<double> weights = columnOf(evaluator.floatOutputs().front().doubles(), 3, 2);
    const double middle = weights[descendingOrder(weights)[200]];
    std::ranges::transform(weights, weights.begin(), [&](double score) { return score > middle ? 1 : 100; });
    data.eventWeights = Array({}, weights);
    EXPECT_TRUE(caveats().empty());
}

TEST_F(Compress, AimsLowerIfAllDesignsNearTheLimitMissIt) {
    goal = {.limits = {{"auc", 0.005}}, .seed = 10, .effort = 0.4};
    const CompressionReport report = compress(Evaluator(model, unlabelledRows(512, goal.seed)), goal);
    EXPECT_TRUE(report.best) << report.obstacle;
}

/// Run it with --gtest_also_run_disabled_tests.
TEST_F(Compress, DISABLED_KeepsItsPromiseAtLength) {
    const Evaluator fresh(model, unlabelledRows(4000, 1000));
    const Array exact = fresh.floatOutputs().front();
    const double best = expectedAuc(exact, exact);
    goal.limits = {{"auc", 0.005}};
    goal.effort = 0.4;
    std::vector<double> shares;
    for (goal.seed = 1; goal.seed <= 20; ++goal.seed) {
        const Design design = compress(Evaluator(model, unlabelledRows(512, goal.seed)), goal).best.value().design;
        shares.push_back((best - expectedAuc(exact, fresh.fixedOutputs(design).front())) / 0.005);
    }
    std::ranges::sort(shares);
    fmt::print("Shares of the limit: {:.2f} in the median, and {:.2f} at worst\n", shares[10], shares.back());
    EXPECT_LE(shares[18], 1);
}

TEST(DeparturesOf, FindsTheWorstRowsAndWhatIsKeptOfEachTail) {
    std::vector<double> exact(100);
    std::iota(exact.begin(), exact.end(), 0);
    std::vector<double> fixed = exact;
    fixed[99] = 80;
    fixed[3] = 95.5;
    std::vector<std::size_t> rows(100);
    std::iota(rows.begin(), rows.end(), 1000);
    const Departures departures = departuresOf(Array({1}, exact), Array({1}, fixed), rows, {}, 0.02);
    EXPECT_EQ(departures.rows[0].row, 1003U);
    EXPECT_EQ(departures.rows[1].inFixed, 80);
    ASSERT_EQ(departures.tails.size(), 2U);
    EXPECT_DOUBLE_EQ(departures.tails[0].kept, 0.9);
    EXPECT_DOUBLE_EQ(departures.tails[1].kept, 0.5);

    // The 30 highest rows weigh so little that they all lie within 2% of the weight.
    std::vector<double> weights(100, 1);
    std::fill(weights.begin() + 70, weights.end(), 0.04);
    EXPECT_EQ(departuresOf(Array({1}, exact), Array({1}, fixed), rows, {}, 0.02, weights).tails.at(1).rows, 30);
}

} // namespace
} // namespace lutra::testing
