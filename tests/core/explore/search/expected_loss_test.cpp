#include "core/explore/search/expected_loss.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace lutra::testing {
namespace {

TEST(ExpectedRanking, LosesWhatThePairsOfRowsAreExpectedToLose) {
    std::mt19937 random(1);
    std::uniform_real_distribution<double> uniform;
    std::vector<double> exact(60);
    std::vector<double> coarse;
    std::vector<double> weights;
    for (double& score : exact) {
        score = uniform(random);
        coarse.push_back(std::round(6 * score + uniform(random)));
        weights.push_back(3 * uniform(random));
    }
    double lost = 0;
    double pairs = 0;
    const auto win = [](double a, double b) { return a == b ? 0.5 : a > b ? 1.0 : 0.0; };
    for (std::size_t i = 0; i < exact.size(); ++i) {
        for (std::size_t j = 0; j < exact.size(); ++j) {
            const double pair = weights[i] * exact[i] * weights[j] * (1 - exact[j]);
            pairs += pair;
            lost += pair * (win(exact[i], exact[j]) - win(coarse[i], coarse[j]));
        }
    }
    EXPECT_NEAR(ExpectedRanking(exact, {weights, exact}, {}).lossOf(coarse, descendingOrder(coarse)).value,
                lost / pairs, 1e-12);
}

TEST(ChanceModels, FindHowSureTheLabelsAllowAModelToBe) {
    std::mt19937 random(1);
    std::normal_distribution<double> normal;
    std::vector<double> scores(2000);
    std::vector<std::int32_t> labels;
    for (double& score : scores) {
        score = normal(random);
        labels.push_back(std::bernoulli_distribution(1 / (1 + std::exp(3 - 2.5 * score)))(random) ? 1 : 0);
    }
    const std::vector<double> weights(scores.size(), 1);
    for (const ChanceModel& model : plausibleChanceModels(Logits::of(Array({1}, scores)), labels, weights)) {
        EXPECT_NEAR(model.sharpness, 2.5, 0.6);
        EXPECT_NEAR(model.offsets[0] - model.offsets[1], 3, 0.7);
    }
}

} // namespace
} // namespace lutra::testing
