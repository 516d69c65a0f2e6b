#include "core/read/data/truth.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"
#include "tests/support/plain_models.hpp"

#include <gmock/gmock.h>

#include <numeric>

namespace lutra::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

Array zeros(const Shape& shape, std::size_t samples) {
    return {shape, std::vector<double>(samples * elementCount(shape))};
}

std::vector<int> classesOf(const DataSet& data) {
    return {data.labels->indices().begin(), data.labels->indices().end()};
}

DataSet labelled(const Model& model, const Array& labels, const std::optional<Array>& targets = {}) {
    return makeDataSet(model, {zeros(model.inputShapes().front(), labels.samples())}, labels, targets);
}

DataSet readDataSet(const DataSource& source, const Model& model) {
    const auto [samples, truth] = readSamples(source, model);
    return withTruth(samples, model, truth);
}

Model classifier() {
    return modelOfShapes({3}, {3}, Function::Softmax);
}

TEST(Inputs, FlatRowsAndAxesOfLengthOneAreReshaped) {
    const Model model = modelOfShapes({2, 3, 1}, {2});
    for (const Shape& shape : {Shape{6}, Shape{2, 3}, Shape{1, 2, 3}}) {
        EXPECT_EQ(makeDataSet(model, {zeros(shape, 4)}).inputs[0].sampleShape(), (Shape{2, 3, 1}));
    }
}

TEST(Inputs, AShapeThatDoesNotFitIsReported) {
    const Model model = modelOfShapes({2, 3}, {2});
    const auto errorFor = [&](const std::vector<Array>& inputs) {
        return errorOf([&] { makeDataSet(model, inputs); });
    };
    EXPECT_EQ(errorFor({zeros({3, 2}, 4)}), "input 1: its shape is (4, 3, 2), but the model's input 'in' takes samples "
                                            "of shape (2, 3); transpose the axes into the model's order");
    EXPECT_THAT(errorFor({zeros({3}, 2)}), HasSubstr("a single sample also needs a first axis"));
    EXPECT_THAT(errorFor({zeros({6}, 2), zeros({6}, 2)}), HasSubstr("each of its inputs (in), but got 2"));
}

TEST(Inputs, IndicesMustLieInTheirEmbedding) {
    ModelBuilder builder("tokens", Framework::Keras3);
    const Operand ids = builder.add({.name = "ids", .operation = layers::Input{{4}}});
    const Operand out = builder.add({"embed", "Embedding", layers::Embedding{{Tensor::filled({7, 2}, 1)}}, {ids}});
    const Model model = std::move(builder).finish({out});

    const std::vector<double> drawn = readDataSet({}, model).inputs[0].toVector();
    EXPECT_THAT(std::set(drawn.begin(), drawn.end()), ElementsAre(0, 1, 2, 3, 4, 5, 6));
    EXPECT_THAT(errorOf([&] { makeDataSet(model, {Array({4}, {0, 1, 7, 2})}); }), HasSubstr("7 is no index"));
}

TEST(Inputs, RandomOnesAreSeededAndStandardNormal) {
    const Model model = classifier();
    const Array array = randomInputs(model, {.samples = 10000, .seed = 3})[0];
    EXPECT_EQ(array.hash(), randomInputs(model, {.samples = 10000, .seed = 3})[0].hash());
    EXPECT_NE(array.hash(), randomInputs(model, {.samples = 10000, .seed = 4})[0].hash());
    const std::vector<double> values = array.toVector();
    EXPECT_NEAR(std::accumulate(values.begin(), values.end(), 0.0) / 30000, 0, 0.02);
    EXPECT_NEAR(std::inner_product(values.begin(), values.end(), values.begin(), 0.0) / 30000, 1, 0.03);
    EXPECT_EQ(readDataSet({}, model).classAxis, 0);
}

TEST(Labels, OneHotRowsAndIndicesAreTheSameData) {
    const DataSet oneHot = labelled(classifier(), Array({3}, {0, 0, 1, 1, 0, 0, 0, 1, 0}));
    EXPECT_THAT(classesOf(oneHot), ElementsAre(2, 0, 1));
    EXPECT_EQ(oneHot.hash(), labelled(classifier(), Array({}, {2, 0, 1})).hash());
    EXPECT_NE(oneHot.hash(), labelled(classifier(), Array({}, {2, 1, 0})).hash());
}

