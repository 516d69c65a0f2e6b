#include "core/explore/compress/training/training.hpp"

#include "core/compile/lower/lower.hpp"
#include "core/explore/compress/training/lut_prices.hpp"
#include "core/run/emulator/emulator.hpp"
#include "core/run/metrics/metrics.hpp"
#include "core/run/reference/reference.hpp"
#include "tests/support/networks.hpp"
#include "tests/support/random_models.hpp"
#include "tests/support/small_models.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

namespace lutra {
namespace {

using namespace lutra::testing;

/// The mean squared error of the first output, as a share of its variance.
double relativeError(const Array& got, const Array& wanted) {
    const std::span<const double> values = wanted.doubles();
    const std::size_t width = wanted.sampleSize();
    std::vector<double> means(width);
    for (std::size_t i = 0; i < values.size(); ++i) {
        means[i % width] += values[i] / static_cast<double>(wanted.samples());
    }
    double errors = 0;
    double squares = 1e-3;
    for (std::size_t i = 0; i < values.size(); ++i) {
        errors += std::pow(got.doubles()[i] - values[i], 2);
        squares += std::pow(values[i] - means[i % width], 2);
    }
    return errors / squares;
}

struct TestedDesign : TrainedDesign {
    double lossShare = 0;
};

/// A quick task whose limit is on the relativeError in the emulator.
struct TrainingCase {
    TrainingCase(Model given, double limit, std::vector<Array> inputs = {})
        : model(std::move(given)),
          task{.rows = {.inputs = inputs.empty() ? normalInputs(model, 1000) : std::move(inputs)},
               .aims = {1},
               .effort = 0.01} {
        task.lossShare = [this, limit](const Design& design, const Job&) {
            return errorOn(task.rows.inputs, design) / limit;
        };
    }

    double errorOn(const std::vector<Array>& inputs, const Design& design) const {
        return relativeError(emulate(compile(model, design), inputs).front(),
                             runFloat(lowerExactly(model), inputs).front());
    }

    std::vector<TestedDesign> run(const Job& job = {}) const {
        std::vector<TestedDesign> designs;
        train(model, task, job, [&](const TrainedDesign& design) {
            designs.push_back({design, task.lossShare(design.design, {}) / forecastError});
            return designs.back().lossShare;
        });
        return designs;
    }

