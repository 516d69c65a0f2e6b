#include "core/base/number/cast.hpp"

#include "tests/support/files.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cmath>
#include <cstdlib>
#include <fstream>
#include <random>
#include <set>

namespace lutra {
namespace {

std::string forShell(const std::filesystem::path& path) {
    std::string text = "'";
    for (const char letter : path.string()) {
        text += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
    }
    return text + '\'';
}

Wide readCode(std::istream& stream) {
    long long high = 0;
    unsigned long long low = 0;
    stream >> high >> low;
    return shiftLeft(high, 64) | low;
}

TEST(Casts, EqualThoseOfTheRealApFixed) {
    const testing::ScratchFolder folder;
    // The headers print a stream of warnings about their own internals.
    const std::string command = fmt::format(
        "c++ -std=c++14 -w -I {0} {1} -o {2} && {2} > {3} 2> {3}.log", forShell(testing::apTypesFolder()),
        forShell(testing::fixture("number/ap_casts.cpp")), forShell(folder / "casts"), forShell(folder / "casts.txt"));
    ASSERT_EQ(std::system(command.c_str()), 0) << "AP_TYPES must name the folder of ap_fixed.h";

    std::ifstream lines(folder / "casts.txt");
    std::set<std::string> types;
    for (std::string name, kind; lines >> name >> kind; types.insert(name)) {
        const FixedType type = parseFixedType(name);
        std::string source;
        Wide ours = 0;
        if (kind == "code") {
            int fraction = 0;
            lines >> fraction;
            const Wide code = readCode(lines);
            source = exactDecimal(code, fraction);
            ours = castCode(code, fraction, type);
        } else {
            lines >> source;
            ours = castReal(std::stod(source), type);
        }
        ASSERT_EQ(exactDecimal(ours), exactDecimal(readCode(lines))) << name << " of the " << kind << ' ' << source;
    }
    const std::size_t signs = 2;
    EXPECT_EQ(types.size(), 3 * signs * allOverflows.size() * (allRoundings.size() + 1));
}

double cast(double value, const char* type) {
    const FixedType parsed = parseFixedType(type);
    return toReal(castReal(value, parsed), parsed.fraction());
}

TEST(Casts, TakeNumbersOfAnyMagnitude) {
    EXPECT_EQ(cast(1e300, "ap_fixed<8,4,AP_RND,AP_SAT>"), 7.9375);
    EXPECT_EQ(cast(-1e300, "ap_fixed<8,4,AP_RND,AP_SAT_SYM>"), -7.9375);
    EXPECT_EQ(cast(1e300, "ap_fixed<8,4>"), 0);
    EXPECT_EQ(cast(-5e-324, "ap_fixed<8,4>"), -0.0625);
    EXPECT_EQ(cast(-5e-324, "ap_fixed<8,4,AP_RND>"), 0);
    EXPECT_EQ(cast(-0.0, "ap_ufixed<8,4>"), 0);
    EXPECT_EQ(cast(-0.3, "ap_int<8>"), 0);
}

TEST(Casts, AWeightIsPrintedInDecimalFirst) {
    EXPECT_EQ(static_cast<int>(castWeight(0.46, {4, 3})), 1);
    EXPECT_EQ(static_cast<int>(castReal(0.46, {4, 3})), 0);
    EXPECT_EQ(static_cast<int>(castWeight(2.6, {4, 4})), 3);

    std::mt19937 random(1);
    for (int i = 0; i < 20000; ++i) {
        const int fraction = i % 30 - 3;
        const FixedType type{fraction + 8, 8, true, allRoundings[i % allRoundings.size()]};
        // Most lie so near to a tie or a step that printing can carry them over it.
        const double halfSteps =
            static_cast<int>(random() % 41) - 20 + std::ldexp(static_cast<double>(random()) * 0x1p-31 - 1, -i % 23);
        const double weight = static_cast<float>(std::ldexp(halfSteps, -fraction - 1));
        const double printed = std::stod(fmt::format("{:.{}f}", weight, std::max(fraction, 0)));
        ASSERT_TRUE(castWeight(weight, type) == castReal(printed, type)) << weight << " as " << toString(type);
    }
}

TEST(Codes, PrintWithEveryDigit) {
    EXPECT_EQ(exactDecimal(0, 5), "0");
    EXPECT_EQ(exactDecimal(-3, 4), "-0.1875");
    EXPECT_EQ(exactDecimal(48, 4), "3");
    EXPECT_EQ(exactDecimal(5, -3), "40");
    EXPECT_EQ(exactDecimal(Wide{1} << 100), "1267650600228229401496703205376");
    EXPECT_EQ(exactFraction(0.375), 3);
    EXPECT_EQ(exactFraction(-48), -4);
}

} // namespace
} // namespace lutra
