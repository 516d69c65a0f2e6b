#include "core/read/onnx/operators/operators.hpp"

/// Control flow that does not depend on the data, and so leaves no trace in the model.
namespace lutra::onnx {
namespace {

Values convertIf(const Call& call) {
    const bool holds = call.constant(0, "cond").numbers()[0] != 0;
    return call.interpreter.run(call.node.subgraph(holds ? "then_branch" : "else_branch"), {});
}

bool goesOn(const Value& condition) {
    if (!condition.isConstant()) {
        fail("its number of steps depends on the model's inputs, and must be fixed");
    }
    return condition.numbers()[0] != 0;
}

/// Unrolls the loop. Its body takes the step and gives the condition, then the carried values, then those to stack.
Values convertLoop(const Call& call) {
    const Graph& body = call.node.subgraph("body");
    const double limit = call.number(0, "M").value_or(maxTensorElements);
    Values carried{call.has(1) ? call.input(1) : Value::of(Tensor::scalar(1), DataType::Bool)};
    for (int index = 2; index < sizeOf(call.node.inputs); ++index) {
        carried.push_back(call.input(index));
    }
    if (body.outputs.size() < carried.size()) {
        fail("its body has too few outputs");
    }
    std::vector<Values> stacks(body.outputs.size() - carried.size());
    for (int step = 0; step < limit && (!call.has(1) || goesOn(carried.front())); ++step) {
        Values inputs = carried;
        inputs.insert(inputs.begin(), Value::of(Tensor::scalar(step), DataType::Int64));
        const Values outputs = call.interpreter.run(body, inputs);
        carried.assign(outputs.begin(), outputs.begin() + sizeOf(carried));
        for (int i = 0; i < sizeOf(stacks); ++i) {
            stacks[i].push_back(unsqueezed(outputs[carried.size() + i], {0}));
        }
    }
    call.emitter().setOrigin(call.node.name, "Concat");
    Values results(carried.begin() + 1, carried.end());
    for (const Values& stack : stacks) {
        results.push_back(stack.empty() ? Value::list({}, DataType::Float) : concatenated(call, stack, 0));
    }
    return results;
}

} // namespace

Operators controlOperators() {
    return {
        {"If", convertIf, "then_branch else_branch"},
        {"Loop", convertLoop, "body"},
    };
}

} // namespace lutra::onnx
