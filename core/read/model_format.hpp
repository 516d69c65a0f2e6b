#pragma once

#include <string_view>

namespace lutra {

enum class ModelFormat { KerasHdf5, KerasArchive, KerasJson, Onnx };

/// Tells a model file's format by its content. For a file that Lutra does not read, such as PyTorch's, it throws an
/// Error that says what the file is and how to convert it.
ModelFormat modelFormatOf(std::string_view bytes);

} // namespace lutra
