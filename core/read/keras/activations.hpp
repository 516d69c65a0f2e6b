#pragma once

#include "core/read/keras/file/saved_layer.hpp"

namespace lutra::keras {

/// The activation that one of a layer's options names: a function, a QKeras quantiser, or a layer such as LeakyReLU.
Activation readActivation(const SavedLayer& layer, std::string_view key, Framework framework);

/// Whether the layer's activation is glu, which halves its output and so is no Activation.
bool isGated(const SavedLayer& layer);

/// The function of a PReLU layer. It has no slopes until the weights are loaded.
Activation preluOf(const SavedLayer& layer);

/// One of Keras's functions by its name, such as "relu6".
std::optional<Activation> kerasFunction(const std::string& name, Framework framework);

/// The function of a ReLU, LeakyReLU, ThresholdedReLU or ELU layer.
std::optional<Activation> activationOfLayer(const std::string& className, const Value& options);

/// clamp(slope * x + offset, floor, ceiling).
Activation clampedLine(std::string name, double slope, double offset, double floor, double ceiling);

} // namespace lutra::keras
