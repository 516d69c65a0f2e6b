#pragma once

#include "core/model/tensor.hpp"

#include <map>
#include <variant>

namespace onnx {
class ModelProto;
} // namespace onnx

namespace lutra::qonnx {

/// A tensor of the graph. Unless it is a constant, its shape starts with a batch axis of 1.
struct GraphWire {
    std::string name;
    Shape shape;
};

/// An ONNX graph in the making. It declares the shape of every tensor, as qonnx needs.
class GraphDraft {
public:
    using Attributes = std::map<std::string, std::variant<int, std::vector<int>, std::string>>;
    enum class Content { Real, Index, Truth };

    GraphDraft(const std::string& name, const std::string& description);
    ~GraphDraft();
    GraphDraft(const GraphDraft&) = delete;
    GraphDraft& operator=(const GraphDraft&) = delete;

    /// What follows is named after this layer.
    void beginLayer(const std::string& name);
    GraphWire input(const std::string& name, const Shape& shape);
    void output(const GraphWire& wire);
    GraphWire constant(const Tensor& values);
    GraphWire indices(const std::vector<int>& values);
    GraphWire node(const std::string& type, const std::vector<GraphWire>& inputs, const Shape& shape,
                   const Attributes& attributes = {}, Content content = Content::Real);

    /// An operator whose operands are broadcast.
    GraphWire combined(const std::string& type, const std::vector<GraphWire>& inputs, Content content = Content::Real);
    GraphWire reshaped(const GraphWire& wire, const Shape& shape);
    GraphWire transposed(const GraphWire& wire, const std::vector<int>& axes);
    /// Element i of the result is element `sources[i]`, or zero for -1. It is a transposition wherever one will do.
    GraphWire gathered(const GraphWire& wire, const std::vector<int>& sources, const Shape& shape);

    std::string bytes() const;

private:
    std::string newName(const std::string& role);

    std::unique_ptr<::onnx::ModelProto> model_;
    std::string layer_;
    int count_ = 0;
};

Shape withBatchAxis(Shape shape);

} // namespace lutra::qonnx
