#include "core/run/metrics/label_matching.hpp"

#include "core/base/text.hpp"
#include "core/compile/lower/lower.hpp"
#include "core/model/model_builder.hpp"
#include "core/read/data/array_files.hpp"
#include "core/run/emulator/emulator.hpp"
#include "core/run/metrics/metrics.hpp"
#include "core/run/reference/reference.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <random>

namespace lutra::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using Names = std::vector<std::string>;

/// Output j is gains[j] times input j + shift.
Model copyingModel(int inputs, const std::vector<double>& gains, int shift = 0, Function end = Function::Linear) {
    const auto outputs = static_cast<int>(gains.size());
    std::vector<double> kernel(inputs * gains.size());
    for (int j = 0; j < outputs; ++j) {
        kernel[(j + shift) % inputs * outputs + j] = gains[j];
    }
    ModelBuilder builder("copy", Framework::Keras3);
    const Operand in = builder.add({.name = "in", .operation = layers::Input{{inputs}}});
    const Operand out =
        builder.add({"out", "Dense", layers::Dense{{Tensor({inputs, outputs}, kernel)}}, {in}, Activation::of(end)});
    return std::move(builder).finish({out});
}

class LabelMatching : public ::testing::Test {
protected:
    /// Normal noise, to which a sample of class c adds `lift` at input `first + c`.
    void draw(int width, const std::vector<int>& sizes, double lift, int first = 0) {
        std::normal_distribution<double> normal;
        classes.clear();
        for (std::size_t index = 0; index < sizes.size(); ++index) {
            classes.insert(classes.end(), sizes[index], static_cast<int>(index));
        }
        std::shuffle(classes.begin(), classes.end(), random);
        values.clear();
        for (const int index : classes) {
            for (int i = 0; i < width; ++i) {
                values.push_back(normal(random) + (i == (first + index) % width ? lift : 0));
            }
        }
        writeNpy(folder / "x.npy", Array({width}, values));
    }

    std::string column(const Names& names) const {
        std::string text = "label\n";
        for (const int index : classes) {
            text += names[index] + '\n';
        }
        return text;
    }

    /// As pandas.get_dummies writes it.
    std::string dummies(const Names& names, const std::string& prefix = "") const {
        Names sorted = names;
        std::ranges::sort(sorted);
        std::string text = prefix + join(sorted, ',' + prefix) + '\n';
        for (const int index : classes) {
            for (const std::string& name : sorted) {
                text += std::string(name == names[index] ? "True" : "False") + (name == sorted.back() ? '\n' : ',');
            }
        }
        return text;
    }

    DataSet load(const Model& model, const std::string& labels, const Names& listed = {}) const {
        return loadDataSet({.inputs = {{folder / "x.npy"}},
                            .labels = ArraySource{folder.write("y.csv", labels)},
                            .classNames = listed},
                           model);
    }

    static std::vector<int> indicesOf(const DataSet& data) {
        return {data.labels->indices().begin(), data.labels->indices().end()};
    }

    /// By counting pairs.
    double aucOf(int signal, const std::vector<double>& scores) const {
        double wins = 0;
        double pairs = 0;
        for (std::size_t i = 0; i < scores.size(); ++i) {
            for (std::size_t j = 0; j < scores.size() && classes[i] == signal; ++j) {
                pairs += classes[j] == 0 ? 1 : 0;
                wins += classes[j] != 0 || scores[i] < scores[j] ? 0 : scores[i] == scores[j] ? 0.5 : 1;
            }
        }
        return wins / pairs;
    }

    const Names jets{"g", "q", "W", "Z", "t"};
    const Model tagger = copyingModel(6, {1, 1, 1, 1, 1}, 0, Function::Softmax);
    /// It cannot reconstruct inputs 6 and 7.
    const Model autoencoder = copyingModel(8, {1, 1, 1, 1, 1, 1, 0, 0});
    ScratchFolder folder;
    std::mt19937 random{1};
    std::vector<int> classes;
    std::vector<double> values;
};

