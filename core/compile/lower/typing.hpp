#pragma once

#include "core/model/design/design.hpp"

#include <optional>

namespace lutra::lowering {

/// How a value about to be made gets its type. The default is a type that loses nothing.
struct Typing {
    std::string role = "value";
    /// Empty if no knob sets it.
    std::string knob;
    ResolvedSetting setting;
    /// What an automatic setting comes to, where that is not the narrowest lossless type.
    std::optional<FixedType> chosen;
    /// A lossless type wider than this gives up low bits.
    int widthLimit = maxWidth;
    /// Nobody chose the type. Where no overflow is possible, it drops its saturation.
    bool open = false;
    /// The type keeps its modes all the same: the values come from outside, or share it with others.
    bool keepsModes = false;
    /// Types for each element are applied later, to the layer's output, whose layout the builder does not know.
    bool waitsForLayout = false;

    /// A type that the lowering itself dictates.
    static Typing given(std::string role, const FixedType& type);

    bool isExplicit() const { return containerOf(setting.value).has_value(); }
    /// The types for each element, if the setting has them.
    const ElementTypes* each() const { return std::get_if<ElementTypes>(&setting.value); }
    bool grows() const { return std::holds_alternative<Grown>(setting.value); }
    /// The type, or the container of the elements' types, unless it is left to the range of the values.
    std::optional<FixedType> type() const;
    /// The same, coming to `type` unless it has one already.
    Typing orElse(const FixedType& fallback) const;
    Typing as(std::string otherRole) const;
};

/// A typing's types for each element, spread over a shape whose channels are last unless an axis is given.
/// Throws an Error that names the knob if they do not fit.
ElementTypes spreadTypes(const Typing& typing, const Shape& shape, std::optional<int> channelAxis = {});

/// hls4ml's rules for `auto`, which look at the operands' types and never at their values.
namespace growth {
FixedType ofProducts(const FixedType& a, const FixedType& b, int count = 1);
FixedType ofEither(const FixedType& a, const FixedType& b);
FixedType ofSum(const FixedType& a, const FixedType& b);
/// At most eight bits and a sign, for an activation's parameter.
FixedType ofScalar(double value);
} // namespace growth

} // namespace lutra::lowering
