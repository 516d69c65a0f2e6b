#pragma once

#include "core/run/metrics/metrics.hpp"

namespace lutra {

/// The standard errors that a 95% confidence interval reaches to either side.
inline constexpr double normalQuantile = 1.959963984540054;

/// Sums the weights of the samples that pass a test, and of those that fail it.
class ShareTally {
public:
    void add(double weight, bool passes) {
        Sums& sums = passes ? passed_ : failed_;
        sums.weights += weight;
        sums.squares += weight * weight;
    }

    double weight() const { return passed_.weights + failed_.weights; }
    /// The interval is Wilson's, for as many equal samples as would scatter alike. NaN unless weight() is above 0.
    MeasuredShare share() const;

private:
    struct Sums {
        double weights = 0;
        double squares = 0;
    };

    Sums passed_;
    Sums failed_;
};

} // namespace lutra