TEST_F(LabelMatching, NamesInAnyOrderFindTheirScores) {
    Names names = jets;
    for (int trial = 0; trial < 20; ++trial) {
        std::shuffle(names.begin(), names.end(), random);
        // Even a weak model, and classes of unequal size.
        draw(6, {300, 40, 100, 25, 60}, trial % 2 == 0 ? 1 : 4);
        for (const std::string& labels : {column(names), dummies(names)}) {
            const DataSet data = load(tagger, labels);
            EXPECT_EQ(data.labels->names, names);
            EXPECT_EQ(indicesOf(data), classes);
        }
    }
}

TEST_F(LabelMatching, OneClearSampleOfEachClassIsEnough) {
    draw(6, {1, 1, 1, 1, 1}, 20);
    EXPECT_EQ(load(tagger, column(jets)).labels->names, jets);
}

TEST_F(LabelMatching, ASingleScoreShowsWhichNameItIsOf) {
    draw(2, {50, 50}, 3, 1);
    const Model model = copyingModel(2, {1}, 0, Function::Sigmoid);
    for (const Names& names : {Names{"qcd", "higgs"}, Names{"a", "b"}, Names{"signal", "background"}}) {
        EXPECT_EQ(load(model, column(names)).labels->names, names);
    }
}

TEST_F(LabelMatching, LetterCaseTellsClassesApartOnlyIfTheModelDoes) {
    draw(6, {20, 20, 20, 20, 20}, 5);
    std::string mixed = column({"gluon", "quark", "Électron", "Z", "top"});
    mixed.replace(mixed.find("top"), 3, "TOP");
    mixed.replace(mixed.find("Électron"), std::string("Électron").size(), "e\u0301lectron");
    EXPECT_THAT(load(tagger, mixed).labels->names, ElementsAre("gluon", "quark", "Électron", "Z", "top"));
    EXPECT_EQ(indicesOf(load(tagger, mixed, {"Gluon", "Quark", "électron", "z", "Top"})), classes);
    const Names letters{"b", "B", "c", "a", "A"};
    EXPECT_EQ(load(tagger, column(letters)).labels->names, letters);
    EXPECT_EQ(indicesOf(load(tagger, column(letters), letters)), classes);
}

TEST_F(LabelMatching, ListedClassesOrderEveryFormOfLabels) {
    draw(6, {20, 20, 20, 20, 20}, 0);
    for (const std::string& labels : {column(jets), dummies(jets), dummies(jets, "flavour_"),
                                      column({"0", "1", "2", "3", "4"}), dummies({"a", "b", "c", "d", "e"})}) {
        const DataSet data = load(tagger, labels, jets);
        EXPECT_EQ(data.labels->names, jets);
        EXPECT_EQ(indicesOf(data), classes) << labels;
    }
    const Names codes{"21", "1", "24", "23", "-6"};
    EXPECT_EQ(indicesOf(load(tagger, column(codes), codes)), classes);
    EXPECT_THAT(errorOf([&] { load(tagger, dummies(jets), {"g", "q", "W", "Z", "top"}); }),
                HasSubstr("column 5 ('t') is not one of the classes"));

    draw(6, {20, 20, 20, 20}, 0);
    EXPECT_EQ(indicesOf(load(tagger, dummies({"g", "q", "W", "Z"}), jets)), classes);
}

TEST_F(LabelMatching, AListThatDoesNotFitIsFollowedButNotSearchedOn) {
    draw(6, {50, 50, 50, 50, 50}, 3);
    const DataSet right = load(tagger, column(jets), jets);
    const std::vector<Array> outputs = runFloat(lowerExactly(tagger), right.inputs);
    EXPECT_THAT(right.notices, Not(Contains(HasSubstr("order"))));
    EXPECT_EQ(errorOf([&] { requireMeaningfulLabels(right, outputs); }), "(no error)");

    const DataSet wrong = load(tagger, column(jets), {"g", "q", "t", "W", "Z"});
    EXPECT_THAT(wrong.labels->names, ElementsAre("g", "q", "t", "W", "Z"));
    EXPECT_THAT(wrong.notices, Contains(HasSubstr("--classes g,q,W,Z,t")));
    EXPECT_THAT(errorOf([&] { requireMeaningfulLabels(wrong, outputs); }), HasSubstr("--classes g,q,W,Z,t"));
}

