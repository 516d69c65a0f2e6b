#pragma once

#include "core/base/hash.hpp"

#include <optional>
#include <string>
#include <string_view>

namespace lutra {

/// How much background a trigger lets pass. Efficiencies and thresholds are taken there.
struct WorkingPoint {
    /// Of the background, by weight.
    double share = 0.01;
    /// How often background events come, if the user thinks in rates.
    std::optional<double> eventRateHz;

    /// A share of the background in the user's terms, to four digits: "0.025%" or "10 kHz".
    std::string rateText(double passing) const;
    bool operator==(const WorkingPoint&) const = default;
};

/// Reads "0.00025", "0.025%", "10 kHz of 40 MHz" or "10kHz/40MHz". A rate alone is of the event rate of `present`, or
/// else of the LHC's 40 MHz. Throws an Error that shows these forms.
WorkingPoint parseWorkingPoint(std::string_view text, const WorkingPoint& present = {});
/// "0.025%" or "10 kHz of 40 MHz".
std::string toString(const WorkingPoint& point);

/// Names all that a score depends on beside the model and the design. At the default working point it is `data`.
Hash scoringKeyOf(Hash data, const WorkingPoint& point);

} // namespace lutra
