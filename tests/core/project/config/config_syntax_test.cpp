#include "core/project/config/config_tree.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/networks.hpp"

#include <gmock/gmock.h>

namespace lutra::testing {
namespace {

TEST(ConfigText, WholeNumbersMayBeWrittenAsReals) {
    const auto designOf = [](const char* text) { return toConfigText(parseConfig(text, smallMlp()).design); };
    EXPECT_EQ(designOf(R"({"Lutra": 1.0, "Model": {"ReuseFactor": 2.0, "Precision": "ap_fixed<12.0,4.0>"}})"),
              designOf(R"({"Lutra": 1, "Model": {"ReuseFactor": 2, "Precision": "ap_fixed<12,4>"}})"));
    EXPECT_THAT(errorOf([&] { designOf("Model: {Precision: 'fixed<12.5,4>'}"); }),
                ::testing::HasSubstr("whole number"));
}

TEST(ConfigText, EscapesAsPythonWritesThemAreLetters) {
    EXPECT_EQ(parseConfigTree(R"({"a": "\ud835\udf0f\u00a0\u00e9\u0001\\u"})").find("a")->text,
              "\U0001d70f\u00a0\u00e9\x01\\u");
}

TEST(ConfigText, TheLimitOfDepthIsNamed) {
    for (const int depth : {20, 200000}) {
        std::string text;
        for (int level = 0; level < depth; ++level) {
            text += "{a: ";
        }
        EXPECT_THAT(errorOf([&] { parseConfigTree(text + '1' + std::string(depth, '}')); }),
                    ::testing::HasSubstr("nested more than 16 deep, which is the limit"));
    }
}

} // namespace
} // namespace lutra::testing
