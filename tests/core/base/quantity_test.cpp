#include "core/base/quantity.hpp"

#include <gtest/gtest.h>

namespace lutra {
namespace {

TEST(Quantity, APercentageIsTheVeryNumberThatItsDigitsSpell) {
    EXPECT_EQ(parseShare("0.5%"), 0.005);
    EXPECT_EQ(parseShare(" 0.07 % "), 0.0007);
    EXPECT_EQ(parseShare("0.005"), 0.005);
    EXPECT_DOUBLE_EQ(*parseShare("2.5e-2%"), 0.00025);
    EXPECT_EQ(parseAmount("1.1k"), 1100);
    EXPECT_EQ(parseAmount("1.2M"), 1200000);
}

TEST(Quantity, AFrequencyStandsForItsPeriod) {
    EXPECT_EQ(parseHertz("10 kHz"), 1e4);
    EXPECT_EQ(parseHertz("40mhz"), 4e7);
    EXPECT_EQ(parseNanoseconds("200 MHz"), 5);
    EXPECT_EQ(parseNanoseconds("320MHz"), 3.125);
    EXPECT_EQ(parseNanoseconds("2500ps"), 2.5);
    EXPECT_EQ(parseNanoseconds("1.1 µs"), 1100);
}

TEST(Quantity, WhatIsNoNumberOfTheKindIsRefused) {
    for (const char* text : {"", "%", "5%%", "nan", "inf%", "5 ns", "5k", "1e999%"}) {
        EXPECT_FALSE(parseShare(text)) << text;
    }
    for (const char* text : {"5", "0 MHz", "MHz", "5%", "1e308 s"}) {
        EXPECT_FALSE(parseNanoseconds(text)) << text;
    }
    EXPECT_FALSE(parseAmount("5m"));
    EXPECT_FALSE(parseHertz("40"));
}

} // namespace
} // namespace lutra
