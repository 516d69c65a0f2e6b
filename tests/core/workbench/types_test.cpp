#include "core/workbench/types.hpp"

#include "core/compile/lower/lower.hpp"
#include "core/explore/diagnosis/fit.hpp"
#include "core/project/store/project.hpp"
#include "core/run/emulator/emulator.hpp"
#include "core/run/emulator/fixed_trace.hpp"
#include "core/workbench/diagnose.hpp"
#include "tests/support/digits_project.hpp"
#include "tests/support/networks.hpp"
#include "tests/support/random_models.hpp"
#include "tests/support/small_models.hpp"

#include <gmock/gmock.h>

#include <cmath>

namespace lutra::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

/// A model in memory with data that counts as real.
class Types : public ::testing::Test {
protected:
    Workbench benchOf(Model model, const std::vector<Array>& inputs, const Design& design = {}) const {
        const auto shared = std::make_shared<const Model>(std::move(model));
        const auto project =
            Project::create(digits_.folder / fmt::format("{}.lutra", ++made_), digits_.source, shared, {});
        return {project, {.design = design}, makeDataSet(*shared, inputs)};
    }

    static FixedType typeIn(const Workbench& bench, const char* layer, const char* knob = knobs::result) {
        return std::get<FixedType>(
            bench.evaluator()->plan(bench.design())->findSetting(bench.model().find(layer), knob)->value);
    }

    static std::vector<double> outputsOf(const Workbench& bench) {
        Notices notices;
        return bench.predict(notices).front().toVector();
    }

    static double worstErrorOf(const Workbench& bench) {
        const std::vector<double> fixed = outputsOf(bench);
        const std::vector<double> exact = bench.predictInFloat().front().toVector();
        double worst = 0;
        for (std::size_t i = 0; i < exact.size(); ++i) {
            worst = std::max(worst, std::abs(fixed[i] - exact[i]));
        }
        return worst;
    }

    /// y = factor * x.
    static Model scaling(double factor) {
        return chainModel({1}, {denseLayer("fc", Tensor({1, 1}, {factor}), Tensor({1}, {0}))});
    }

    /// `count` values between -size and size, none of them whole.
    static std::vector<double> wave(int count, double size) {
        std::vector<double> values(count);
        for (int i = 0; i < count; ++i) {
            values[i] = size * std::sin(i + 1.0);
        }
        return values;
    }

    static Design wrappingDefaults() {
        Design design;
        design.settle(Scope::model(), knobs::result, FixedType());
        return design;
    }

private:
    DigitsProject digits_;
    mutable int made_ = 0;
};

TEST_F(Types, DefaultsThatServeKeepTheBitsOfTheWrappingTypeAndNothingIsSaid) {
    for (const Model& model : {smallMlp(), smallCnn(), smallLstm()}) {
        const std::vector<Array> inputs = normalInputs(model, 100);
        Workbench bench = benchOf(model, inputs);
        EXPECT_THAT(settleTypes(bench), IsEmpty());
        EXPECT_TRUE(bench.design().isSettled());
        EXPECT_EQ(outputsOf(bench), emulate(compile(model, wrappingDefaults()), inputs).front().toVector());
    }
}

TEST_F(Types, NoOpenTypeWrapsInAnyModel) {
    int saturating = 0;
    int proven = 0;
    for (unsigned seed = 0; seed < 2 * randomLayerKinds; ++seed) {
        const Plan plan = compile(randomModel(seed), {});
        for (ValueId id = 0; id < std::ssize(plan.values); ++id) {
            const bool isTrained = plan.settingOf(id) != nullptr && plan.settingOf(id)->origin == Origin::Trained;
            const bool mayWrap = plan.values[id].mayOverflow && plan.typeOf(id).overflow == Overflow::Wrap;
            ASSERT_TRUE(isTrained || !mayWrap) << seed << ' ' << plan.program.values[id].role;
        }
        for (const EffectiveSetting& setting : plan.settings) {
            if (setting.open) {
                ++(std::get<FixedType>(setting.value).overflow == Overflow::Wrap ? proven : saturating);
            }
        }
    }
    EXPECT_GT(saturating, 20);
    EXPECT_GT(proven, 5);
}

