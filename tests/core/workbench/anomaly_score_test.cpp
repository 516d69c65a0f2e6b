#include "core/model/anomaly_score.hpp"

#include "core/project/config/config_file.hpp"
#include "core/project/store/project.hpp"
#include "core/workbench/exploring.hpp"
#include "core/workbench/firmware.hpp"
#include "core/workbench/projects.hpp"
#include "core/workbench/trigger.hpp"
#include "core/workbench/types.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

#include <gmock/gmock.h>

#include <cmath>

namespace lutra::testing {
namespace {

using ::testing::HasSubstr;

class BuiltScore : public ::testing::Test {
protected:
    static std::filesystem::path example(std::string_view file) {
        return sourceFolder() / "resources" / "examples" / "anomaly-trigger" / file;
    }

    BuiltScore() {
        bench.loadData({.inputs = {{example("x.npy")}}, .labels = ArraySource{example("y.npy")}});
        settleTypes(bench);
    }

    void set(std::string_view knob, const Setting& value, const Scope& scope = Scope::model()) {
        Design design = bench.design();
        design.set(scope, knob, value);
        bench.setDesign(design);
    }

    std::vector<double> inFloat(int output = 0) const { return bench.predictInFloat().at(output).toVector(); }
    std::vector<double> emulated(int output = 0) const {
        return bench.evaluator()->fixedOutputs(bench.design()).at(output).toVector();
    }

    /// For each event, the mean over its values of |rebuilt - input| to this power.
    std::vector<double> meanErrors(const std::vector<double>& rebuilt, int power) const {
        const Array& input = bench.data()->inputs.front();
        const std::vector<double> values = input.toVector();
        std::vector<double> means(input.samples());
        for (std::size_t i = 0; i < values.size(); ++i) {
            means[i / input.sampleSize()] += std::pow(std::abs(rebuilt[i] - values[i]), power) / input.sampleSize();
        }
        return means;
    }

    static void expectClose(const std::vector<double>& got, const std::vector<double>& wanted, double share) {
        ASSERT_EQ(got.size(), wanted.size());
        for (std::size_t i = 0; i < got.size(); ++i) {
            ASSERT_NEAR(got[i], wanted[i], share * (wanted[i] + 1)) << i;
        }
    }

