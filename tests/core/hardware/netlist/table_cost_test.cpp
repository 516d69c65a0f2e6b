#include "core/hardware/netlist/table_cost.hpp"

#include <gtest/gtest.h>

#include <array>

namespace lutra::testing {
namespace {

TEST(TableCost, ARomTakesTheBlocksThatYosysGivesIt) {
    // Entries, width, and the blocks of 18 Kb in Yosys 0.23.
    for (const auto [entries, width, blocks] :
         {std::array{32768, 6, 11}, {32768, 3, 6}, {16384, 8, 8}, {8192, 7, 4}, {4096, 10, 3}, {2048, 20, 3}}) {
        EXPECT_EQ(netlisting::blockRomsOf(entries, width), blocks) << entries << " x " << width;
    }
}

} // namespace
} // namespace lutra::testing
