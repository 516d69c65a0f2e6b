#pragma once

#include "core/read/keras/file/saved_layer.hpp"

namespace lutra::keras {

/// Flattens a supported model, whose weights are loaded, into one layer for each call of each of its layers.
Model buildModel(const SavedLayer& saved, Framework framework);

} // namespace lutra::keras
