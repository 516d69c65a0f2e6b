// ROOT and Parquet, through the real uproot and pyarrow. make_tables.py says what the fixtures hold.

#include "core/base/files.hpp"
#include "core/read/data/columns/named_columns.hpp"
#include "core/read/data/preview.hpp"
#include "core/read/data/truth.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"
#include "tests/support/plain_models.hpp"

#include <gmock/gmock.h>

#include <cstdlib>

namespace lutra::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

ColumnTable tableIn(const fs::path& path, const std::string& tree = {}) {
    // Starting Python takes longer than all of these tests' reading.
    static const auto reader = std::make_shared<ColumnReader>();
    return DataFile(path, {}, reader).table(tree);
}

std::vector<ColumnTable> eventsInEachFormat() {
    return {tableIn(fixture("data/ttree.root"), "selected/events"), tableIn(fixture("data/rntuple.root"), "events"),
            tableIn(fixture("data/events.parquet"))};
}

std::vector<double> eventOf(const ColumnTable& table, std::size_t row, const char* columns, const Shape& wanted) {
    return table.read(table.parse(columns), wanted, {}).numbers.slice(row, 1).toVector();
}

std::string refusalOf(const ColumnTable& table, const char* columns, const std::optional<Shape>& wanted) {
    return errorOf([&] { table.read(table.parse(columns), wanted, {}); });
}

TEST(Tables, OfferTheirOtherColumnsAndTheFirstOfEachList) {
    const DataSource source{.inputs = {{fixture("data/ttree.root"), "selected/events:met"}},
                            .more = {{.inputs = {{fixture("data/events.parquet"), "met"}}}}};
    EXPECT_THAT(columnNamesOf(source), ::testing::IsSupersetOf({"met", "weight", "pt[0]"}));
    EXPECT_THAT(readNamedColumn(source, "pt[1]"), ElementsAre(0, 0, 21, 31, 0, 0, 0, 0, 21, 31, 0, 0));
    EXPECT_THAT(errorOf([&] { readNamedColumn(source, "pt"); }), HasSubstr("as in pt[0]"));
}

TEST(Tables, GiveFlatColumnsAndArraysByNamesListsAndRanges) {
    for (const ColumnTable& table : eventsInEachFormat()) {
        SCOPED_TRACE(table.outline().name);
        EXPECT_THAT(eventOf(table, 5, "passed-weight,2,a+b", {5}), ElementsAre(1, 2, 4.5, 5.5, -5));
        EXPECT_THAT(eventOf(table, 1, "event,met", {2}), ElementsAre(1099511627777.0, 1.5));
        EXPECT_THAT(eventOf(table, 4, "grid", {2, 2}), ElementsAre(16, 17, 18, 19));
        EXPECT_EQ(table.read(table.parse("met,label"), {}, {}).numbers.element(), Array::Element::Float32);
    }
}

TEST(Tables, CutAndPadJaggedColumnsToTheModelsSize) {
    for (const ColumnTable& table : eventsInEachFormat()) {
        SCOPED_TRACE(table.outline().name);
        const Sheet sheet = table.read(table.parse("pt"), Shape{2}, {});
        EXPECT_THAT(sheet.numbers.toVector(), ElementsAre(0, 0, 10, 0, 20, 21, 30, 31, 0, 0, 50, 0));
        EXPECT_THAT(sheet.notices, ElementsAre(HasSubstr("1 are cut and 4 padded")));
        EXPECT_THAT(eventOf(table, 2, "met,pt,eta", {7}), ElementsAre(2.5, 20, 21, 0, 20.25, 21.25, 0));
        EXPECT_THAT(eventOf(table, 3, "pt[1],pt+eta[1:3]", {5}), ElementsAre(31, 31, 31.25, 32, 32.25));
    }
}

TEST(Tables, PutListsAlongTheAxisThatHasOnePlaceForEach) {
    const ColumnTable table = tableIn(fixture("data/rntuple.root"), "events");
    EXPECT_THAT(eventOf(table, 2, "jets.pt,jets.eta", {3, 2}), ElementsAre(20, 20.25, 21, 21.25, 0, 0));
    EXPECT_THAT(eventOf(table, 2, "pt,eta", {2, 3}), ElementsAre(20, 21, 0, 20.25, 21.25, 0));
    EXPECT_THAT(refusalOf(table, "pt,eta", Shape{4, 3}), HasSubstr("3 columns of lists"));
    EXPECT_THAT(eventOf(tableIn(fixture("data/events.parquet")), 5, "hits", {3, 2}), ElementsAre(6, 0, 6, 6, 0, 0));
}

