#pragma once

#include "core/model/element_types.hpp"

namespace lutra {

/// The narrowest format of a port behind which casts to all these types give what they would give of the real data.
/// No format is exact for types that break ties by sign or parity, or for a mix of wrapping and saturation; those get
/// bits to spare.
FixedType portTypeFor(std::span<const ElementTypes> casts);

} // namespace lutra
