#include "core/read/data/working_point.hpp"

#include "core/base/error.hpp"
#include "core/base/quantity.hpp"
#include "core/base/text.hpp"

#include <cmath>

namespace lutra {
namespace {

constexpr double bunchCrossingHz = 40e6;
/// Enough to give back whatever a person types, and too few to show the rounding of a quotient.
constexpr int typedDigits = 12;

std::string hertzText(double hertz, int digits) {
    for (const auto& [unit, name] : {std::pair(1e9, "GHz"), std::pair(1e6, "MHz"), std::pair(1e3, "kHz")}) {
        if (std::abs(hertz) >= unit) {
            return fmt::format("{:.{}g} {}", hertz / unit, digits, name);
        }
    }
    return fmt::format("{:.{}g} Hz", hertz, digits);
}

std::string passingText(const WorkingPoint& point, double share, int digits) {
    return point.eventRateHz ? hertzText(share * *point.eventRateHz, digits)
                             : fmt::format("{:.{}g}%", 100 * share, digits);
}

} // namespace

std::string WorkingPoint::rateText(double passing) const {
    return passingText(*this, passing, 4);
}

WorkingPoint parseWorkingPoint(std::string_view text, const WorkingPoint& present) {
    std::string words = lowered(text);
    if (const std::size_t of = words.find("of"); of != std::string::npos) {
        words.replace(of, 2, "/");
    }
    const std::vector<std::string_view> parts = split(words, '/');
    const std::string_view passing = parts.empty() ? "" : parts.front();
    WorkingPoint point{.eventRateHz = parts.size() == 2 ? parseHertz(parts.back()) : std::nullopt};
    std::optional<double> share = parseShare(passing);
    const std::optional<double> hertz = parseHertz(passing);
    if (hertz && parts.size() == 1) {
        point.eventRateHz = present.eventRateHz.value_or(bunchCrossingHz);
    }
    if (hertz && point.eventRateHz) {
        share = *hertz / *point.eventRateHz;
    }
    if (!share || (parts.size() > 1 && !(point.eventRateHz > 0.0))) {
        fail("'{}' is no background rate; give a share such as 0.025%, or a rate such as 10 kHz of 40 MHz", text);
    }
    if (!(*share >= 0 && *share <= 1)) {
        fail("a background rate must lie between none and all of the background, but '{}' is {:g}% of it", text,
             100 * *share);
    }
    point.share = *share;
    return point;
}

std::string toString(const WorkingPoint& point) {
    return passingText(point, point.share, typedDigits) +
           (point.eventRateHz ? " of " + hertzText(*point.eventRateHz, typedDigits) : "");
}

Hash scoringKeyOf(Hash data, const WorkingPoint& point) {
    // As text, so that a quotient of rates and the same share as a number are one working point.
    const std::string share = toString(WorkingPoint{.share = point.share});
    return data == 0 || share == toString(WorkingPoint()) ? data : Hasher().add(data).add(share).value();
}

} // namespace lutra
