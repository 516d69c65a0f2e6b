#pragma once

#include <cstdint>

namespace lutra::benchmarks {

enum class Products {
    /// Exact 16 by 16 bits, summed in 32.
    Exact,
    /// Each truncated into a wrapping 16-bit sum: its low and high halves, shifted and joined.
    Truncated,
    /// In single precision, as in training.
    Float
};

/// Does nothing but about this many multiply-adds on numbers in the first-level cache, with the best SIMD target.
/// The result depends on all of them, so that none can be left out.
int multiplyBare(Products products, std::int64_t count);

} // namespace lutra::benchmarks
