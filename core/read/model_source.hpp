#pragma once

#include "core/model/model.hpp"

#include <filesystem>

namespace lutra {

/// The bytes of a model and of the files that belong to it, as a project embeds them.
struct ModelSource {
    struct File {
        /// Relative to the model's folder.
        std::string name;
        std::string bytes;
        /// Where it was read from; empty for one that a project held.
        std::filesystem::path path;
    };
    /// The model first; then the weights of a JSON model and the metadata of a folder, or ONNX's external data.
    std::vector<File> files;
};

/// Reads a model file and those that belong to it. NAME.json takes `weights`, or else NAME_weights.h5 beside it.
/// A Keras model that was saved unzipped is opened by its folder, or by the config.json in it.
ModelSource readModelSource(const std::filesystem::path& path, const std::filesystem::path& weights = {});

/// Tells the format by content and reads it. Nothing in the files is executed.
/// Throws one Error that names the file and the cause, and lists all unsupported layers at once.
Model importModel(const ModelSource& source);

} // namespace lutra
