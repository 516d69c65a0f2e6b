#include "core/explore/search/expected_loss.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lutra {
namespace {

std::vector<double> sharesOf(std::vector<double> weights) {
    const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (double& weight : weights) {
        weight = sum > 0 ? weight / sum : 0;
    }
    return weights;
}

int classGivenBy(std::span<const double> scores, double threshold) {
    return scores.size() == 1 ? static_cast<int>(scores[0] > threshold)
                              : static_cast<int>(std::ranges::max_element(scores) - scores.begin());
}

} // namespace

ExpectedRows ExpectedRows::of(int signal, const std::vector<double>& chances, const RowWeights& weights) {
    const std::vector<double>& factors = weights.ofClasses;
    ExpectedRows rows;
    for (std::size_t row = 0; row < weights.ofRows.size(); ++row) {
        const double* own = &chances[row * factors.size()];
        const double factor = std::inner_product(factors.begin(), factors.end(), own, 0.0);
        rows.weights.push_back(weights.ofRows[row] * factor);
        rows.chances.push_back(factors[signal] * own[signal] / factor);
    }
    return rows;
}

ExpectedRanking::ExpectedRanking(const std::vector<double>& floatScores, const ExpectedRows& rows,
                                 const BackgroundBand& band)
    : band_(band) {
    for (std::size_t row = 0; row < floatScores.size(); ++row) {
        signal_.push_back(rows.weights[row] * rows.chances[row]);
        background_.push_back(rows.weights[row] * (1 - rows.chances[row]));
    }
    signal_ = sharesOf(std::move(signal_));
    background_ = sharesOf(std::move(background_));
    float_ = meanSignal(floatScores, descendingOrder(floatScores));
}

SampledLoss ExpectedRanking::lossOf(const std::vector<double>& scores, const std::vector<std::uint32_t>& order) const {
    SampledLoss loss = meanSignal(scores, order);
    loss.value = float_.value - loss.value;
    std::ranges::transform(float_.pulls, loss.pulls, loss.pulls.begin(), std::minus());
    return loss;
}

SampledLoss ExpectedRanking::meanSignal(const std::vector<double>& scores,
                                        const std::vector<std::uint32_t>& order) const {
    const double width = band_.high - band_.low;
    SampledLoss mean{.pulls = std::vector<double>(scores.size())};
    double signalAbove = 0;
    double backgroundAbove = 0;
    // Background above the band's end pushes signal out of it; how much is known only once that end is reached.
    double signalAtLow = 0;
    double signalAtHigh = 0;
    std::vector<double> signalMet(scores.size(), 1);
    for (auto first = order.begin(); first != order.end() && backgroundAbove < band_.high;) {
        const std::span level(
            first, std::find_if(first, order.end(), [&](auto row) { return scores[row] != scores[*first]; }));
        first += std::ssize(level);
        double signal = 0;
        double background = std::numeric_limits<double>::min();
        for (const std::uint32_t row : level) {
            signal += signal_[row];
            background += background_[row];
        }
        const auto signalAt = [&](double rate) {
            return signalAbove + signal * std::clamp((rate - backgroundAbove) / background, 0.0, 1.0);
        };
        const double from = std::clamp(backgroundAbove, band_.low, band_.high);
        const double to = std::clamp(backgroundAbove + background, band_.low, band_.high);
        const double middle = (from + to) / 2;
        mean.value += (to - from) * signalAt(middle) / width;
        for (const std::uint32_t row : level) {
            // On average a threshold gives up half of a tied level. It may be all, so all is counted.
            const double tied =
                band_.failsTies ? (to - from) / background * background_[row] * (signal - signal_[row]) : 0;
            mean.value -= tied / width;
            mean.pulls[row] = (signal_[row] * (band_.high - middle) - 2 * tied) / width;
            signalMet[row] = signalAt(middle);
        }
        signalAtLow = backgroundAbove <= band_.low ? signalAt(band_.low) : signalAtLow;
        signalAtHigh = signalAt(band_.high);
        signalAbove += signal;
        backgroundAbove += background;
    }
    for (std::size_t row = 0; row < scores.size(); ++row) {
        mean.pulls[row] -=
            background_[row] * std::max(signalAtHigh - std::max(signalMet[row], signalAtLow), 0.0) / width;
    }
    return mean;
}

std::vector<std::uint32_t> descendingOrder(const std::vector<double>& scores) {
    std::vector<std::uint32_t> order(scores.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(),
                     [values = scores.data()](std::uint32_t a, std::uint32_t b) { return values[a] > values[b]; });
    return order;
}

SampledLoss expectedAccuracyLoss(const Array& floatScores, const Array& scores, const Logits& logits,
                                 const ChanceModel& model, const RowWeights& weights, double magnification) {
    const std::size_t size = scores.sampleSize();
    SampledLoss loss{.pulls = std::vector<double>(scores.samples())};
    for (std::size_t row = 0; row < scores.samples(); ++row) {
        const int right = classGivenBy(floatScores.doubles().subspan(row * size, size), logits.threshold);
        const int given = classGivenBy(scores.doubles().subspan(row * size, size), logits.threshold);
        const double lead = logits.values[row * logits.classes + right] - logits.values[row * logits.classes + given];
        const double logOdds = model.sharpness * lead / magnification + model.offsets[right] - model.offsets[given];
        // The two classes have the chances (1 + edge) / 2 and (1 - edge) / 2.
        const double edge = (1 - model.noise) * std::abs(std::tanh(logOdds / 2));
        const double lost = (weights.ofClasses[right] * (1 + edge) - weights.ofClasses[given] * (1 - edge)) / 2;
        loss.pulls[row] = weights.ofRows[row] * lost / static_cast<double>(scores.samples());
        loss.value += loss.pulls[row];
    }
    return loss;
}

} // namespace lutra