TEST_F(LabelMatching, LuckIsNotTakenForAnOrder) {
    for (int trial = 0; trial < 10; ++trial) {
        draw(6, {30, 30, 30, 30, 30}, 0);
        const DataSet data = load(tagger, column(jets));
        EXPECT_THAT(data.labels->names, ElementsAre("W", "Z", "g", "q", "t"));
        EXPECT_THAT(errorOf([&] { requireMeaningfulLabels(data, runFloat(lowerExactly(tagger), data.inputs)); }),
                    HasSubstr("no better than chance"));
    }
}

TEST_F(LabelMatching, AnAutoencoderGetsAScoreForEachSignal) {
    draw(8, {200, 40, 30}, 2, 5);
    std::vector<double> errors;
    for (std::size_t row = 0; row < classes.size(); ++row) {
        errors.push_back(std::pow(values[8 * row + 6], 2) + std::pow(values[8 * row + 7], 2));
    }
    const Names named{"soft", "a4l", "lq"};
    const std::pair<std::string, Names> forms[] = {
        {column({"0", "1", "2"}), {}}, {column({"0", "25", "1000022"}), {}},      {column({"0", "1", "2"}), named},
        {column(named), {}},           {column({"QCD", "A", "B"}), {}},           {dummies(named), {}},
        {dummies(named), named},       {column({"3", "1", "2"}), {"3", "1", "2"}}};
    for (const auto& [labels, listed] : forms) {
        const DataSet data = load(autoencoder, labels, listed);
        ASSERT_EQ(indicesOf(data), classes) << labels;
        const std::vector<Array> outputs = runFloat(lowerExactly(autoencoder), data.inputs);
        const Scores scores = computeScores(data, outputs, outputs, {.intervals = true});
        EXPECT_FALSE(scores.contains("auc") || scores.contains("accuracy") || scores.contains("agreement"));
        const Score& auc = scores.at("anomaly_auc_mse");
        EXPECT_THAT(auc.perClass, ElementsAre(::testing::IsNan(), ::testing::DoubleEq(aucOf(1, errors)),
                                              ::testing::DoubleEq(aucOf(2, errors))));
        EXPECT_DOUBLE_EQ(auc.value, (aucOf(1, errors) + aucOf(2, errors)) / 2);
        EXPECT_EQ(auc.influence->size(), classes.size());
        EXPECT_EQ(rocCurves(data, outputs).size(), 4);
    }
}

TEST_F(LabelMatching, ASingleScoreIsRankedAgainstTheBackgroundForEachSignal) {
    draw(1, {200, 40, 30}, 0);
    for (std::size_t row = 0; row < classes.size(); ++row) {
        values[row] += 1.5 * classes[row];
    }
    writeNpy(folder / "x.npy", Array({1}, values));
    const Model scorer = copyingModel(1, {4});
    for (const Names& names : {Names{"0", "1", "2"}, Names{"0", "25", "1000022"}, Names{"soft", "a4l", "lq"}}) {
        const DataSet data = load(scorer, column(names));
        const std::vector<Array> outputs = runFloat(lowerExactly(scorer), data.inputs);
        EXPECT_EQ(metricsFor(data).front()->id, "anomaly_auc");
        EXPECT_THAT(computeScores(data, outputs, outputs).at("anomaly_auc").perClass,
                    ElementsAre(::testing::IsNan(), ::testing::DoubleEq(aucOf(1, values)),
                                ::testing::DoubleEq(aucOf(2, values))));
    }
}

