#include "core/base/utility.hpp"
#include "core/project/config/config_file.hpp"
#include "core/read/data/array_files.hpp"
#include "core/read/model_source.hpp"
#include "tests/core/explore/diagnosis/diagnosed.hpp"
#include "tests/support/files.hpp"

#include <gmock/gmock.h>

namespace lutra::testing {
namespace {

using Kind = Finding::Kind;
using Severity = Finding::Severity;
using ::testing::HasSubstr;

std::string describe(const Bench& bench) {
    std::string text;
    for (const Finding& finding : bench.findings()) {
        text += fmt::format("{} {} {:.3f} {}: {}\n", nameOf(finding.severity), nameOf(finding.kind), finding.harm,
                            bench.model.layers[finding.layer].name, finding.message);
    }
    return text;
}

bool has(const Bench& bench, Kind kind) {
    return std::ranges::count(bench.findings(), kind, &Finding::kind) > 0;
}

bool isCalm(const Bench& bench) {
    const std::vector<Finding> findings = bench.findings();
    return findings.empty() || findings.front().severity == Severity::Note;
}

/// The top finding is the one expected, and its one fix removes the harm.
void expectFoundAndFixed(Bench bench, Kind kind, const std::string& layer, const std::string& knob) {
    SCOPED_TRACE(describe(bench));
    const std::vector<Finding> findings = bench.findings();
    ASSERT_FALSE(findings.empty());
    const Finding& top = findings.front();
    EXPECT_EQ(nameOf(top.kind), nameOf(kind));
    EXPECT_EQ(bench.model.layers[top.layer].name, layer);
    EXPECT_EQ(top.knob, knob);
    EXPECT_NE(top.severity, Severity::Note);
    ASSERT_TRUE(top.fix);
    bench.design = top.fix->appliedTo(bench.design);
    EXPECT_LT(bench.error(), 0.02) << top.fix->label;
    EXPECT_TRUE(isCalm(bench)) << describe(bench);
}

Bench fitted(Model model) {
    return Bench{std::move(model)}.fit();
}

Bench activationOf(Function function, double deviation) {
    const Model model = Chain({8}).add("f", layers::Identity{}, Activation::of(function)).finish();
    return Bench{model, normalInputs(model, 100, deviation)}.fit();
}

Bench averagePool(const std::string& config) {
    const std::filesystem::path folder = fixture("diagnosis/average_pool");
    const Model model = importModel(readModelSource(folder / "model.h5"));
    return {model, {readArray(folder / "x.npy")}, readConfig(folder / config, model).design};
}

TEST(Findings, AWrappingPoolAccumulatorIsFoundAndItsFixRestoresTheMeans) {
    Bench bench = averagePool("wrapping_accum.json");
    expectFoundAndFixed(bench, Kind::Overflow, "pool", "accum");
    const Design fixed = bench.findings().front().fix->appliedTo(bench.design);
    // Input and result each truncate to an eighth.
    EXPECT_THAT(emulate(compile(bench.model, fixed), bench.inputs)[0].toVector(),
                ::testing::Pointwise(::testing::DoubleNear(0.25),
                                     readArray(fixture("diagnosis/average_pool/float.npy")).toVector()));
    EXPECT_FALSE(has(averagePool("wide_accum.json"), Kind::Overflow));
    EXPECT_TRUE(isCalm(averagePool("wide_accum.json")));
}

/// Three input features with types of their own, ahead of a dense layer.
Bench featuresTyped(const char* types) {
    return Bench{Chain({3}).dense("fc", 4).finish()}.set("x", "result", types);
}

TEST(Findings, AListedTypeThatFailsIsNamedAndOnlyThatOneIsWidened) {
    const Bench wrapping = featuresTyped("[<14,4>, <10,0>, <14,4>]");
    expectFoundAndFixed(wrapping, Kind::Overflow, "x", "result");
    EXPECT_THAT(wrapping.findings().front().message, HasSubstr("element 1 wrap"));
    EXPECT_EQ(wrapping.findings().front().fix->label, "Widen 1 of the types");
    expectFoundAndFixed(featuresTyped("[<14,4>, <14,4>, <4,4>]"), Kind::CoarseType, "x", "result");
    expectFoundAndFixed(featuresTyped("<16,6>").set("fc", "weight", "[<16,3>, <16,3>, <12,-4>, <16,3>]"),
                        Kind::WeightsClipped, "fc", "weight");
}

TEST(Findings, APrunedElementAndATrainedWrapAreNoFault) {
    EXPECT_TRUE(isCalm(featuresTyped("[<14,4>, none, <14,4>]")));
    const Activation wraps{.quantiser = parseElementTypes("[<3,0,RND,WRAP>, none, u<2,1>]")};
    const Bench trained{Chain({3}).add("q", layers::Identity{}, wraps).finish()};
    EXPECT_EQ(describe(trained), "");
    EXPECT_EQ(Bench(trained).fit(4).error(), 0);
}

TEST(Findings, AFitNarrowsTheCastBehindAPortAndLeavesThePort) {
    Bench bench{smallMlp()};
    bench.set("x", "port", "<18,8>").fit(8);
    EXPECT_EQ(bench.typeOf("x", "port"), (FixedType{18, 8}));
    EXPECT_EQ(bench.typeOf("x", "result").width, 8);
}

TEST(Findings, SoundDesignsRaiseNoAlarm) {
    for (const unsigned seed : {1, 2, 3}) {
        for (const Model& model : {smallMlp(seed), smallLstm(seed), smallCnn(seed)}) {
            const Bench bench = fitted(model);
            EXPECT_TRUE(isCalm(bench)) << describe(bench);
        }
        EXPECT_TRUE(isCalm(Bench{smallMlp(seed)})) << describe(Bench{smallMlp(seed)});
    }
}

TEST(Findings, OverflowsOfResultsAccumulatorsAndStates) {
    expectFoundAndFixed(fitted(smallMlp()).set("fc2", "result", "<14,2>"), Kind::Overflow, "fc2", "result");
    expectFoundAndFixed(fitted(smallMlp()).set("fc2", "result", "<14,1,RND,SAT>"), Kind::Overflow, "fc2", "result");
    expectFoundAndFixed(fitted(smallMlp()).set("out", "result", "u<14,4>"), Kind::Overflow, "out", "result");
    expectFoundAndFixed(fitted(smallLstm()).set("lstm", "state", "<14,0>"), Kind::Overflow, "lstm", "state");
    expectFoundAndFixed(fitted(smallMlp()).set("fc1", "accum", "<20,2>").set("fc1", "result", "<14,2>"), Kind::Overflow,
                        "fc1", "accum");
}

TEST(Findings, SaturationThatAReluDiscardsIsOnlyANote) {
    const Bench bench = fitted(smallMlp()).set("fc1", "result", "u<16,4,RND,SAT>");
    EXPECT_TRUE(has(bench, Kind::Saturation));
    EXPECT_TRUE(isCalm(bench)) << describe(bench);
}

TEST(Findings, UnscaledInputs) {
    Bench bench{Chain({8}).dense("fc", 4).finish()};
    bench.inputs = normalInputs(bench.model, 100, 200);
    bench.fit().set("x", "result", "<16,6>");
    expectFoundAndFixed(bench, Kind::InputRange, "x", "result");
    EXPECT_THAT(bench.findings().front().message, HasSubstr("<16,6> holds -32 to 32"));
}

TEST(Findings, WeightsThatAreClippedOrFlushed) {
    expectFoundAndFixed(fitted(smallMlp()).set("fc1", "weight", "<12,-1,RND,SAT>"), Kind::WeightsClipped, "fc1",
                        "weight");
    expectFoundAndFixed(fitted(smallMlp()).set("fc2", "weight", "<7,6,RND,SAT>"), Kind::WeightsFlushed, "fc2",
                        "weight");
}

TEST(Findings, CoarseValuesAndAccumulators) {
    expectFoundAndFixed(fitted(smallMlp()).set("fc1", "result", "<6,5>"), Kind::CoarseType, "fc1", "result");
    expectFoundAndFixed(fitted(smallMlp()).set("fc2", "accum", "<10,6>"), Kind::CoarseType, "fc2", "accum");
}

TEST(Findings, TablesThatAreTooCoarseOrTooShort) {
    expectFoundAndFixed(activationOf(Function::Tanh, 1).set("f", "table_size", "16"), Kind::TableCoarse, "f", "table");
    expectFoundAndFixed(activationOf(Function::Tanh, 1).set("f", "table_size", "16").set("f", "table_form", "covering"),
                        Kind::TableCoarse, "f", "table");
    expectFoundAndFixed(activationOf(Function::Softplus, 10).set("f", "table_form", "hls4ml"), Kind::TableShort, "f",
                        "table");
}

TEST(Findings, SoftmaxRowsThatDoNotSumToOne) {
    Bench bench = activationOf(Function::Softmax, 2);
    EXPECT_FALSE(has(bench, Kind::SoftmaxSum));
    for (const char* knob : {"exp_table", "inv_table", "inv_inp"}) {
        bench.set("f", knob, "<18,8,RND,SAT>");
    }
    EXPECT_TRUE(has(bench, Kind::SoftmaxSum));
    expectFoundAndFixed(bench, Kind::TableCoarse, "f", "inv_table");
}

TEST(Findings, ConstantAndTiedOutputsRankAfterTheirCause) {
    const Bench dead = fitted(smallMlp()).set("fc2", "activation.result", "u<4,12>");
    EXPECT_TRUE(has(dead, Kind::ConstantOutput));
    expectFoundAndFixed(dead, Kind::CoarseType, "fc2", "activation.result");
    const Bench tied = fitted(smallMlp()).set("out", "activation.result", "u<2,0,RND,SAT>");
    EXPECT_TRUE(has(tied, Kind::TiedOutput));
    EXPECT_FALSE(has(tied, Kind::ConstantOutput));
}

TEST(Findings, UnusedIntegerBitsCanGoWithoutChangingABit) {
    Bench bench = fitted(smallMlp()).set("fc1", "result", "<24,12>");
    const std::vector<Finding> findings = bench.findings();
    const auto unused = std::ranges::find(findings, Kind::UnusedBits, &Finding::kind);
    ASSERT_NE(unused, findings.end());
    const double before = bench.error();
    bench.design = unused->fix->appliedTo(bench.design);
    EXPECT_LE(bench.typeOf("fc1", "result").width, 17);
    EXPECT_EQ(bench.error(), before);
}

/// Takes integer or fractional bits off a random type until the output is off by a tenth. Gives its layer if it is.
std::optional<int> plantFault(Bench& bench, std::mt19937& random) {
    const Trace sound = bench.trace();
    const TypeTrace& victim = sound.types[random() % sound.types.size()];
    FixedType type = victim.type;
    type.rounding = random() % 2 == 0 ? Rounding::Trn : Rounding::Rnd;
    type.overflow = random() % 2 == 0 ? Overflow::Wrap : Overflow::Sat;
    const bool losesRange = random() % 2 == 0;
    while (--type.width > 1) {
        type.integer -= losesRange ? 1 : 0;
        bench.set(bench.model.layers[victim.key.layer].name, victim.key.knob, toString(type));
        if (bench.error() > 0.1) {
            return victim.key.layer;
        }
    }
    return std::nullopt;
}

TEST(Findings, TheTopOneNamesTheLayerOfAPlantedFault) {
    constexpr int designs = 150;
    std::mt19937 random(7);
    int named = 0;
    std::string misses;
    for (int planted = 0; planted < designs;) {
        const auto seed = static_cast<unsigned>(random());
        Bench bench{std::array{smallMlp, smallCnn, smallLstm}[planted % 3](seed)};
        if (const auto layer = plantFault(bench.fit(), random)) {
            ++planted;
            const std::vector<Finding> findings = bench.findings();
            const bool isNamed = !findings.empty() && findings.front().layer == *layer;
            named += isNamed ? 1 : 0;
            misses += isNamed ? "" : "planted in " + bench.model.layers[*layer].name + ":\n" + describe(bench);
        }
    }
    RecordProperty("named", named);
    EXPECT_GE(named, 0.95 * designs) << misses;
}

} // namespace
} // namespace lutra::testing
