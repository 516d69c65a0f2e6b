#pragma once

#include "core/read/containers/hdf5.hpp"
#include "core/read/keras/file/saved_layer.hpp"

namespace lutra::keras {

/// Whether the file holds weights in one of Keras's two layouts: lists by layer name, as in an .h5 file, or a tree by
/// class name, as in a .keras or .weights.h5 file.
bool holdsKerasWeights(const Hdf5File& file);

/// Gives each layer of a supported model its weights, with pruning masks applied.
/// `version` is that of the Keras that saved it, if the file tells.
void loadWeights(SavedLayer& model, const Hdf5File& file, Framework framework, std::string_view version);

} // namespace lutra::keras
