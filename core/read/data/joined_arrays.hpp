#pragma once

#include "core/read/data/array.hpp"

namespace lutra {

/// The samples of all, which are of one size, in the shape of the first. The element is theirs, or else Float32 if that
/// holds all their values, or Float64. The memory of an array that nothing else shares is given back as it is copied.
Array joined(std::vector<Array> arrays);

} // namespace lutra
