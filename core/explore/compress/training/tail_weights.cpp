#include "core/explore/compress/training/tail_weights.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace lutra::training {
namespace {

double backgroundChanceOf(double odds) {
    return 1 / (1 + std::exp(odds));
}

std::vector<double> bandAround(double rate, std::vector<double> odds) {
    // A narrow band would be learnt from the few real rows in it.
    constexpr double breadth = 8;
    std::ranges::sort(odds);
    double background = 0;
    for (const double own : odds) {
        background += backgroundChanceOf(own);
    }
    std::vector<double> band;
    double passing = 1;
    for (const double own : odds) {
        const double without = passing - backgroundChanceOf(own) / background;
        if (passing >= rate / breadth && without <= rate * breadth) {
            band.push_back(own);
        }
        passing = without;
    }
    return band;
}

} // namespace

TailWeights::TailWeights(const std::vector<double>& odds, double rate) : band_(bandAround(rate, odds)) {
    double plain = 0;
    double weighted = FLT_MIN;
    for (const double own : odds) {
        const double curvature = backgroundChanceOf(own) * backgroundChanceOf(-own);
        plain += curvature;
        weighted += curvature * rowsNear(own);
    }
    scale_ = plain / weighted;
}

double TailWeights::rowsNear(double odds) const {
    // About as far as the errors of a compressed network go.
    constexpr double reach = 0.7;
    return static_cast<double>(std::ranges::lower_bound(band_, odds + reach) -
                               std::ranges::lower_bound(band_, odds - reach));
}

double TailWeights::at(double odds) const {
    // Rows far from the threshold must stay so.
    constexpr double plainShare = 0.4;
    return plainShare + (1 - plainShare) * scale_ * rowsNear(odds);
}

} // namespace lutra::training
