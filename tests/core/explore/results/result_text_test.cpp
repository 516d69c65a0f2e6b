#include "core/explore/results/result_text.hpp"

#include "core/explore/results/comparison.hpp"
#include "core/explore/results/influence.hpp"
#include "core/explore/results/result_view.hpp"
#include "tests/support/made_up_results.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <random>

namespace lutra::testing {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

/// The AUC is a + 2b + ab with settings a and b of ±1, and does not depend on c.
Result madeUpPoint(RowId id, int a, int b, int c) {
    Result result = madeUpResult(id, 8, a + 2 * b + a * b, c == 1 ? 1000 : 8000);
    result.coordinates = {{"a", std::to_string(a)}, {"b", std::to_string(b)}, {"c", std::to_string(c)}};
    return result;
}

TEST(SettingInfluence, OfAGridIsTheMainEffectsOfAnAnalysisOfVariance) {
    std::vector<Result> rows;
    for (int point = 0; point < 8; ++point) {
        rows.push_back(madeUpPoint(point + 1, point & 1 ? 1 : -1, point & 2 ? 1 : -1, point & 4 ? 1 : 2));
    }
    const auto results = madeUpSet(rows);
    const SettingInfluence influence =
        influencesIn(results->table, results->table.filtered(), usualFigures("auc")).at(0);
    EXPECT_THAT(influence.shares.at(0), ElementsAre(DoubleNear(1 / 6.0, 1e-12), DoubleNear(4 / 6.0, 1e-12), 0));
    EXPECT_EQ(describe(influence), "Sweep 1: AUC depends on b (67%), a (17%); Area on c (100%); LUT on c (100%).");
    EXPECT_THAT(tableOf(influence).texts().back(), ElementsAre("Together, or other", "17%", "0%", "0%"));
}

TEST(SettingInfluence, ChanceCreditsNoIdleSettingOfARandomDraw) {
    std::mt19937 random(1);
    std::vector<Result> rows;
    for (RowId id = 1; id <= 40; ++id) {
        const auto bits = static_cast<int>(4 + random() % 8);
        rows.push_back(madeUpResult(id, bits, 1 - std::pow(2.0, -bits), 1000));
        rows.back().coordinates.back() = {"reuse", std::to_string(1 + random() % 12)};
    }
    const auto results = madeUpSet(rows);
    EXPECT_THAT(influencesIn(results->table, results->table.filtered(), {"auc"}).at(0).shares.at(0),
                ElementsAre(DoubleNear(1, 1e-9), 0));
}

TEST(SettingInfluence, NeverPoolsSweepsAndLeavesOutFailures) {
    const auto results = sixResults();
    const std::vector<SettingInfluence> influences = influencesIn(results->table, results->table.filtered(), {"auc"});
    ASSERT_EQ(influences.size(), 1U);
    EXPECT_EQ(influences[0].rows, 3);
    EXPECT_THAT(influencesIn(results->table, {0, 1, 3}, {"auc"}), IsEmpty());
}

TEST(ResultText, ATableForATalkHasFloatFewDigitsAndWhatItsFiguresAre) {
    const TextTable table = tableForTalk(*madeUpSet({madeUpResult(1, 4, 0.912345678, 1234567)}), {0});
    EXPECT_THAT(table.texts(), ElementsAre(ElementsAre("Design", "AUC", "AUC loss", "Latency, cycles", "Latency, ns",
                                                       "II, cycles", "LUT", "FF", "DSP", "BRAM18"),
                                           ElementsAre("Float", "0.9500", "", "", "", "", "", "", "", ""),
                                           ElementsAre("bits 4, strategy latency", "0.9123", "0.0377", "16", "80", "0",
                                                       "1,234,567", "0", "0", "0")));
    EXPECT_THAT(table.note, HasSubstr("estimates"));
}

TEST(ResultText, ADesignOfASearchIsNamedByItsPlaceAndNoTwoTitlesAreAlike) {
    std::vector<Result> rows{madeUpResult(1, 4, 0.9, 1), madeUpResult(2, 4, 0.9, 1), madeUpResult(4, 4, 0.9, 1),
                             madeUpResult(6, 4, 0.9, 1)};
    rows[0].coordinates =
        rows[1].coordinates = {{searchedLossId, "0.1"}, {meanWeightBitsId, "7.5"}, retrainedCoordinate};
    rows[0].sweeps = rows[1].sweeps = {3};
    rows[3].sweeps = {2};
    const ResultTable table(shareRows(rows), {{.id = 1}, {.id = 2}, {.id = 3, .kind = "search"}}, 7);
    EXPECT_THAT(titlesOf(table, {1, 2, 3}), ElementsAre("Search 3, design 2", "bits 4, strategy resource, sweep 1",
                                                        "bits 4, strategy resource, sweep 2"));
}

TEST(ResultText, EachModelsResultsLoseAgainstItsOwnFloat) {
    std::vector<Result> rows{madeUpResult(1, 4, 0.9, 1), madeUpResult(3, 4, 0.9, 1)};
    rows[1].model = 2;
    const FloatScore reference{"auc", 0.95, {{{2, engineVersion}, 0.92}}};
    const auto results = std::make_shared<const ResultSet>(ResultSet{
        .table = ResultTable(shareRows(rows), {{.id = 1}}, 7, reference, {}, {{1, "float.h5"}, {2, "qkeras.h5"}}),
        .floatMetrics = {{"auc", 0.95}},
        .metric = "auc",
        .otherFloatMetrics = {{2, {{"auc", 0.92}}}}});
    EXPECT_EQ(viewOf(results, {}).colour.column->id, "model");
    const auto lines = comparisonTable(*results, {0, 1}, {.margins = {{{"auc", 0.004}}, {}}}).texts();
    EXPECT_THAT(lines[0], ElementsAre("", "Float, 1: float.h5", "Float, 2: qkeras.h5",
                                      "bits 4, strategy latency, model 1", "bits 4, strategy latency, model 2"));
    EXPECT_THAT(lines[2], ElementsAre("AUC", "0.9500", "0.9200", "0.9000", "0.9000"));
    EXPECT_THAT(lines[3], ElementsAre("AUC loss", "", "", "0.0500 ± 0.0040", "0.0200"));
}

} // namespace
} // namespace lutra::testing