TEST_F(LabelMatching, WholeNumbersThatASingleOutputComesCloseToAreItsTargets) {
    draw(1, {50, 50, 50, 50}, 0);
    for (std::size_t row = 0; row < classes.size(); ++row) {
        values[row] = classes[row] + values[row] / 3;
    }
    writeNpy(folder / "x.npy", Array({1}, values));
    EXPECT_EQ(metricsFor(load(copyingModel(1, {1}), column({"0", "1", "2", "3"}))).front()->id, "mse");
}

TEST_F(LabelMatching, OfTwoNamesTheBackgroundIsTheOneThatIsReconstructed) {
    draw(8, {40, 60}, 3, 5);
    EXPECT_THAT(load(autoencoder, column({"good", "bad"})).labels->names, ElementsAre("good", "bad"));
}

TEST_F(LabelMatching, TheOutputsTellAnAutoencoderFromAClassifierOfItsShape) {
    const std::string numbers[] = {"0", "1", "2", "3"};
    const Names names(std::begin(numbers), std::end(numbers));
    for (const std::vector<int>& sizes : {std::vector{40, 40, 40, 40}, std::vector{40, 40, 40}}) {
        draw(4, sizes, 3, 1);
        EXPECT_EQ(load(copyingModel(4, {2, 2, 2, 2}, 1), column(names)).labels->kind, Labels::Kind::Classes);
        EXPECT_EQ(load(copyingModel(4, {1, 1, 0.9, 0.8}), column(names)).labels->kind, Labels::Kind::Anomalies);
    }
}

TEST_F(LabelMatching, AModelThatPassesItsPortOnFindsNoAnomalies) {
    draw(4, {50, 50}, 3);
    const Model copier = copyingModel(4, {1, 1, 1, 1});
    const DataSet data = load(copier, column({"0", "1"}));
    for (const char* port : {"<6,2>", "<6,2,AP_RND,AP_SAT>", "ap_ufixed<4,2,AP_RND_CONV,AP_SAT_ZERO>"}) {
        Design design;
        design.set(Scope::layer("in"), knobs::result, parseFixedType(port));
        const Plan plan = compile(copier, design);
        const std::vector<Array> outputs = emulate(plan, data.inputs);
        EXPECT_EQ(computeScores(asReceivedBy(plan, data), outputs, outputs).at("anomaly_auc_mae").value, 0.5) << port;
    }
}

TEST_F(LabelMatching, TheAnomalyScoreIsOfTheValuesAtThePort) {
    draw(8, {100, 100}, 6, 5);
    const FixedType port{6, 2};
    Design design;
    design.set(Scope::layer("in"), knobs::result, port);
    const Plan plan = compile(autoencoder, design);
    std::vector<double> errors;
    for (std::size_t row = 0; row < classes.size(); ++row) {
        const auto atPort = [&](int i) {
            return std::floor(16 * (values[8 * row + i] - 4 * std::floor((values[8 * row + i] + 2) / 4))) / 16;
        };
        errors.push_back(std::pow(atPort(6), 2) + std::pow(atPort(7), 2));
    }
    DataSource source{.inputs = {{folder / "x.npy"}}, .labels = ArraySource{folder.write("y.csv", column({"0", "1"}))}};
    for (const auto& targets : {std::optional<ArraySource>(), std::optional(source.inputs[0])}) {
        source.targets = targets;
        const DataSet data = loadDataSet(source, autoencoder);
        const std::vector<Array> exact = runFloat(lowerExactly(autoencoder), data.inputs);
        EXPECT_GT(computeScores(data, exact, exact).at("anomaly_auc_mse").value, 0.99);
        const Scores fixed = computeScores(asReceivedBy(plan, data), emulate(plan, data.inputs), exact);
        EXPECT_DOUBLE_EQ(fixed.at("anomaly_auc_mse").value, aucOf(1, errors));
        EXPECT_LT(fixed.at("anomaly_auc_mse").value, 0.8);
    }
}

} // namespace
} // namespace lutra::testing
