#pragma once

#include "app/calibrate/rows.hpp"
#include "core/hardware/estimate/calibration.hpp"

namespace lutra::calibrate {

struct Sample {
    Row row;
    Circuit circuit;

    /// A network that somebody built for use, as opposed to a test or one point of a sweep.
    bool isRealNetwork() const { return row.group == "projects"; }
};

std::vector<Sample> samplesOf(std::vector<Row> rows);

/// How much each sample counts. Real networks together have 1 and each other source a little, however many its rows;
/// within a source, the rows of one architecture count as the square root of their number.
std::vector<double> weightsOf(const std::vector<const Sample*>& samples);

/// The constants, ratios and coverage that suit the samples. Spreads come from cross-validation, and are left at 1.
Calibration fit(const std::vector<const Sample*>& samples);

} // namespace lutra::calibrate
