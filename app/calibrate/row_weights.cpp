#include "app/calibrate/row_weights.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace lutra::calibrate {
namespace {

constexpr int sampleSize = 512;
constexpr int digitClasses = 5;
constexpr int widestCodes = 60;
/// Wider codes nearly all have four digits or more, so the counts cannot tell them apart.
constexpr int widestMatchedCodes = 14;
/// The width of 11, the least number of three signed digits.
constexpr int narrowestHardCode = 5;

/// Codes of a logistic distribution, evenly spread over its quantiles in any run of them.
std::vector<Wide> bellCodes(int count, double deviation, int bits) {
    const double largest = std::exp2(std::min(bits, widestCodes) - 1);
    std::vector<Wide> codes;
    for (int index = 0; index < count; ++index) {
        const double quantile = std::fmod(0.5 + (index + 1) * std::numbers::phi, 1.0);
        const double value = deviation * std::numbers::sqrt3 / std::numbers::pi * std::log(quantile / (1 - quantile));
        codes.push_back(std::llround(std::clamp(value, -largest, std::max(1.0, largest - 1))));
    }
    return codes;
}

std::vector<double> digitCountsOf(const std::vector<Wide>& codes) {
    std::vector<double> counts(digitClasses);
    for (const Wide code : codes) {
        ++counts[std::min(signedDigits(code), digitClasses - 1)];
    }
    return counts;
}

/// Of the weights that are not zero, since pruning sets those apart.
double meanDigits(const std::vector<double>& counts) {
    double digits = 0;
    double weights = 0;
    for (std::size_t i = 1; i < counts.size(); ++i) {
        digits += counts[i] * static_cast<double>(i);
        weights += counts[i];
    }
    return weights > 0 ? digits / weights : 1;
}

/// The standard deviation of the codes at which they have as many digits as the published ones.
double deviationMatching(const std::vector<double>& counts) {
    double low = -1;
    double high = widestMatchedCodes;
    while (high - low > 0.1) {
        const double middle = (low + high) / 2;
        const double digits = meanDigits(digitCountsOf(bellCodes(sampleSize, std::exp2(middle), widestCodes)));
        (digits < meanDigits(counts) ? low : high) = middle;
    }
    return std::exp2(high);
}

std::vector<Wide> sampleCodes(int run, double deviation, int bits) {
    return bellCodes(sampleSize / run * run, deviation, bits);
}

/// Unpublished weights are taken to be as large as He's initialisation makes them.
WeightStatistics assumedWeights(const RowLayer& layer, double weights, int run, int fanIn) {
    const FixedType type = layer.weight.value_or(FixedType{});
    const std::vector<Wide> codes =
        sampleCodes(run, std::ldexp(std::min(0.5, std::sqrt(2.0 / fanIn)), type.fraction()), type.width);
    const WeightStatistics sample = weightStatistics(codes, run);
    const double share =
        layer.zeroShare ? 1 - std::min(*layer.zeroShare, 1.0) : sample.nonZero / static_cast<double>(codes.size());
    return sample.scaled(weights * share / std::max(1.0, sample.nonZero));
}

} // namespace

WeightStatistics rowWeights(const RowLayer& layer, double inputs, int perInput, int fanIn) {
    const std::vector<double>& counts = layer.digitCounts;
    const double published = counts.size() == digitClasses ? std::accumulate(counts.begin(), counts.end(), 0.0) : 0;
    const int run = std::min(perInput, sampleSize);
    if (published == 0) {
        return assumedWeights(layer, inputs * perInput, run, fanIn);
    }
    // A recurrent layer's counts are of both its matrices.
    const double share = inputs * perInput / published;
    WeightStatistics statistics{.nonZero = share * (published - counts[0])};

    const std::vector<Wide> codes = sampleCodes(run, deviationMatching(counts), widestCodes);
    WeightStatistics sample = weightStatistics(codes, run);
    if (sample.hard() == 0) {
        sample.hardByWidth[narrowestHardCode] = 1;
    }
    const double hard = share * layer.hardProducts.value_or(counts[3] + counts[4]);
    sample = sample.scaled(hard / sample.hard());
    for (const auto& [width, count] : sample.hardByWidth) {
        statistics.hardByWidth[std::min(width, layer.weight.value_or(FixedType{}).width)] += count;
    }

    // Draws from a few values repeat: the sample tells how many two-digit values there are to draw from.
    const double values = std::max(1.0, weightStatistics(codes, static_cast<int>(codes.size())).shiftAdds);
    const double draws = share * counts[2] / inputs;
    statistics.shiftAdds = inputs * std::min(draws, values * (1 - std::pow(1 - 1 / values, draws)));
    return statistics;
}

} // namespace lutra::calibrate
