#include "core/read/data/array_files.hpp"
#include "core/read/data/joined_arrays.hpp"
#include "core/read/data/several_files.hpp"
#include "core/read/data/truth.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"
#include "tests/support/plain_models.hpp"

#include <gmock/gmock.h>

#include <numeric>

namespace lutra::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class SeveralFiles : public ::testing::Test {
protected:
    DataSet load(const PartLists& lists) const {
        const SamplesAndTruth read = readSamples(withParts({}, partsFrom(lists, model)), model);
        return withTruth(read.samples, model, read.truth);
    }
    std::string refusal(const PartLists& lists) const {
        return errorOf([&] { load(lists); });
    }

    ScratchFolder folder;
    Model model = modelOfShapes({2}, {1}, Function::Sigmoid);
    std::filesystem::path qcd = folder.write("qcd.csv", "pt,eta,kind,w\n1,2,0,0.5\n3,4,1,-1\n");
    std::filesystem::path top = folder.write("top.csv", "w,kind,eta,pt\n2,1,6,5\n");
};

TEST_F(SeveralFiles, OfAnyFormatsFollowOneAnotherWithALabelAndAWeightEach) {
    writeNpy(folder / "more.npy", Array({2}, {7, 8}));
    const DataSet data = load({.inputs = {{top, "pt,eta"}, {qcd}, {folder / "more.npy"}},
                               .fileLabels = {"signal", "background", "signal"},
                               .fileWeights = {0.25, 1, 3}});
    EXPECT_THAT(data.inputs[0].toVector(), ElementsAre(5, 6, 1, 2, 3, 4, 7, 8));
    EXPECT_THAT(data.labels->names, ElementsAre("background", "signal"));
    EXPECT_THAT(data.labels->classes.toVector(), ElementsAre(1, 0, 0, 1));
    EXPECT_THAT(data.eventWeights->toVector(), ElementsAre(0.25, 1, 1, 3));
}

TEST_F(SeveralFiles, EachGiveTheColumnsThatAreNamedInTheFirst) {
    const DataSet data = load({.inputs = {{qcd, "pt,eta"}, {top}},
                               .labels = {{qcd, "kind"}},
                               .eventWeights = {{qcd, "w"}},
                               .fileWeights = {2, 10}});
    EXPECT_THAT(data.labels->classes.toVector(), ElementsAre(0, 1, 1));
    EXPECT_THAT(data.eventWeights->toVector(), ElementsAre(1, -2, 20));
}

TEST_F(SeveralFiles, MayHaveTheirLabelsInFilesOfTheirOwn) {
    const DataSet data =
        load({.inputs = {{qcd, "pt,eta"}, {top}},
              .labels = {{folder.write("a.txt", "kind\nqcd\ntop\n")}, {folder.write("b.txt", "kind\nqcd\n")}}});
    EXPECT_THAT(data.labels->classes.toVector(), ElementsAre(0, 1, 0));
    EXPECT_FALSE(data.eventWeights);
}

TEST_F(SeveralFiles, ThatMatchAPatternShareItsLabel) {
    folder.write("qcd2.csv", "pt,eta\n9,9\n");
    const DataSet data = load({.inputs = {{folder / "qcd*.csv", "pt,eta"}, {top}}, .fileLabels = {"0", "1"}});
    EXPECT_THAT(data.inputs[0].toVector(), ElementsAre(1, 2, 3, 4, 9, 9, 5, 6));
    EXPECT_THAT(data.labels->classes.toVector(), ElementsAre(0, 0, 0, 1));
}

TEST_F(SeveralFiles, ThatDisagreeAreRefusedByName) {
    const std::vector<ArraySource> both{{qcd, "pt,eta"}, {top}};
    EXPECT_THAT(refusal({.inputs = {{qcd, "1-2"}, {top}}}), HasSubstr("top.csv: it has the column 'w' where"));
    EXPECT_THAT(refusal({.inputs = both, .fileLabels = {"0"}}),
                HasSubstr("2 file(s), but file labels are given for 1"));
    EXPECT_THAT(refusal({.inputs = both, .fileLabels = {"0", ""}}), HasSubstr("top.csv: it has no labels"));
    EXPECT_THAT(refusal({.inputs = both, .labels = {{qcd, "kind"}}, .fileLabels = {"0", "1"}}), HasSubstr("both"));
    EXPECT_THAT(refusal({.inputs = both, .labels = {{top, "kind"}, {qcd, "kind"}}}),
                HasSubstr("top.csv: it has 1 rows, but the inputs have 2"));
    EXPECT_THAT(refusal({.inputs = {{qcd, "pt,eta"}, {folder.write("bad.csv", "pt,eta\n1,2\n3,nan\n")}}}),
                HasSubstr("bad.csv: line 3"));
}

TEST(JoinedArrays, KeepEveryValueAndLeaveSharedArraysWhole) {
    std::vector<double> counting(1 << 20);
    std::iota(counting.begin(), counting.end(), 0.1);
    const Array kept({4}, counting);
    const auto bytes = std::make_shared<const std::array<std::int8_t, 4>>(std::array<std::int8_t, 4>{1, 2, 3, -4});
    std::vector<Array> arrays{Array({4}, 1, Array::Element::Int8, {bytes, bytes->data()}), kept};
    arrays.emplace_back(Shape{4}, counting);

    const Array all = joined(std::move(arrays));
    EXPECT_THAT(all.slice(0, 1).toVector(), ElementsAre(1, 2, 3, -4));
    EXPECT_TRUE(all.slice(1, kept.samples()).toVector() == counting);
    EXPECT_TRUE(all.slice(1 + kept.samples(), kept.samples()).toVector() == counting);
    EXPECT_TRUE(kept.toVector() == counting);
}

} // namespace
} // namespace lutra::testing
