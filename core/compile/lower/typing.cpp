#include "core/compile/lower/typing.hpp"

#include "core/base/error.hpp"
#include "core/base/number/cast.hpp"
#include "core/base/utility.hpp"

#include <algorithm>
#include <cmath>

namespace lutra::lowering {

Typing Typing::given(std::string role, const FixedType& type) {
    return {.role = std::move(role), .chosen = type};
}

std::optional<FixedType> Typing::type() const {
    return isExplicit() ? containerOf(setting.value) : chosen;
}

Typing Typing::orElse(const FixedType& fallback) const {
    Typing typing = *this;
    typing.chosen = chosen.value_or(fallback);
    return typing;
}

Typing Typing::as(std::string otherRole) const {
    Typing typing = *this;
    typing.role = std::move(otherRole);
    return typing;
}

ElementTypes spreadTypes(const Typing& typing, const Shape& shape, std::optional<int> channelAxis) {
    try {
        return typing.each()->spreadOver(shape, channelAxis.value_or(sizeOf(shape) - 1));
    } catch (const Error& error) {
        fail("{}: {}", typing.knob, error.what());
    }
}

FixedType growth::ofProducts(const FixedType& a, const FixedType& b, int count) {
    const int carries = ceilLog2(count);
    return {a.width + b.width + carries, a.integer + b.integer + carries, a.isSigned || b.isSigned};
}

FixedType growth::ofEither(const FixedType& a, const FixedType& b) {
    return holdingBoth(a, b);
}

FixedType growth::ofSum(const FixedType& a, const FixedType& b) {
    const FixedType either = ofEither(a, b);
    return {either.width + 1, either.integer + 1, either.isSigned};
}

FixedType growth::ofScalar(double value) {
    constexpr int mostBits = 8;
    const int fraction = exactFraction(value);
    const Wide code = roundReal(value, fraction, Rounding::Trn);
    FixedType type = narrowestType({code, code}, fraction);
    type.width = std::min(type.width, mostBits + (type.isSigned ? 1 : 0));
    return type;
}

} // namespace lutra::lowering
