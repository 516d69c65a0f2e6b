#pragma once

#include "core/model/model.hpp"

/// Keras 2 and 3, with QKeras. Each function throws one Error that names the layer and the cause, and lists all
/// unsupported layers at once; the caller adds the file's name.
namespace lutra {

/// A whole model in HDF5, as `model.save("model.h5")` writes it.
Model importKerasHdf5(std::string_view bytes);
/// A .keras zip archive.
Model importKerasArchive(std::string_view bytes);
/// The text of `model.to_json()`, and the HDF5 file of `model.save_weights()` or `model.save()`. An unzipped
/// archive also has its metadata.json.
Model importKerasJson(std::string_view architecture, std::string_view weights, std::string_view metadata = "{}");

} // namespace lutra
