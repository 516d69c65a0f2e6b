#include "core/base/files.hpp"
#include "core/read/data/array_files.hpp"
#include "core/read/data/data_source.hpp"
#include "core/run/metrics/metrics.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"
#include "tests/support/plain_models.hpp"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <cmath>
#include <random>

namespace lutra::testing {
namespace {

using ::testing::HasSubstr;

DataSet dataFor(const Array& outputs, const Array& labels, const std::optional<Array>& targets = {}) {
    const Array inputs({1}, std::vector<double>(outputs.samples()));
    return makeDataSet(modelOfShapes({1}, outputs.sampleShape()), {inputs}, labels, targets);
}

Scores scoresOf(const Array& outputs, const Array& labels, const ScoreOptions& options = {}) {
    return computeScores(dataFor(outputs, labels), {outputs}, {outputs}, options);
}

void expectClasses(const std::vector<double>& values, const nlohmann::json& expected) {
    ASSERT_EQ(values.size(), expected.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
        const double wanted = expected[i].is_null() ? std::nan("") : expected[i].get<double>();
        EXPECT_THAT(values[i], ::testing::NanSensitiveDoubleNear(wanted, 1e-9)) << "class " << i;
    }
}

void expectCuts(const std::vector<SignalCuts>& cuts, const nlohmann::json& expected) {
    ASSERT_EQ(cuts.size(), expected.size());
    for (std::size_t i = 0; i < cuts.size(); ++i) {
        for (const auto& [name, cut] : {std::pair("own", cuts[i].own), std::pair("float", cuts[i].atFloatThreshold)}) {
            expectClasses({cut.threshold, cut.background.value, cut.signal.value}, expected[i][name]);
        }
    }
}

TEST(Metrics, EqualScikitLearnUnderHeavyTies) {
    const auto expected = nlohmann::json::parse(readFile(fixture("metrics/expected.json")));
    const ScoreOptions options{.intervals = true};
    std::set<std::string> checked;
    for (const auto& item : expected["cases"].items()) {
        SCOPED_TRACE(item.key());
        const auto array = [&](const char* part) {
            return readArray(fixture("metrics/cases.npz"), item.key() + '/' + part);
        };
        const auto targets = item.key().starts_with("anomalies") ? std::optional(array("targets")) : std::nullopt;
        DataSet data = dataFor(array("fixed"), array("labels"), targets);
        data.workingPoint.share = expected["background_rate"];
        if (item.key().ends_with("weighted")) {
            data.eventWeights = array("weights");
        }
        const Scores fixed = computeScores(data, {array("fixed")}, {array("float")}, options);
        for (const auto& [id, value] : item.value()["scores"].items()) {
            EXPECT_NEAR(fixed.at(id).value, value.get<double>(), 1e-9) << id;
            checked.insert(id);
        }
        const nlohmann::json perClass = item.value().value("per_class", nlohmann::json::object());
        for (const auto& [id, values] : perClass.items()) {
            expectClasses(fixed.at(id).perClass, values);
        }
        if (item.value().contains("cuts")) {
            const Scores exact = computeScores(data, {array("float")}, {array("float")}, options);
            const Scores beside = computeScores(data, {array("fixed")}, {array("float")}, options, {}, exact);
            expectCuts(beside.at("anomaly_efficiency").cuts, item.value()["cuts"]);
        }
        if (item.value().contains("auc_margin")) {
            const Scores exact = computeScores(data, {array("float")}, {array("float")}, options);
            const double margin = *lossOf(metricOf("auc"), exact.at("auc"), fixed.at("auc")).margin;
            // DeLong corrects the variance for each class's size, and Lutra for that of the whole.
            EXPECT_NEAR(margin / item.value()["auc_margin"].get<double>(), 1, 0.005);
        }
    }
    EXPECT_EQ(checked.size(), allMetrics().size());
}

TEST(Metrics, AucCountsEveryPairWhateverTheScaleOfTheScores) {
    std::mt19937 random(1);
    for (const double step : {0.0, 0x1p-1074, 0x1p-40, 0.1, 1.0, 0x1p60, 0x1p1018}) {
        for (const double offset : {0.0, 0x1p53}) {
            std::vector<double> scores;
            std::vector<double> labels;
            for (int i = 0; i < 60; ++i) {
                scores.push_back((static_cast<int>(random() % 41) - 20) * step + offset);
                labels.push_back(i % 3 == 0 ? 1 : 0);
            }
            double wins = 0;
            for (std::size_t i = 0; i < scores.size(); ++i) {
                for (std::size_t j = 0; j < scores.size(); ++j) {
                    const double win = scores[i] == scores[j] ? 0.5 : static_cast<double>(scores[i] > scores[j]);
                    wins += labels[i] > labels[j] ? win : 0;
                }
            }
            EXPECT_EQ(scoresOf(Array({1}, scores), Array({}, labels)).at("auc").value, wins / (20 * 40)) << step;
        }
    }
}

TEST(Metrics, APerfectOrderHasAnAucOfExactlyOneUnderAnyWeights) {
    std::mt19937 random(1);
    std::lognormal_distribution<double> weightOf;
    for (int trial = 0; trial < 20; ++trial) {
        std::vector<double> scores;
        std::vector<double> labels;
        std::vector<double> weights;
        for (int i = 0; i < 200; ++i) {
            scores.push_back(i);
            labels.push_back(i < 120 ? 0 : 1);
            weights.push_back(weightOf(random));
        }
        const std::vector outputs{Array({1}, scores)};
        DataSet data = dataFor(outputs[0], Array({}, labels));
        data.eventWeights = Array({}, weights);
        EXPECT_EQ(computeScores(data, outputs, outputs).at("auc").value, 1) << trial;
    }
}

TEST(Metrics, BackgroundTiedAtTheTopTakesAllEfficiencyButLittleAuc) {
    std::vector<double> scores(200, 0);
    std::vector<double> labels(200, 0);
    std::fill_n(scores.begin(), 102, 1);
    std::fill_n(labels.begin(), 100, 1);
    const auto scoresAt = [&](double rate) {
        const std::vector outputs{Array({1}, scores)};
        DataSet data = dataFor(outputs[0], Array({}, labels));
        data.workingPoint.share = rate;
        return computeScores(data, outputs, outputs);
    };
    EXPECT_DOUBLE_EQ(scoresAt(0.01).at("auc").value, 0.99);
    EXPECT_EQ(scoresAt(0.01).at("worst_efficiency").value, 0);
    EXPECT_EQ(scoresAt(0.02).at("worst_efficiency").value, 1);
}

/// Many data sets are drawn from one population. The interval that each gives must match how the losses scatter.
void expectIntervalsToMatchTheScatter(bool isWeighted) {
    constexpr int experiments = 150;
    constexpr int samples = 1500;
    const ScoreOptions options{{"auc", "accuracy", "efficiency", "agreement", "relative_error"}, true};
    std::mt19937 random(2);
    std::normal_distribution<double> normal;
    std::map<std::string, std::vector<Loss>> losses;
    for (int experiment = 0; experiment < experiments; ++experiment) {
        std::vector<double> labels;
        std::vector<double> exact;
        std::vector<double> fixed;
        std::vector<double> weights;
        for (int i = 0; i < samples; ++i) {
            labels.push_back(static_cast<double>(random() % 2));
            exact.push_back(normal(random) + 1.5 * labels.back() - 0.75);
            fixed.push_back(std::round(64 * (exact.back() + 0.5 * normal(random))) / 64);
            weights.push_back((random() % 10 == 0 ? -1 : 1) * std::exp(0.5 * normal(random) - 0.3 * exact.back()));
        }
        const std::vector<Array> floatOutputs{Array({1}, exact)};
        DataSet data = dataFor(floatOutputs[0], Array({}, labels));
        data.workingPoint.share = 0.1;
        data.eventWeights = isWeighted ? std::optional(Array({}, weights)) : std::nullopt;
        const Scores floatScores = computeScores(data, floatOutputs, floatOutputs, options);
        for (const auto& [id, score] : computeScores(data, {Array({1}, fixed)}, floatOutputs, options)) {
            losses[id].push_back(lossOf(metricOf(id), floatScores.at(id), score));
        }
    }
    for (const auto& [id, list] : losses) {
        double mean = 0;
        double square = 0;
        double margin = 0;
        for (const Loss& loss : list) {
            mean += loss.value / experiments;
            square += loss.value * loss.value / experiments;
            margin += *loss.margin / experiments;
        }
        EXPECT_GT(mean, 0) << id;
        EXPECT_NEAR(margin / (1.96 * std::sqrt(square - mean * mean)), 1, 0.2) << id;
    }
}

TEST(Metrics, IntervalsMatchTheScatterOfRepeatedExperiments) {
    expectIntervalsToMatchTheScatter(false);
}

TEST(Metrics, IntervalsMatchTheScatterUnderWeightsOfBothSigns) {
    expectIntervalsToMatchTheScatter(true);
}

TEST(Metrics, RocCurvesKeepTiesAsSegments) {
    const Array scores({1}, {3, 2, 2, 1});
    const auto curves = rocCurves(dataFor(scores, Array({}, {1, 1, 0, 0})), {scores});
    ASSERT_EQ(curves.size(), 1);
    std::vector<std::pair<double, double>> points;
    for (const RocCurve::Point& point : curves[0].points) {
        points.emplace_back(point.background, point.signal);
    }
    EXPECT_EQ(points, (decltype(points){{0, 0}, {0, 0.5}, {0.5, 1}, {1, 1}}));
    EXPECT_EQ(curves[0].auc, 0.875);
}

TEST(Metrics, OnlyWhatTheDataAllowsIsOffered) {
    const Array scores({2}, {0, 1, 1, 0});
    EXPECT_EQ(metricsFor(dataFor(scores, Array({}, {1, 0}))).front()->id, "auc");
    EXPECT_EQ(metricsFor(dataFor(scores, Array({}, {1, 1}))).front()->id, "accuracy");
    EXPECT_EQ(metricsFor(dataFor(scores, Array({2}, {0.5, 1, 2, 3}))).front()->id, "mse");
    EXPECT_EQ(scoresOf(scores, Array({}, {1, 0}), {{"accuracy"}}).size(), 1);
    EXPECT_THAT(errorOf([&] { scoresOf(scores, Array({}, {1, 1}), {{"auc"}}); }), HasSubstr("at least two classes"));
    EXPECT_THAT(errorOf([&] { scoresOf(scores, Array({}, {1, 0}), {{"mae"}}); }), HasSubstr("mae needs targets"));
    EXPECT_THAT(errorOf([] { metricOf("acuracy"); }), HasSubstr("did you mean 'accuracy'"));
}

TEST(Metrics, AnOutputThatIsNotFiniteHasNoAuc) {
    EXPECT_TRUE(std::isnan(scoresOf(Array({1}, {0.5, std::nan("")}), Array({}, {0, 1})).at("auc").value));
}

} // namespace
} // namespace lutra::testing
