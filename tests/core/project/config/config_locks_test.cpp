#include "core/compile/lower/lower.hpp"
#include "core/project/config/config_file.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"
#include "tests/support/networks.hpp"
#include "tests/support/random_models.hpp"

#include <gmock/gmock.h>

#include <regex>

namespace lutra::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

std::vector<std::string> locksIn(const std::string& text, const Model& model = smallMlp()) {
    const ScratchFolder folder;
    const Design design = readConfig(folder.write("design.yml", text), model).design;
    std::vector<std::string> names;
    for (const Design::Key& key : design.locks()) {
        names.push_back(toString(key));
    }
    return names;
}

std::string rewritten(const std::string& text, const char* pattern, const char* replacement) {
    const std::string result = std::regex_replace(text, std::regex(pattern), replacement);
    EXPECT_NE(result, text) << pattern;
    return result;
}

Design designLikeAFit() {
    Design design;
    const Model model = smallMlp();
    for (const EffectiveSetting& setting : compile(model, design).settings) {
        if (!setting.dormant && followsPrecision(knobOf(setting.knob))) {
            design.set(Scope::layer(model.layers[setting.layer].name), setting.knob,
                       FixedType{9, 3, true, Rounding::Rnd, Overflow::Sat});
        }
    }
    design.set(Scope::layer("fc2"), knobs::bias, FixedType{5, 1, true, Rounding::Rnd, Overflow::Sat});
    design.set(Scope::model(), knobs::reuse, 2);
    return design;
}

TEST(ConfigLocks, MakeTheRoundTrip) {
    const ScratchFolder folder;
    for (unsigned seed = 0; seed < randomLayerKinds; ++seed) {
        const Model model = randomModel(seed);
        Design design = randomDesign(model, seed);
        unsigned count = seed;
        for (const auto& [key, value] : design.entries()) {
            if (isLockable(key) && ++count % 3 == 0) {
                design.lock(key.scope, key.knob);
            }
        }
        design.setByHand(Scope::kind("Dense"), knobs::reuse, 2);
        design.setByHand(Scope::model(), knobs::strategy, "resource");
        const std::string text = toConfigText(design, seed % 2 == 0 ? ConfigSyntax::Json : ConfigSyntax::Yaml);
        ASSERT_TRUE(parseConfig(text, model).design == design) << text;
        ASSERT_TRUE(readConfig(folder.write("design", text), model).design == design) << text;
    }
}

TEST(ConfigLocks, HoldAllOfAHandWrittenFileButTheTargetAndTheModelsPrecision) {
    const std::string body = R"(
ClockPeriod: 4
Model: {Precision: "fixed<12,4>", ReuseFactor: 2}
LayerName: {fc1: {Precision: {result: "fixed<12,4>"}}, fc1_relu: {Precision: {result: "ufixed<8,3>"}}})";
    for (const char* mark : {"Lutra: 1", ""}) {
        EXPECT_THAT(locksIn(mark + body), ElementsAre("reuse", "fc1:activation.result", "fc1:result")) << mark;
    }
}

TEST(ConfigLocks, HoldWhatIsEditedOrAddedInAFileThatLutraWrote) {
    const std::string text = toConfigText(designLikeAFit(), ConfigSyntax::Yaml);
    EXPECT_THAT(locksIn(text), IsEmpty());
    EXPECT_THAT(locksIn(rewritten(text, "<5,1,", "<6,1,")), ElementsAre("fc2:bias"));
    EXPECT_THAT(locksIn(rewritten(text, "\"fc1\":", "$&\n    ReuseFactor: 4")), ElementsAre("fc1:reuse"));
}

TEST(ConfigLocks, AreLiftedByTakingThemOffTheList) {
    Design design = designLikeAFit();
    design.lock(Scope::layer("fc1"), knobs::weight);
    const std::string text = toConfigText(design);
    EXPECT_THAT(locksIn(text), ElementsAre("fc1:weight"));
    EXPECT_THAT(locksIn(rewritten(text, "\\[\"weight\"\\]", "[]")), IsEmpty());
    EXPECT_THAT(locksIn("{Lutra: 1, Model: {ReuseFactor: 2, Strategy: Resource, Locked: [ReuseFactor]}}"),
                ElementsAre("reuse"));
}

TEST(ConfigLocks, LeaveAFitWithoutFingerprintsFreeButForTypesThatNoFitGives) {
    const std::string text = rewritten(toConfigText(designLikeAFit(), ConfigSyntax::Yaml), "\"Written\".*", "");
    EXPECT_THAT(locksIn(text), IsEmpty());
    EXPECT_THAT(locksIn(rewritten(text, "<5,1,AP_RND,AP_SAT>", "<16,6>")), ElementsAre("fc2:bias"));
}

TEST(ConfigLocks, LeaveHls4mlsCompleteFilesAndItsDefaultsFree) {
    EXPECT_THAT(locksIn(toHls4mlConfig(smallMlp(), designLikeAFit()).text), IsEmpty());
    EXPECT_THAT(locksIn(R"(
Model: {Precision: {default: "fixed<16,6>"}, ReuseFactor: 1, Strategy: Latency}
LayerName:
  fc1: {Precision: {weight: "fixed<6,1>", bias: auto, result: auto}, ReuseFactor: 1}
  fc2: {Precision: {weight: auto, bias: auto, result: auto}, ReuseFactor: 4}
  out_softmax: {Precision: {table: "fixed<18,8>", accum: "fixed<18,8,RND,SAT,0>"}, Implementation: stable})"),
                ElementsAre("fc1:weight", "fc2:reuse"));
}

TEST(ConfigLocks, ThatMakeNoSenseAreRefused) {
    const std::pair<const char*, const char*> faults[] = {
        {"{Lutra: 1, LayerName: {fc1: {Locked: [reslut]}}}", "fc1: there is no setting 'reslut'; did you mean"},
        {"{Lutra: 1, Model: {Precision: auto, Locked: precision}}", "a fit or a search starts from it"},
        {"{Lutra: 1, Locked: [reuse]}", "belongs under Model"},
        {"Model: {ReuseFactor: 2, Locked: [reuse]}", "add \"Lutra\": 1"},
    };
    for (const auto& [text, cause] : faults) {
        EXPECT_THAT(errorOf([&] { locksIn(text); }), HasSubstr(cause)) << text;
    }
}

} // namespace
} // namespace lutra::testing
