#include "core/read/data/array_bounds.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

namespace lutra {
namespace {

/// The nearest Real to `bound` on the side of `inside`.
template <typename Real>
Real roundedInwards(double bound, double inside) {
    constexpr double largest = std::numeric_limits<Real>::max();
    const auto rounded = static_cast<Real>(std::clamp(bound, -largest, largest));
    const bool isOutside = inside > bound ? rounded < bound : rounded > bound;
    return isOutside ? std::nextafter(rounded, static_cast<Real>(inside)) : rounded;
}

template <typename Real>
bool areAllWithin(const Array& array, double lowest, double highest) {
    const Real low = roundedInwards<Real>(lowest, HUGE_VAL);
    const Real high = roundedInwards<Real>(highest, -HUGE_VAL);
    std::span values(static_cast<const Real*>(array.data()), array.samples() * array.sampleSize());
    using Vector [[gnu::vector_size(16)]] = Real;
    constexpr std::size_t lanes = sizeof(Vector) / sizeof(Real);
    auto inside = Vector() <= 0;
    for (; values.size() >= lanes; values = values.subspan(lanes)) {
        Vector some;
        std::memcpy(&some, values.data(), sizeof some);
        inside &= (some >= low) & (some <= high);
    }
    for (std::size_t lane = 0; lane < lanes; ++lane) {
        if (inside[lane] == 0) {
            return false;
        }
    }
    return std::ranges::all_of(values, [&](Real value) { return value >= low && value <= high; });
}

} // namespace

bool isSurelyWithin(const Array& array, double lowest, double highest) {
    return !array.isDerived() &&
           ((array.element() == Array::Element::Float32 && areAllWithin<float>(array, lowest, highest)) ||
            (array.element() == Array::Element::Float64 && areAllWithin<double>(array, lowest, highest)));
}

} // namespace lutra
