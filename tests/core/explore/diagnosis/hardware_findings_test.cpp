#include "core/explore/diagnosis/hardware_findings.hpp"

#include "core/compile/lower/lower.hpp"
#include "tests/support/networks.hpp"

#include <gmock/gmock.h>

namespace lutra::testing {
namespace {

TEST(HardwareFindings, AnAccumulatorThatRoundsEachTermOfAnAdderGraphIsFoundAndFixed) {
    const Model model = Chain({8}).dense("fc", 6).finish();
    const auto findingsOf = [&](const Design& design) {
        return hardwareFindings(model, compile(model, design), design);
    };
    Design design;
    design.set(Scope::model(), knobs::accum, FixedType{.width = 20, .integer = 6});
    EXPECT_THAT(findingsOf(design), ::testing::IsEmpty());

    design.set(Scope::model(), knobs::strategy, std::string("distributed"));
    const std::vector<Finding> findings = findingsOf(design);
    ASSERT_EQ(findings.size(), 1U);
    EXPECT_EQ(nameOf(findings[0].kind), "rounded_terms");
    EXPECT_THAT(findings[0].message, ::testing::HasSubstr("rounds each of 48 terms"));
    EXPECT_THAT(findingsOf(findings[0].fix.value().appliedTo(design)), ::testing::IsEmpty());
}

} // namespace
} // namespace lutra::testing
