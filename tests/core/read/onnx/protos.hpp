#pragma once

#include "core/model/model.hpp"

#include <onnx/onnx_pb.h>

namespace lutra::testing {

/// Imports a model that has no external files.
Model importProto(const ::onnx::ModelProto& proto);

/// Adds a float input; an extent of -1 is left open.
void addInput(::onnx::GraphProto& graph, const std::string& name, const std::vector<long long>& shape);
void addIntegers(::onnx::GraphProto& graph, const std::string& name, const std::vector<long long>& values);
::onnx::NodeProto& addNode(::onnx::GraphProto& graph, const std::string& op, const std::vector<std::string>& inputs,
                           const std::string& output);

} // namespace lutra::testing
