#include "core/read/keras/hgq/widths.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/base/utility.hpp"

#include <cmath>

namespace lutra::keras {
namespace {

template <typename Modes>
auto modeNamed(const Value& option, std::string_view name, const Modes& modes) {
    std::vector<std::string> names;
    for (const auto mode : modes) {
        if (lowered(nameOf(mode)) == name) {
            return mode;
        }
        names.emplace_back(nameOf(mode));
    }
    fail("the mode {}={} is not supported; use one of {}", option.key(), option.spelling(), join(names, ", "));
}

} // namespace

Rounding roundingNamed(const Value& option) {
    const std::string name = lowered(option.text());
    // Stochastic rounding acts only in training.
    return modeNamed(option, name.starts_with("s_") ? name.substr(2) : name, allRoundings);
}

Overflow overflowNamed(const Value& option) {
    return modeNamed(option, lowered(option.text()), allOverflows);
}

std::vector<int> wholeWidths(const Tensor& stored) {
    std::vector<int> widths;
    for (const double width : stored.values()) {
        if (std::abs(width) > maxIntegerBits) {
            fail("a quantiser has {} bits, and the limit is {}", width, maxIntegerBits);
        }
        widths.push_back(static_cast<int>(std::nearbyint(width)));
    }
    return widths;
}

Shape withoutBatchAxis(const Shape& stored, int rank) {
    // Inside TimeDistributed the widths lack the axis of steps, so a leading 1 goes wherever it stands.
    if (!stored.empty() && stored.front() == 1) {
        return {stored.begin() + 1, stored.end()};
    }
    if (sizeOf(stored) > rank) {
        fail("a quantiser's widths of shape {} differ from sample to sample", toString(stored));
    }
    return stored;
}

FixedType asInHgq(const FixedType& type) {
    const bool isLoneSign = type.width == 1 && type.isSigned && type.overflow == Overflow::SatSym;
    return type.width < 1 || isLoneSign ? noBits : type;
}

void markTrained(Weights& weights) {
    constexpr int widest = 40;
    weights.trained = exactTypeOf(weights.values, widest);
}

} // namespace lutra::keras
