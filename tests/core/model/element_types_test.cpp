#include "core/model/element_types.hpp"

#include "core/model/design/design.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/random_models.hpp"

#include <gmock/gmock.h>

namespace lutra::testing {
namespace {

using ::testing::HasSubstr;

std::vector<int> widthsOf(const ElementTypes& types) {
    std::vector<int> widths;
    for (const FixedType& type : types.types()) {
        widths.push_back(type.width);
    }
    return widths;
}

TEST(ElementTypes, TheContainerHoldsEveryTypeThatHasBits) {
    EXPECT_EQ(parseElementTypes("[u<12,10>, <12,3>, none]").container(), (FixedType{20, 11}));
    EXPECT_EQ(parseElementTypes("[u<2,-4>, none]").container(), (FixedType{2, -4, false}));
    EXPECT_EQ(parseElementTypes("[none, NONE]").container().width, 1);
    EXPECT_EQ(ElementTypes({FixedType{-2, 5}})[0], noBits);
    EXPECT_THAT(errorOf([] { parseElementTypes("[<8,100>, <8,-100>]"); }), HasSubstr("span 208 bits"));
}

TEST(ElementTypes, TheTextReadsBack) {
    Dice dice(1);
    for (const Shape& shape : {Shape{1}, Shape{7}, Shape{2, 3}, Shape{3, 1, 2}}) {
        const ElementTypes types = dice.types(shape, 20);
        EXPECT_EQ(parseSetting(knobs::result, toString(Setting(types))), Setting(types));
    }
    EXPECT_EQ(toString(parseElementTypes(" [ [<8,3> ,none],[ap_uint<2>,u<4,0,RND,SAT>] ] ")),
              "[[ap_fixed<8,3>, none], [ap_ufixed<2,2,AP_TRN_ZERO,AP_WRAP>, ap_ufixed<4,0,AP_RND,AP_SAT>]]");
}

TEST(ElementTypes, ABadListIsRefusedWithItsCause) {
    const auto refusal = [](const char* text) { return errorOf([&] { parseSetting(knobs::result, text); }); };
    EXPECT_THAT(refusal("[<8,3>, <8>]"), HasSubstr("entry 2 of the list"));
    EXPECT_THAT(refusal("[]"), HasSubstr("entry 1 of the list"));
    EXPECT_THAT(refusal("[<8,3> <8,3>]"), HasSubstr("missing after entry 1"));
    EXPECT_THAT(refusal("[<8,3>"), HasSubstr("missing after entry 1"));
    EXPECT_THAT(refusal("[none] none"), HasSubstr("more text"));
    EXPECT_THAT(refusal("[[none], [none, none]]"), HasSubstr("same length"));
    EXPECT_THAT(refusal(std::string(100000, '[').c_str()), HasSubstr("write a list of types like"));
    EXPECT_THAT(errorOf([] { parseSetting(knobs::accum, "[none]"); }), HasSubstr("takes one type"));
}

TEST(ElementTypes, APlainListIsForChannelsOrElements) {
    const ElementTypes two = parseElementTypes("[<1,1>, <2,1>]");
    EXPECT_EQ(widthsOf(two.spreadOver({2, 2}, 1)), (std::vector{1, 2, 1, 2}));
    EXPECT_EQ(widthsOf(two.spreadOver({2, 2}, 0)), (std::vector{1, 1, 2, 2}));
    EXPECT_EQ(two.spreadOver({2, 1}, 1).shape(), (Shape{2, 1}));
    EXPECT_EQ(two.spreadOver({5, 3, 2}, 2).shortened(), two);
    EXPECT_EQ(errorOf([&] { two.spreadOver({4, 3}, 1); }),
              "the list has 2 types; give 3, one for each channel, or 12, one for each element of (4, 3)");
}

} // namespace
} // namespace lutra::testing
