#include "core/explore/compress/training/made_rows.hpp"

#include "core/base/utility.hpp"
#include "core/explore/compress/training/draws.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lutra::training {
namespace {

constexpr std::size_t neighbourCount = 16;
/// Neighbours are sought among this many rows, so that the work grows only in step with the rows.
constexpr std::size_t mostCandidates = 1024;

struct ColumnHabits {
    float least = 0;
    float most = 0;
    /// How far new rows may lie beyond those two.
    float roomBelow = 0;
    float roomAbove = 0;
    /// The inverse of the variance; 0 for a constant.
    float weight = 0;
    bool isWhole = false;
    bool isDiscrete = false;
    /// A value that many rows share exactly, such as padding.
    std::optional<float> filler;
};

ColumnHabits habitsOf(const RowTable& real, int column) {
    std::vector<float> values;
    double sum = 0;
    for (std::size_t row = 0; row < real.rows(); ++row) {
        sum += values.emplace_back(real[row][column]);
    }
    std::ranges::sort(values);
    const auto count = static_cast<double>(values.size());
    ColumnHabits habits{.least = values.front(), .most = values.back(), .isWhole = true};
    // The sparser the last few rows lie, the further the next may go. Where many end at one value, so will all.
    const std::size_t few = std::min(values.size() / 2, std::size_t{8});
    habits.roomBelow = 2 * (values[few] - habits.least);
    habits.roomAbove = 2 * (habits.most - values[values.size() - 1 - few]);
    double variance = 0;
    std::size_t distinct = 0;
    std::ptrdiff_t commonest = std::max<std::ptrdiff_t>(std::ssize(values) / 20, 2);
    for (auto run = values.begin(); run != values.end(); ++distinct) {
        const auto end = std::upper_bound(run, values.end(), *run);
        variance += static_cast<double>(end - run) * std::pow(*run - sum / count, 2) / count;
        habits.isWhole = habits.isWhole && *run == std::round(*run);
        if (end - run > commonest) {
            commonest = end - run;
            habits.filler = *run;
        }
        run = end;
    }
    constexpr std::size_t mostLevels = 12;
    habits.isDiscrete = distinct <= std::min(mostLevels, values.size() / 4);
    habits.weight = distinct > 1 ? static_cast<float>(1 / variance) : 0;
    return habits;
}

class RowMaker {
public:
    RowMaker(const RowTable& real, const RowRecipe& recipe, const Job& job)
        : real_(real), recipe_(recipe), neighbours_(real.rows()) {
        for (int column = 0; column < real.columns; ++column) {
            habits_.push_back(habitsOf(real, column));
        }
        std::partial_sum(recipe.frequencies.begin(), recipe.frequencies.end(), std::back_inserter(drawnUpTo_));
        std::vector<double> distances(real.rows());
        parallelFor(real.rows(), job, [&](std::size_t row, int) { distances[row] = findNeighbours(row); });

        // In many dimensions even neighbours are far apart, and their whole spread would blur the rows.
        const auto varying = std::ranges::count_if(habits_, [](const ColumnHabits& own) { return own.weight > 0; });
        const double localShare = std::accumulate(distances.begin(), distances.end(), 0.0) /
                                  static_cast<double>(2 * real.rows() * std::max<std::ptrdiff_t>(varying, 1));
        const double plenty = static_cast<double>(real.rows()) / static_cast<double>(recipe.count);
        constexpr double mostNoise = 1.2;
        constexpr double mostAddedVariance = 0.08;
        noise_ = std::min(mostNoise, std::sqrt(mostAddedVariance / std::max(localShare, 1e-9))) *
                 std::max(1 - std::sqrt(plenty), 0.0);
    }

