#include "core/hardware/qonnx/graph_draft.hpp"

#include "core/base/error.hpp"
#include "core/base/utility.hpp"
#include "core/hardware/export/names.hpp"
#include "core/model/shape_inference.hpp"

#include <onnx/onnx_pb.h>

#include <algorithm>

namespace lutra::qonnx {
namespace {

using ::onnx::AttributeProto;
using ::onnx::TensorProto;

constexpr const char* qonnxDomain = "qonnx.custom_op.general";
constexpr int irVersion = 8;
constexpr int opset = 13;

void declare(::onnx::ValueInfoProto& info, const GraphWire& wire, GraphDraft::Content content) {
    constexpr std::array elementTypes{TensorProto::FLOAT, TensorProto::INT64, TensorProto::BOOL};
    info.set_name(wire.name);
    auto& tensor = *info.mutable_type()->mutable_tensor_type();
    tensor.set_elem_type(elementTypes.at(static_cast<std::size_t>(content)));
    auto& shape = *tensor.mutable_shape();
    for (const int extent : wire.shape) {
        shape.add_dim()->set_dim_value(extent);
    }
}

} // namespace

Shape withBatchAxis(Shape shape) {
    shape.insert(shape.begin(), 1);
    return shape;
}

GraphDraft::GraphDraft(const std::string& name, const std::string& description)
    : model_(std::make_unique<::onnx::ModelProto>()) {
    model_->set_ir_version(irVersion);
    model_->set_producer_name("Lutra");
    model_->set_doc_string(description);
    model_->add_opset_import()->set_version(opset);
    auto& custom = *model_->add_opset_import();
    custom.set_domain(qonnxDomain);
    custom.set_version(1);
    model_->mutable_graph()->set_name(toIdentifier(name));
}

GraphDraft::~GraphDraft() = default;

void GraphDraft::beginLayer(const std::string& name) {
    layer_ = toIdentifier(name);
}

std::string GraphDraft::newName(const std::string& role) {
    return fmt::format("{}_{}_{}", layer_, role, count_++);
}

GraphWire GraphDraft::input(const std::string& name, const Shape& shape) {
    GraphWire wire{name, shape};
    declare(*model_->mutable_graph()->add_input(), wire, Content::Real);
    return wire;
}

void GraphDraft::output(const GraphWire& wire) {
    auto& graph = *model_->mutable_graph();
    // Only the last tensor is sure to be neither an input nor another output.
    const bool isLast = graph.value_info_size() > 0 && graph.value_info().rbegin()->name() == wire.name;
    declare(*graph.add_output(), isLast ? wire : node("Identity", {wire}, wire.shape), Content::Real);
    graph.mutable_value_info()->RemoveLast();
}

GraphWire GraphDraft::constant(const Tensor& values) {
    GraphWire wire{newName("constant"), values.shape()};
    TensorProto& tensor = *model_->mutable_graph()->add_initializer();
    tensor.set_name(wire.name);
    tensor.set_data_type(TensorProto::FLOAT);
    tensor.mutable_dims()->Add(wire.shape.begin(), wire.shape.end());
    for (const double value : values.values()) {
        tensor.add_float_data(static_cast<float>(value));
    }
    declare(*model_->mutable_graph()->add_value_info(), wire, Content::Real);
    return wire;
}

GraphWire GraphDraft::indices(const std::vector<int>& values) {
    GraphWire wire{newName("indices"), {sizeOf(values)}};
    TensorProto& tensor = *model_->mutable_graph()->add_initializer();
    tensor.set_name(wire.name);
    tensor.set_data_type(TensorProto::INT64);
    tensor.add_dims(sizeOf(values));
    tensor.mutable_int64_data()->Add(values.begin(), values.end());
    declare(*model_->mutable_graph()->add_value_info(), wire, Content::Index);
    return wire;
}

GraphWire GraphDraft::node(const std::string& type, const std::vector<GraphWire>& inputs, const Shape& shape,
                           const Attributes& attributes, Content content) {
    auto& node = *model_->mutable_graph()->add_node();
    node.set_name(newName(type));
    node.set_op_type(type);
    node.set_domain(type == "Quant" ? qonnxDomain : "");
    for (const GraphWire& wire : inputs) {
        node.add_input(wire.name);
    }
    for (const auto& [name, value] : attributes) {
        AttributeProto& attribute = *node.add_attribute();
        attribute.set_name(name);
        std::visit(Overloaded{[&](int number) {
                                  attribute.set_type(AttributeProto::INT);
                                  attribute.set_i(number);
                              },
                              [&](const std::vector<int>& numbers) {
                                  attribute.set_type(AttributeProto::INTS);
                                  attribute.mutable_ints()->Add(numbers.begin(), numbers.end());
                              },
                              [&](const std::string& text) {
                                  attribute.set_type(AttributeProto::STRING);
                                  attribute.set_s(text);
                              }},
                   value);
    }
    GraphWire wire{node.name() + "_out", shape};
    node.add_output(wire.name);
    declare(*model_->mutable_graph()->add_value_info(), wire, content);
    return wire;
}

GraphWire GraphDraft::combined(const std::string& type, const std::vector<GraphWire>& inputs, Content content) {
    Shape shape;
    for (const GraphWire& wire : inputs) {
        shape = broadcastShape(shape, wire.shape);
    }
    return node(type, inputs, shape, {}, content);
}

GraphWire GraphDraft::reshaped(const GraphWire& wire, const Shape& shape) {
    return wire.shape == shape ? wire : node("Reshape", {wire, indices(shape)}, shape);
}

GraphWire GraphDraft::transposed(const GraphWire& wire, const std::vector<int>& axes) {
    return node("Transpose", {wire}, permuted(wire.shape, axes), {{"perm", axes}});
}

GraphWire GraphDraft::gathered(const GraphWire& wire, const std::vector<int>& sources, const Shape& shape) {
    constexpr int mostAxesTried = 6;
    const int size = elementCount(wire.shape);
    if (sources == countingTo(size)) {
        return reshaped(wire, shape);
    }
    std::vector<int> axes = countingTo(sizeOf(wire.shape));
    while (sizeOf(sources) == size && sizeOf(axes) <= mostAxesTried &&
           std::next_permutation(axes.begin() + 1, axes.end())) {
        if (transposeSources(wire.shape, axes) == sources) {
            return reshaped(transposed(wire, axes), shape);
        }
    }
    std::vector<int> positions = sources;
    std::ranges::replace(positions, -1, size);
    GraphWire flat = reshaped(wire, {1, size});
    if (positions != sources) {
        flat = node("Pad", {flat, indices({0, 0, 0, 1})}, {1, size + 1});
    }
    return reshaped(node("Gather", {flat, indices(positions)}, {1, sizeOf(positions)}, {{"axis", 1}}), shape);
}

std::string GraphDraft::bytes() const {
    return model_->SerializeAsString();
}

} // namespace lutra::qonnx
