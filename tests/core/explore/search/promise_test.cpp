// Whether the design that a search picks keeps its limit on rows that the search never saw.

#include "core/explore/search/search.hpp"
#include "tests/support/networks.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

namespace lutra::testing {
namespace {

struct Promise {
    std::string metric;
    double limit = 0;
};

const std::vector<Promise> promises{
    {"auc", 0.002},
    {"worst_auc", 0.002},
    {"accuracy", 0.005},
    {"efficiency", 0.01},
    {"worst_efficiency", 0.01},
    {"agreement", 0.005},
    {"pixel_accuracy", 0.005},
    {"miou", 0.005},
    {"anomaly_auc", 0.002},
    {"anomaly_auc_mse", 0.002},
    {"anomaly_auc_mae", 0.002},
    {"anomaly_efficiency", 0.01},
    {"mse", 0.002},
    {"mae", 0.002},
    {"relative_error", 0.01},
    {"max_error", 0.05},
};

/// A random network and endless rows for it. Half of the features have a long tail. Labels and targets follow the
/// network but for a part that it has not learnt. By the seed, it has one score or several, and is less sure of itself
/// than its labels bear out, as sure, or surer.
class MadeUpTask {
public:
    MadeUpTask(const Metric& metric, unsigned seed)
        : needs_(metric.needs), givesScore_(metric.id == "anomaly_auc"), seed_(seed), random_(seed) {}

    std::shared_ptr<const Model> model() const {
        const Function scoring = outputs() == 1 ? Function::Sigmoid : Function::Softmax;
        return std::make_shared<const Model>(network(seed_, classifies() ? scoring : Function::Linear));
    }

    DataSet rows(int count) {
        using enum Metric::Needs;
        std::vector<std::int32_t> classes;
        std::vector<double> features;
        for (int row = 0; row < count; ++row) {
            const bool isAnomaly = needs_ == AnomalyLabels && random_() % 4 == 0;
            classes.push_back(isAnomaly ? 1 : 0);
            for (int i = 0; i < elementCount(inputShape()); ++i) {
                const double value = normal_(random_);
                features.push_back((i % 2 == 0 ? value : 2 * std::exp(value / 2) - 2.25) * (isAnomaly ? 1.8 : 1));
            }
        }
        DataSet data{.inputs = {Array(inputShape(), std::move(features))}};
        if (needs_ == AnomalyLabels) {
            data.targets = givesScore_ ? std::nullopt : std::optional(data.inputs[0]);
            data.labels = labelsOf(Labels::Kind::Anomalies, {}, classes);
        } else if (classifies()) {
            const bool hasPixels = needs_ == PixelLabels;
            data.classAxis = hasPixels ? 1 : 0;
            data.labels = labelsOf(hasPixels ? Labels::Kind::Pixels : Labels::Kind::Classes,
                                   hasPixels ? Shape{pixels} : Shape(), drawClasses(truthOn(data)));
        } else {
            std::vector<double> targets = truthOn(data);
            for (double& target : targets) {
                target += 0.2 * normal_(random_);
            }
            data.targets = Array({outputs()}, std::move(targets));
        }
        return data;
    }

private:
    static constexpr int pixels = 4;

    bool classifies() const {
        using enum Metric::Needs;
        return needs_ == ClassScores || needs_ == ClassLabels || needs_ == PixelLabels;
    }
    Shape inputShape() const { return needs_ == Metric::Needs::PixelLabels ? Shape{pixels, 8} : Shape{8}; }
    int outputs() const {
        using enum Metric::Needs;
        if (needs_ == AnomalyLabels) {
            return givesScore_ ? 1 : 8;
        }
        return needs_ == ClassLabels && seed_ % 3 == 0 ? 1 : 3;
    }

    Model network(unsigned seed, Function last) const {
        return Chain(inputShape(), seed).dense("hidden", 12, Function::Tanh).dense("out", outputs(), last).finish();
    }

    std::vector<double> truthOn(const DataSet& data) const {
        const auto outputsOf = [&](unsigned seed) {
            return Evaluator(std::make_shared<const Model>(network(seed, Function::Linear)), data).floatOutputs()[0];
        };
        std::vector<double> truth = outputsOf(seed_).toVector();
        const Array unlearnt = outputsOf(seed_ + 1000);
        std::ranges::transform(truth, unlearnt.doubles(), truth.begin(), [](double a, double b) { return a + b / 20; });
        return truth;
    }

