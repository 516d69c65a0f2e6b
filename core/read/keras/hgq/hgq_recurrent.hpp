#pragma once

#include "core/read/keras/file/saved_layer.hpp"

namespace lutra::keras {

/// If the layer is a recurrent one of HGQ2, adds its quantisers to the direction that was read as if it were Keras's.
void addLearnedQuantisers(layers::Recurrent::Direction& direction, const SavedLayer& layer);

} // namespace lutra::keras
