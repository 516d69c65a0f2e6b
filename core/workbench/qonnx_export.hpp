#pragma once

#include "core/workbench/workbench.hpp"

namespace lutra {

/// How a last softmax or sigmoid is written: as the design's tables, which give its bits, or as ONNX's own operator,
/// which hls4ml reads.
enum class QonnxEnding { Tables, Operator };

/// Writes the design, with its weights and types, as a QONNX model. Returns what the user should be told.
Notices exportQonnx(const Workbench& bench, const std::filesystem::path& file, QonnxEnding ending);

} // namespace lutra
