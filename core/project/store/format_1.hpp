#pragma once

#include "core/model/design/design.hpp"

namespace lutra {

/// The engine that made every result of a format 1 project.
inline constexpr int format1Engine = 1;

/// A design that was saved in format 1, with the defaults of that time, so that it keeps its bits.
Design withFormat1Defaults(Design design);

} // namespace lutra
