#include "core/base/number/cast.hpp"
#include "core/base/utility.hpp"
#include "core/hardware/netlist/netlist_count.hpp"
#include "core/hardware/netlist/number_arithmetic.hpp"
#include "core/hardware/netlist/prune.hpp"
#include "core/hardware/netlist/table_reader.hpp"
#include "tests/support/random_models.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

namespace lutra::testing {
namespace {

using namespace netlisting;

/// A circuit of a few signed inputs and one result.
class NumberBench {
public:
    Deferred input(int width, int fraction) {
        const FixedType type{width, width - fraction};
        netlist_.inputs.push_back({.type = type, .elements = {workshop.cells.input(width)}});
        return Deferred(Signal(netlist_.inputs.back().elements[0], fraction, type.codes()));
    }

    void finish(const Deferred& result, int fraction) {
        range_ = result.range().codesAt(fraction);
        const int width = range_.signedWidth();
        netlist_.outputs = {{.type = {width, width}, .elements = {result.built(workshop).row(fraction, width)}}};
        pruned_ = pruned(netlist_);
    }

    /// The result's code, which must lie in the range that was claimed for it.
    Wide at(const std::vector<Wide>& codes) const {
        PortCodes sample;
        for (const Wide code : codes) {
            sample.push_back({code});
        }
        const Wide code = runNetlist(pruned_, {&sample, 1})[0][0][0];
        EXPECT_TRUE(range_.contains({code, code}));
        return code;
    }

