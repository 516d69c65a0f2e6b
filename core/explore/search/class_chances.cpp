#include "core/explore/search/class_chances.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace lutra {
namespace {

/// Models whose log-likelihood is within this of the best are plausible.
constexpr double plausibleShortfall = 1.5;
constexpr std::size_t mostRowsFitted = 2048;
constexpr std::array noiseShares{0.0, 0.01, 0.03, 0.1, 0.2, 0.4};

double boundedLog(double probability) {
    return std::log(std::max(probability, 1e-30));
}

/// The mean lead of a row's highest logit over its second.
double usualLead(const Logits& logits) {
    double sum = 0;
    for (auto row = logits.values.begin(); row != logits.values.end(); row += logits.classes) {
        std::vector<double> sorted(row, row + logits.classes);
        std::sort(sorted.rbegin(), sorted.rend());
        sum += sorted[0] - sorted[1];
    }
    return sum > 0 ? sum / static_cast<double>(logits.rows()) : 1;
}

struct WeighedLabel {
    std::int32_t label = 0;
    /// How many plain rows its evidence is worth.
    double weight = 1;
};

/// Moves the offsets toward those under which each class is expected as often as it occurs.
void balanceOffsets(ChanceModel& model, const Logits& logits, const std::vector<WeighedLabel>& labels) {
    constexpr int passes = 2;
    constexpr double unseen = 0.5;
    std::vector<double> counts(logits.classes, unseen);
    for (const auto& [label, weight] : labels) {
        counts[label] += weight;
    }
    for (int pass = 0; pass < passes; ++pass) {
        std::vector<double> expected(logits.classes, unseen);
        const std::vector<double> chances = model.chancesOf(logits);
        for (std::size_t i = 0; i < chances.size(); ++i) {
            expected[i % logits.classes] += labels[i / logits.classes].weight * chances[i];
        }
        for (int index = 0; index < logits.classes; ++index) {
            model.offsets[index] += std::log(counts[index] / expected[index]);
        }
    }
}

struct LikelyModel {
    ChanceModel model;
    double logLikelihood = 0;
};

/// `model` with each share of noise. `handicap` pays for the numbers that were fitted to these labels.
void addNoisyModels(std::vector<LikelyModel>& models, ChanceModel model, double handicap, const Logits& logits,
                    const std::vector<WeighedLabel>& labels) {
    const std::vector<double> chances = model.chancesOf(logits);
    for (const double noise : noiseShares) {
        double sum = -handicap;
        for (std::size_t row = 0; row < labels.size(); ++row) {
            const auto [label, weight] = labels[row];
            sum += weight * boundedLog((1 - noise) * chances[row * logits.classes + label] + noise / logits.classes);
        }
        model.noise = noise;
        models.push_back({model, sum});
    }
}

} // namespace

Logits Logits::of(const Array& scores) {
    const std::span<const double> values = scores.doubles();
    const int size = scores.sampleSize();
    const bool areProbabilities = std::ranges::all_of(values, [](double value) { return value >= 0 && value <= 1; });
    Logits logits{.classes = std::max(size, 2), .threshold = areProbabilities ? 0.5 : 0};
    for (auto row = values.begin(); row != values.end(); row += size) {
        const bool isSoftmax = size > 1 && std::abs(std::accumulate(row, row + size, 0.0) - 1) < 1e-6;
        if (size == 1) {
            logits.values.push_back(0);
        }
        std::transform(row, row + size, std::back_inserter(logits.values), [&](double value) {
            return !areProbabilities ? value : boundedLog(value) - (isSoftmax ? 0 : boundedLog(1 - value));
        });
    }
    return logits;
}

Logits Logits::taken(std::span<const std::size_t> rows) const {
    Logits some{classes, threshold};
    for (const std::size_t row : rows) {
        some.values.insert(some.values.end(), values.data() + row * classes, values.data() + (row + 1) * classes);
    }
    return some;
}

std::vector<double> ChanceModel::chancesOf(const Logits& logits) const {
    std::vector<double> chances = logits.values;
    for (std::size_t first = 0; first < chances.size(); first += logits.classes) {
        const std::span row(&chances[first], logits.classes);
        std::ranges::transform(row, offsets, row.begin(),
                               [&](double logit, double offset) { return sharpness * logit + offset; });
        const double highest = std::ranges::max(row);
        double sum = 0;
        for (double& value : row) {
            sum += value = std::exp(std::max(value - highest, -100.0));
        }
        for (double& value : row) {
            value = (1 - noise) * value / sum + noise / logits.classes;
        }
    }
    return chances;
}

std::vector<ChanceModel> plausibleChanceModels(const Logits& logits, std::span<const std::int32_t> labels,
                                               std::span<const double> weights) {
    std::vector<std::size_t> rows;
    std::vector<double> sizes;
    const std::size_t count = std::min(labels.size(), mostRowsFitted);
    for (std::size_t i = 0; i < count; ++i) {
        rows.push_back(i * labels.size() / count);
        // A negative weight would reward a model for being wrong of its row, without bound.
        sizes.push_back(std::abs(weights[rows.back()]));
    }
    const double worth = effectiveRows(sizes) / std::max(std::reduce(sizes.begin(), sizes.end()), 1.0);
    std::vector<WeighedLabel> truth;
    for (std::size_t i = 0; i < count; ++i) {
        truth.push_back({labels[rows[i]], worth * sizes[i]});
    }
    const Logits some = logits.taken(rows);
    const double lead = usualLead(some);
    ChanceModel plain{.offsets = std::vector<double>(logits.classes)};
    ChanceModel shifted = plain;
    std::vector<LikelyModel> models;
    // In quarters of an octave, from hardly better than a guess to never in doubt.
    for (int step = -12; step <= 36; ++step) {
        plain.sharpness = shifted.sharpness = std::exp2(step / 4.0) / lead;
        balanceOffsets(shifted, some, truth);
        addNoisyModels(models, plain, 0, some, truth);
        addNoisyModels(models, shifted, logits.classes + 2, some, truth);
    }
    const double best = std::ranges::max(models, {}, &LikelyModel::logLikelihood).logLikelihood;
    std::erase_if(models, [&](const LikelyModel& each) { return each.logLikelihood < best - plausibleShortfall; });
    return {models.front().model, models.back().model};
}

} // namespace lutra
