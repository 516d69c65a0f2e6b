#include "core/explore/compress/training/ladder.hpp"

#include "core/base/utility.hpp"
#include "core/explore/compress/training/finishing.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <cmath>

namespace lutra::training {
namespace {

/// The first rungs only have to find the way, and come soon.
constexpr int firstStints = 150;
constexpr int restartStints = 450;
constexpr int furtherStints = 50;
constexpr std::array soundings{1, 3, 7, 14, 28, 45, 65, 90};
/// Beyond this little is left of any network, whatever the measure says.
constexpr double mostDistortion = 0.5;
constexpr double shareOfThinning = 0.7;

} // namespace

const int Ladder::stintsAtFirst = firstStints + finishingStints;
const int Ladder::stintsAgain = restartStints + finishingStints;
const int Ladder::stintsOn = furtherStints + finishingStints;

Ladder::Ladder(const TrainingTask& task, const Student& student, Trainee start)
    : task_(task), student_(student), start_(std::move(start)) {}

double Ladder::distortionFor(double aim) const {
    // A cautious guess, which the soundings correct.
    constexpr double firstDistortionAtLimit = 0.004;
    double logarithms = 0;
    double weights = 0;
    for (const Rung& rung : rungs_) {
        // The loss is only roughly in proportion to the distortion, so the rungs near the aim count most.
        constexpr double scatter = 0.3;
        // A test that found next to no loss is not taken at its word.
        const double step = std::log(std::clamp(aim / rung.testedShare, 0.1, std::max(3.0, aim / rung.aim)));
        const double weight = 1 / std::pow(scatter * scatter + step * step, 2);
        logarithms += weight * (std::log(rung.distortion()) + step);
        weights += weight;
    }
    return std::min(rungs_.empty() ? aim * firstDistortionAtLimit : std::exp(logarithms / weights), mostDistortion);
}

const Rung* Ladder::footingFor(double distortion) const {
    // What is pruned seldom returns, and a long way is better gone slowly.
    constexpr double mostDescent = 1.15;
    constexpr double band = 1.5;
    double highest = 0;
    for (const Rung& rung : rungs_) {
        highest = rung.distortion() <= mostDescent * distortion ? std::max(highest, rung.distortion()) : highest;
    }
    const auto flawOf = [](const Rung& rung) { return rung.trained.price * rung.trained.distortion; };
    const Rung* best = nullptr;
    for (const Rung& rung : rungs_) {
        const bool isNear = rung.distortion() <= highest && band * rung.distortion() >= highest;
        best = isNear && (best == nullptr || flawOf(rung) < flawOf(*best)) ? &rung : best;
    }
    return best;
}

double Ladder::sound(const Thinning& thinning, double distortion, double aim, const Job& job) const {
    Trainee copy = thinning.trainee();
    settleGrids(copy, thinning.bargain(), 1, job);
    const double share = task_.lossShare(student_.designOf(copy.network()), job.quiet());
    constexpr double addedByRounding = 1.4;
    const double allowed = aim * copy.distortion() / addedByRounding / (std::isnan(share) ? HUGE_VAL : share);
    // Measures are noisy, so each corrects only so much of an error's logarithm.
    constexpr double trust = 0.7;
    // A loss that is counted on few rows may well be zero, which says only that there is room.
    return std::pow(share <= aim / 100 ? 2 : std::clamp(allowed / distortion, 0.05, 5.0), trust);
}

Rung Ladder::climbAgain(double aim, std::uint64_t seed, const Job& job) const {
    return climbAfresh(aim, seed, restartStints, job);
}

Rung Ladder::climbAfresh(double aim, std::uint64_t seed, int stints, const Job& job) const {
    Thinning thinning(start_);
    thinning.reseed(seed);
    double distortion = distortionFor(aim);
    for (int stint = 0; stint < stints; ++stint) {
        if (rungs_.empty() && std::ranges::count(soundings, stint) > 0) {
            distortion = std::min(distortion * sound(thinning, distortion, aim, job), mostDistortion);
        }
        // The goal is approached from below.
        const double progress = static_cast<double>(stint) / stints;
        thinning.stint(std::min(0.6 + 0.7 * progress, 1.0) * distortion, progress, job);
        job.report(shareOfThinning * progress);
    }
    return finished(std::move(thinning), job);
}

Rung Ladder::climbOn(double aim, std::uint64_t seed, const Job& job) const {
    const double distortion = distortionFor(aim);
    const Rung* footing = footingFor(distortion);
    if (footing == nullptr) {
        return climbAfresh(aim, seed, firstStints, job);
    }
    Thinning thinning = footing->thinning;
    thinning.reseed(seed);
    constexpr double longestUsualStep = 3;
    const double steps = std::log(distortion / footing->distortion()) / std::log(longestUsualStep);
    const int stints = static_cast<int>(furtherStints * std::clamp(steps, 1.0, 3.0));
    for (int stint = 0; stint < stints; ++stint) {
        // The network keeps its shape, so it joins the schedule late.
        const double progress = static_cast<double>(stint) / stints;
        thinning.stint(distortion, std::lerp(0.6, 1.0, progress), job);
        job.report(shareOfThinning * progress);
    }
    return finished(std::move(thinning), job);
}

Rung Ladder::finished(Thinning thinning, const Job& job) const {
    Trainee trainee = thinning.trainee();
    finish(trainee, thinning.bargain(), job);
    const ScalarNetwork network = trainee.network();
    return {std::move(thinning),
            {.design = student_.designOf(network),
             .distortion = trainee.distortion(),
             .price = priceInLuts(livePart(network.graph, network.values), network.values, INT_MAX).total}};
}

} // namespace lutra::training
