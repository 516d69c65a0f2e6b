#pragma once

#include "core/hardware/hls/code/slice_code.hpp"

namespace lutra::hls {

/// The expression that casts `operand`, which is `element` of the slice of a node's output, to that element's own
/// type. It declares a function with one case for each different type, of which an unrolled loop keeps only one.
std::string castOfElement(SliceCode& slice, const Node& node, const std::string& operand, const std::string& element);

} // namespace lutra::hls