TEST_F(Types, AnEventBeyondTheSettledRangeSaturatesAndIsNamed) {
    Workbench bench = benchOf(scaling(4), {Array({1}, wave(50, 1))});
    settleTypes(bench);
    Workbench later = benchOf(scaling(4), {Array({1}, {10.5, -1000.5})}, bench.design());
    EXPECT_THAT(settleTypes(later), IsEmpty());
    EXPECT_EQ(later.design(), bench.design());
    EXPECT_THAT(outputsOf(later), ElementsAre(FixedType().highest(), FixedType().lowest()));
    EXPECT_THAT(wrapNotices(later), ElementsAre(HasSubstr("saturate in x:result <16,6>, fc:result <16,6>")));

    EXPECT_THAT(settleTypesAgain(later), ElementsAre(HasSubstr("2 rows")));
    EXPECT_LT(worstErrorOf(later), 0.5);
    EXPECT_THAT(wrapNotices(later), IsEmpty());
}

TEST_F(Types, WholeNumbersGetAnExactIntegerType) {
    for (const auto& [low, high, type] :
         {std::tuple{0.0, 255.0, "ap_ufixed<8,8,AP_RND,AP_SAT>"}, {-114.0, 2000.0, "ap_fixed<12,12,AP_RND,AP_SAT>"}}) {
        std::vector<double> values(1200, 7);
        values[3] = low;
        values[1100] = high;
        Workbench bench = benchOf(scaling(1.0 / 256), {Array({1}, values)});
        Notices notices;
        EXPECT_EQ(toString(traceDesign(bench, {}, notices).findings.at(0).fix.value().edits.at(0).value), type);
        EXPECT_THAT(settleTypes(bench), ElementsAre(AllOf(HasSubstr("x:result"), Not(HasSubstr("fc")))));
        EXPECT_EQ(toString(typeIn(bench, "x")), type);
        EXPECT_EQ(worstErrorOf(bench), 0);

        bench.setDesign(fitDesign(bench.model(), {}, measureRanges(bench.model(), {}, bench.data()->inputs)));
        EXPECT_EQ(toString(typeIn(bench, "x")), type);
    }
}

TEST_F(Types, OneHugeRowAnywhereIsHeldWithoutStarvingTheOthers) {
    for (const int row : {0, 2777, 4999}) {
        std::vector<double> values = wave(5000, 1);
        values[row] = 20000.5;
        Workbench bench = benchOf(scaling(1), {Array({1}, values)});
        settleTypes(bench);
        EXPECT_LT(worstErrorOf(bench), 0.04) << row;
    }
}

TEST_F(Types, TinyDataGetsFinerSteps) {
    Workbench bench = benchOf(scaling(1e4), {Array({1}, wave(300, 1e-4))});
    EXPECT_GT(worstErrorOf(bench), 1);
    EXPECT_THAT(settleTypes(bench), ElementsAre(Not(HasSubstr("fc"))));
    EXPECT_LT(worstErrorOf(bench), 0.002);
    EXPECT_EQ(typeIn(bench, "x").width, 16);
}

TEST_F(Types, OutputsThatNoLongerTellRowsApartAreStarved) {
    const Model model = chainModel({1}, {denseLayer("fc", Tensor({1, 1}, {1e-4}), Tensor({1}, {0.5}))});
    Workbench bench = benchOf(model, {Array({1}, wave(300, 1))});
    settleTypes(bench);
    EXPECT_LT(worstErrorOf(bench), 2e-5);
}

TEST_F(Types, AStateThatGrowsOverTheStepsIsHeld) {
    Workbench bench =
        benchOf(chainModel({40, 1}, {runningSumLayer("sum", 1)}), {Array({40, 1}, std::vector(80, 2.25))});
    settleTypes(bench);
    EXPECT_EQ(outputsOf(bench).back(), 90);
}

