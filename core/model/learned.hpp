#pragma once

#include "core/model/element_types.hpp"
#include "core/model/tensor.hpp"

/// What models whose widths were learned element by element have beside their types.
namespace lutra {

/// y = gain * types(x / scale) + offset. A scale that is a power of two belongs in the types, where it costs nothing.
struct AffineQuantiser {
    ElementTypes types;
    double scale = 1;
    double gain = 1;
    double offset = 0;
};

/// Rounds each element, and has as many integer bits as its input needs.
struct RoundingQuantiser {
    /// Whole numbers, broadcast against the input.
    Tensor fractions;
    Rounding rounding = Rounding::Rnd;
};

/// The most entries of all tables of one ElementTables.
inline constexpr int maxTableEntries = 1 << 22;

/// Lookup tables, broadcast against a tensor. Each element is cast to the type of its table, and reads that.
struct ElementTables {
    ElementTypes inputs;
    /// For each of `inputs`, one entry for each of the 2^width codes, ascending from firstCode.
    std::vector<Tensor> entries;

    static constexpr Wide firstCode(const FixedType& type) { return type.isSigned ? -type.maxCode() - 1 : 0; }
};

} // namespace lutra
