#include "core/explore/diagnosis/trace_files.hpp"
#include "core/read/data/array_files.hpp"
#include "tests/core/explore/diagnosis/diagnosed.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

#include <gmock/gmock.h>

namespace lutra::testing {
namespace {

using ::testing::HasSubstr;

/// y = 2x for five samples, with types small enough to follow by hand.
Bench doubler() {
    Bench bench{Chain({1}).add("twice", layers::Dense{{Tensor({1, 1}, {2})}}).finish(),
                {Array({1}, {0, 0.125, 1, -1.5, 2.5})}};
    return bench.set("x", "result", "<8,4>").set("twice", "weight", "<4,4>").set("twice", "result", "<4,3>");
}

TEST(Trace, CountsAndDifferencesAreThoseWorkedOutByHand) {
    const Trace trace = doubler().trace({.threshold = 0.3});
    // 0.25 vanishes, and 5 wraps to -3.
    const TypeTrace& result = *trace.findType({1, "result"});
    EXPECT_EQ(result.counts.casts, 5U);
    EXPECT_EQ(result.counts.overflowed, 1U);
    EXPECT_EQ(result.counts.vanished, 1U);
    EXPECT_EQ(result.values.low(), -3);
    EXPECT_EQ(result.values.high(), 5);
    EXPECT_EQ(result.values.inOctave(1), 2U);
    EXPECT_EQ(result.provenLow, -16);
    EXPECT_EQ(result.provenHigh, 15.875);

    const LayerTrace& layer = trace.layers[1];
    EXPECT_EQ(layer.total.largest, 8);
    EXPECT_DOUBLE_EQ(layer.total.rms(), std::sqrt((64 + 0.0625) / 5));
    EXPECT_EQ(layer.total.beyond, 1U);
    EXPECT_EQ(trace.layers[0].total.largest, 0);
    EXPECT_EQ(trace.firstDivergingLayer(), 1);
    EXPECT_EQ(doubler().trace({.threshold = 0.2}).layers[1].total.beyond, 2U);
}

TEST(Trace, TellsALayersOwnErrorFromWhatItInherits) {
    Bench bench{smallMlp()};
    const Trace trace = bench.fit().set("fc1", "activation.result", "u<4,3>").trace();
    EXPECT_NEAR(trace.outputError(), bench.error(), 1e-12);
    EXPECT_GT(trace.layers[1].own.relative(), 0.1);
    EXPECT_GT(trace.layers[2].total.relative(), 0.1);
    EXPECT_LT(trace.layers[2].own.relative(), 0.001);
    EXPECT_NEAR(trace.layers[1].harm, trace.outputError(), 0.3 * trace.outputError());
    EXPECT_EQ(trace.firstDivergingLayer(), 1);
}

TEST(Trace, SeesRecurrentStateAndTableInputs) {
    const Bench bench{smallLstm()};
    const Trace trace = bench.trace();
    EXPECT_EQ(trace.findType({1, "state"})->values.count(), 100U * 10 * 8);
    EXPECT_GT(trace.findType({1, "state"})->values.high(), 1);
    EXPECT_EQ(trace.tables.back().function, TableFunction::Sigmoid);
    EXPECT_EQ(trace.tables.back().inputs.count(), 300U);
}

TEST(Trace, ComparesAFoldedNormalisationWithItsCounterpart) {
    Bench bench{Chain({8}).dense("fc", 8).batchNorm("norm").dense("out", 2).finish()};
    const Trace trace = bench.set("norm", "fold", "yes").fit().trace();
    EXPECT_EQ(trace.layers[1].total.count, 0U);
    EXPECT_GT(trace.layers[1].own.count, 0U);
    EXPECT_EQ(trace.layers[2].total.count, 800U);
    EXPECT_LT(trace.layers[2].total.relative(), 0.001);
}

TEST(Trace, KeepsNoMoreForMoreSamplesAndDoesNotDependOnThreads) {
    Bench bench{smallMlp(), normalInputs(smallMlp(), 20000)};
    bench.set("fc2", "result", "<8,3>");
    const Trace one = bench.trace({}, {.threads = 1});
    const Trace many = bench.trace({}, {.threads = 4});
    EXPECT_LE(one.layers[1].pairs.size(), 8193U);
    EXPECT_EQ(one.findType({2, "result"})->counts, many.findType({2, "result"})->counts);
    EXPECT_NEAR(one.layers[2].harm, many.layers[2].harm, 1e-9);
    const LayerTrace::Pair worst = one.layers[2].pairs.back();
    EXPECT_NEAR(std::abs(worst.fixed - worst.reference), one.layers[2].total.largest, 1e-5);
}

TEST(TraceFiles, HoldEveryLayerAndReadBackAsAReference) {
    const Bench bench{smallCnn()};
    const ScratchFolder folder;
    const Plan plan = compile(bench.model, bench.design);
    writeTraceArrays(folder / "t.npz", bench.model, plan, bench.inputs);
    EXPECT_EQ(readArray(folder / "t.npz", "fixed/out").toVector(), emulate(plan, bench.inputs)[0].toVector());
    EXPECT_EQ(readArray(folder / "t.npz", "float/conv1").sampleShape(), (Shape{10, 10, 4}));

    Notices notices;
    const Trace given = bench.trace({.references = readLayerReferences(folder / "t.npz", bench.model, notices)});
    EXPECT_TRUE(notices.empty());
    EXPECT_TRUE(given.layers[1].usesGivenReference);
    EXPECT_NEAR(given.layers[1].total.rms(), bench.trace().layers[1].total.rms(), 1e-12);
}

TEST(TraceFiles, ManySamplesAreWrittenInPiecesAndLeaveOnlyTheArchive) {
    const Model model = smallCnn();
    const std::vector<Array> inputs = normalInputs(model, 3001);
    const ScratchFolder folder;
    const Plan plan = compile(model, {});
    writeTraceArrays(folder / "t.npz", model, plan, inputs);
    EXPECT_EQ(readArray(folder / "t.npz", "float/x").toVector(), inputs[0].toVector());
    EXPECT_EQ(readArray(folder / "t.npz", "fixed/out").toVector(), emulate(plan, inputs)[0].toVector());

    const std::stop_source stop;
    stop.request_stop();
    EXPECT_THROW(writeTraceArrays(folder / "t.npz", model, plan, normalInputs(model, 5), {.stop = stop.get_token()}),
                 Cancelled);
    EXPECT_EQ(readArray(folder / "t.npz", "float/x").samples(), 3001U);
    EXPECT_EQ(std::ranges::distance(std::filesystem::directory_iterator(folder.path())), 1);
}

TEST(TraceFiles, AFrameworksOutputsTakeThePlaceOfFloat) {
    const Bench bench = doubler();
    const ScratchFolder folder;
    writeNpz(folder / "r.npz", {{"twice", Array({1}, {0, 0, 12})}, {"thrice", Array({1}, {1})}});
    Notices notices;
    const Trace trace = bench.trace({.references = readLayerReferences(folder / "r.npz", bench.model, notices)});
    EXPECT_EQ(trace.samples, 3U);
    EXPECT_EQ(trace.layers[1].total.largest, 10);
    EXPECT_THAT(notices, ::testing::ElementsAre(HasSubstr("no layer named thrice")));
}

TEST(TraceFiles, RefuseAReferenceThatDoesNotFit) {
    const ScratchFolder folder;
    const auto refusalOf = [&](const NamedArray& array) {
        writeNpz(folder / "r.npz", {array});
        Notices notices;
        return errorOf([&] { readLayerReferences(folder / "r.npz", doubler().model, notices); });
    };
    EXPECT_THAT(refusalOf({"twice", Array({2}, {1, 2})}), HasSubstr("r.npz: 'twice' has samples of shape (2"));
    EXPECT_THAT(refusalOf({"other", Array({1}, {1})}), HasSubstr("no array is named after a layer"));
}

} // namespace
} // namespace lutra::testing