TEST_F(Types, SettledTypesServeAFoldedNormalisationAndAutomaticPrecision) {
    const layers::Affine amplifier{{Tensor({2}, {100, 100})}, {Tensor({2}, {0, 0})}};
    const Model model = Chain({4}).dense("fc", 2).add("norm", amplifier).finish();
    Workbench bench = benchOf(model, normalInputs(model, 100, 20));
    settleTypes(bench);
    for (const auto& [knob, value] : {std::pair{knobs::fold, "yes"}, {knobs::precision, "auto"}}) {
        Design design = bench.design();
        design.set(Scope::model(), knob, parseSetting(knob, value));
        Workbench changed = bench;
        changed.setDesign(design);
        EXPECT_LT(worstErrorOf(changed), 2) << knob;
    }
}

TEST_F(Types, RandomSamplesSettleOnlyUntilRealOnesCome) {
    Workbench bench = benchOf(scaling(100), {Array({1}, {1})});
    bench.loadData({});
    EXPECT_THAT(settleTypes(bench), ElementsAre(HasSubstr("fc:result")));
    EXPECT_THAT(settleTypes(bench), IsEmpty());
    bench.setData({.inputs = {{"x.npy"}}}, makeDataSet(bench.model(), {Array({1}, wave(50, 0.25))}), 0);
    settleTypes(bench);
    EXPECT_EQ(typeIn(bench, "fc").integer, 6);
    EXPECT_TRUE(bench.design().isSettled());
}

TEST_F(Types, ChosenTypesStayAndThoseThatWrapAreNamed) {
    Design design;
    design.set(Scope::model(), knobs::precision, FixedType{8, 3});
    const auto noticesFor = [&](double factor, double x) {
        Workbench bench = benchOf(scaling(factor), {Array({1}, {0.5, x})}, design);
        EXPECT_THAT(settleTypes(bench), IsEmpty());
        EXPECT_EQ(bench.design(), design);
        return wrapNotices(bench);
    };
    EXPECT_THAT(noticesFor(2, 1.75), IsEmpty());
    EXPECT_THAT(noticesFor(2, 2), ElementsAre(HasSubstr("wrap in fc:result <8,3>;")));
    EXPECT_THAT(noticesFor(0.5, 4), ElementsAre(HasSubstr("wrap in x:result <8,3>;")));
    EXPECT_THAT(noticesFor(5, 0.25), ElementsAre(HasSubstr("wrap in fc:weight <8,3>;")));
    design.set(Scope::model(), knobs::accum, FixedType{8, 2});
    EXPECT_THAT(noticesFor(2, 1.75), ElementsAre(HasSubstr("wrap in fc:accum <8,2>;")));
}

TEST_F(Types, TheCountingRunAgreesWithTheEmulatorAndTheTrace) {
    std::uint64_t total = 0;
    for (unsigned seed = 0; seed < 2 * randomLayerKinds; ++seed) {
        const Model model = randomModel(seed);
        Design design;
        design.setEverywhere(knobs::precision, Dice(seed).type(6, 18));
        const Plan plan = compile(model, seed % 3 == 0 ? Design() : design);
        const std::vector<Array> inputs = randomInputs(model, {.samples = blockSamples + 5});
        const CountedRun run = emulateCounting(plan, inputs);
        ASSERT_EQ(run.outputs.front().toVector(), emulate(plan, inputs).front().toVector()) << seed;
        std::vector<std::uint64_t> traced(plan.values.size());
        FixedTrace trace(plan);
        for (const std::size_t block : {0, 1}) {
            trace.run(inputs, block);
            for (std::size_t value = 0; value < traced.size(); ++value) {
                traced[value] += trace.countsOf(static_cast<ValueId>(value)).overflowed;
                total += traced[value];
            }
        }
        ASSERT_EQ(run.overflows, traced) << seed;
    }
    EXPECT_GT(total, 1000U);
}

} // namespace
} // namespace lutra::testing
