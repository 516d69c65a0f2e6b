#include "core/base/number/fixed_type.hpp"

#include "tests/support/errors.hpp"

#include <gmock/gmock.h>

namespace lutra {
namespace {

using ::testing::HasSubstr;

std::string refusalOf(const char* text) {
    return testing::errorOf([&] { parseFixedType(text); });
}

TEST(TypeText, EverySpellingIsRead) {
    const std::pair<const char*, const char*> spellings[] = {
        {"ap_fixed<16,6>", "ap_fixed<16,6>"},
        {" ap_fixed < 16, 6 > ", "ap_fixed<16,6>"},
        {"fixed<18,8,TRN,WRAP,0>", "ap_fixed<18,8>"},
        {"ufixed<6,2,RND_CONV,SAT,0>", "ap_ufixed<6,2,AP_RND_CONV,AP_SAT>"},
        {"AP_FIXED<8,-2,ap_rnd>", "ap_fixed<8,-2,AP_RND,AP_WRAP>"},
        {"u<4,9>", "ap_ufixed<4,9>"},
        {"<12,4>", "ap_fixed<12,4>"},
        {"ap_int<8>", "ap_fixed<8,8,AP_TRN_ZERO,AP_WRAP>"},
        {"uint<1>", "ap_ufixed<1,1,AP_TRN_ZERO,AP_WRAP>"},
    };
    for (const auto& [text, meaning] : spellings) {
        EXPECT_EQ(toString(parseFixedType(text)), meaning);
    }
}

TEST(TypeText, EveryTypeReadsBack) {
    for (const Rounding rounding : allRoundings) {
        for (const Overflow overflow : allOverflows) {
            for (const FixedType type : {FixedType{1, -maxIntegerBits, false, rounding, overflow},
                                         FixedType{maxWidth, maxIntegerBits, true, rounding, overflow}}) {
                EXPECT_EQ(parseFixedType(toString(type)), type);
            }
        }
    }
}

TEST(TypeText, SwappedModesGetTheRightSpelling) {
    EXPECT_THAT(refusalOf("ap_fixed<10,7,AP_SAT,AP_RND>"), HasSubstr("write ap_fixed<10,7,AP_RND,AP_SAT>"));
    EXPECT_THAT(refusalOf("ufixed<8,0,SAT_SYM>"), HasSubstr("write ap_ufixed<8,0,AP_TRN,AP_SAT_SYM>"));
}

TEST(TypeText, FaultsAreNamed) {
    const std::pair<const char*, const char*> faults[] = {
        {"", "write it like ap_fixed<16,6>"},
        {"ap_fixed<16,6", "write it like"},
        {"ap_float<16,6>", "the families are"},
        {"ap_fixed<16>", "the width, the integer bits"},
        {"ap_int<8,4>", "only its width"},
        {"ap_fixed<0,0>", "the width must be a whole number from 1 to 126, not '0'"},
        {"ap_fixed<16,six>", "the integer bits must be"},
        {"ap_fixed<16,99999999999999999999>", "the integer bits must be"},
        {"ap_fixed<16,6,AP_ROUND>", "'AP_ROUND' is not one of the rounding modes AP_TRN, "},
        {"ap_fixed<16,6,AP_RND,AP_WRAP_SM>", "is not one of the overflow modes"},
        {"ap_fixed<16,6,AP_RND,AP_WRAP,2>", "saturation bits"},
    };
    for (const auto& [text, cause] : faults) {
        EXPECT_THAT(refusalOf(text), HasSubstr(cause));
    }
}

TEST(Types, KnowTheirRange) {
    const FixedType type = parseFixedType("ap_fixed<8,2>");
    EXPECT_EQ(type.lowest(), -2);
    EXPECT_EQ(type.highest(), 2 - type.step());
    EXPECT_EQ(type.step(), 1.0 / 64);
    EXPECT_EQ(parseFixedType("ap_fixed<4,4,AP_TRN,AP_SAT_SYM>").lowest(), -7);
    EXPECT_EQ(parseFixedType("ap_ufixed<2,5>").highest(), 24);
}

TEST(Types, AreFittedWithNoBitToSpare) {
    EXPECT_EQ(toString(narrowestType({-8, 7}, 2)), "ap_fixed<4,2>");
    EXPECT_EQ(toString(narrowestType({0, 8}, 0)), "ap_ufixed<4,4>");
    EXPECT_EQ(toShortString(typeCovering(-2, 1.5, 8, true)), "<8,2>");
    EXPECT_EQ(toShortString(typeCovering(0, 0.1, 8, false)), "u<8,-3>");
    // It would round up to 2.
    EXPECT_EQ(toShortString(typeCovering(0, 1.999, 8, true)), "<8,3>");
}

} // namespace
} // namespace lutra
