#include "core/explore/results/comparison.hpp"
#include "core/explore/results/pareto.hpp"
#include "core/explore/results/result_table.hpp"
#include "tests/support/digits_project.hpp"
#include "tests/support/errors.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <numeric>
#include <random>

namespace lutra::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(Pareto, AgreesWithTheDefinition) {
    std::mt19937 random(1);
    for (int round = 0; round < 200; ++round) {
        std::vector<int> rows(random() % 40);
        std::iota(rows.begin(), rows.end(), 0);
        std::vector<std::vector<double>> values(1 + round % 4, std::vector<double>(rows.size()));
        std::vector<Objective> objectives;
        for (std::vector<double>& column : values) {
            std::generate(column.begin(), column.end(),
                          [&] { return random() % 30 == 0 ? NAN : static_cast<double>(random() % 6); });
            objectives.push_back({column, random() % 2 == 0});
        }
        const auto noWorse = [&](int a, int b) {
            return std::all_of(objectives.begin(), objectives.end(), [&](const Objective& in) {
                return in.higherIsBetter ? in.values[a] >= in.values[b] : in.values[a] <= in.values[b];
            });
        };
        std::vector<int> expected = rows;
        std::erase_if(expected, [&](int row) {
            return !noWorse(row, row) || std::any_of(rows.begin(), rows.end(), [&](int other) {
                return noWorse(other, row) && !noWorse(row, other);
            });
        });
        EXPECT_THAT(paretoFront(objectives, rows), ::testing::UnorderedElementsAreArray(expected));
    }
}

ResultTable smallTable() {
    const auto outcome = [](double auc, int lut) {
        return Outcome{.metrics = {{"auc", auc}}, .figures = {.lut = lut}};
    };
    return {shareRows({{1, {1}, {{"bits", "10"}, {"strategy", "resource"}}, 1, 7, outcome(0.95, 60000), "=1+1"},
                       {2, {1, 2}, {{"bits", "8"}, {"integer_bits", "-2"}}, 2, 7, outcome(0.9, 50000), "a,\"b\""},
                       {3, {2}, {{"bits", "9"}}, 3, 7, {.error = "@fc1 is too wide"}},
                       {4, {2}, {}, 4, 8, outcome(0.99, 10)}}),
            {{.id = 1, .name = "one"}, {.id = 2, .name = "two"}},
            7};
}

TEST(ResultTable, Filters) {
    const ResultTable table = smallTable();
    EXPECT_THAT(table.filtered({.query = "auc>0.9"}), ElementsAre(0, 3));
    EXPECT_THAT(table.filtered({.query = " lut<=50k  status=ok"}), ElementsAre(1));
    EXPECT_THAT(table.filtered({.query = "WIDE"}), ElementsAre(2));
    EXPECT_THAT(table.filtered({.query = "stale"}), ElementsAre(3));
    EXPECT_THAT(table.filtered({.hiddenSweeps = {2}}), ElementsAre(0, 1));
    EXPECT_THAT(table.filtered({.ranges = {{"bits", 8.5, 10}}}), ElementsAre(0, 2));
    EXPECT_THAT(errorOf([&] { table.filtered({.query = "aux>1"}); }), HasSubstr("did you mean 'auc'"));
    EXPECT_THAT(errorOf([&] { table.filtered({.query = "auc>"}); }), HasSubstr("two numbers"));
}

TEST(ResultTable, MarksTheRowsOfAnotherEngineAndKeepsThemOffThisOnesFront) {
    const auto row = [](RowId id, double auc, int engine) {
        return Result{.id = id, .outcome = {.metrics = {{"auc", auc}}}, .engine = engine};
    };
    const ResultTable table(shareRows({row(1, 0.5, 1), row(2, 0.5, engineVersion), row(3, 0.625, 1)}), {}, 0,
                            FloatScore{"auc", 1, {{{firstModel, 1}, 0.75}}});
    EXPECT_THAT(table.filtered({.query = "status=outdated"}), ElementsAre(0, 2));
    EXPECT_THAT(toCsv(table, {0}), HasSubstr(",outdated,"));
    EXPECT_THAT(table.column("loss").values, ElementsAre(0.25, 0.5, 0.125));
    EXPECT_THAT(table.comparable({0, 1, 2}), ElementsAre(1));
    EXPECT_THAT(table.comparable({0, 2}), ElementsAre(0, 2));
}

TEST(ResultTable, SortsNumbersAsNumbersWithGapsLast) {
    const ResultTable table = smallTable();
    std::vector<int> rows = table.filtered();
    sortRows(rows, table.column("bits"), false);
    EXPECT_THAT(rows, ElementsAre(1, 2, 0, 3));
    sortRows(rows, table.column("auc"), true);
    EXPECT_THAT(rows, ElementsAre(3, 0, 1, 2));
}

TEST(ResultTable, CsvKeepsNamesTextAndNumbersNumbers) {
    const std::string csv = toCsv(smallTable(), {0, 1, 2});
    EXPECT_THAT(csv, ::testing::StartsWith("name,bits,strategy,integer_bits,auc,"));
    EXPECT_THAT(csv, HasSubstr("\n'=1+1,10,resource,,0.95,"));
    EXPECT_THAT(csv, HasSubstr("\n\"a,\"\"b\"\"\",8,,-2,0.9,"));
    EXPECT_THAT(csv, HasSubstr(",failed,'@fc1 is too wide,"));
}

TEST(Comparison, ShowsOnlyTheSettingsThatDifferAndEachDesignsCurves) {
    const DigitsProject digits;
    Design other;
    other.set(Scope::layer("fc2"), knobs::weight, FixedType{3, 1});
    other.set(Scope::layer("fc1"), knobs::reuse, 1);
    other.set(Scope::model(), knobs::clock, 2.5);
    const DesignComparison comparison = compareDesigns({{digits.evaluator, {}}, {digits.evaluator, other}});
    ASSERT_EQ(comparison.differences.size(), 2U);
    EXPECT_EQ(comparison.differences[0].knob, "clock");
    EXPECT_EQ(comparison.differences[1].layer, "fc2");
    EXPECT_EQ(comparison.differences[1].values[1], "ap_fixed<3,1>");
    ASSERT_EQ(comparison.curves[1].size(), 10U);
    EXPECT_DOUBLE_EQ(comparison.curves[1][3].auc, digits.evaluator->evaluate(other).fixedScores.at("auc").perClass[3]);
}

} // namespace
} // namespace lutra::testing
