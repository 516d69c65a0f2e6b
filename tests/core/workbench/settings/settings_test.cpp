#include "core/workbench/settings/copied_settings.hpp"
#include "core/workbench/settings/locks.hpp"
#include "tests/support/editing_session.hpp"
#include "tests/support/networks.hpp"
#include "tests/support/random_models.hpp"
#include "tests/support/small_models.hpp"

#include <gmock/gmock.h>

namespace lutra {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::ThrowsMessage;
using Field = FieldEdit::Field;

/// One dense layer with trained weights, "q", and one without, "plain".
Model partlyTrained() {
    Layer trained = testing::denseLayer("q", Tensor({1, 1}, {0.5}), Tensor({1}, {0.25}));
    std::get<layers::Dense>(trained.operation).kernel.trained = FixedType{.width = 4, .integer = 1};
    return testing::chainModel({1}, {trained, testing::denseLayer("plain", Tensor({1, 1}, {3}), Tensor({1}, {1}))});
}

struct Settings : testing::EditingSession {
    using EditingSession::EditingSession;

    Subject of(const std::vector<std::string>& names) const { return Subject::of(layers(names)); }

    void edit(const Subject& subject, const std::string& knob, const KnobEdit& change) {
        apply(editKnob(*sheet, subject, knob, change));
        evaluate();
    }

    void set(const Subject& subject, const std::string& knob, std::string_view text) {
        edit(subject, knob, parseSetting(knob, text));
    }

