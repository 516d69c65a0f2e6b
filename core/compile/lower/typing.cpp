#include "core/compile/lower/typing.hpp"

#include "core/base/number/cast.hpp"

#include <algorithm>
#include <cmath>

namespace lutra::lowering {

Typing Typing::given(std::string role, const FixedType& type) {
    return {.role = std::move(role), .chosen = type};
}

std::optional<FixedType> Typing::type() const {
    return isExplicit() ? std::get<FixedType>(setting.value) : chosen;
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

FixedType growth::ofProducts(const FixedType& a, const FixedType& b, int count) {
    const int carries = ceilLog2(count);
    return {a.width + b.width + carries, a.integer + b.integer + carries, a.isSigned || b.isSigned};
}

FixedType growth::ofEither(const FixedType& a, const FixedType& b) {
    const bool isSigned = a.isSigned || b.isSigned;
    const auto integerOf = [&](const FixedType& type) { return type.integer + (isSigned && !type.isSigned ? 1 : 0); };
    const int integer = std::max(integerOf(a), integerOf(b));
    return {integer + std::max(a.fraction(), b.fraction()), integer, isSigned};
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