    Model model;
    TrainingTask task;
    /// The task's forecast, as a share of what the test finds.
    double forecastError = 1;
};

Model smallRegressor() {
    return Chain({6}).dense("fc1", 24, Function::Relu).dense("fc2", 12, Function::Relu).dense("out", 2).finish();
}

std::span<const double> kernelIn(const Design& design, const std::string& layer) {
    return design.weights()->tensors().at({layer, "kernel"}).values();
}

int digitsIn(std::span<const double> weights) {
    int digits = 0;
    for (const double weight : weights) {
        digits += training::signedDigitsOf(static_cast<float>(weight));
    }
    return digits;
}

TEST(Training, ShrinksAClassifierAndKeepsItsLossOnUnseenRows) {
    constexpr double limit = 0.1;
    TrainingCase test(Chain({6})
                          .dense("fc1", 32, Function::Relu)
                          .dense("fc2", 32, Function::Relu)
                          .dense("out", 3, Function::Softmax)
                          .finish(),
                      limit);
    test.task.preserved = Preserved::Classes;
    test.task.effort = 0.05;
    const Design design = test.run().front().design;

    EXPECT_NEAR(test.errorOn(normalInputs(test.model, 2000, 1, 7), design), limit, limit / 2);
    EXPECT_LT(digitsIn(kernelIn(design, "fc2")), 32 * 32 / 8);
    const auto& types = std::get<ElementTypes>(*design.find(Scope::layer("fc1"), "activation.result"));
    EXPECT_GT(std::ranges::count(types.types(), noBits), 8);
    const auto isNarrow = [](const FixedType& type) { return type.width <= 5; };
    EXPECT_GT(std::ranges::count_if(types.types(), isNarrow), 24);
}

TEST(Training, GivesALadderOfEverSmallerDesigns) {
    TrainingCase test(smallRegressor(), 0.02);
    test.task.aims = {0.1, 0.3, 1, 3};
    const std::vector<TestedDesign> designs = test.run();
    ASSERT_EQ(designs.size(), 4);
    for (std::size_t rung = 0; rung < designs.size(); ++rung) {
        EXPECT_NEAR(std::log2(designs[rung].lossShare / test.task.aims[rung]), 0, 1) << rung;
        EXPECT_TRUE(rung == 0 || designs[rung].price < designs[rung - 1].price) << rung;
    }
}

TEST(Training, HomesInOnItsAimWhenTheForecastIsWrong) {
    for (const double error : {0.25, 4.0}) {
        TrainingCase test(smallRegressor(), 0.02);
        test.forecastError = error;
        test.task.aims.assign(8, 1);
        const std::vector<TestedDesign> designs = test.run();
        EXPECT_GT(std::abs(std::log2(designs.front().lossShare)), 1) << error;
        EXPECT_NEAR(std::log2(designs[6].lossShare * designs[7].lossShare) / 2, 0, 0.5) << error;
    }
}

TEST(Training, ServesTheRowsThatWeighMost) {
    // The weight lies on the rows whose first feature is high.
    TrainingCase test(smallRegressor(), 0.1, normalInputs(smallRegressor(), 4096));
    std::vector<double> weights;
    std::vector<std::size_t> heavy;
    for (const double feature : columnOf(test.task.rows.inputs.front().doubles(), 6, 0)) {
        if (feature > 1.3) {
            heavy.push_back(weights.size());
        }
        weights.push_back(feature > 1.3 ? 1000 : 1);
    }
    const auto heavyErrorOverUsual = [&] {
        const Design design = test.run().front().design;
        return test.errorOn(test.task.rows.taken(heavy).inputs, design) / test.errorOn(test.task.rows.inputs, design);
    };
    const double unweighted = heavyErrorOverUsual();
    test.task.rows.eventWeights = Array({}, weights);
    EXPECT_LT(heavyErrorOverUsual(), 0.7 * unweighted);
}

TEST(Training, NeedsNoScalingOfTheData) {
    const auto priceAtScale = [](double scale) {
        Model model = smallRegressor();
        Tensor& kernel = std::get<layers::Dense>(model.layers[1].operation).kernel.values;
        std::vector<double> values;
        std::ranges::transform(kernel.values(), std::back_inserter(values), [&](double w) { return w / scale; });
        kernel = Tensor(kernel.shape(), values);
        const TestedDesign result = TrainingCase(model, 0.02, normalInputs(model, 1000, scale)).run().front();
        return result.price * std::sqrt(result.lossShare);
    };
    const double usual = priceAtScale(1);
    EXPECT_NEAR(priceAtScale(3000), usual, usual / 3);
    EXPECT_NEAR(priceAtScale(0.0003), usual, usual / 3);
}

TEST(Training, MakesDesignsThatBehaveInTheEmulatorAsInTraining) {
    for (const Model& model : {smallRegressor(), smallCnn(),
                               Chain({4, 3}).lstm("lstm", 3).dense("fc", 4, Function::Tanh).dense("out", 2).finish()}) {
        // With so many rows, training makes none and measures on these.
        const TrainingCase test(model, 0.05, normalInputs(model, 2048));
        const TestedDesign result = test.run().front();
        EXPECT_NEAR(result.lossShare * 0.05 / result.distortion, 1, 0.25);
        EXPECT_LT(result.lossShare, 2);
    }
}

TEST(Training, GivesTheSameDesignsOnAnyNumberOfThreads) {
    TrainingCase test(Chain({8, 16}).dense("fc", 160, Function::Relu).flatten("flat").dense("out", 1).finish(), 0.5);
    test.task.aims = {1, 1};
    const std::vector<TestedDesign> alone = test.run({.threads = 1});
    const std::vector<TestedDesign> shared = test.run({.threads = 5});
    EXPECT_TRUE(alone[0].design == shared[0].design);
    EXPECT_TRUE(alone[1].design == shared[1].design);
    EXPECT_FALSE(alone[0].design == alone[1].design);
}

TEST(Training, KeepsLockedTypesAndTrainsForThem) {
    TrainingCase test(smallRegressor(), 0.05, normalInputs(smallRegressor(), 2048));
    const FixedType weights{5, 2};
    const FixedType values{4, 2, false, Rounding::Rnd, Overflow::Sat};
    test.task.base.setByHand(Scope::layer("fc2"), knobs::weight, weights);
    test.task.base.setByHand(Scope::layer("fc1"), "activation.result", values);
    test.task.base.set(Scope::layer("out"), knobs::weight, FixedType{2, 2});
    test.task.base.set(Scope::model(), knobs::clock, 3.0);
    const TestedDesign result = test.run().front();

    EXPECT_TRUE(result.design.lockedPart().entries() == test.task.base.lockedPart().entries());
    EXPECT_EQ(result.design.find(Scope::layer("out"), knobs::weight), nullptr);
    EXPECT_TRUE(result.design.resolve(knobs::clock).value == Setting(3.0));
    for (const double weight : kernelIn(result.design, "fc2")) {
        EXPECT_TRUE(std::fmod(weight, weights.step()) == 0 && weight >= weights.lowest() &&
                    weight <= weights.highest());
    }
    EXPECT_NEAR(result.lossShare * 0.05 / result.distortion, 1, 0.25);
}

TEST(Training, LearnsFromManyTargetsAndIsNotMisledByFew) {
    const auto errorAgainstTruth = [](int rows, double noise) {
        Model truth = smallRegressor();
        std::get<layers::Dense>(truth.layers[3].operation).bias = Weights{Tensor({2}, {1, -1})};
        TrainingCase test(smallRegressor(), 0.02, normalInputs(truth, rows));
        std::vector<double> targets = runFloat(lowerExactly(truth), test.task.rows.inputs).front().toVector();
        Dice dice(1);
        std::ranges::for_each(targets, [&](double& target) { target += dice.real(noise); });
        test.task.rows.targets = Array({2}, targets);
        const std::vector<Array> unseen = normalInputs(truth, 500, 1, 9);
        const Array wanted = runFloat(lowerExactly(rows > 1000 ? truth : test.model), unseen).front();
        test.task.lossShare = [&](const Design& design, const Job&) {
            return relativeError(emulate(compile(test.model, design), unseen).front(), wanted) / 0.1;
        };
        return test.run().front().lossShare;
    };
    EXPECT_LT(errorAgainstTruth(4000, 0.3), 2) << "many targets correct the float model";
    EXPECT_LT(errorAgainstTruth(300, 3), 2) << "few leave it in charge";
}

TEST(Training, TakesEveryKindOfLayer) {
    int trained = 0;
    for (unsigned seed = 0; seed < randomLayerKinds; ++seed) {
        const Model model = randomModel(seed, 2);
        TrainingCase test(model, 0.05, randomInputs(model, seed, 200));
        // Random quantisers wrap, which no trained one does on its data.
        const bool mayWrap = std::ranges::any_of(
            model.layers, [](const Layer& layer) { return layer.activation.quantiser.has_value(); });
        try {
            double share = test.run().front().lossShare;
            if (share > 2 && !mayWrap) {
                // The rows have wild outliers. Later designs learn from the first.
                test.task.aims.assign(5, 1);
                share = test.run().back().lossShare;
            }
            EXPECT_LT(share, mayWrap ? HUGE_VAL : 2) << "seed " << seed;
            ++trained;
        } catch (const Error& error) {
            EXPECT_THAT(error.what(), ::testing::ContainsRegex("no weights|not finite")) << "seed " << seed;
        }
    }
    EXPECT_GE(trained, 10);
}

TEST(Training, StopsWhenAskedAndReportsProgressUntilThen) {
    const TrainingCase test(smallRegressor(), 0.02);
    std::stop_source source;
    double last = 0;
    const auto watch = [&](double share) {
        EXPECT_GE(share, last);
        last = share;
        if (share > 0.3) {
            source.request_stop();
        }
    };
    EXPECT_THROW(test.run({.stop = source.get_token(), .progress = watch}), Cancelled);
    EXPECT_LT(last, 0.35);
}

TEST(Training, RefusesWhatItCannotTrain) {
    EXPECT_THROW(TrainingCase(chainModel({3}, {activationLayer("relu", Activation::of(Function::Relu))}), 1).run(),
                 Error);
    EXPECT_THROW(TrainingCase(smallRegressor(), 1, {Array({6}, {0, 1, 2, 3, 4, NAN})}).run(), Error);
}

TEST(Training, ForecastsWorkInStepWithTheWeights) {
    const auto forecastFor = [](int units) {
        return forecastTraining(Chain({1000}).dense("fc", units).finish(), {}).multiplyAdds;
    };
    EXPECT_NEAR(forecastFor(800) / forecastFor(400), 2, 0.01);
}

} // namespace
} // namespace lutra
