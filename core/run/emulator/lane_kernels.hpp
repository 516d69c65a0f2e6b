#pragma once

#include "core/run/block/operands.hpp"
#include "core/run/emulator/lane.hpp"
#include "core/run/emulator/pass.hpp"

namespace lutra {

/// The SIMD loops that go through rows of one kind of lane, element by element.
struct LaneKernels {
    CombineKernel combine;
    /// `lanes` holds the rows of a value from `firstRow` on.
    void (*apply)(const Pass& pass, void* lanes, int firstRow, int rows, const Workspace& workspace);
    /// By indexOf the other Lane: copies rows into it, cutting off the bits that do not fit.
    std::array<void (*)(const void* from, int rows, void* to), laneKinds> convertTo;
    /// Gives table[offset + index] for rows of 32-bit indices.
    void (*lookUp)(const void* table, int offset, const std::int32_t* indices, int rows, void* out);
    /// Cuts the quotients toward zero.
    void (*divide)(const void* from, int rows, int divisor, void* out);
    void (*toReals)(const void* from, int rows, double step, double* out);
};

/// Those for blocks of this many lanes, of the best target that the processor offers.
const LaneKernels& laneKernels(Lane lane, int lanes);

/// Loops between 32-bit codes and their 16-bit distances from a base. The distances need not be aligned.
struct HalfKernels {
    void (*narrow)(const std::int32_t* codes, int rows, std::int32_t base, std::uint16_t* distances);
    void (*widen)(const std::uint16_t* distances, int rows, std::int32_t base, std::int32_t* codes);
};

HalfKernels halfKernels(int lanes);

/// A real number keeps this many bits below a type's step. The last is set if any lower one is, which is all that
/// a rounding mode needs to know.
inline constexpr int guardBits = 2;
/// The widest type whose codes, with their guard bits and room to round, fit 64-bit lanes.
inline constexpr int widestGuardedType = 60;
/// The same for 32-bit lanes, which also need a fraction that is not negative.
inline constexpr int widestNarrowlyGuardedType = 27;

/// Turns rows of real numbers into codes with guard bits, which a cast to the type takes where it takes those numbers.
using GuardKernel = void (*)(const double* reals, int rows, const FixedType& type, void* lanes);
/// `lane` has 32 or 64 bits.
GuardKernel guardKernel(Lane lane, int lanes);

} // namespace lutra
