#pragma once

#include <filesystem>

namespace lutra {

/// What a file that is dropped on the window, or named on its command line, is for.
enum class FileRole { Project, Model, Weights, Data, Config, Report };

/// What cannot be told is taken for a model, whose importer says best what is wrong with it.
FileRole roleOf(const std::filesystem::path& file);

struct SortedFile {
    std::filesystem::path path;
    FileRole role = FileRole::Model;
};

/// Whether the file is a Keras model's layers in JSON, whose weights are in another.
bool isKerasJson(const std::filesystem::path& file);

} // namespace lutra
