#include "core/explore/results/type_widths.hpp"

#include "core/base/utility.hpp"
#include "core/compile/program/plan.hpp"
#include "core/explore/results/result_table.hpp"

#include <algorithm>
#include <numeric>

namespace lutra {
namespace {

/// Ascending. Lists with a type for each element take no part.
std::vector<int> widthsHolding(const Plan& plan, Knob::Holds holds) {
    std::vector<int> widths;
    for (const EffectiveSetting& setting : plan.settings) {
        const auto* type = std::get_if<FixedType>(&setting.value);
        if (type != nullptr && !setting.dormant && knobOf(setting.knob).holds == holds) {
            widths.push_back(type->width);
        }
    }
    std::ranges::sort(widths);
    return widths;
}

} // namespace

FitOptions usualWidthsOf(const Plan& plan) {
    const auto medianOf = [&](Knob::Holds holds, int fallback) {
        const std::vector<int> widths = widthsHolding(plan, holds);
        return widths.empty() ? fallback : std::clamp(widths[widths.size() / 2], leastFitBits, mostFitBits);
    };
    const int valueBits = medianOf(Knob::Holds::Values, FitOptions().valueBits);
    return {medianOf(Knob::Holds::Weights, valueBits), valueBits};
}

Coordinates meanWidthsOf(const Plan& plan) {
    Coordinates means;
    for (const auto& [id, holds] :
         {std::pair(meanWeightBitsId, Knob::Holds::Weights), {meanValueBitsId, Knob::Holds::Values}}) {
        if (const std::vector<int> widths = widthsHolding(plan, holds); !widths.empty()) {
            means.emplace_back(
                id, fmt::format("{:.1f}", std::accumulate(widths.begin(), widths.end(), 0.0) / sizeOf(widths)));
        }
    }
    return means;
}

} // namespace lutra
