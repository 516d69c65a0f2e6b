#include "core/model/design/design.hpp"

#include "core/base/files.hpp"
#include "core/model/model.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

#include <gmock/gmock.h>

namespace lutra {
namespace {

using testing::errorOf;
using ::testing::HasSubstr;

/// What applies to the Dense layer "fc", and where it comes from.
std::string resolved(const Design& design, const char* knob) {
    const ResolvedSetting setting = design.resolve(Layer{"fc", "Dense"}, knob);
    return fmt::format("{} {}", toString(setting.value), nameOf(setting.origin));
}

TEST(Precedence, ALayerBeatsItsKindWhichBeatsTheModel) {
    Design design;
    design.set(Scope::layer("other"), knobs::reuse, 16);
    EXPECT_EQ(resolved(design, knobs::reuse), "1 default");
    design.set(Scope::model(), knobs::reuse, 2);
    EXPECT_EQ(resolved(design, knobs::reuse), "2 model");
    design.set(Scope::layer("fc"), knobs::reuse, 8);
    design.set(Scope::kind("Dense"), knobs::reuse, 4);
    EXPECT_EQ(resolved(design, knobs::reuse), "8 layer");
    design.erase(Scope::layer("fc"), knobs::reuse);
    EXPECT_EQ(resolved(design, knobs::reuse), "4 kind");
}

TEST(Precedence, PrecisionStandsInForWeightsAndValuesOnly) {
    Design design;
    design.set(Scope::model(), knobs::weight, FixedType{8, 1});
    design.set(Scope::model(), knobs::precision, FixedType{12, 4});
    EXPECT_EQ(resolved(design, knobs::weight), "ap_fixed<8,1> model");
    EXPECT_EQ(resolved(design, "activation.result"), "ap_fixed<12,4> model");
    EXPECT_EQ(resolved(design, knobs::accum), "auto default");
    EXPECT_EQ(resolved(design, "activation.table"), "auto default");
    design.set(Scope::layer("fc"), knobs::precision, FixedType{6, 2});
    EXPECT_EQ(resolved(design, knobs::weight), "ap_fixed<6,2> layer");
}

TEST(Precedence, OnlyTheModelsSettingReachesThePartsOfALayer) {
    Design design;
    design.set(Scope::model(), knobs::tableSize, 256);
    design.set(Scope::layer("fc"), knobs::result, FixedType{20, 9});
    EXPECT_EQ(resolved(design, "activation.table_size"), "256 model");
    EXPECT_EQ(resolved(design, "activation.result"), "ap_fixed<16,6,AP_TRN,AP_SAT> default");
}

TEST(Precedence, SettingEverywhereDropsWhatWouldBeatIt) {
    Design design;
    design.set(Scope::layer("fc"), "activation.result", FixedType{8, 3});
    design.set(Scope::layer("fc"), knobs::accum, FixedType{30, 10});
    design.set(Scope::kind("Dense"), knobs::recurrentReuse, 5);
    design.setEverywhere(knobs::precision, FixedType{10, 4});
    design.setEverywhere(knobs::reuse, 2);
    EXPECT_EQ(resolved(design, "activation.result"), "ap_fixed<10,4> model");
    EXPECT_EQ(resolved(design, knobs::accum), "ap_fixed<30,10> layer");
    EXPECT_EQ(resolved(design, knobs::recurrentReuse), "auto default");
}

TEST(Settings, BadOnesAreRefusedAndChangeNothing) {
    Design design;
    const auto refusalOf = [&](const Scope& scope, const char* knob, const Setting& value) {
        return errorOf([&] { design.set(scope, knob, value); });
    };
    EXPECT_THAT(refusalOf({}, "activation.resutl", FixedType()), HasSubstr("did you mean 'result'?"));
    EXPECT_THAT(refusalOf({}, knobs::strategy, "resorce"), HasSubstr("did you mean 'resource'?"));
    EXPECT_THAT(refusalOf({}, knobs::reuse, 0), HasSubstr("a whole number from 1 to"));
    EXPECT_THAT(refusalOf({}, knobs::reuse, 2.5), HasSubstr("not '2.5'"));
    EXPECT_THAT(refusalOf({}, knobs::reuse, Automatic()), HasSubstr("not 'auto'"));
    EXPECT_THAT(refusalOf({}, knobs::clock, "nan"), HasSubstr("from 0.5 to 1000"));
    EXPECT_THAT(refusalOf({}, knobs::weight, FixedType{0, 0}), HasSubstr("the width"));
    EXPECT_THAT(refusalOf(Scope::layer("fc"), knobs::ioType, "stream"), HasSubstr("whole model only"));
    EXPECT_EQ(design, Design());
}

TEST(Locks, GoWithTheirSettingAndChangeNoHash) {
    Design design;
    EXPECT_THAT(errorOf([&] { design.lock(Scope::layer("a"), knobs::result); }), HasSubstr("not set"));
    design.set(Scope::layer("a"), knobs::result, FixedType{.width = 8, .integer = 2});
    design.set(Scope::layer("a"), knobs::reuse, 4);
    const Hash unlocked = design.numericHash();
    design.lock(Scope::layer("a"), knobs::result);
    EXPECT_EQ(design.numericHash(), unlocked);
    EXPECT_EQ(design.lockedPart().entries().size(), 1U);
    design.setEverywhere(knobs::precision, FixedType{.width = 9, .integer = 2});
    EXPECT_FALSE(design.isLocked(Scope::layer("a"), knobs::result));
}

TEST(Locks, HoldAgainstWhatIsGeneratedForTheLayersThatTheyReach) {
    Model model;
    model.layers = {{"fc", "Dense"}, {"freed", "Dense"}, {"conv", "Conv2D"}, {"gru", "GRU"}};
    const FixedType typed{.width = 16, .integer = 6};
    const FixedType fitted{.width = 7, .integer = 3};
    Design base;
    base.setByHand(Scope::model(), knobs::precision, typed);
    base.setByHand(Scope::model(), knobs::reuse, 2);
    base.setByHand(Scope::kind("Dense"), knobs::weight, typed);
    base.setByHand(Scope::layer("conv"), knobs::precision, typed);
    base.set(Scope::layer("freed"), knobs::weight, typed);

    Design generated;
    generated.set(Scope::model(), knobs::reuse, 8);
    generated.set(Scope::kind("Dense"), knobs::reuse, 8);
    generated.set(Scope::layer("gru"), knobs::recurrentReuse, 8);
    for (const Layer& layer : model.layers) {
        generated.set(Scope::layer(layer.name), knobs::weight, fitted);
        generated.set(Scope::layer(layer.name), "activation.result", fitted);
    }
    const Design kept = generated.withLocksOf(base, model);
    const auto valueOf = [&](int layer, const char* knob) { return kept.resolve(model.layers[layer], knob).value; };
    EXPECT_EQ(valueOf(0, knobs::weight), Setting(typed));
    EXPECT_EQ(valueOf(0, "activation.result"), Setting(fitted));
    EXPECT_EQ(valueOf(0, knobs::reuse), Setting(2));
    EXPECT_EQ(valueOf(1, knobs::weight), Setting(fitted));
    EXPECT_EQ(valueOf(2, knobs::weight), Setting(typed));
    EXPECT_EQ(valueOf(2, "activation.result"), Setting(typed));
    EXPECT_EQ(valueOf(3, knobs::recurrentReuse), Setting(Automatic()));
    EXPECT_EQ(kept.locks(), base.locks());
    EXPECT_EQ(base.withLocksOf(base, model), base);
}

TEST(Locks, StayThroughAnAdoptionWhichBringsNoneOfItsOwn) {
    Design mine;
    mine.setByHand(Scope::layer("a"), knobs::reuse, 2);
    mine.setByHand(Scope::layer("gone"), knobs::reuse, 2);
    Design other;
    other.set(Scope::layer("a"), knobs::reuse, 4);
    other.setByHand(Scope::layer("b"), knobs::reuse, 4);
    const Design adopted = mine.adopting(other);
    EXPECT_EQ(adopted.entries(), other.entries());
    EXPECT_EQ(adopted.locks(), (std::set<Design::Key>{{Scope::layer("a"), knobs::reuse}}));
}

TEST(Hashes, OnlyKnobsOfNumbersMoveTheNumericHash) {
    for (const Knob& knob : allKnobs()) {
        Design design;
        design.set(Scope::model(), knob.name, knob.fallback);
        const bool isNumeric = knob.affects == Knob::Affects::Numbers;
        EXPECT_EQ(design.numericHash() != Design().numericHash(), isNumeric) << knob.name;
    }
}

TEST(Hashes, FollowScopeAndValueButNotOrderOrSpelling) {
    const auto hashOf = [](const Scope& scope, const FixedType& type) {
        Design design;
        design.set(scope, knobs::weight, type);
        return design.numericHash();
    };
    EXPECT_NE(hashOf(Scope::layer("Dense"), {8, 2}), hashOf(Scope::kind("Dense"), {8, 2}));
    EXPECT_NE(hashOf({}, {8, 2}), hashOf({}, {8, 2, true, Rounding::Rnd}));

    Design one;
    one.set({}, knobs::clock, 5);
    one.set({}, knobs::strategy, "Resource");
    Design other;
    other.set({}, knobs::strategy, "resource");
    other.set({}, knobs::clock, 5.0);
    EXPECT_EQ(one, other);
}

TEST(Knobs, TheIoTypeMayBeSpeltAsInHls4ml) {
    EXPECT_EQ(parseSetting(knobs::ioType, "io_stream"), Setting("stream"));
    EXPECT_THAT(errorOf([] { parseSetting(knobs::strategy, "io_latency"); }), HasSubstr("'io_latency' is not one of"));
}

TEST(Knobs, TheManualListsEachWithItsKeyAndChoices) {
    const std::string manual = readFile(testing::sourceFolder() / "docs/configs.md");
    for (const Knob& knob : allKnobs()) {
        std::vector<std::string> words = knob.choices;
        words.insert(words.end(), {knob.name, knob.configKey.empty() ? knob.name : knob.configKey});
        for (const std::string& word : words) {
            EXPECT_NE(manual.find('`' + word + '`'), std::string::npos) << word;
        }
    }
    EXPECT_EQ(knobLabel("backward.recurrent_weight"), "Backward recurrent weights");
}

} // namespace
} // namespace lutra
