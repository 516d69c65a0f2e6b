#include "core/explore/sweep/point_designs.hpp"
#include "core/explore/sweep/sweep.hpp"
#include "core/project/store/database.hpp"
#include "tests/support/child_process.hpp"
#include "tests/support/digits_project.hpp"
#include "tests/support/errors.hpp"

#include <gmock/gmock.h>

#include <random>
#include <set>
#include <sys/mman.h>

namespace lutra::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class SweepTest : public ::testing::Test, public DigitsProject {
protected:
    SweepSpec specOf(const std::vector<std::string>& axes) const {
        SweepSpec spec;
        for (const std::string& axis : axes) {
            spec.axes.push_back(parseAxis(axis, *model));
        }
        return spec;
    }

    Design firstDesign(const SweepSpec& spec) const {
        return PointDesigns(*evaluator, spec).designAt(SweepPoints(spec).at(0), {});
    }

    FixedType typeIn(const Design& design, std::string_view layer, std::string_view knob) const {
        return std::get<FixedType>(evaluator->plan(design)->findSetting(model->find(layer), knob)->value);
    }

    /// Ids tell the order in which points finished, and nothing else.
    static std::vector<Result> rowsOf(const Project& project) {
        std::vector<Result> results = project.results();
        for (Result& result : results) {
            result.id = 0;
        }
        return results;
    }
};

TEST(AxisValues, AreListsAndRanges) {
    EXPECT_THAT(parseAxisValues("bits", "4:6, 12,5"), ElementsAre("4", "5", "6", "12"));
    EXPECT_THAT(parseAxisValues("reuse", "1:20:x3"), ElementsAre("1", "3", "9"));
    EXPECT_THAT(parseAxisValues("integer_bits", "-2:2:2"), ElementsAre("-2", "0", "2"));
    EXPECT_EQ(parseAxisValues("clock", "1:1.3:0.1").size(), 4U);
    EXPECT_THAT(parseAxisValues("strategy", "all"), ElementsAre("latency", "resource", "distributed"));
    EXPECT_THAT(parseAxisValues("result.rounding", "ap_rnd,trn"), ElementsAre("RND", "TRN"));
    EXPECT_THAT(parseAxisValues("accum", "<8,3>,auto"), ElementsAre("ap_fixed<8,3>", "auto"));
    for (const AxisChoice& choice : axisChoices()) {
        EXPECT_FALSE(parseAxisValues(choice.knob, choice.example).empty()) << choice.knob;
    }
}

TEST_F(SweepTest, RefusesWhatMakesNoSense) {
    const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
        {{"bist=4"}, "'bist'"},
        {{"bits"}, "KNOB=VALUES"},
        {{"bits="}, "no values"},
        {{"bits=8:4"}, "no rising range"},
        {{"bits=4:8:0"}, "no rising range"},
        {{"bits=4:99"}, "from 2 to 32"},
        {{"reuse=1:1e18"}, "more than"},
        {{"fc3:reuse=2"}, "did you mean"},
        {{"fc1:clock=2"}, "whole model"},
        {{"reuse.bits=2"}, "not the type"},
        {{"reuse=1", "reuse=2"}, "twice"},
        {{"bits=8", "precision=<8,3>"}, "vary one"},
        {{"reuse=1:9999", "table_size=2:9999"}, "at random"},
    };
    for (const auto& refused : cases) {
        EXPECT_THAT(errorOf([&] { checkSweep(specOf(refused.first)); }), HasSubstr(refused.second));
    }
    SweepSpec spec = specOf({"bits=4,5"});
    spec.base.set(Scope::model(), knobs::precision, FixedType{8, 3});
    spec.base.lock(Scope::model(), knobs::precision);
    EXPECT_THAT(errorOf([&] { checkSweep(spec); }), HasSubstr("drop one"));
}

TEST_F(SweepTest, LocksHoldAgainstEveryAxisThatDoesNotNameThem) {
    SweepSpec spec = specOf({"bits=5", "rounding=RND_CONV", "reuse=4", "fc2:result.bits=7"});
    const FixedType typed{11, 4};
    spec.base.setByHand(Scope::kind("Dense"), knobs::bias, typed);
    spec.base.setByHand(Scope::layer("fc1"), knobs::precision, typed);
    spec.base.setByHand(Scope::layer("fc1"), knobs::reuse, 2);
    const std::set<Design::Key> holding = spec.base.locks();
    spec.base.setByHand(Scope::layer("fc2"), knobs::result, typed);
    spec.base.setByHand(Scope::model(), knobs::reuse, 8);
    const Design design = firstDesign(spec);
    EXPECT_EQ(typeIn(design, "digit", "bias"), typed);
    EXPECT_EQ(typeIn(design, "fc1", "weight"), typed);
    EXPECT_EQ(typeIn(design, "fc2", "weight").width, 5);
    EXPECT_EQ(typeIn(design, "fc2", "result").width, 7);
    EXPECT_EQ(design.resolve(model->layers[model->find("fc1")], knobs::reuse).value, Setting(2));
    EXPECT_EQ(design.resolve(knobs::reuse).value, Setting(4));
    EXPECT_EQ(design.locks(), holding);
}

