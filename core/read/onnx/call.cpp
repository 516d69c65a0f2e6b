#include "core/read/onnx/call.hpp"

#include "core/read/onnx/operators/operators.hpp"

namespace lutra::onnx {
namespace {

/// Loops are unrolled and constants folded, so a small file could otherwise ask for any amount of both.
constexpr int maxSteps = 10 * maxLayers;
constexpr long long maxFoldedTotal = maxTensorElements;

/// Puts a node's name before an error's message, and keeps its type.
[[noreturn]] void rethrowAt(const Node& node, Error& error) {
    error = Error(fmt::format("node '{}' ({}): {}", node.name, node.op, error.what()));
    throw;
}

} // namespace

Interpreter::Interpreter(Emitter& emitter, const Graph& graph) : emitter_(emitter), opset_(graph.opset) {
    for (const Node& node : graph.nodes) {
        for (const std::string& tensor : tensorsReadBy(node)) {
            readers_[tensor].insert(node.op);
        }
    }
    for (const std::string& tensor : graph.outputs) {
        readers_[tensor].insert("");
    }
}

Values Interpreter::run(const Graph& graph, const Values& inputs) {
    if (inputs.size() != graph.inputs.size()) {
        fail("a subgraph takes {} inputs and is given {}", graph.inputs.size(), inputs.size());
    }
    steps_ += 1 + sizeOf(graph.nodes);
    if (steps_ > maxSteps) {
        fail("the graph has more than {} nodes with its loops unrolled, which is the limit", maxSteps);
    }
    for (const auto& [name, literal] : graph.initialisers) {
        values_[name] = Value::of(literal);
    }
    for (int i = 0; i < sizeOf(inputs); ++i) {
        values_[graph.inputs[i].name] = inputs[i];
    }
    for (const Node& node : graph.nodes) {
        try {
            runNode(node);
        } catch (Error& error) {
            rethrowAt(node, error);
        }
    }
    Values outputs;
    for (const std::string& name : graph.outputs) {
        outputs.push_back(valueOf(name));
    }
    return outputs;
}

void Interpreter::runNode(const Node& node) {
    emitter_.setOrigin(node.name, node.op);
    const Values results = findOperator(node)->convert({node, *this});
    for (int i = 0; i < sizeOf(node.outputs); ++i) {
        if (node.outputs[i].empty()) {
            continue;
        }
        if (i >= sizeOf(results)) {
            if (!readersOf(node.outputs[i]).empty()) {
                fail("its output {}, '{}', is not supported", i + 1, node.outputs[i]);
            }
            continue;
        }
        values_[node.outputs[i]] = results[i];
        producers_[node.outputs[i]] = &node;
        foldedElements_ += results[i].isConstant() ? results[i].source.constant->values.size() : 0;
        if (foldedElements_ > maxFoldedTotal) {
            fail("the graph computes more than {} constant elements, which is the limit", maxFoldedTotal);
        }
    }
}

Value Interpreter::invoke(Node node, const Values& inputs) {
    for (const Value& input : inputs) {
        // No exporter starts a name with a line break.
        node.inputs.push_back(fmt::format("\n{}", invokedInputs_++));
        values_[node.inputs.back()] = input;
    }
    emitter_.setOrigin(node.name, node.op);
    return findOperator(node)->convert({node, *this}).front();
}

const Value& Interpreter::valueOf(const std::string& tensor) const {
    const auto found = values_.find(tensor);
    if (found == values_.end()) {
        fail("nothing in the file computes the tensor '{}'", tensor);
    }
    return found->second;
}

const Node* Interpreter::producerOf(const std::string& tensor) const {
    return producers_.contains(tensor) ? producers_.at(tensor) : nullptr;
}

std::set<std::string> Interpreter::readersOf(const std::string& tensor) const {
    return readers_.contains(tensor) ? readers_.at(tensor) : std::set<std::string>{};
}

bool Call::has(int index) const {
    return index < sizeOf(node.inputs) && !node.inputs[index].empty();
}

const Value& Call::input(int index) const {
    if (!has(index)) {
        fail("its input {} is missing", index + 1);
    }
    return interpreter.valueOf(node.inputs[index]);
}

Values Call::inputs() const {
    Values values{input(0)};
    for (int index = 1; index < sizeOf(node.inputs); ++index) {
        values.push_back(input(index));
    }
    return values;
}

const Value& Call::constant(int index, std::string_view what) const {
    if (!input(index).isConstant()) {
        fail("its input {} depends on the model's inputs, and must be a constant", what);
    }
    return input(index);
}

std::vector<double> Call::reals(int index, std::string_view what) const {
    if (!has(index) || input(index).isEmpty()) {
        return node.has(what) ? node.attribute(what).numbers : std::vector<double>{};
    }
    const Tensor numbers = constant(index, what).numbers();
    return {numbers.values().begin(), numbers.values().end()};
}

std::vector<int> Call::integers(int index, std::string_view what) const {
    return toIntegers(reals(index, what));
}

std::optional<double> Call::number(int index, std::string_view what) const {
    std::vector<double> numbers = reals(index, what);
    if (numbers.empty()) {
        return std::nullopt;
    }
    const std::optional<double> only = Value::list(std::move(numbers), DataType::Double).uniform();
    if (!only) {
        fail("its {} must be one number", what);
    }
    return only;
}

std::optional<Call> Call::producer(int index, std::string_view op) const {
    const Node* found = has(index) ? interpreter.producerOf(node.inputs[index]) : nullptr;
    return found != nullptr && found->op == op ? std::optional(Call{*found, interpreter}) : std::nullopt;
}

Value Call::invoke(std::string_view op, const Values& operands, const Attributes& attributes) const {
    const Node step{.name = node.name, .op = std::string(op), .outputs = {"\n"}, .attributes = attributes};
    return interpreter.invoke(step, operands);
}

bool Call::isRead(int output) const {
    return output < sizeOf(node.outputs) && !node.outputs[output].empty() &&
           !interpreter.readersOf(node.outputs[output]).empty();
}

void Call::require(std::string_view attribute, int value) const {
    if (node.real(attribute, value) != value) {
        fail("{}={} is not supported", attribute, node.real(attribute, value));
    }
}

} // namespace lutra::onnx