    /// The largest of the logits with Gumbel noise is a draw from their softmax.
    std::vector<std::int32_t> drawClasses(const std::vector<double>& logits) {
        const double sharpness = std::array{1.0, 3.0, 0.7, 30.0}[seed_ % 4];
        std::extreme_value_distribution<double> noise;
        std::vector<std::int32_t> classes;
        for (std::size_t first = 0; first < logits.size(); first += outputs()) {
            std::pair best(outputs() == 1 ? noise(random_) : -HUGE_VAL, 0);
            for (int i = 0; i < outputs(); ++i) {
                best = std::max(best, {sharpness * logits[first + i] + noise(random_), outputs() == 1 ? 1 : i});
            }
            classes.push_back(best.second);
        }
        return classes;
    }

    Labels labelsOf(Labels::Kind kind, const Shape& shape, const std::vector<std::int32_t>& classes) const {
        const auto kept = std::make_shared<const std::vector<std::int32_t>>(classes);
        return {kind, Array(shape, kept->size() / elementCount(shape), Array::Element::Int32, {kept, kept->data()}),
                std::vector<std::string>(outputs() == 3 ? 3 : 2, "class")};
    }

    Metric::Needs needs_;
    bool givesScore_;
    unsigned seed_;
    std::mt19937 random_;
    std::normal_distribution<double> normal_;
};

struct Attempt {
    /// On new rows, as a share of the limit.
    double loss = 0;
    /// As a share of the narrowest uniform design's.
    double area = 0;
};

Attempt attempt(const Promise& promise, unsigned seed, int rows, int newRows, int effort) {
    MadeUpTask task(metricOf(promise.metric), seed);
    const std::shared_ptr<const Model> model = task.model();
    const SearchReport report =
        search(Evaluator(model, task.rows(rows)), {.limits = {{promise.metric, promise.limit}}, .effort = effort});
    if (!report.best) {
        ADD_FAILURE() << promise.metric << ", seed " << seed << ": " << report.obstacle;
        return {HUGE_VAL, HUGE_VAL};
    }
    const Evaluation fresh =
        Evaluator(model, task.rows(newRows), 0).scoreOnly(report.best->design, {}, {.metrics = {promise.metric}});
    return {fresh.losses.at(promise.metric).value / promise.limit,
            report.uniform ? report.best->outcome.area / report.uniform->outcome.area : 1};
}

TEST(SearchPromise, NinePicksInTenKeepTheLimitOnNewRows) {
    ASSERT_EQ(promises.size(), allMetrics().size());
    int kept = 0;
    int tight = 0;
    unsigned seed = 0;
    for (const int rows : {400, 4000}) {
        for (const Promise& promise : promises) {
            const double loss = attempt(promise, ++seed, rows, 20000, 300).loss;
            kept += loss <= 1 ? 1 : 0;
            tight += loss > 0.25 ? 1 : 0;
        }
    }
    EXPECT_GE(kept, 29);
    // A search that never left the widest design would keep every limit too.
    EXPECT_GE(tight, 10);
}

class AtLength : public ::testing::TestWithParam<Promise> {};

/// Prints a row of the table of docs/explore.md.
TEST_P(AtLength, DISABLED_KeepsTheLimit) {
    constexpr int seeds = 10;
    const Promise& promise = GetParam();
    fmt::print("| `{}` | {} |", promise.metric, promise.limit);
    for (const int rows : {400, 4000}) {
        std::vector<double> losses;
        double area = 0;
        for (unsigned seed = 101; seed < 101 + seeds; ++seed) {
            const Attempt found = attempt(promise, seed, rows, 60000, SearchGoal().effort);
            losses.push_back(found.loss);
            area += found.area / seeds;
        }
        std::ranges::sort(losses);
        const auto kept = std::ranges::count_if(losses, [](double loss) { return loss <= 1; });
        EXPECT_GE(kept, seeds * 9 / 10) << promise.metric << " from " << rows;
        fmt::print(" {} | {:.2f} | {:.2f} | {:.2f} |", kept, losses[seeds / 2], losses.back(), area);
    }
    fmt::print("\n");
}

INSTANTIATE_TEST_SUITE_P(SearchPromise, AtLength, ::testing::ValuesIn(promises),
                         [](const auto& test) { return test.param.metric; });

} // namespace
} // namespace lutra::testing