TEST(Tables, RefuseWhatCannotBeSamplesWithTheCause) {
    const ColumnTable table = tableIn(fixture("data/events.parquet"));
    EXPECT_THAT(refusalOf(table, "mte", Shape{1}), HasSubstr("did you mean 'met'"));
    EXPECT_THAT(refusalOf(table, "pt,eta", Shape{5}), HasSubstr("no length of the jagged ones"));
    EXPECT_THAT(refusalOf(table, "met,flavour", Shape{2}), HasSubstr("'flavour' holds text"));
    EXPECT_THAT(refusalOf(table, "met[0]", Shape{1}), HasSubstr("holds no lists"));
    EXPECT_THAT(refusalOf(table, "met+pt", Shape{4}), HasSubstr("cannot take turns"));
    EXPECT_THAT(refusalOf(table, "holes", Shape{1}), HasSubstr("row 4 (from 0), column 'holes': a value is missing"));
    EXPECT_THAT(refusalOf(table, "pt", {}), HasSubstr("differ in length; give one, as in pt[:1]"));
    EXPECT_THAT(refusalOf(table, "met*2", Shape{1}), HasSubstr("there is no column 'met*2'"));
}

TEST(Tables, GiveLabelsAndWeightsBesideTheInputs) {
    const Model model = modelOfShapes({2}, {3}, Function::Softmax);
    const fs::path path = fixture("data/events.parquet");
    for (const char* labels : {"label", "onehot", "flavour", ""}) {
        DataSource source{.inputs = {{path, "pt"}}, .labels = ArraySource{path, labels}};
        source.eventWeights = ArraySource{path};
        const SamplesAndTruth read = readSamples(source, model);
        const DataSet data = withTruth(read.samples, model, read.truth);
        EXPECT_THAT(data.labels->classes.toVector(), ElementsAre(0, 1, 2, 0, 1, 2)) << labels;
        EXPECT_THAT(data.eventWeights->toVector(), ElementsAre(-0.5, 0.5, 1.5, 2.5, 3.5, 4.5));
    }
}

TEST(Tables, NeedTheTreesNameOnlyIfThereAreSeveral) {
    EXPECT_EQ(readSheet(fixture("data/rntuple.root"), "pt[:2]").numbers.sampleShape(), Shape{2});
    const DataFile file(fixture("data/ttree.root"));
    EXPECT_EQ(file.select("selected/events;1:pt[:2]").columns, "pt[:2]");
    EXPECT_THAT(errorOf([&] { file.select("events:met"); }),
                HasSubstr("there is no tree 'events'. It holds selected/events, runs"));
}

TEST(Tables, APathIsNeverTakenForAnythingElse) {
    const ScratchFolder folder;
    const fs::path before = fs::current_path();
    fs::current_path(folder.path());
    folder.write("awkward.py", "raise SystemExit(1)");
    fs::create_directory("memory:");
    for (const std::string name : {"memory://it's $(a) *.root:events", "zip::\xff\n.root"}) {
        fs::copy_file(fixture("data/rntuple.root"), name);
        const ArraySource source = parseArraySource(name + ":events:met");
        EXPECT_EQ(readSheet(source.path, source.selector).rows(), 6U);
    }
    fs::current_path(before);
}

TEST(Tables, ThatAreCutShortAreRefusedByName) {
    const ScratchFolder folder;
    for (const std::string name : {"ttree.root", "events.parquet"}) {
        const fs::path path = folder.write(name, readFile(fixture("data/" + name)).substr(0, 900));
        EXPECT_THAT(errorOf([&] { tableIn(path); }), HasSubstr(name + ": it may be damaged or cut short"));
    }
}

TEST(Tables, WithoutTheirPackagesTheMessageSaysHowToGetThem) {
    setenv("LUTRA_PYTHON", "/bin/false", 1);
    const std::string message = errorOf([] { DataFile(fixture("data/ttree.root")); });
    unsetenv("LUTRA_PYTHON");
    EXPECT_THAT(message, HasSubstr("/bin/false -m pip install uproot pyarrow"));
}

TEST(Tables, ReadingCanBeStopped) {
    const ColumnTable table = tableIn(fixture("data/events.parquet"));
    std::stop_source stop;
    stop.request_stop();
    EXPECT_THROW(table.read(table.parse("met"), {}, {.stop = stop.get_token()}), Cancelled);
    EXPECT_THAT(eventOf(table, 0, "met", {1}), ElementsAre(0.5));
}

TEST(Tables, ArePreviewedAsAListOfColumns) {
    const Preview preview = previewOf({fixture("data/ttree.root"), "selected/events:eta,pt[:2]"});
    EXPECT_EQ(preview.arrays.size(), 2U);
    EXPECT_THAT(preview.listed, Contains(PreviewedColumn{"float32[]", "[],  [10],  [20, 21],  [30, 31, 32]"}));
    EXPECT_EQ(preview.selectorFor(preview.chosenColumns), "selected/events:eta,pt");
}

} // namespace
} // namespace lutra::testing
