#pragma once

#include "core/compile/lower/layer_context.hpp"

namespace lutra::lowering {

/// A sum of inputs times factors, plus a bias. Element i of either belongs to channel i modulo `channels`.
struct SignedSum {
    Weights factors;
    std::optional<Weights> bias;
    int channels = 1;
    const char* knob = knobs::weight;
    const char* role = "weights";
    /// The significant bits that a channel's largest factor needs.
    int bits = 0;
};

struct SumConstants {
    ValueId factors = noValue;
    ValueId bias = noValue;
};

/// Where only the sign of a result is used, a faint channel counts as much as any other, but a type that suits the
/// strong channels has no bits for it. These constants keep its sign. There are none unless some channel is faint and
/// the design leaves both types automatic.
std::optional<SumConstants> constantsKeepingSigns(const LayerContext& context, const SignedSum& sum, ValueId input);

} // namespace lutra::lowering
