#pragma once

#include "core/explore/diagnosis/findings.hpp"
#include "core/explore/diagnosis/trace.hpp"

namespace lutra {

/// More integer bits for a type that overflows, and for the layer's other values that would overflow next.
Fix rangeFix(const Model& model, const Trace& trace, const TypeTrace& type);
/// Enough fractional bits to make the harm of a type's rounding negligible.
Fix resolutionFix(const Model& model, const TypeTrace& type, double harm);
/// The same two for a list of types, of which only those at fault change; nothing if they cannot be told in the list.
std::optional<Fix> listRangeFix(const Model& model, const Trace& trace, const TypeTrace& type);
std::optional<Fix> listResolutionFix(const Model& model, const Trace& trace, const TypeTrace& type, double harm);
/// The same step without the integer bits that no value uses; nothing if there are few of them.
std::optional<FixedType> withoutUnusedBits(const TypeTrace& type);
/// A table that covers its inputs, and has more entries if it is too coarse; nothing if no setting can help.
std::optional<Fix> tableFix(const Model& model, const Trace& trace, const TableTrace& table, bool isCoarse,
                            double harm);
/// Sets one type.
Fix typeFix(const Model& model, const TypeKey& key, const Setting& value);

} // namespace lutra
