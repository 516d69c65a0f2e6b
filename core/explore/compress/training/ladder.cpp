#include "core/explore/compress/training/ladder.hpp"

#include "core/base/utility.hpp"
#include "core/explore/compress/training/finishing.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <cmath>

namespace lutra::training {
namespace {

constexpr int firstStints = 200;
constexpr int furtherStints = 50;
constexpr std::array soundings{1, 3, 7, 14, 28, 50, 80, 120};
/// Measures are noisy, so each corrects only so much of an error's logarithm.
constexpr double trust = 0.7;
/// A cautious guess, which the first soundings correct.
constexpr double firstDistortionAtLimit = 0.004;

} // namespace

Ladder::Ladder(const TrainingTask& task, const Student& student, Trainee fresh)
    : task_(task), student_(student), fresh_(std::move(fresh)), distortionAtLimit_(firstDistortionAtLimit) {}

int Ladder::mostStints(int designs) {
    const int afresh = std::min(designs, 2);
    return afresh * (firstStints + sizeOf(soundings)) + (designs - afresh) * furtherStints + designs * finishingStints;
}

double Ladder::shareOf(const Design& design, const Job& job) const {
    const double share = task_.lossShare(design, job.quiet());
    return std::isnan(share) ? HUGE_VAL : share;
}

double Ladder::distortionFor(double aim) const {
    // Beyond this little is left of any network, whatever the measure says.
    constexpr double most = 0.5;
    return std::min(aim * distortionAtLimit_, most);
}

void Ladder::sound(double aim, const Job& job) {
    Trainee copy = thinning_->trainee();
    settleGrids(copy, thinning_->bargain(), 1, job);
    const double share = shareOf(student_.designOf(copy.network()), job);
    constexpr double addedByRounding = 1.2;
    const double distortion = copy.distortion() / addedByRounding;
    // A loss that is counted on few rows may well be zero, which says only that there is room.
    const double error = share > aim / 100 ? distortion / share / distortionAtLimit_ : 2;
    distortionAtLimit_ *= std::pow(std::clamp(error, 0.05, 5.0), trust);
}

void Ladder::thinAfresh(double aim, const Job& job) {
    thinning_.emplace(fresh_);
    for (int stint = 0; stint < firstStints; ++stint) {
        if (!hasStartedAgain_ && std::ranges::count(soundings, stint) > 0) {
            sound(aim, job);
        }
        // What is pruned seldom returns, so the goal is approached from below.
        const double progress = static_cast<double>(stint) / firstStints;
        thinning_->stint(std::min(0.6 + 0.7 * progress, 1.0) * distortionFor(aim), progress, job);
        job.report(progress);
    }
}

void Ladder::thinFurther(double aim, const Job& job) {
    for (int stint = 0; stint < furtherStints; ++stint) {
        const double progress = static_cast<double>(stint) / furtherStints;
        thinning_->stint(distortionFor(aim), progress, job);
        job.report(progress);
    }
}

TrainedDesign Ladder::climbTo(double aim, const Job& job) {
    if (thinning_) {
        thinFurther(aim, job.part(0, 0.7));
    } else {
        thinAfresh(aim, job.part(0, 0.7));
    }
    Trainee finished = thinning_->trainee();
    finish(finished, thinning_->bargain(), job);
    const ScalarNetwork network = finished.network();
    TrainedDesign result{.design = student_.designOf(network), .distortion = finished.distortion()};
    result.lossShare = shareOf(result.design, job);
    result.price = priceInLuts(livePart(network.graph, network.values), network.values, INT_MAX).total;

    // Far above its aim, a network has lost what it cannot get back.
    const double miss = std::clamp(result.lossShare / aim, 0.25, 16.0);
    const bool startsAgain = miss > 2 && !hasStartedAgain_;
    distortionAtLimit_ /= startsAgain ? miss : std::pow(std::min(miss, 2.0), trust);
    if (startsAgain) {
        thinning_.reset();
        hasStartedAgain_ = true;
    }
    return result;
}

} // namespace lutra::training
