#include "core/explore/search/row_dealing.hpp"

#include "core/base/utility.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

namespace lutra {
namespace {

std::vector<double> classCounts(const DataSet& data, std::span<const std::size_t> rows) {
    std::vector<double> counts(data.labels->names.size());
    for (const std::size_t row : rows) {
        ++counts[data.labels->indices()[row]];
    }
    return counts;
}

/// The rows that each class gets among `count`, or 0 where its plain share is enough.
std::vector<double> quotasOfRareClasses(const std::vector<double>& sizes, std::size_t count, double largestShare) {
    constexpr double shareOfAnEvenSplit = 0.25;
    const double least = shareOfAnEvenSplit * static_cast<double>(count) / sizeOf(sizes);
    const double rows = std::reduce(sizes.begin(), sizes.end());
    std::vector<double> quotas;
    for (const double size : sizes) {
        const double quota = std::floor(std::min(least, largestShare * size));
        quotas.push_back(quota > size * static_cast<double>(count) / rows ? quota : 0);
    }
    return quotas;
}

} // namespace

std::vector<std::size_t> dealingOrder(const DataSet& data, int seed) {
    std::vector<std::size_t> rows(data.samples());
    std::iota(rows.begin(), rows.end(), 0);
    // std::shuffle differs between standard libraries.
    std::mt19937_64 random(seed);
    for (std::size_t i = rows.size(); i > 1; --i) {
        std::swap(rows[i - 1], rows[random() % i]);
    }
    if (const std::span<const std::int32_t> classes = data.sampleClasses(); !classes.empty()) {
        std::stable_sort(rows.begin(), rows.end(),
                         [&](std::size_t a, std::size_t b) { return classes[a] < classes[b]; });
    }
    return rows;
}

std::vector<std::size_t> dealOut(const DataSet& data, std::vector<std::size_t>& rows, std::size_t count,
                                 double largestShare) {
    const std::span<const std::int32_t> classes = data.sampleClasses();
    const std::vector<double> quotas =
        classes.empty() ? std::vector<double>(1) : quotasOfRareClasses(classCounts(data, rows), count, largestShare);
    std::vector<std::size_t> dealt;
    std::vector<std::size_t> left;
    std::vector<double> seen(quotas.size());
    std::size_t evenlyDealt = 0;
    for (std::size_t i = 0; i < rows.size(); ++i) {
        bool isDealt = evenlyDealt * rows.size() < (i + 1) * count;
        evenlyDealt += isDealt ? 1 : 0;
        if (const int own = classOf(classes, rows[i]); quotas[own] > 0) {
            // The rows of a class are shuffled, so its first ones are a fair sample.
            isDealt = ++seen[own] <= quotas[own];
        }
        (isDealt ? dealt : left).push_back(rows[i]);
    }
    rows = std::move(left);
    return dealt;
}

std::vector<double> mixRestorers(const DataSet& data, std::span<const std::size_t> dealt) {
    const std::span<const std::int32_t> classes = data.sampleClasses();
    if (classes.empty()) {
        return {};
    }
    const std::vector<double> counts = classCounts(data, dealt);
    std::vector<double> due(counts.size());
    for (const std::int32_t own : classes) {
        due[own] += static_cast<double>(dealt.size()) / static_cast<double>(classes.size());
    }
    constexpr double byRounding = 3;
    if (std::ranges::equal(counts, due, [](double a, double b) { return std::abs(a - b) <= byRounding; })) {
        return {};
    }
    std::vector<double> factors;
    for (const std::size_t row : dealt) {
        factors.push_back(due[classes[row]] / counts[classes[row]]);
    }
    return factors;
}

} // namespace lutra
