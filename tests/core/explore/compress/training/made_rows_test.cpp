#include "core/explore/compress/training/made_rows.hpp"
#include "tests/support/random_models.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace lutra::training {
namespace {

/// Two columns on a line, a flag, a count, and a positive column that is often padding.
RowTable mixedRows(std::size_t count) {
    testing::Dice dice(1);
    RowTable rows(count, 5);
    for (std::size_t row = 0; row < count; ++row) {
        const double along = dice.real(100);
        std::ranges::copy(std::array{along, 2 * along, dice.pick({-0.5, 0.5}), 1.0 * dice.between(0, 40),
                                     dice.oneIn(2) ? 0 : 1 + dice.real(1)},
                          rows[row].begin());
    }
    return rows;
}

TEST(MadeRows, AreNewButKeepTheHabitsOfTheRealOnes) {
    const RowTable made = makeRows(mixedRows(200), {.count = 4000}, {});
    std::set<float> distinct;
    int padded = 0;
    for (std::size_t index = 0; index < made.rows(); ++index) {
        const std::span<const float> row = made[index];
        distinct.insert(row[0]);
        padded += row[4] == 0 ? 1 : 0;
        ASSERT_NEAR(row[1], 2 * row[0], 1e-3);
        ASSERT_EQ(std::abs(row[2]), 0.5F);
        ASSERT_EQ(row[3], std::round(row[3]));
        ASSERT_GE(row[4], 0);
    }
    EXPECT_GT(distinct.size(), 3600);
    EXPECT_NEAR(padded, 2000, 400);
}

TEST(MadeRows, AreTheRealOnesIfThoseAreEnough) {
    const RowTable real = mixedRows(300);
    EXPECT_EQ(makeRows(real, {.count = 300}, {}).numbers, real.numbers);
}

TEST(MadeRows, ComeOftenFromTheFavouredOnes) {
    RowTable real = mixedRows(300);
    real[7][0] = 500;
    const RowTable made = makeRows(real, {.count = 300, .favoured = {7}}, {});
    EXPECT_NEAR(static_cast<double>(std::ranges::count(made.numbers, 500.0F)), 100, 25);
}

TEST(MadeRows, ComeFromEachRealOneByItsFrequency) {
    const RowTable real = mixedRows(300);
    std::vector<double> frequencies(300, 1);
    frequencies[7] = 299;
    const RowTable made = makeRows(real, {.count = 300, .frequencies = frequencies}, {});
    EXPECT_NEAR(static_cast<double>(std::ranges::count(made.numbers, real[7][0])), 150, 25);
}

TEST(MadeRows, GoBeyondASparseTailButNotBeyondAnEdge) {
    RowTable real(200, 1);
    for (int row = 0; row < 200; ++row) {
        real[row][0] = -1 - std::log(static_cast<float>(row + 1) / 200);
    }
    const auto [least, most] = std::ranges::minmax(makeRows(real, {.count = 20000}, {}).numbers);
    EXPECT_GT(least, -1.1);
    EXPECT_GT(most, real[0][0] + 1);
}

TEST(MadeRows, NeedOnlyOneRealOne) {
    const RowTable real = mixedRows(1);
    const RowTable made = makeRows(real, {.count = 10}, {});
    EXPECT_TRUE(std::ranges::equal(made[9], real[0]));
}

} // namespace
} // namespace lutra::training