    void make(std::size_t index, std::span<float> row, Draws& draws) const {
        const std::size_t seed = seedFor(index, draws);
        const bool strays = recipe_.strays && draws.oneIn(4);
        constexpr double strayNoise = 3;
        addNoise(seed, strays ? strayNoise * (1 + draws.even()) : noise_, row, draws);

        const bool keepsFillers = !draws.oneIn(4);
        const std::vector<std::size_t>& near = neighbours_[seed];
        const std::span<const float> other = real_[near[draws.below(near.size())]];
        for (int column = 0; column < real_.columns; ++column) {
            const ColumnHabits& habits = habits_[column];
            const float own = real_[seed][column];
            const float stray = strays ? habits.most - habits.least : 0;
            const float lowest = habits.least - habits.roomBelow - (habits.filler == habits.least ? 0 : stray);
            const float highest = habits.most + habits.roomAbove + (habits.filler == habits.most ? 0 : stray);
            const float noisy = std::clamp(row[column], habits.least >= 0 ? std::max(lowest, 0.0F) : lowest, highest);
            if (habits.isDiscrete) {
                row[column] = noise_ > 0 && draws.oneIn(4) ? other[column] : own;
            } else if (keepsFillers && habits.filler == own) {
                row[column] = own;
            } else {
                row[column] = habits.isWhole ? std::round(noisy) : noisy;
            }
        }
    }

private:
    std::size_t seedFor(std::size_t index, Draws& draws) const {
        if (!recipe_.favoured.empty() && draws.oneIn(3)) {
            return recipe_.favoured[draws.below(recipe_.favoured.size())];
        }
        if (!drawnUpTo_.empty()) {
            return std::ranges::lower_bound(drawnUpTo_, drawnUpTo_.back() * (1 + draws.even()) / 2) -
                   drawnUpTo_.begin();
        }
        return noise_ > 0 ? draws.below(real_.rows()) : index;
    }

    /// Returns their mean squared distance, with each column in units of its deviation.
    double findNeighbours(std::size_t row) {
        const std::size_t stride = ceilDivide(real_.rows(), mostCandidates);
        const std::span<const float> own = real_[row];
        std::vector<std::pair<float, std::size_t>> candidates;
        for (std::size_t other = row % stride; other < real_.rows(); other += stride) {
            float distance = 0;
            for (int column = 0; const float number : real_[other]) {
                distance += (number - own[column]) * (number - own[column]) * habits_[column].weight;
                ++column;
            }
            candidates.emplace_back(distance, other);
        }
        const std::size_t count = std::min(neighbourCount, candidates.size());
        std::ranges::partial_sort(candidates, candidates.begin() + static_cast<std::ptrdiff_t>(count));
        double sum = 0;
        for (const auto& [distance, other] : std::span(candidates).first(count)) {
            neighbours_[row].push_back(other);
            sum += distance;
        }
        return sum / static_cast<double>(count);
    }

    /// A random mixture of the neighbours whose shares add up to zero has their covariance.
    void addNoise(std::size_t seed, double size, std::span<float> row, Draws& draws) const {
        const std::vector<std::size_t>& near = neighbours_[seed];
        const auto count = static_cast<double>(near.size());
        std::array<double, neighbourCount> shares{};
        std::generate_n(shares.begin(), near.size(), [&] { return draws.even() * size * std::sqrt(3 / count); });
        const double mean = std::accumulate(shares.begin(), shares.end(), 0.0) / count;
        std::ranges::copy(real_[seed], row.begin());
        for (std::size_t i = 0; i < near.size(); ++i) {
            const auto share = static_cast<float>(shares[i] - mean);
            std::ranges::transform(row, real_[near[i]], row.begin(), [&](float a, float b) { return a + share * b; });
        }
    }

    const RowTable& real_;
    const RowRecipe& recipe_;
    std::vector<ColumnHabits> habits_;
    std::vector<std::vector<std::size_t>> neighbours_;
    /// The running sums of the frequencies.
    std::vector<double> drawnUpTo_;
    double noise_ = 0;
};

} // namespace

RowTable makeRows(const RowTable& real, const RowRecipe& recipe, const Job& job) {
    const RowMaker maker(real, recipe, job);
    RowTable made(recipe.count, real.columns);
    constexpr std::size_t rowsAtOnce = 1024;
    parallelFor(ceilDivide(recipe.count, rowsAtOnce), job, [&](std::size_t piece, int) {
        Draws draws(Hasher().add("rows").add(recipe.seed).add(piece).value());
        for (std::size_t row = piece * rowsAtOnce; row < std::min(recipe.count, (piece + 1) * rowsAtOnce); ++row) {
            maker.make(row, made[row], draws);
        }
    });
    return made;
}

} // namespace lutra::training