    const CodeRange& range() const { return range_; }
    CellCount count() const { return countNetlist(pruned_).total; }
    std::int64_t cellsOf(NetCell::Kind kind) const { return std::ranges::count(pruned_.cells, kind, &NetCell::kind); }

private:
    Netlist netlist_;
    Netlist pruned_;
    CodeRange range_;

public:
    Workshop workshop{CellBuilder(netlist_), portsOf(DspFamily::Dsp48E2)};
};

TEST(NetlistArithmetic, ABiasAReluAndTwoCastsGiveTheRightCodeForEveryInput) {
    Dice dice(1);
    for (int trial = 0; trial < 700; ++trial) {
        const auto smallType = [&](int turn) {
            const int width = dice.between(1, 6);
            return FixedType{width, width - dice.between(-2, 5), !dice.oneIn(3), allRoundings[turn % 7],
                             allOverflows[dice.between(0, 3)]};
        };
        const FixedType first = smallType(trial);
        const FixedType second = smallType(trial / 7);
        const Wide weight = dice.pick({1, 1, -1, 3, -6});
        const Wide bias = dice.between(-40, 40);
        const bool hasRelu = dice.oneIn(2);
        SCOPED_TRACE(toString(first) + " " + toString(second));

        NumberBench bench;
        Workshop& workshop = bench.workshop;
        Deferred x = scaled(workshop, bench.input(6, 3), Dyadic(weight, 0), false).plus(workshop, Dyadic(bias, 4));
        x = x.cast(workshop, first);
        x = hasRelu ? extremeOf(workshop, std::vector{x, Deferred()}, true) : x;
        bench.finish(x.cast(workshop, second), second.fraction());
        for (Wide code = -32; code < 32; ++code) {
            const Wide middle = castCode(2 * code * weight + bias, 4, first);
            const Wide expected = castCode(hasRelu ? std::max<Wide>(middle, 0) : middle, first.fraction(), second);
            ASSERT_TRUE(bench.at({code}) == expected) << static_cast<int>(code);
        }
    }
}

TEST(NetlistArithmetic, ASumTakesItsBiasAndItsRoundingIntoOneAdderAndClampsOnce) {
    NumberBench bench;
    Workshop& workshop = bench.workshop;
    const Deferred a = bench.input(10, 4);
    const Deferred sum = added(workshop, a, bench.input(10, 4)).plus(workshop, Dyadic(5, 4));
    const Deferred positive = extremeOf(workshop, std::vector{sum, Deferred()}, true);
    bench.finish(positive.cast(workshop, {4, 3, false, Rounding::Rnd, Overflow::Sat}), 1);
    EXPECT_EQ(bench.cellsOf(NetCell::Kind::Add), 1);
    EXPECT_EQ(bench.cellsOf(NetCell::Kind::Select), 1);
    EXPECT_EQ(bench.cellsOf(NetCell::Kind::Less), 0);
    EXPECT_TRUE(bench.range() == (CodeRange{0, 15}));
}

TEST(NetlistArithmetic, BitsThatACastWrapsAwayAreNotComputed) {
    NumberBench bench;
    const Deferred a = bench.input(16, 0);
    bench.finish(added(bench.workshop, a, bench.input(16, 0)).cast(bench.workshop, {5, 5}), 0);
    EXPECT_EQ(bench.count(), (CellCount{.lut = 5, .adders = 1}));
}

TEST(NetlistArithmetic, AQuotientIsCutTowardZero) {
    Dice dice(2);
    for (const int width : {7, 40, 110}) {
        for (const int divisor : {1, 3, 4, 7, 9, 100, 784}) {
            NumberBench bench;
            bench.finish(divided(bench.workshop, bench.input(width, 2), divisor, 2), 2);
            const Wide end = Wide{1} << (width - 1);
            for (int i = 0; i < 64; ++i) {
                const Wide scattered = shiftLeft(dice.between(0, 63), dice.between(0, width - 7)) / divisor * divisor;
                for (const Wide code :
                     {Wide{i}, Wide{-i}, i - end, end - 1 - i, scattered, -scattered, 1 - scattered}) {
                    ASSERT_TRUE(bench.at({code}) == code / divisor) << width << " bits by " << divisor;
                }
            }
        }
    }
}

TEST(NetlistArithmetic, ProductsOfVariablesTakeDspBlocksOnlyIfTheyAreWide) {
    Dice dice(3);
    for (const auto& [left, right, blocks] :
         {std::tuple{1, 5, 0}, {3, 3, 0}, {8, 7, 0}, {20, 4, 0}, {27, 18, 1}, {28, 18, 1}, {40, 30, 4}}) {
        NumberBench bench;
        const Deferred a = bench.input(left, 0);
        bench.finish(multiplied(bench.workshop, a, bench.input(right, 0), true), 0);
        EXPECT_EQ(bench.count().dsp, blocks) << left << " x " << right;
        const auto codeOf = [&](int width) {
            const Wide end = Wide{1} << (width - 1);
            return dice.pick({-end, end - 1, roundReal(dice.real(0.99), width - 1, Rounding::Trn)});
        };
        for (int i = 0; i < 60; ++i) {
            const std::vector<Wide> codes{codeOf(left), codeOf(right)};
            ASSERT_TRUE(bench.at(codes) == codes[0] * codes[1]) << left << " x " << right;
        }
    }
}

TEST(NetlistArithmetic, EveryKindOfIndexReadsItsRow) {
    for (const TableIndex& index : {TableIndex{.size = 16, .shift = 1, .offset = 8},
                                    {.size = 20, .multiplier = 3, .rounding = Rounding::RndConv, .offset = 3},
                                    {.size = 64, .shift = 2, .rounding = Rounding::TrnZero, .offset = -9},
                                    {.size = 36, .shift = 4, .mantissaBits = 2},
                                    {.size = 16, .shift = 6, .offset = -12, .mantissaBits = 2}}) {
        std::vector<Wide> rows(index.size);
        std::iota(rows.begin(), rows.end(), 0);
        NumberBench bench;
        bench.finish(TableReader(index, rows, 0).rowAt(bench.workshop, bench.input(11, 4))[0], 0);
        for (Wide code = -1024; code < 1024; ++code) {
            ASSERT_TRUE(bench.at({code}) == index.at(code, 4)) << index.size << " rows, " << static_cast<int>(code);
        }
    }
}

TEST(NetlistArithmetic, AnElementGetsOnlyTheRowsThatItReachesAndNoAdderForItsOffset) {
    Dice dice(4);
    std::vector<Wide> rows(4096);
    std::ranges::generate(rows, [&] { return dice.between(0, 7); });
    NumberBench bench;
    const Deferred x = bench.input(5, 0).plus(bench.workshop, Dyadic(1001, 0));
    bench.finish(TableReader({.size = 4096}, rows, 0).rowAt(bench.workshop, x)[0], 0);
    EXPECT_EQ(bench.cellsOf(NetCell::Kind::Add), 0);
    EXPECT_LE(bench.count().lut, 3);
    for (int code = -16; code < 16; ++code) {
        EXPECT_TRUE(bench.at({code}) == rows[1001 + code]);
    }
}

} // namespace
} // namespace lutra::testing