TEST(Labels, ASingleScoreTellsTwoClassesApart) {
    const Model model = modelOfShapes({3}, {1}, Function::Sigmoid);
    for (const Array& labels : {Array({}, {1, 0}), Array({1}, {1, -1}), Array({2}, {0, 1, 1, 0})}) {
        EXPECT_THAT(classesOf(labelled(model, labels)), ElementsAre(1, 0));
    }
}

TEST(Labels, OtherNumbersAreRegressionTargets) {
    const DataSet data = labelled(modelOfShapes({3}, {1}), Array({}, {3, 12}));
    EXPECT_FALSE(data.labels);
    EXPECT_FALSE(data.classAxis);
    EXPECT_THAT(data.targets->toVector(), ElementsAre(3, 12));
    EXPECT_THAT(data.notices, ElementsAre(HasSubstr("regression targets")));
}

TEST(Labels, MarkAnomaliesForAnAutoencoder) {
    const Array inputs({4}, {1, 2, 3, 4, 5, 6, 7, 8});
    const DataSet data = makeDataSet(modelOfShapes({4}, {2, 2, 1}), {inputs}, Array({}, {0, 1}));
    EXPECT_EQ(data.labels->kind, Labels::Kind::Anomalies);
    EXPECT_EQ(data.targets->toVector(), inputs.toVector());
    EXPECT_EQ(labelled(modelOfShapes({4}, {3}), Array({}, {0, 1}), zeros({3}, 2)).labels->kind,
              Labels::Kind::Anomalies);
    EXPECT_EQ(labelled(classifier(), Array({}, {0, 1})).labels->kind, Labels::Kind::Classes);
}

TEST(Labels, OfPixelsMayBeIndicesOneHotOrAMask) {
    const Model model = modelOfShapes({5}, {2, 1, 3}, Function::Softmax);
    EXPECT_THAT(classesOf(labelled(model, Array({2, 1}, {2, 255}))), ElementsAre(2, Labels::unlabelled));
    EXPECT_THAT(classesOf(labelled(model, Array({2, 1, 3}, {0, 0, 1, 0, 1, 0}))), ElementsAre(2, 1));
    const DataSet mask = labelled(modelOfShapes({5}, {2, 2, 1}, Function::Sigmoid), Array({2, 2}, {0, 1, 1, 0}));
    EXPECT_EQ(mask.labels->kind, Labels::Kind::Pixels);
    EXPECT_THAT(classesOf(mask), ElementsAre(0, 1, 1, 0));
}

TEST(Labels, FaultsAreReported) {
    const auto errorFor = [](const Array& labels) {
        return errorOf([&] { makeDataSet(classifier(), {zeros({3}, 2)}, labels); });
    };
    EXPECT_EQ(errorFor(Array({}, {0, 1, 2})), "labels: it has 3 rows, but the inputs have 2 samples");
    EXPECT_THAT(errorFor(Array({}, {1, 3})), HasSubstr("row 1 (from 0): 3 is not a class"));
    EXPECT_THAT(errorFor(Array({}, {0.5, 1})), HasSubstr("0.5 is not a class"));
    EXPECT_THAT(errorFor(Array({3}, {0, 1, 0, 0, 0, 0})), HasSubstr("row 1 (from 0) has 0 ones"));
    EXPECT_THAT(errorFor(zeros({4}, 2)), HasSubstr("labels of shape (2, 4) do not fit"));
}

TEST(Labels, AnAbsentClassIsSaid) {
    EXPECT_THAT(labelled(classifier(), Array({}, {0, 2})).notices, ElementsAre(HasSubstr("class 1 is absent")));
}

TEST(DataSets, SubsetsKeepRowsTogether) {
    const DataSet data = makeDataSet(modelOfShapes({1}, {3}), {Array({1}, {10, 11, 12})}, Array({}, {2, 0, 1}));
    const DataSet taken = data.taken(std::vector<std::size_t>{2, 0});
    EXPECT_THAT(taken.inputs[0].toVector(), ElementsAre(12, 10));
    EXPECT_THAT(classesOf(taken), ElementsAre(1, 2));
    EXPECT_THAT(classesOf(data.slice(1, 5)), ElementsAre(0, 1));
}

