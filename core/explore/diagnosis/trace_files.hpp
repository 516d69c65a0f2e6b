#pragma once

#include "core/explore/diagnosis/trace.hpp"
#include "core/read/data/array_files.hpp"

#include <filesystem>

namespace lutra {

/// Writes every layer's outputs as .npz: float/LAYER and fixed/LAYER, with LAYER:1 and so on for further outputs.
/// A layer into which a normalisation is folded has no fixed array. Memory does not grow with the samples.
void writeTraceArrays(const std::filesystem::path& path, const Model& model, const Plan& plan,
                      const std::vector<Array>& inputs, const Job& job = {});
/// The same arrays, in memory.
std::vector<NamedArray> traceArrays(const Model& model, const Plan& plan, const std::vector<Array>& inputs,
                                    const Job& job = {});

/// Reads an .npz or HDF5 file whose arrays are named LAYER or float/LAYER, and notices those that name no layer.
/// Throws an Error that names the file if none does, or if a shape is not the layer's.
LayerReferences readLayerReferences(const std::filesystem::path& path, const Model& model, Notices& notices);

} // namespace lutra
