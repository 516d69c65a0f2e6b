#pragma once

#include "core/model/activation.hpp"
#include "core/read/keras/qkeras/quantiser_spec.hpp"

namespace lutra::keras {

/// What a quantiser does to each value on its own: a function, then a grid or a staircase.
/// Throws an Error for one that fits its scale to the values, since that would depend on the batch.
Activation activationOf(const QuantiserSpec& spec);

/// One of QKeras's own functions by its name, such as "binary_tanh".
std::optional<Activation> qkerasFunction(const std::string& name);

/// The rounding, saturating type of quantized_bits or quantized_linear, before any alpha.
FixedType gridTypeOf(const QuantiserSpec& spec);

} // namespace lutra::keras
