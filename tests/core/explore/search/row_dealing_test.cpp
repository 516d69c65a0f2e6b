#include "core/explore/search/row_dealing.hpp"
#include "core/explore/search/search.hpp"
#include "tests/support/networks.hpp"

#include <gtest/gtest.h>

#include <algorithm>

namespace lutra::testing {
namespace {

/// Its last rows are the signal.
Labels rareSignal(std::size_t rows, int signal) {
    std::vector<std::int32_t> classes(rows);
    std::fill(classes.end() - signal, classes.end(), 1);
    return Labels::of(Labels::Kind::Anomalies, rows, classes, {"background", "signal"}, Labels::Order::Given);
}

TEST(RowDealing, ARareClassGivesHalfOfItsRowsAndKeepsItsWeight) {
    const DataSet data{.inputs = {Array({1}, std::vector<double>(100000))}, .labels = rareSignal(100000, 40)};
    std::vector<std::size_t> rows = dealingOrder(data, 1);
    const std::vector<std::size_t> dealt = dealOut(data, rows, 1000, 0.5);
    const auto isSignal = [](std::size_t row) { return row >= 99960; };
    EXPECT_EQ(std::ranges::count_if(dealt, isSignal), 20);
    EXPECT_EQ(std::ranges::count_if(rows, isSignal), 20);
    EXPECT_EQ(dealt.size() + rows.size(), 100000U);
    EXPECT_NEAR(20 * mixRestorers(data, dealt).back() / static_cast<double>(dealt.size()), 40 / 100000.0, 1e-12);
}

TEST(RowDealing, ClassesThatAreCommonEnoughAreDealtInProportion) {
    const DataSet data{.inputs = {Array({1}, std::vector<double>(10000))}, .labels = rareSignal(10000, 3000)};
    std::vector<std::size_t> rows = dealingOrder(data, 1);
    const std::vector<std::size_t> dealt = dealOut(data, rows, 1000, 0.5);
    EXPECT_EQ(dealt.size(), 1000U);
    EXPECT_TRUE(mixRestorers(data, dealt).empty());
}

TEST(RowDealing, MoreBackgroundDoesNotStarveASearchOfSignal) {
    const auto model = std::make_shared<const Model>(Chain({2}).dense("score", 1).finish());
    const DataSet data{.inputs = normalInputs(*model, 400000), .labels = rareSignal(400000, 40)};
    EXPECT_TRUE(search(Evaluator(model, data), {.limits = {{"anomaly_auc", 0.02}}, .effort = 0}).best);
}

} // namespace
} // namespace lutra::testing
