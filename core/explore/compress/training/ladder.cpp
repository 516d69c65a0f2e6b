#include "core/explore/compress/training/ladder.hpp"

#include "core/explore/compress/training/finishing.hpp"

#include <algorithm>
#include <climits>
#include <cmath>

namespace lutra::training {
namespace {

const int firstStints = 120;
const int furtherStints = 40;
constexpr std::array soundings{4, 10, 20, 35, 55, 80};
/// A cautious guess, which the first soundings correct.
constexpr double firstDistortionAtLimit = 0.004;

} // namespace

Ladder::Ladder(const TrainingTask& task, const Student& student, Trainee fresh)
    : task_(task), student_(student), fresh_(std::move(fresh)), distortionAtLimit_(firstDistortionAtLimit) {}

int Ladder::mostStints(int designs) {
    const int afresh = firstStints + 3 * static_cast<int>(soundings.size());
    return designs == 0
               ? 0
               : std::min(designs, 2) * afresh + std::max(designs - 2, 0) * furtherStints + designs * finishingStints;
}

void Ladder::sound(double aim, const Job& job) {
    Trainee copy = thinning_->trainee();
    settleGrids(copy, thinning_->bargain(), 1, job);
    const double share = task_.lossShare(student_.designOf(copy.network()), job.quiet());
    const double distortion = copy.distortion();
    const double measured = distortion / std::max(share, aim / 100);
    distortionAtLimit_ *= std::pow(std::clamp(measured / distortionAtLimit_, 0.1, 10.0), 0.7);
}

void Ladder::thinAfresh(double aim, const Job& job) {
    thinning_.emplace(fresh_);
    for (int stint = 0; stint < firstStints; ++stint) {
        if (!hasStartedAgain_ && std::ranges::count(soundings, stint) > 0) {
            sound(aim, job);
        }
        // What is pruned seldom returns, so the goal is approached from below.
        const double progress = static_cast<double>(stint) / firstStints;
        const double rise = std::pow(0.6, std::max(1 - progress / 0.6, 0.0));
        thinning_->stint(rise * aim * distortionAtLimit_, progress, job);
        job.report(progress);
    }
}

void Ladder::thinFurther(double aim, const Job& job) {
    for (int stint = 0; stint < furtherStints; ++stint) {
        const double progress = static_cast<double>(stint) / furtherStints;
        thinning_->stint(aim * distortionAtLimit_, progress, job);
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
    result.lossShare = task_.lossShare(result.design, job.quiet());
    result.price = priceInLuts(livePart(network.graph, network.values), network.values, INT_MAX).total;

    const double miss = std::clamp(result.lossShare / aim, 0.25, 16.0);
    const bool startsAgain = miss > 2 && !hasStartedAgain_;
    distortionAtLimit_ /= startsAgain ? miss : std::pow(std::min(miss, 2.0), 0.7);
    if (startsAgain) {
        thinning_.reset();
        hasStartedAgain_ = true;
    }
    return result;
}

} // namespace lutra::training