class Sources : public ::testing::Test {
protected:
    DataSet load(const std::string& input, const std::string& labels, std::vector<std::string> classes = {}) const {
        return readDataSet({.inputs = {parseArraySource(input)},
                            .labels = labels.empty() ? std::nullopt : std::optional(parseArraySource(labels)),
                            .classNames = std::move(classes)},
                           classifier());
    }
    std::string file(const char* name, std::string_view text) const { return folder_.write(name, text).string(); }

private:
    ScratchFolder folder_;
};

TEST_F(Sources, LabelsMayBeAColumnOfTheInputFile) {
    const std::string path = file("a:b.csv", ",kind,a,b,c\n0,w,1,2,3\n1,g,4,5,6\n2,q,7,8,9\n");
    for (const auto& [input, labels] :
         {std::pair(path, path + ":kind"), std::pair(path + ":a-c", path + ":2"), std::pair(path, path)}) {
        const DataSet data = load(input, labels);
        EXPECT_THAT(data.inputs[0].toVector(), ElementsAre(1, 2, 3, 4, 5, 6, 7, 8, 9));
        EXPECT_THAT(classesOf(data), ElementsAre(2, 0, 1));
        EXPECT_THAT(data.labels->names, ElementsAre("g", "q", "w"));
    }
    EXPECT_THAT(load(path, "").notices, Contains(HasSubstr("column 2 ('kind') was left out")));
}

TEST_F(Sources, SurplusWordsAreLeftOutAndTheOrderIsSaid) {
    const DataSet data = load(file("x.csv", "c,note,a,b,label\n1,good,2,3,0\n4,poor,5,6,1\n"), "");
    EXPECT_THAT(data.inputs[0].toVector(), ElementsAre(1, 2, 3, 4, 5, 6));
    EXPECT_THAT(data.notices, ElementsAre(HasSubstr("('note') was left out"), HasSubstr("('label') was left out"),
                                          HasSubstr("in the file's order: c, a, b")));
}

TEST_F(Sources, ColumnsAreNotGuessed) {
    const std::string path = file("x.csv", "1,2,3,0\n4,5,6,1\n");
    EXPECT_THAT(errorOf([&] { load(path, ""); }), HasSubstr("choose the columns"));
    EXPECT_THAT(errorOf([&] { load(path, path); }), HasSubstr("name the columns of the labels"));
    EXPECT_THAT(classesOf(load(path, path + ":4")), ElementsAre(0, 1));
    EXPECT_THAT(errorOf([&] { load(file("named.csv", "w,a,b,c\n9,1,2,3\n9,4,5,6\n"), ""); }),
                HasSubstr("choose 3 of the columns w, a, b, c"));
}

TEST_F(Sources, ClassNamesFollowTheGivenOrder) {
    const std::string inputs = file("x.dat", "1 2 3\n4 5 6\n");
    const std::string labels = file("y.txt", "Flavour\nw\ng\n");
    EXPECT_THAT(classesOf(load(inputs, labels, {"w", "q", "g"})), ElementsAre(0, 2));
    EXPECT_THAT(errorOf([&] { load(inputs, labels); }), HasSubstr("name 2 classes (g, w), but the model tells 3"));
    EXPECT_THAT(errorOf([&] { load(inputs, labels, {"w", "q", "t"}); }), HasSubstr("line 3: 'g' is not one of"));
    EXPECT_THAT(errorOf([&] { load(inputs, labels, {"w", "g"}); }), HasSubstr("needs 3 different class names"));
}

TEST_F(Sources, OneHotColumnsNameTheClasses) {
    const DataSet data = load(file("x.dat", "1 2 3\n4 5 6\n"), file("y.csv", ",g,q,t\n0,False,True,False\n1,1,0,0\n"));
    EXPECT_THAT(data.labels->names, ElementsAre("g", "q", "t"));
    EXPECT_THAT(classesOf(data), ElementsAre(1, 0));
}

TEST_F(Sources, AnArrayIsTakenOnlyIfNoOtherSuits) {
    const std::string npz = fixture("data/jets.npz").string();
    const std::string hdf5 = fixture("data/jets.h5").string();
    EXPECT_EQ(load(npz, npz).hash(), load(hdf5 + ":test/packed", hdf5 + ":names").hash());
    EXPECT_THAT(load(npz, npz).notices, Contains(HasSubstr("jets.npz:y is the only array that suits the labels")));
    EXPECT_THAT(errorOf([&] { load(hdf5, ""); }), HasSubstr("several arrays could be the input"));
}

} // namespace
} // namespace lutra::testing