TEST_F(SweepTest, BitsMeanTheFittedDesign) {
    const Ranges ranges = measureRanges(*model, {}, evaluator->data()->inputs);
    EXPECT_EQ(firstDesign(specOf({"bits=7"})), fitDesign(*model, {}, ranges, FitOptions::ofWidth(7)));
    EXPECT_EQ(firstDesign(specOf({"weight_bits=5", "bits=9"})), fitDesign(*model, {}, ranges, {5, 9}));
}

TEST_F(SweepTest, TheParticularBeatsTheGeneralInAnyOrder) {
    SweepSpec spec = specOf({"fc2:weight.rounding=TRN_ZERO", "fc2:weight_bits=3", "Dense:weight=<6,1>",
                             "fc1:accum.bits=11", "table_size=64", "bits=9", "fc1:integer_bits=5"});
    spec.base.setByHand(Scope::layer("digit"), knobs::bias, FixedType{4, 1});
    const Design design = firstDesign(spec);
    EXPECT_EQ(typeIn(design, "fc1", "weight"), (FixedType{6, 1}));
    EXPECT_EQ(typeIn(design, "fc2", "weight").width, 3);
    EXPECT_EQ(typeIn(design, "fc2", "weight").rounding, Rounding::TrnZero);
    EXPECT_EQ(typeIn(design, "fc1", "accum").width, 11);
    EXPECT_EQ(typeIn(design, "fc1", "bias").width, 9);
    EXPECT_EQ(typeIn(design, "fc1", "activation.result").integer, 5);
    EXPECT_EQ(typeIn(design, "digit", "bias"), (FixedType{4, 1}));
    EXPECT_EQ(design.resolve(knobs::tableSize).value, Setting(64));
    EXPECT_EQ(parseSweepSpec(toText(spec), *model), spec);
}

TEST_F(SweepTest, RandomPointsAreDistinctAndFollowTheSeed) {
    SweepSpec spec = specOf({"bits=4:16", "reuse=1:8"});
    const auto draw = [&](int samples, int seed) {
        spec.samples = samples;
        spec.seed = seed;
        const SweepPoints points(spec);
        std::set<Coordinates> drawn;
        for (int index = 0; index < points.count(); ++index) {
            drawn.insert(points.coordinatesAt(index));
        }
        return drawn;
    };
    EXPECT_EQ(draw(30, 1).size(), 30U);
    EXPECT_EQ(draw(30, 1), draw(30, 1));
    EXPECT_NE(draw(30, 1), draw(30, 2));
    EXPECT_EQ(draw(500, 1), draw(0, 1));
}

TEST_F(SweepTest, StoresWhatEachDesignComesToAndComputesNothingTwice) {
    const auto project = create();
    EXPECT_EQ(runSweep(*project, *evaluator, specOf({"reuse=1,2,4", "bits=4:7", "strategy=latency,resource"})).added,
              24);
    EXPECT_EQ(evaluator->emulations(), 4U);
    const Evaluator fresh(model, evaluator->data());
    EXPECT_EQ(runSweep(*project, fresh, specOf({"reuse=1,2,4", "bits=4:7", "strategy=latency,resource"})).added, 0);
    EXPECT_EQ(runSweep(*project, fresh, specOf({"reuse=1", "bits=6:8", "strategy=latency"})).added, 3);
    EXPECT_EQ(fresh.emulations(), 1U);
    ASSERT_EQ(project->results().size(), 25U);
    for (const Result& result : project->results()) {
        EXPECT_EQ(result.outcome, outcomeOf(fresh.evaluate(project->design(result.design))));
    }
    EXPECT_EQ(project->floatMetrics(state.dataHash), valuesOf(fresh.evaluate({}).floatScores));
}

