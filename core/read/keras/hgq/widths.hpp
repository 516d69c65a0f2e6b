#pragma once

#include "core/model/element_types.hpp"
#include "core/model/weights.hpp"
#include "core/read/keras/file/value.hpp"

/// What both generations of HGQ share: arrays of widths, and modes that are named as ap_fixed's.
namespace lutra::keras {

Rounding roundingNamed(const Value& option);
Overflow overflowNamed(const Value& option);

/// Stored widths, rounded half to even. Throws an Error if one is beyond any type's.
std::vector<int> wholeWidths(const Tensor& stored);
/// The shape of the widths of values of this rank, without the batch axis.
Shape withoutBatchAxis(const Shape& stored, int rank);
/// Unlike ap_fixed, HGQ leaves nothing of a lone sign bit that saturates symmetrically.
FixedType asInHgq(const FixedType& type);

/// Gives weights that lie on a grid the type that holds them exactly.
void markTrained(Weights& weights);

} // namespace lutra::keras
