#include "tests/core/read/onnx/protos.hpp"

#include "core/read/onnx/onnx_import.hpp"

namespace lutra::testing {

Model importProto(const ::onnx::ModelProto& proto) {
    return importOnnx(proto.SerializeAsString(), {});
}

void addInput(::onnx::GraphProto& graph, const std::string& name, const std::vector<long long>& shape) {
    ::onnx::ValueInfoProto& input = *graph.add_input();
    input.set_name(name);
    ::onnx::TypeProto::Tensor& type = *input.mutable_type()->mutable_tensor_type();
    type.set_elem_type(::onnx::TensorProto::FLOAT);
    for (const long long extent : shape) {
        auto& axis = *type.mutable_shape()->add_dim();
        if (extent < 0) {
            axis.set_dim_param("open");
        } else {
            axis.set_dim_value(extent);
        }
    }
}

void addIntegers(::onnx::GraphProto& graph, const std::string& name, const std::vector<long long>& values) {
    ::onnx::TensorProto& tensor = *graph.add_initializer();
    tensor.set_name(name);
    tensor.set_data_type(::onnx::TensorProto::INT64);
    tensor.add_dims(std::ssize(values));
    tensor.mutable_int64_data()->Add(values.begin(), values.end());
}

::onnx::NodeProto& addNode(::onnx::GraphProto& graph, const std::string& op, const std::vector<std::string>& inputs,
                           const std::string& output) {
    ::onnx::NodeProto& node = *graph.add_node();
    node.set_op_type(op);
    node.mutable_input()->Add(inputs.begin(), inputs.end());
    node.add_output(output);
    return node;
}

} // namespace lutra::testing