    SettingSummary summary(const Subject& subject, const std::string& knob) const {
        return sheet->summarise(subject, knob);
    }
};

TEST(SettingSheet, TellsWhereEachValueComesFrom) {
    Settings s(testing::smallMlp());
    const Subject fc1 = s.of({"fc1"});
    EXPECT_EQ(s.summary(fc1, "result").origin, Origin::Default);
    EXPECT_EQ(s.summary(fc1, "accum").mode, SettingMode::Automatic);
    EXPECT_THAT(s.summary(fc1, "precision").values, IsEmpty());

    s.set({}, "precision", "<10,4>");
    EXPECT_EQ(s.summary(fc1, "result").origin, Origin::Model);
    EXPECT_TRUE(s.summary(fc1, "result").fromPrecision);
    EXPECT_THAT(s.summary(fc1, "result").resettable, IsEmpty());
    s.set(Subject::ofKind(s.evaluator.model().layers[1].kind), "result", "<11,4>");
    EXPECT_EQ(s.summary(fc1, "result").origin, Origin::Kind);
    s.set(fc1, "result", "<12,4>");
    EXPECT_EQ(s.summary(fc1, "result").origin, Origin::Layer);
    EXPECT_EQ(s.edits.back(), "Set result of fc1 to ap_fixed<12,4>");
    EXPECT_EQ(s.summary(s.of({"fc1", "fc2"}), "result").origin, std::nullopt);
    EXPECT_EQ(s.summary(s.of({"fc1", "fc2"}), "result").values.size(), 2);

    s.edit(fc1, "result", ResetEdit());
    EXPECT_EQ(s.built("fc1", "result"), "ap_fixed<11,4>");
}

TEST(SettingSheet, ShowsAnEditBeforeItIsEvaluatedAndMarksWhatItOutdates) {
    Settings s(testing::smallMlp());
    const Subject fc1 = s.of({"fc1"});
    s.apply(editKnob(*s.sheet, fc1, "reuse", Setting(4)));
    EXPECT_THAT(s.summary(fc1, "reuse").values, ElementsAre(Setting(4)));
    EXPECT_FALSE(s.summary(fc1, "accum").outdated);
    for (int step = 0; step < 3; ++step) {
        s.apply(editKnob(*s.sheet, fc1, "result", FieldEdit{Field::Width, -1, true}));
    }
    EXPECT_EQ(toString(*s.summary(fc1, "result").value()), "ap_fixed<13,6,AP_TRN,AP_SAT>");
    EXPECT_FALSE(s.summary(fc1, "result").outdated);
    EXPECT_TRUE(s.summary(fc1, "accum").outdated);
    s.evaluate();
    EXPECT_FALSE(s.summary(fc1, "accum").outdated);
}

TEST(SettingSheet, OffersOwnSettingsForResetWhenNothingCouldBeEvaluated) {
    Settings s(testing::smallMlp());
    s.design.set(Scope::layer("fc1"), "weight", FixedType{.width = 126, .integer = 1});
    s.evaluation = {};
    s.refresh();
    EXPECT_THAT(s.sheet->knobsOf(s.of({"fc1"})), ElementsAre("precision", "weight"));
    EXPECT_EQ(editKnob(*s.sheet, s.of({"fc1"}), "weight", ResetEdit()).design, Design());
}

TEST(SettingSheet, SaysThatASettingIsUnusedOrHadToMove) {
    Settings s(testing::smallMlp());
    s.design.set(Scope::layer("fc1"), "table_size", 64);
    s.evaluate();
    s.set({}, "strategy", "resource");
    EXPECT_EQ(s.summary(s.of({"fc1"}), "table_size").mode, SettingMode::Unused);
    EXPECT_THAT(s.summary(s.of({"out"}), "reuse").legalValues, ElementsAre(1, 2, 4, 8, 16, 80));
    EXPECT_THAT(s.summary({}, "reuse").legalValues, ElementsAre(1, 2, 4, 8, 16));
    s.set({}, "reuse", "64");
    EXPECT_THAT(s.summary({}, "reuse").values, ElementsAre(Setting(64)));
    EXPECT_EQ(s.summary({}, "reuse").moved, 1);
    EXPECT_THAT(s.summary(s.of({"out"}), "reuse").values, ElementsAre(Setting(80)));
}

TEST(SettingEdits, AFieldOfMixedTypesLeavesEachLayerItsOthers) {
    for (const bool wholeModel : {false, true}) {
        Settings s(testing::smallMlp());
        s.set(s.of({"fc1"}), "weight", "<8,2>");
        s.set(s.of({"fc2"}), "weight", "u<6,1>");
        const Subject subject = wholeModel ? Subject() : s.of({"fc1", "fc2"});
        s.edit(subject, "weight", FieldEdit{Field::Rounding, 6});
        s.edit(subject, "weight", FieldEdit{Field::Width, 1, true});
        EXPECT_EQ(s.built("fc1", "weight"), "ap_fixed<9,2,AP_RND_CONV,AP_WRAP>");
        EXPECT_EQ(s.built("fc2", "weight"), "ap_ufixed<7,1,AP_RND_CONV,AP_WRAP>");
        s.edit(subject, "weight", ResetEdit());
        EXPECT_EQ(s.design, Design());
    }
}

TEST(SettingEdits, AFieldOfTheModelsPrecisionIsOneSetting) {
    Settings s(testing::smallMlp());
    s.edit({}, "precision", FieldEdit{Field::Width, 10});
    EXPECT_EQ(s.design.entries().size(), 1);
    EXPECT_EQ(s.built("fc2", "bias"), "ap_fixed<10,6,AP_TRN,AP_SAT>");
}

TEST(SettingEdits, CountsAndRemovesWhatOverridesASetting) {
    Settings s(testing::smallMlp());
    s.set(s.of({"fc1"}), "weight", "<4,1>");
    s.set(s.of({"fc2"}), "precision", "<5,1>");
    s.set({}, "weight", "<8,2>");
    EXPECT_EQ(s.summary({}, "weight").exceptions, 2);
    EXPECT_EQ(s.built("fc1", "weight"), "ap_fixed<4,1>");
    s.edit({}, "weight", ApplyToAllEdit());
    EXPECT_EQ(s.summary({}, "weight").exceptions, 0);
    EXPECT_EQ(s.built("fc1", "weight"), "ap_fixed<8,2>");
    EXPECT_EQ(s.built("fc2", "weight"), "ap_fixed<8,2>");
    EXPECT_EQ(s.built("fc2", "result"), "ap_fixed<5,1>");

    s.set({}, "precision", "<12,4>");
    s.edit({}, "precision", ApplyToAllEdit());
    EXPECT_EQ(s.design.entries().size(), 1);
}

TEST(SettingEdits, TheModelsSettingsLeaveTrainedQuantisersAloneAndSaySo) {
    Settings s(partlyTrained());
    EXPECT_EQ(s.summary(s.of({"q"}), "weight").origin, Origin::Trained);
    s.edit({}, "weight", FieldEdit{Field::Width, 7});
    EXPECT_EQ(s.built("q", "weight"), "ap_fixed<4,1>");
    EXPECT_THAT(s.built("plain", "weight"), HasSubstr("<7,"));
    EXPECT_EQ(s.summary({}, "weight").trained, 1);
    s.edit(s.of({"q"}), "weight", FieldEdit{Field::Width, 3});
    EXPECT_EQ(s.built("q", "weight"), "ap_fixed<3,1>");
}

TEST(SettingEdits, ASelectionGainsNoCastsButOneLayerCan) {
    Settings s(testing::smallCnn());
    s.set(s.of({"conv2", "flat"}), "result", "<9,3>");
    EXPECT_EQ(s.built("conv2", "result"), "ap_fixed<9,3>");
    EXPECT_EQ(s.built("flat", "result"), "dormant");
    s.set(s.of({"flat"}), "result", "<7,3>");
    EXPECT_EQ(s.built("flat", "result"), "ap_fixed<7,3>");
}

TEST(SettingEdits, TurningAutoOffChangesNoType) {
    Settings s(testing::smallMlp());
    const std::string before = s.built("fc2", "accum");
    s.edit({}, "accum", Setting(Automatic()));
    s.edit({}, "accum", FreezeEdit());
    EXPECT_EQ(s.summary({}, "accum").mode, SettingMode::Explicit);
    EXPECT_EQ(s.built("fc2", "accum"), before);
}

TEST(SettingEdits, ResettingEverythingKeepsTheTarget) {
    Settings s(testing::smallMlp());
    s.set({}, "clock", "4");
    const Design onlyTarget = s.design;
    s.set({}, "reuse", "2");
    const Design modelWide = s.design;
    s.set(s.of({"fc1"}), "bias", "<4,1>");
    EXPECT_EQ(resetSettings(*s.sheet, s.layers({"fc1"})).design, modelWide);
    EXPECT_EQ(resetSettings(*s.sheet, {}).design, onlyTarget);
}

TEST(SettingEdits, EveryTypeOfEverySubjectTakesAnEditAndAReset) {
    for (const Model& model : {testing::smallCnn(), testing::smallLstm(), partlyTrained()}) {
        Settings s(model);
        std::vector<Subject> subjects{{}, Subject::of(s.sheet->layersOf({}))};
        for (const LayerId layer : s.sheet->layersOf({})) {
            subjects.push_back(Subject::of({layer}));
            subjects.push_back(Subject::ofKind(model.layers[layer].kind));
        }
        for (const Subject& subject : subjects) {
            for (const std::string& knob : s.sheet->knobsOf(subject)) {
                if (knobOf(knob).form != Knob::Form::Type) {
                    continue;
                }
                SCOPED_TRACE(knob + " of " + describe(model, subject));
                s.edit(subject, knob, FieldEdit{Field::Width, 13});
                const SettingSummary summary = s.summary(subject, knob);
                ASSERT_THAT(summary.values, Not(IsEmpty()));
                for (const Setting& value : summary.values) {
                    EXPECT_THAT(toString(value), HasSubstr("<13,"));
                }
                s.edit(subject, knob, ResetEdit());
                ASSERT_EQ(s.design, Design());
            }
        }
    }
}

TEST(SettingEdits, EveryTypeOfRandomModelsTakesAutoAndGrow) {
    for (unsigned seed = 0; seed < testing::randomLayerKinds; ++seed) {
        Settings s(testing::randomModel(seed, 2));
        for (const Subject& subject : {Subject(), Subject::of(s.sheet->layersOf({}))}) {
            for (const std::string& knob : s.sheet->knobsOf(subject)) {
                for (const char* word : {"auto", "grow"}) {
                    if (knobOf(knob).form == Knob::Form::Type) {
                        SCOPED_TRACE(fmt::format("seed {}: {} = {}", seed, knob, word));
                        s.set(subject, knob, word);
                        EXPECT_THAT(s.summary(subject, knob).resettable, Not(IsEmpty()));
                        s.edit(subject, knob, ResetEdit());
                        ASSERT_EQ(s.design, Design());
                    }
                }
            }
        }
    }
}

std::vector<std::string> locksOf(const Design& design) {
    std::vector<std::string> names;
    for (const Design::Key& key : design.locks()) {
        names.push_back(toString(key));
    }
    return names;
}

TEST(SettingLocks, EveryEditLocksWhatItSetsButTheTargetAndTheModelsPrecision) {
    Settings s(testing::smallMlp());
    s.set({}, "precision", "<10,4>");
    s.set({}, "clock", "4");
    EXPECT_THAT(locksOf(s.design), IsEmpty());
    EXPECT_EQ(s.summary({}, "precision").lockState, LockState::Pointless);
    s.set({}, "reuse", "2");
    s.edit(s.of({"fc1"}), "weight", FieldEdit{Field::Width, 7});
    s.edit(s.of({"out"}), "accum", FreezeEdit());
    s.apply(pasteSettings(*s.sheet, s.layers({"fc2"}), copySettings(*s.sheet, s.layers({"fc1"}))));
    EXPECT_THAT(locksOf(s.design), ElementsAre("reuse", "fc1:weight", "fc2:weight", "out:accum"));
    EXPECT_EQ(s.summary(s.of({"fc1"}), "weight").lockState, LockState::Locked);
    EXPECT_EQ(s.summary(s.of({"fc1"}), "bias").lockState, LockState::Open);
    EXPECT_EQ(s.summary({}, "weight").lockState, LockState::Partly);

    const Design before = s.design;
    s.edit({}, "weight", LockEdit{false});
    s.edit(s.of({"fc1"}), "reuse", LockEdit{false});
    EXPECT_THAT(locksOf(s.design), ElementsAre("out:accum"));
    EXPECT_EQ(s.design.entries(), before.entries());
    s.edit({}, "strategy", LockEdit());
    EXPECT_THAT(locksOf(s.design), ElementsAre("strategy", "out:accum"));
}

TEST(SettingLocks, LockingChangesNoValue) {
    const auto valuesOf = [](const SettingSheet& sheet) {
        std::vector<std::string> values;
        for (const LayerId layer : sheet.layersOf({})) {
            for (const LayerSetting& setting : sheet.settingsOf(layer)) {
                values.push_back(fmt::format("{} {} {}", layer, setting.knob, toString(setting.value)));
            }
        }
        return values;
    };
    for (unsigned seed = 0; seed < testing::randomLayerKinds; ++seed) {
        Settings s(testing::randomModel(seed, 2));
        s.design = seed % 2 == 0 ? Design() : testing::randomDesign(s.evaluator.model(), seed);
        s.evaluate();
        const std::vector<std::string> before = valuesOf(*s.sheet);
        const Subject subject = seed % 3 == 0 ? Subject() : Subject::of(s.sheet->layersOf({}));
        for (const std::string& knob : s.sheet->knobsOf(subject)) {
            if (s.summary(subject, knob).lockState == LockState::Open) {
                s.edit(subject, knob, LockEdit());
                ASSERT_EQ(s.summary(subject, knob).lockState, LockState::Locked) << seed << ' ' << knob;
                ASSERT_EQ(valuesOf(*s.sheet), before) << seed << ' ' << knob;
            }
        }
        EXPECT_THAT(locksOf(s.design), Not(IsEmpty()));
    }
}

TEST(SettingLocks, AreLiftedByName) {
    Settings s(testing::smallMlp());
    s.set({}, "reuse", "2");
    s.set(s.of({"fc1", "fc2"}), "reuse", "4");
    s.set(s.of({"fc1"}), "activation.result", "<8,2>");
    const auto after = [&](const char* name) {
        Design design = s.design;
        EXPECT_TRUE(unlockNamed(design, s.evaluator.model(), name));
        return locksOf(design);
    };
    EXPECT_THAT(after("all"), IsEmpty());
    EXPECT_THAT(after("fc1"), ElementsAre("reuse", "fc2:reuse"));
    EXPECT_THAT(after("reuse"), ElementsAre("fc1:activation.result"));
    EXPECT_THAT(after("fc1:reuse"), ElementsAre("reuse", "fc1:activation.result", "fc2:reuse"));
    EXPECT_FALSE(unlockNamed(s.design, s.evaluator.model(), "out"));
    EXPECT_THAT([&] { after("fc1:ruse"); }, ThrowsMessage<Error>(HasSubstr("did you mean 'reuse'")));
}

TEST(SettingLocks, ThatAnotherDesignOverridesAreNamed) {
    const Model model = testing::smallMlp();
    Design mine;
    mine.setByHand(Scope::layer("fc1"), knobs::precision, FixedType{16, 6});
    mine.setByHand(Scope::model(), knobs::reuse, 2);
    Design other = mine;
    other.set(Scope::layer("fc2"), knobs::weight, FixedType{7, 3});
    EXPECT_THAT(overriddenLocks(model, mine, other), IsEmpty());
    other.set(Scope::layer("fc1"), knobs::weight, FixedType{7, 3});
    other.erase(Scope::model(), knobs::reuse);
    EXPECT_THAT(overriddenLocks(model, mine, other), ElementsAre(HasSubstr(": fc1:precision, reuse.")));
}

TEST(CopiedSettings, MakeTheTargetLikeTheSourceAndSetOnlyWhatDiffers) {
    Settings s(testing::smallMlp());
    s.set(s.of({"fc1"}), "weight", "ap_fixed<6,1,AP_RND,AP_SAT>");
    s.set(s.of({"fc1"}), "reuse", "4");
    s.set(s.of({"fc2"}), "accum", "<20,8>");
    const std::string text = copySettings(*s.sheet, s.layers({"fc1"}));
    s.apply(pasteSettings(*s.sheet, s.layers({"fc2"}), text));
    s.evaluate();
    EXPECT_EQ(s.edits.back(), "Paste settings into fc2");
    EXPECT_EQ(s.built("fc2", "weight"), "ap_fixed<6,1,AP_RND,AP_SAT>");
    EXPECT_EQ(s.built("fc2", "reuse"), "4");
    EXPECT_EQ(s.summary(s.of({"fc2"}), "accum").mode, SettingMode::Automatic);
    EXPECT_EQ(s.design.find(Scope::layer("fc2"), "result"), nullptr);
    EXPECT_EQ(copySettings(*s.sheet, s.layers({"fc2"})), text);
    EXPECT_THAT(copySettings(*s.sheet, s.layers({"fc1", "out"})), Not(HasSubstr("reuse")));
}

TEST(CopiedSettings, OtherTextIsRefusedWithItsCause) {
    const Settings s(testing::smallMlp());
    const auto refuses = [&](const std::string& text, const char* cause) {
        EXPECT_THAT([&] { pasteSettings(*s.sheet, s.layers({"fc1"}), text); }, ThrowsMessage<Error>(HasSubstr(cause)));
    };
    refuses("", "holds no settings");
    refuses("# Lutra layer settings\r\nreuse = 2\r\nwieght = <8,2>", "did you mean 'weight'");
    refuses("# Lutra layer settings\nweight = <8", "not a fixed-point type");
    refuses("# Lutra layer settings\nreuse", "whole number");
    refuses("# Lutra layer settings\nclock = 3", "applies to fc1");
}

TEST(SettingSheet, ListsTheCapOnGrownTypesOnlyWhereOneGrows) {
    Settings s(testing::smallMlp());
    EXPECT_THAT(s.sheet->knobsOf({}), Not(Contains("maximum")));
    s.set(s.of({"fc1"}), "accum", "grow");
    EXPECT_THAT(s.sheet->knobsOf({}), Contains("maximum"));
    EXPECT_EQ(s.summary(s.of({"fc1"}), "accum").mode, SettingMode::Grown);
}

} // namespace
} // namespace lutra
