#include "core/workbench/exploring.hpp"

#include "core/base/files.hpp"
#include "core/project/config/config_file.hpp"
#include "core/workbench/diagnose.hpp"
#include "tests/support/digits_project.hpp"
#include "tests/support/errors.hpp"

#include <gmock/gmock.h>

namespace lutra::testing {
namespace {

class Exploring : public ::testing::Test, public DigitsProject {
protected:
    Exploring() { setenv("XDG_CONFIG_HOME", (scratch / "config").c_str(), 1); }

    Workbench opened() const {
        Workbench bench = Workbench::open(path);
        bench.loadSavedData();
        return bench;
    }

    SearchReport searchOn(const Workbench& bench, std::string_view budget = "") const {
        Destination destination(bench, path);
        return searchDesigns(
            bench, {.base = bench.design(), .limits = {{"auc", 0.002}}, .budget = parseBudget(budget), .effort = 0},
            destination);
    }

    void sweepBitsOn(const Workbench& bench) const {
        Destination destination(bench, path);
        sweepDesigns(bench, {.base = bench.design(), .axes = {parseAxis("bits=6,8", *model)}}, destination);
    }

    static ResultTable tableOf(const Workbench& bench) {
        return resultsOf(bench, shareRows(bench.project()->results())).table;
    }
};

TEST_F(Exploring, DataForOneRunLeavesTheOnlyCopyOfTheSavedDataAlone) {
    state.embedData = true;
    create();
    std::filesystem::remove_all(folder / "data");
    const std::string before = readFile(path);
    Workbench bench = Workbench::open(path);
    bench.loadData({.random = {.samples = 100}});

    EXPECT_THAT(errorOf([&] { searchOn(bench); }), ::testing::HasSubstr("class label"));
    EXPECT_EQ(readFile(path), before);

    sweepBitsOn(bench);
    EXPECT_EQ(opened().data()->hash(), state.dataHash);
    EXPECT_TRUE(tableOf(opened()).isStale(0));
    EXPECT_FALSE(tableOf(bench).isStale(0));
}

TEST_F(Exploring, ASearchStoresItsDesignsInOrderAndOnce) {
    create();
    const SearchReport report = searchOn(opened());
    const ResultTable table = tableOf(opened());
    ASSERT_GE(table.rows().size(), report.front.size());
    EXPECT_TRUE(std::ranges::is_sorted(table.rows(), {}, [](const auto& row) { return row->id; }));
    EXPECT_EQ(opened().project()->markedDesigns().at(0).design, report.best.value().design);
    EXPECT_EQ(latestSearch(opened()).value().best, report.best->design);
    EXPECT_EQ(latestSearch(opened())->lines, goalLinesOf(*report.best, {.base = opened().design()}));
    EXPECT_EQ(toString(latestLimits(*opened().project())), "auc=0.002");
    searchOn(opened());
    EXPECT_EQ(tableOf(opened()).rowCount(), table.rowCount());
}

TEST_F(Exploring, ADesignThatKeepsTheLimitsOfTheSearchHasNoWarnings) {
    create();
    Workbench bench = opened();
    const auto warnings = [&] {
        Notices ignored;
        return std::ranges::count_if(traceDesign(bench, {}, ignored).findings,
                                     [](const Finding& finding) { return finding.severity > Finding::Severity::Note; });
    };
    const Design best = search(*bench.evaluator(), {.limits = {{"auc", 0.002}}, .effort = 0}).best.value().design;
    bench.setDesign(best);
    EXPECT_GT(warnings(), 0);
    searchOn(opened());
    EXPECT_EQ(warnings(), 0);

    Design narrow;
    narrow.setEverywhere(knobs::precision, FixedType{5, 3, true, Rounding::Trn, Overflow::Sat});
    bench.setDesign(narrow);
    EXPECT_GT(warnings(), 0);
}

TEST_F(Exploring, HeldToHls4mlAFitAndASweepOfferOnlyWhatItReproduces) {
    state.design.set(Scope::model(), knobs::match, "hls4ml");
    create();
    const Workbench bench = opened();
    const Design fitted = proposeFit(bench, {FitOptions::ofWidth(5)}).preview.design;
    EXPECT_THAT(toHls4mlConfig(*model, fitted).warnings, ::testing::IsEmpty());

    Destination destination(bench, path);
    sweepDesigns(bench, {.base = fitted, .axes = {parseAxis("softmax_form=stable,precise", *model)}}, destination);
    const ResultTable table = tableOf(opened());
    EXPECT_EQ(table.row(0).outcome.error, "");
    EXPECT_THAT(table.row(1).outcome.error, ::testing::HasSubstr("hls4ml has no precise softmax"));
}

TEST_F(Exploring, AReportCountsInTheNextSearchAndInTheResults) {
    create();
    Workbench bench = opened();
    const Pick first = searchOn(bench).best.value();
    const std::int64_t reported = first.outcome.figures.lut * 3 / 2;
    const std::string budget = fmt::format("lut={}", first.outcome.figures.lut * 5 / 4);
    bench.setComparisons({{.estimated = first.estimated.figures, .reported = {.lut = reported}}});

    const ResultTable table = tableOf(bench);
    const int best = table.filtered({.query = "best"}).at(0);
    EXPECT_EQ(table.column("lut").values[best], reported);
    EXPECT_THAT(table.filtered({.query = "lut<" + std::to_string(reported)}),
                ::testing::Not(::testing::Contains(best)));

    const Pick second = searchOn(bench, budget).best.value();
    bench.setDesign(second.design);
    EXPECT_EQ(bench.estimate().estimate->hls.total, second.outcome.figures);
    EXPECT_LE(second.outcome.figures.lut, first.outcome.figures.lut * 5 / 4);
}

TEST_F(Exploring, AreasFollowThePresentSizeOfThePart) {
    create();
    sweepBitsOn(opened());
    const double before = tableOf(opened()).column("area").values.at(0);
    Part quarter = targetOf({}).part;
    quarter.lut /= 4;
    quarter.dsp /= 4;
    saveUserPart(quarter);
    EXPECT_DOUBLE_EQ(tableOf(opened()).column("area").values.at(0), 4 * before);
    std::filesystem::remove(userPartsFile());
}

} // namespace
} // namespace lutra::testing
