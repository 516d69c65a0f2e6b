#pragma once

#include <vector>

namespace lutra::training {

/// How much an error in one class's odds harms its efficiency at a low rate: most where many rows lie near the
/// threshold. The weights average 1 over what the cross entropy counts.
class TailWeights {
public:
    /// `odds` are the logarithms of the class's odds in many rows, and `rate` is the share of background that passes.
    TailWeights(const std::vector<double>& odds, double rate);

    double at(double odds) const;

private:
    double rowsNear(double odds) const;

    /// The odds, ascending, between which other rows may well put the threshold.
    std::vector<double> band_;
    double scale_ = 0;
};

} // namespace lutra::training