TEST_F(SweepTest, StoresAFailedPointWithItsReasonAndGoesOn) {
    const auto project = create();
    const SweepSummary summary =
        runSweep(*project, *evaluator, specOf({"precision=<120,10>,<12,4>", "pixels:reuse=2"}));
    EXPECT_EQ(summary.failed, 1);
    EXPECT_THAT(project->results().at(0).outcome.error, HasSubstr("fc1"));
    EXPECT_FALSE(project->results().at(1).outcome.failed());
    EXPECT_THAT(summary.notices, Contains(HasSubstr("pixels:reuse changes nothing")));
}

TEST_F(SweepTest, AStoppedSweepKeepsItsPointsAndResumes) {
    const auto project = create();
    const SweepSpec spec = specOf({"bits=4:16"});
    std::stop_source stop;
    EXPECT_THROW(runSweep(*project, *evaluator, spec, {.stop = stop.get_token(), .threads = 1},
                          [&](const auto&) { stop.request_stop(); }),
                 Cancelled);
    EXPECT_EQ(project->sweeps().at(0).finished, 1);
    EXPECT_EQ(runSweep(*project, *evaluator, spec).added, 12);
}

/// What a process had been told was safe when it was killed. It lives in memory that both processes share.
struct Acknowledged {
    /// Counts the steps that it has begun, so that a busy machine reaches as many of them as an idle one.
    std::atomic<int> steps = 0;
    std::atomic<int> saved = 0;
    std::atomic<int> kept = 0;
    std::atomic<int> points = 0;
};

TEST_F(SweepTest, LosesNothingCommittedInTwoHundredKillsAndEndsWithTheRowsOfAnUndisturbedRun) {
    const SweepSpec spec = specOf({"bits=4:13", "reuse=1,2,4,8,16", "clock=2:9"});
    const auto undisturbed = create("undisturbed.lutra");
    runSweep(*undisturbed, *evaluator, spec);
    create();
    void* shared = mmap(nullptr, sizeof(Acknowledged), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    Acknowledged& told = *new (shared) Acknowledged();
    const auto numberOf = [](const ProjectState& of) {
        return of.budget.lut ? static_cast<int>(of.budget.lut->amount) : 0;
    };

    const auto work = [&] {
        const auto project = Project::open(path);
        for (int number = told.kept + 2;; number += 2) {
            ++told.steps;
            std::stop_source stop;
            try {
                runSweep(*project, *evaluator, spec, {.stop = stop.get_token(), .threads = 1}, [&](const auto& rows) {
                    told.points += static_cast<int>(rows.size());
                    stop.request_stop();
                });
            } catch (const Cancelled&) {
                project->setViewValues({{"stopped", std::to_string(number)}});
            }
            state.budget.lut = Limit{static_cast<double>(number)};
            state.embedData = number % 4 == 0;
            ++told.steps;
            project->save(state);
            told.saved = number;
            state.budget.lut = Limit{number + 1.0};
            ++told.steps;
            project->keepUnsaved(state);
            told.kept = number + 1;
            ++told.steps;
            Project::open(path)->saveAs(folder / "copy.lutra", state);
        }
    };
    std::mt19937 random(1);
    for (int kill = 0; kill < 200; ++kill) {
        told.steps = 0;
        const auto step = static_cast<int>(1 + random() % 5);
        const int keptBefore = told.kept;
        ChildProcess child(work);
        for (int waited = 0; told.steps < step && waited < 60000; ++waited) {
            usleep(500);
        }
        usleep(static_cast<useconds_t>(random() % 10000));
        ASSERT_EQ(child.end(SIGKILL), 128 + SIGKILL);

        const auto project = Project::open(path);
        const ProjectState saved = project->savedState();
        ASSERT_GE(numberOf(saved), told.saved);
        ASSERT_EQ(project->loadData(saved).hash(), state.dataHash);
        ASSERT_GE(static_cast<int>(project->finishedPoints(1).size()), told.points);
        const int recovered = numberOf(project->recoverUnsaved().value_or(saved));
        ASSERT_TRUE(told.kept == keptBefore || recovered >= told.kept);
        for (const auto& file : {path, folder / "copy.lutra"}) {
            ASSERT_TRUE(!exists(file) || Database(file, Database::Mode::Open).text("PRAGMA quick_check") == "ok");
        }
    }
    EXPECT_GT(told.kept, 0);
    EXPECT_GT(told.points, 0);
    const auto project = Project::open(path);
    runSweep(*project, *evaluator, spec);
    EXPECT_EQ(rowsOf(*project), rowsOf(*undisturbed));
    munmap(shared, sizeof(Acknowledged));
}

} // namespace
} // namespace lutra::testing
