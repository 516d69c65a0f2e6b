#pragma once

#include "core/model/activation.hpp"

/// What activations give for one number. Constant folding, quantised weights and tables all ask here.
namespace lutra {

/// With the parameters of Activation::of. NaN for Prelu and the softmaxes, which need more than one number.
double evaluate(Function function, double x);
/// The function alone, without the quantiser.
double evaluate(const Activation& activation, double x);

} // namespace lutra
