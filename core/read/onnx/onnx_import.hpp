#pragma once

#include "core/model/model.hpp"

#include <functional>

namespace lutra {

/// The files in which an ONNX model keeps its weights, as it names them, each once.
/// Throws an Error if the bytes are not an ONNX model.
std::vector<std::string> onnxExternalFiles(std::string_view bytes);

/// Reads an ONNX or QONNX model. `readExternal` gives the bytes of one of its external files.
/// Throws one Error that names the node and the cause, and lists all unsupported operators at once.
Model importOnnx(std::string_view bytes, const std::function<std::string(const std::string&)>& readExternal);

} // namespace lutra
