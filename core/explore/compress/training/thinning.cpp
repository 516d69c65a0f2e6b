#include "core/explore/compress/training/thinning.hpp"

#include <algorithm>
#include <cmath>

namespace lutra::training {
namespace {

/// From one number to another by equal factors, as `share` runs from 0 to 1.
double between(double from, double to, double share) {
    return from * std::pow(to / from, share);
}

} // namespace

void Thinning::stint(double wanted, double progress, const Job& job) {
    // Free scales wander, and would in time leave the range of a float.
    trainee_.tidyScales();
    trainee_.tidyOffsets();
    // Pruned weights get a chance to return while that costs no samples, and when a low price says that too much has
    // gone.
    constexpr double lowExchange = 0.3;
    constexpr double settled = 0.85;
    const bool rewires = progress < settled && trainee_.hasWorkToSpare();
    const Outlook outlook = trainee_.lookAround(rewires ? 2 : (exchange_ < lowExchange ? 4 : 0));
    bargain_ = {wanted, exchange_ * wanted / std::max(outlook.prices.total, 1.0)};

    // The steps may add as much noise as the LUTs are worth, and less toward the end.
    const auto cooling = static_cast<float>(std::min(1.0, 0.4 + 2 * (1 - progress)));
    const float rate = cooling * trainee_.rateFor(outlook, std::max(exchange_, lowExchange) * wanted);
    Stint stint = pruningStint(outlook, rate, bargain_, std::lerp(0.3, 1.0, progress));
    stint.grids = outlook.grids;
    // Bits are cheap at first, as most of the weights that read them will go.
    const double perLutOfBits = between(0.3, 0.6, progress) * bargain_.perLut;
    for (GridMove& move : stint.grids) {
        // The biases must keep up with the half step that they make up for.
        move.rate = std::clamp(1.5F * rate, 0.001F, 0.02F);
        move.price = static_cast<float>(perLutOfBits * outlook.prices.perBitOfGrid[move.grid]);
    }

    const double loss = trainee_.glanceAt(outlook.graph, trainee_.practise(outlook, std::move(stint), job));
    constexpr double gain = 0.3;
    exchange_ *= std::pow(std::clamp(wanted / std::max(loss, 1e-30), 0.25, 2.0), gain);
    // At first the distortion lags behind any price. Later it may need a high one, if most LUTs cannot be saved.
    exchange_ = std::clamp(exchange_, 0.02, between(3, 10, progress * progress));
}

Stint pruningStint(const Outlook& outlook, float rate, const Bargain& bargain, double sharpness) {
    // With no knee, a push of a half would prune just the weights that are not worth their price, at any curvature.
    const double knee = between(1, 0.05, sharpness);
    const double push = between(4, 0.6, sharpness);
    Stint stint = freeStint(outlook, rate);
    stint.tolerance = bargain.distortion;
    for (WeightMove& move : stint.weights) {
        const double luts = outlook.prices.perDigit[move.parameter] + outlook.channelLuts[move.parameter];
        move.force = static_cast<float>(push * bargain.perLut * luts);
        move.knee *= static_cast<float>(knee);
    }
    return stint;
}

} // namespace lutra::training
