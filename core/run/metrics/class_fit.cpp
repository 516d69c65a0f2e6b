#include "core/run/metrics/class_fit.hpp"

#include "core/base/utility.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace lutra {
namespace {

/// An AUC this far above chance counts however few the rows are.
constexpr double plainGain = 0.35;

std::vector<double> classSizes(const Labels& labels) {
    std::vector<double> sizes(labels.names.size());
    for (const std::int32_t index : labels.indices()) {
        ++sizes[index];
    }
    return sizes;
}

/// For each score, its lead over the highest other in each row. Unlike the score itself, that also compares logits.
std::vector<std::vector<double>> leadsOf(const Array& outputs) {
    const std::size_t size = outputs.sampleSize();
    std::vector<std::vector<double>> leads(std::max<std::size_t>(size, 2));
    std::vector<double> row(leads.size());
    for (std::size_t sample = 0; sample < outputs.samples(); ++sample) {
        outputs.read(sample, 1, &row[row.size() - size]);
        std::ranges::replace_if(row, [](double score) { return !std::isfinite(score); }, 0.0);
        std::vector<double> highest = row;
        std::ranges::nth_element(highest, highest.begin() + 1, std::greater());
        for (std::size_t i = 0; i < row.size(); ++i) {
            leads[i].push_back(row[i] - highest[row[i] == highest[0] ? 1 : 0]);
        }
    }
    return leads;
}

} // namespace

std::vector<double> aucsOfClasses(const Labels& labels, std::span<const double> scores) {
    const std::span<const std::int32_t> classes = labels.indices();
    std::vector<std::size_t> rows(scores.size());
    std::iota(rows.begin(), rows.end(), 0);
    std::ranges::sort(rows, {}, [&](std::size_t row) { return scores[row]; });
    std::vector<double> rankSums(labels.names.size());
    for (std::size_t first = 0, end = 0; first < rows.size(); first = end) {
        while (end < rows.size() && scores[rows[end]] == scores[rows[first]]) {
            ++end;
        }
        for (std::size_t i = first; i < end; ++i) {
            rankSums[classes[rows[i]]] += static_cast<double>(first + end + 1) / 2;
        }
    }
    std::vector<double> aucs;
    for (const double size : classSizes(labels)) {
        const double pairs = size * (static_cast<double>(rows.size()) - size);
        aucs.push_back(pairs > 0 ? (rankSums[aucs.size()] - size * (size + 1) / 2) / pairs : 0.5);
    }
    return aucs;
}

ClassFit::ClassFit(const Labels& labels, const Array& outputs) : aucs_(labels.names.size()) {
    for (const std::vector<double>& leads : leadsOf(outputs)) {
        const std::vector<double> aucs = aucsOfClasses(labels, leads);
        for (std::size_t index = 0; index < aucs.size(); ++index) {
            aucs_[index].push_back(aucs[index]);
        }
    }
    const auto rows = static_cast<double>(outputs.samples());
    for (const double size : classSizes(labels)) {
        noise_.push_back(size > 0 && size < rows ? std::sqrt((rows + 1) / (12 * size * (rows - size))) : 0);
    }
    findBestPlaces();
}

ClassFit::Places ClassFit::givenPlaces() const {
    Places places(aucs_.size());
    std::iota(places.begin(), places.end(), 0);
    return places;
}

/// The clearest pairs of class and score are made first, and then two classes swap while that gains.
void ClassFit::findBestPlaces() {
    constexpr double negligible = 1e-9;
    const int count = sizeOf(aucs_);
    const auto merit = [&](int index, int score) {
        return noise_[index] > 0 ? aucs_[index][score] + (index == score ? negligible : 0)
                                 : (index == score ? 0 : -negligible);
    };
    std::vector<int> pairs(aucs_.size() * aucs_.size());
    std::iota(pairs.begin(), pairs.end(), 0);
    std::ranges::stable_sort(pairs, std::greater(), [&](int pair) { return merit(pair / count, pair % count); });
    best_.assign(count, -1);
    std::vector<bool> taken(count);
    for (const int pair : pairs) {
        if (best_[pair / count] < 0 && !taken[pair % count]) {
            best_[pair / count] = pair % count;
            taken[pair % count] = true;
        }
    }
    for (bool swapped = true; std::exchange(swapped, false);) {
        for (int a = 0; a < count; ++a) {
            for (int b = 0; b < a; ++b) {
                if (merit(a, best_[b]) + merit(b, best_[a]) >
                    merit(a, best_[a]) + merit(b, best_[b]) + negligible / 2) {
                    std::swap(best_[a], best_[b]);
                    swapped = true;
                }
            }
        }
    }
}

ClassFit::Gain ClassFit::gainOf(const Places& places, const Places& baseline) const {
    Gain sum;
    for (std::size_t index = 0; index < places.size(); ++index) {
        if (noise_[index] > 0 && (baseline.empty() || baseline[index] != places[index])) {
            const double gain = aucs_[index][places[index]] - (baseline.empty() ? 0.5 : aucs_[index][baseline[index]]);
            sum = {sum.auc + gain, sum.sigmas + gain / noise_[index], sum.classes + 1};
        }
    }
    return sum.classes == 0 ? sum : Gain{sum.auc / sum.classes, sum.sigmas / sum.classes, sum.classes};
}

/// By chance, the best of K scores lies up to sqrt(2 ln K) deviations high.
bool ClassFit::isMoreThanLuck(const Gain& gain) const {
    return gain.classes > 0 && gain.sigmas > std::sqrt(2 * std::log(aucs_.size())) + 3 / std::sqrt(gain.classes);
}

bool ClassFit::givenBeatsChance() const {
    const Gain gain = gainOf(givenPlaces());
    return gain.classes == 0 || gain.auc > plainGain || gain.sigmas > 3 / std::sqrt(gain.classes);
}

bool ClassFit::bestBeatsChance() const {
    const Gain gain = gainOf(best_);
    return gain.auc > plainGain || isMoreThanLuck(gain);
}

bool ClassFit::bestBeatsGiven() const {
    constexpr double leastGain = 0.05;
    const Gain gain = gainOf(best_, givenPlaces());
    return bestBeatsChance() && gain.auc > leastGain && isMoreThanLuck(gain);
}

} // namespace lutra
