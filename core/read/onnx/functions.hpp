#pragma once

#include <onnx/onnx_pb.h>

namespace lutra::onnx {

/// Replaces each call of a function that the model defines by the function's nodes, named "CALL/NODE".
/// Throws an Error if functions call each other without end.
void inlineFunctions(::onnx::ModelProto& model);

} // namespace lutra::onnx
