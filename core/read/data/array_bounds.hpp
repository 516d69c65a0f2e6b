#pragma once

#include "core/read/data/array.hpp"

namespace lutra {

/// A quick look that spares a search for the values beyond two bounds, or that are NaN. False means that there may be
/// some: only arrays of reals are looked at.
bool isSurelyWithin(const Array& array, double lowest, double highest);

} // namespace lutra
