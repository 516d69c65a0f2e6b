#include "core/read/onnx/operators/operators.hpp"

#include <algorithm>

namespace lutra::onnx {
namespace {

using layers::Recurrent;

enum Input { X, W, R, B, SequenceLens, InitialH, InitialC, Peepholes };

struct CellForm {
    Recurrent::Cell cell = Recurrent::Cell::Simple;
    /// For each of Keras's gates, its place in ONNX's order.
    std::vector<int> gates;
    std::vector<std::string> activations;
    int states = 1;
};

CellForm formOf(const std::string& op) {
    if (op == "LSTM") {
        return {Recurrent::Cell::Lstm, {0, 2, 3, 1}, {"Sigmoid", "Tanh", "Tanh"}, 2};
    }
    if (op == "GRU") {
        return {Recurrent::Cell::Gru, {0, 1, 2}, {"Sigmoid", "Tanh"}};
    }
    return {Recurrent::Cell::Simple, {0}, {"Tanh"}};
}

/// The functions of all directions. Each that has parameters takes the next of the lists.
std::vector<Activation> activationsOf(const Call& call, const CellForm& form, int directions) {
    std::vector<std::string> names;
    for (int direction = 0; direction < directions; ++direction) {
        names.insert(names.end(), form.activations.begin(), form.activations.end());
    }
    if (call.node.has("activations")) {
        if (call.node.attribute("activations").texts.size() < names.size()) {
            fail("it needs {} activations", names.size());
        }
        names = call.node.attribute("activations").texts;
    }
    std::map<std::string_view, std::size_t> used;
    const auto next = [&](std::string_view key) {
        const bool exists = call.node.has(key) && used[key] < call.node.attribute(key).numbers.size();
        return exists ? std::optional(call.node.attribute(key).numbers[used[key]++]) : std::nullopt;
    };
    std::vector<Activation> activations;
    for (const std::string& name : names) {
        const bool hasBeta = name == "HardSigmoid";
        const bool hasAlpha = hasBeta || name == "LeakyRelu" || name == "ThresholdedRelu" || name == "Elu";
        activations.push_back(activationNamed(name, hasAlpha ? next("activation_alpha") : std::nullopt,
                                              hasBeta ? next("activation_beta") : std::nullopt));
    }
    return activations;
}

/// One part of weights (parts, gates * units, inputs), as (inputs, gates * units) in Keras's order of gates.
Value inKerasOrder(const Call& call, const Value& weights, const CellForm& form, int part) {
    const int gates = sizeOf(form.gates);
    const Value byGate = reshaped(taken(weights, 0, {part}), {gates, weights.shape[1] / gates, weights.shape[2]});
    const Value ordered = reshaped(taken(byGate, 0, form.gates), {weights.shape[1], weights.shape[2]});
    return call.emitter().transposed(ordered, {1, 0});
}

void addBiases(const Call& call, const CellForm& form, int index, Recurrent::Direction& direction) {
    const Shape& kernel = call.input(W).shape;
    const Value all = reshaped(call.constant(B, "B"), {2 * kernel[0], kernel[1], 1});
    const Value input = inKerasOrder(call, all, form, 2 * index);
    const Value recurrent = inKerasOrder(call, all, form, 2 * index + 1);
    const auto listed = [&](const Value& bias) { return call.emitter().laidOut(bias, {kernel[1]}).constant; };
    // Only a reset gate that acts after the recurrent product keeps the two apart.
    if (call.node.integer("linear_before_reset", 0) != 0) {
        direction.bias = listed(input);
        direction.recurrentBias = listed(recurrent);
    } else {
        direction.bias = listed(combined(call, layers::Merge::Kind::Add, input, recurrent));
    }
}

Recurrent layerOf(const Call& call, const CellForm& form) {
    const std::string way = call.node.text("direction", "forward");
    const int directions = way == "bidirectional" ? 2 : 1;
    const Value& kernel = call.constant(W, "W");
    const Value& recurrent = call.constant(R, "R");
    if ((directions == 1 && way != "forward" && way != "reverse") || kernel.rank() != 3 ||
        kernel.shape[0] != directions ||
        recurrent.shape != Shape{directions, kernel.shape[1], kernel.shape[1] / sizeOf(form.gates)}) {
        fail("weights of the shapes {} and {} do not fit direction={}", toString(kernel.shape),
             toString(recurrent.shape), way);
    }
    const std::vector<Activation> activations = activationsOf(call, form, directions);
    Recurrent layer{.cell = form.cell, .resetAfter = call.node.integer("linear_before_reset", 0) != 0};
    for (int index = 0; index < directions; ++index) {
        Recurrent::Direction direction{kernelOf(inKerasOrder(call, kernel, form, index)),
                                       kernelOf(inKerasOrder(call, recurrent, form, index))};
        const auto functions = std::span(activations).subspan(index * form.activations.size(), form.activations.size());
        direction.activation = functions[functions.size() > 1 ? 1 : 0];
        if (functions.size() > 1) {
            direction.gateActivation = functions[0];
        }
        if (functions.size() > 2 && (functions[2].name != functions[1].name || call.node.has("activation_alpha"))) {
            direction.outputActivation = functions[2];
        }
        if (call.has(B)) {
            addBiases(call, form, index, direction);
        }
        direction.readsBackwards = direction.writesBackwards = way == "reverse" || index == 1;
        layer.directions.push_back(std::move(direction));
    }
    return layer;
}

/// An input as (steps or directions, batch, features), whatever the node's layout.
Value timeMajor(const Call& call, int input) {
    const bool isBatchMajor = call.node.integer("layout", 0) != 0;
    Value value =
        call.emitter().transposed(call.input(input), isBatchMajor ? std::vector{1, 0, 2} : std::vector{0, 1, 2});
    value.requireWithinSample({0, 2});
    return value;
}

void checkOptions(const Call& call, const Value& x) {
    call.require("input_forget", 0);
    if (x.isConstant() || x.shape[1] != 1) {
        fail("it must run over one sequence for each sample, and its input has the shape {}", toString(x.fullShape()));
    }
    if (call.has(SequenceLens) && call.constant(SequenceLens, "sequence_lens").uniform() != x.shape[0]) {
        fail("sequence_lens other than the input's length are not supported");
    }
    if (call.has(Peepholes) && call.constant(Peepholes, "P").uniform() != 0.0) {
        fail("peepholes (the input P) are not supported");
    }
}

/// The states of each direction, or none if all start at zero.
std::vector<Operand> initialStates(const Call& call, const Value& x, int states, int directions, int units) {
    Values initial;
    for (int input = InitialH; input < InitialH + states; ++input) {
        const Value state =
            call.has(input) ? timeMajor(call, input) : Value::of(Tensor::filled({directions, 1, units}, 0));
        initial.push_back(state.isConstant() ? forOneSample(state, x.batch) : state);
        if (initial.back().shape != Shape{directions, 1, units}) {
            fail("an initial state of shape {} does not fit the layer", toString(state.fullShape()));
        }
    }
    std::vector<Operand> operands;
    if (std::ranges::any_of(initial, [](const Value& state) { return state.uniform() != 0.0; })) {
        for (int direction = 0; direction < directions; ++direction) {
            for (const Value& state : initial) {
                operands.push_back(call.emitter().laidOut(reindexed(call, state, {{direction}, {}, {}}), {units}));
            }
        }
    }
    return operands;
}

Values convertRecurrent(const Call& call) {
    Emitter& emitter = call.emitter();
    const CellForm form = formOf(call.node.op);
    const Value x = timeMajor(call, X);
    checkOptions(call, x);
    Recurrent layer = layerOf(call, form);
    const int directions = sizeOf(layer.directions);
    const int units = call.input(R).shape[2];
    layer.returnsSequences = call.isRead(0);
    layer.returnsState = call.isRead(2) || (call.isRead(1) && layer.returnsSequences);
    emitter.setOrigin(call.node.name, "Slice");
    std::vector<Operand> operands = initialStates(call, x, form.states, directions, units);
    operands.insert(operands.begin(), emitter.laidOut(x, {x.shape[0], x.shape[2]}));
    emitter.setOrigin(call.node.name, call.node.op);
    const Operand output = emitter.add(layer, std::move(operands));
    emitter.setOrigin(call.node.name, "Concat");

    const Value like{.type = x.type, .batch = {x.batch.size, 1}};
    const int steps = layer.returnsSequences ? x.shape[0] : 1;
    Values results{stored(output, {steps, directions, 1, units}, {.type = x.type, .batch = like.batch.shifted(1)})};
    for (int state = 0; state < form.states; ++state) {
        Values parts;
        for (int direction = 0; layer.returnsState && direction < directions; ++direction) {
            parts.push_back(stored({output.layer, 1 + direction * form.states + state}, {1, 1, units}, like));
        }
        results.push_back(parts.empty() ? stored(output, {directions, 1, units}, like) : concatenated(call, parts, 0));
    }
    if (call.node.integer("layout", 0) != 0) {
        for (Value& result : results) {
            result = emitter.transposed(result, result.rank() == 4 ? std::vector{2, 0, 1, 3} : std::vector{1, 0, 2});
        }
    }
    return results;
}

} // namespace

Operators recurrentOperators() {
    return {
        {"GRU", convertRecurrent,
         "activation_alpha activation_beta activations direction hidden_size layout linear_before_reset"},
        {"LSTM", convertRecurrent,
         "activation_alpha activation_beta activations direction hidden_size input_forget layout"},
        {"RNN", convertRecurrent, "activation_alpha activation_beta activations direction hidden_size layout"},
    };
}

} // namespace lutra::onnx
