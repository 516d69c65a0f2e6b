#include "core/explore/compress/training/thinning.hpp"

#include <algorithm>
#include <cmath>

namespace lutra::training {

void Thinning::stint(double wanted, double progress, const Job& job) {
    const Outlook outlook = trainee_.lookAround(0);
    bargain_ = {wanted, exchange_ * wanted / std::max(outlook.prices.total, 1.0)};
    const double cooling = std::min(1.0, 0.4 + 2 * (1 - progress));
    const float rate = trainee_.rateFor(outlook, 1 * exchange_ * wanted) * static_cast<float>(cooling);
    Stint stint = pruningStint(outlook, rate, bargain_.perLut, 0.3 + 0.4 * progress);
    stint.tolerance = wanted;
    stint.grids = outlook.grids;
    for (GridMove& move : stint.grids) {
        move.rate = static_cast<float>(0.02 * cooling);
        const double bitShare = 0.3 * std::pow(0.6 / 0.3, progress);
        move.price = static_cast<float>(bitShare * bargain_.perLut * outlook.prices.perBitOfGrid[move.grid]);
    }
    const double loss = trainee_.glanceAt(outlook.graph, trainee_.practise(outlook, std::move(stint), job));
    exchange_ *= std::pow(std::clamp(wanted / std::max(loss, 1e-30), 0.25, 2.0), 0.3);
    exchange_ = std::clamp(exchange_, 0.02, 3.0);
}

Stint pruningStint(const Outlook& outlook, float rate, double perLut, double sharpness) {
    const double knee = 1 * std::pow(0.05 / 1, sharpness);
    const double push = 4 * std::pow(0.6 / 4, sharpness);
    Stint stint = freeStint(outlook, rate);
    for (WeightMove& move : stint.weights) {
        move.force = static_cast<float>(push * perLut * outlook.prices.perDigit[move.parameter]);
        move.knee *= static_cast<float>(knee);
    }
    return stint;
}

} // namespace lutra::training
