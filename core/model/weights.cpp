#include "core/model/weights.hpp"

#include "core/base/number/cast.hpp"

#include <algorithm>
#include <limits>

namespace lutra {

Weights Weights::withScaleApplied() const {
    if (!scale) {
        return *this;
    }
    // A float32 scale that is no power of two has up to 24 bits; such products are left to the design's own type.
    constexpr int modestWidth = 24;
    const Tensor factors = scale->broadcastTo(values.shape());
    std::vector<double> products(values.size());
    for (int i = 0; i < values.size(); ++i) {
        products[i] = static_cast<float>(values[i] * factors[i]);
    }
    const Tensor scaled(values.shape(), std::move(products));
    return {scaled, trained ? exactTypeOf(scaled, modestWidth) : std::nullopt};
}

std::optional<FixedType> exactTypeOf(const Tensor& values, int widthLimit) {
    int fraction = std::numeric_limits<int>::min();
    for (const double value : values.values()) {
        fraction = value == 0 ? fraction : std::max(fraction, exactFraction(value));
    }
    fraction = fraction == std::numeric_limits<int>::min() ? 0 : fraction;
    const auto [low, high] = std::minmax_element(values.values().begin(), values.values().end());
    const FixedType type =
        narrowestType({roundReal(*low, fraction, Rounding::Trn), roundReal(*high, fraction, Rounding::Trn)}, fraction);
    return type.width <= widthLimit ? std::optional(type) : std::nullopt;
}

} // namespace lutra