    ScratchFolder scratch;
    Workbench bench = Workbench::open(example("model.keras"));
};

TEST_F(BuiltScore, IsTheErrorOfTheSameNetworkInFloatAndInFixedPoint) {
    const std::vector<double> exact = inFloat();
    const std::vector<double> fixed = emulated();
    const Evaluation plain = bench.score();
    for (const auto& [form, power] : {std::pair("mse", 2), {"mae", 1}}) {
        set(knobs::score, form);
        expectClose(inFloat(), meanErrors(exact, power), 1e-5);
        expectClose(emulated(), meanErrors(fixed, power), 1e-3);
        EXPECT_NEAR(bench.score().floatScores.at("anomaly_auc").value,
                    plain.floatScores.at(std::string("anomaly_auc_") + form).value, 1e-6);
    }
}

TEST_F(BuiltScore, OfALatentDropsTheDecoderAndItsSettingsUntilItIsUndone) {
    const Hash plainData = bench.data()->hash();
    set(knobs::weight, FixedType{9, 3}, Scope::layer("decoder"));
    set(knobs::score, "squares");
    set(knobs::scoreOf, "latent");
    EXPECT_EQ(bench.model().find("decoder"), noLayer);
    EXPECT_NE(bench.data()->hash(), plainData);
    EXPECT_EQ(parseConfig(toConfigText(bench.design()), *bench.model().unscored).design, bench.design());
    expectClose(emulated(), inFloat(), 0.05);

    set(knobs::result, FixedType{12, 8}, Scope::layer("score"));
    set(knobs::score, "none");
    EXPECT_EQ(bench.data()->hash(), plainData);
    EXPECT_FALSE(bench.design().isSettled());
    EXPECT_EQ(parseConfig(toConfigText(bench.design()), bench.model()).design, bench.design());
}

TEST_F(BuiltScore, IsBeyondTheReachOfTheModelsPrecision) {
    set(knobs::precision, FixedType{20, 12});
    const std::vector<double> fixed = emulated();
    set(knobs::score, "mse");
    EXPECT_GT(std::ranges::max(emulated()), 1 << 12);
    expectClose(emulated(), meanErrors(fixed, 2), 1e-3);
}

TEST_F(BuiltScore, ACutAtTheWorkingPointPassesThatShareAndMovesNoScore) {
    set(knobs::score, "mse");
    const std::vector<double> scores = emulated();
    const double cut = cutAtWorkingPoint(bench);
    set(knobs::cut, cut);
    EXPECT_EQ(emulated(), scores);

    const std::vector<double> passes = emulated(1);
    const std::span<const std::int32_t> labels = bench.data()->labels->indices();
    int background = 0;
    for (std::size_t i = 0; i < scores.size(); ++i) {
        ASSERT_EQ(passes[i], scores[i] > cut ? 1 : 0) << i;
        background += labels[i] == 0 && passes[i] == 1 ? 1 : 0;
    }
    EXPECT_EQ(background, std::ranges::count(labels, 0) / 100);
}

TEST_F(BuiltScore, SurvivesAProjectAndMakesOtherScoresResultsStale) {
    set(knobs::score, "mae");
    set(knobs::cut, 7.5);
    set(knobs::result, FixedType{10, 6, false, Rounding::Trn, Overflow::Sat}, Scope::layer("score"));
    const std::vector<double> scores = emulated();
    const std::filesystem::path path = scratch / "trigger.lutra";
    packProject(bench, path);

    bench = Workbench::open(path);
    EXPECT_THAT(bench.loadSavedData(), ::testing::Not(::testing::Contains(HasSubstr("changed"))));
    EXPECT_EQ(emulated(), scores);
    keepDesign(*bench.project(), *bench.evaluator(), {bench.design(), "by MAE"});
    const auto isStale = [&] { return resultsOf(bench, shareRows(bench.project()->results())).table.isStale(0); };
    set(knobs::cut, "none");
    EXPECT_FALSE(isStale());
    set(knobs::score, "mse");
    EXPECT_TRUE(isStale());
}

TEST_F(BuiltScore, IsWhatTheVerilogGives) {
    set(knobs::score, "squares");
    set(knobs::scoreOf, "latent");
    set(knobs::cut, cutAtWorkingPoint(bench));
    set(knobs::weight, FixedType{4, 1, true, Rounding::Rnd, Overflow::Sat});
    set(knobs::backend, "verilog");
    EXPECT_TRUE(verifyDesign(bench, {}, findVerifier(bench, {}, {}), {}).has_value());
}

TEST_F(BuiltScore, ThatTheModelDoesNotAllowIsRefusedAndChangesNothing) {
    const Design before = bench.design();
    EXPECT_THAT(errorOf([&] { set(knobs::cut, 1.0); }), HasSubstr("needs a single score"));
    EXPECT_THAT(errorOf([&] { cutAtWorkingPoint(bench); }), HasSubstr("single score"));
    EXPECT_EQ(bench.design(), before);
    set(knobs::score, "mse");
    EXPECT_THAT(errorOf([&] { set(knobs::scoreOf, "latent"); }), HasSubstr("'squares'"));
    EXPECT_THAT(errorOf([&] { set(knobs::scoreOf, "latnet"); }), HasSubstr("did you mean 'latent'"));
    EXPECT_THAT(errorOf([&] { bench.evaluator()->estimateOnly(before); }), HasSubstr("another anomaly score"));
    EXPECT_THAT(errorOf([&] { parseAxis("cut=1,2", bench.model()); }), HasSubstr("cannot vary"));
}

} // namespace
} // namespace lutra::testing
