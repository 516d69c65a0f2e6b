#pragma once

#include "core/read/onnx/emitter.hpp"

namespace lutra::onnx {

using Values = std::vector<Value>;

/// Runs a graph on values, turning the nodes that do not fold into layers.
class Interpreter {
public:
    Interpreter(Emitter& emitter, const Graph& graph);

    /// Gives the outputs of the model's graph or of a subgraph. Errors name the node.
    Values run(const Graph& graph, const Values& inputs);
    /// Converts a node that is not in the file. Its inputs are named here.
    Value invoke(Node node, const Values& inputs);
    const Value& valueOf(const std::string& tensor) const;
    /// The node that computed a tensor, if one did.
    const Node* producerOf(const std::string& tensor) const;
    /// The operators that read a tensor; "" stands for the model's output.
    std::set<std::string> readersOf(const std::string& tensor) const;
    Emitter& emitter() const { return emitter_; }
    int opset() const { return opset_; }

private:
    void runNode(const Node& node);

    Emitter& emitter_;
    int opset_;
    std::map<std::string, Value> values_;
    std::map<std::string, const Node*> producers_;
    std::map<std::string, std::set<std::string>> readers_;
    int steps_ = 0;
    int invokedInputs_ = 0;
    long long foldedElements_ = 0;
};

/// One node with its inputs, as the function of its operator sees it.
struct Call {
    const Node& node;
    Interpreter& interpreter;

    Emitter& emitter() const { return interpreter.emitter(); }
    int opset() const { return interpreter.opset(); }

    bool has(int index) const;
    const Value& input(int index) const;
    Values inputs() const;
    /// An input that must not depend on the model's inputs; `what` is ONNX's name for it.
    const Value& constant(int index, std::string_view what) const;
    /// The same as a list, which is empty if the input is left out.
    std::vector<double> reals(int index, std::string_view what) const;
    /// A list that is the attribute `what` in older opsets, and an input in newer ones.
    std::vector<int> integers(int index, std::string_view what) const;
    /// The same for one number.
    std::optional<double> number(int index, std::string_view what) const;
    /// The call that computed an input, if its operator is `op`.
    std::optional<Call> producer(int index, std::string_view op) const;
    /// The result of one of ONNX's own operators, as a step of this node.
    Value invoke(std::string_view op, const Values& operands, const Attributes& attributes = {}) const;
    bool isRead(int output) const;
    /// Refuses an attribute unless it is absent or has this value.
    void require(std::string_view attribute, int value) const;
};

} // namespace lutra::onnx
