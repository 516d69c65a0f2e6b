#pragma once

#include "core/base/number/fixed_type.hpp"
#include "core/model/tensor.hpp"

#include <optional>

namespace lutra {

/// A layer's constant. If it was trained with a quantiser, the importer has applied that already.
struct Weights {
    Tensor values;
    /// The type that the quantiser dictates; it holds every one of `values` exactly.
    std::optional<FixedType> trained;
    /// The quantiser's scale, broadcast against `values`: the layer computes with values * scale.
    /// One factor, or one for each output channel (the last axis), is applied after the sum.
    std::optional<Tensor> scale;

    /// The same weights with the scale multiplied in. They stay trained if a type of modest width holds them.
    Weights withScaleApplied() const;
};

/// The narrowest type that holds all values exactly, if one of at most `widthLimit` bits does.
std::optional<FixedType> exactTypeOf(const Tensor& values, int widthLimit);

} // namespace lutra
