#pragma once

#include "core/model/weights.hpp"
#include "core/read/keras/file/value.hpp"

namespace lutra::keras {

/// Applies a kernel's quantiser, which may be null, in float32 as QKeras does. An alpha that is not set is "auto_po2".
Weights quantisedKernel(const Tensor& kernel, const Value& quantiser);

/// The same, but any alpha other than 1 stays a scale, even a single power of two, and a fitted one has a factor for
/// each output channel. hls4ml casts the sum before it scales it, and the same types must give the same bits.
Weights quantisedKernelBesideScale(const Tensor& kernel, const Value& quantiser);

/// The same for a bias or another constant, where an alpha that is not set is 1. The result has no scale.
Weights quantisedConstant(const Tensor& constant, const Value& quantiser);

/// The weights, with their scale, transposed and then reshaped.
Weights rearranged(const Weights& weights, const std::vector<int>& axes, const Shape& shape);

} // namespace lutra::keras
