#pragma once

#include "core/compile/program/table.hpp"

namespace lutra::training {

/// A float's leading bits, down to the seventh of its mantissa, say which chord it lies on.
inline constexpr int chordShift = 16;

/// A function as straight pieces, 128 an octave: for each, its value at the end nearer to zero, and then its slope.
/// All are finite.
const float* chordsOf(TableFunction function);

} // namespace lutra::training
