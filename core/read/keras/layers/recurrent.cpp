#include "core/base/utility.hpp"
#include "core/model/shape_inference.hpp"
#include "core/read/keras/activations.hpp"
#include "core/read/keras/hgq/hgq_recurrent.hpp"
#include "core/read/keras/layers/layer_call.hpp"
#include "core/read/keras/qkeras/value_quantisers.hpp"
#include "core/read/keras/qkeras/weight_quantisers.hpp"

namespace lutra::keras {
namespace {

using layers::Recurrent;

WeightRoles cellRoles(const SavedLayer& cell) {
    WeightRoles roles{{"cell/kernel"}, {"cell/recurrent_kernel"}};
    if (cell.options["use_bias"].flag(true)) {
        roles.push_back({"cell/bias"});
    }
    return roles;
}

/// What holds the weights and the cell's options: the layer itself, or the cell of an RNN.
const SavedLayer& cellOf(const SavedLayer& layer) {
    const SavedLayer& cell = layer.className == "RNN" ? layer.inner.front() : layer;
    if (!cell.hasWeight("cell/kernel")) {
        fail("a {} cannot serve as a recurrent cell", cell.className);
    }
    return cell;
}

Recurrent::Cell cellKind(const SavedLayer& cell) {
    if (cell.className.find("LSTM") != std::string::npos) {
        return Recurrent::Cell::Lstm;
    }
    return cell.className.find("GRU") != std::string::npos ? Recurrent::Cell::Gru : Recurrent::Cell::Simple;
}

Quantiser stateQuantiserOf(const Value& option) {
    const Activation rule = activationOf(readQuantiser(option));
    const auto* grid = std::get_if<GridQuantiser>(&*rule.quantiser);
    // A grid that saturates does the work of a plain ReLU, or of a clamp to its own range, ahead of it.
    const bool isImplied = grid != nullptr && ((rule.function == Function::Relu && rule.slope == 0) ||
                                               (rule.name == "quantized_tanh" && rule.function == Function::Clamp));
    if (rule.function != Function::Linear && !isImplied) {
        fail("{} with these arguments is not supported as a state_quantizer", rule.name);
    }
    return *rule.quantiser;
}

void readBiases(Recurrent::Direction& direction, const SavedLayer& cell, int columns) {
    const bool hasTwo = cell.options["reset_after"].flag();
    const Tensor stored = cell.weight("cell/bias", hasTwo ? Shape{2, columns} : Shape{columns});
    const Weights bias = quantisedConstant(stored, cell.options["bias_quantizer"]);
    const auto row = [&](int i) { return Weights{bias.values.sliced(0, i, i + 1).reshaped({columns}), bias.trained}; };
    direction.bias = hasTwo ? row(0) : bias;
    direction.recurrentBias = hasTwo ? std::optional(row(1)) : std::nullopt;
}

Recurrent::Direction directionOf(const SavedLayer& layer, int features, Framework framework) {
    const SavedLayer& cell = cellOf(layer);
    const Value& options = cell.options;
    const int units = options["units"].integer();
    const int columns = elementCount({gateCount(cellKind(cell)), units});
    if (cell.className.starts_with("QGRU") && options["recurrent_quantizer"].isNull() && features == units) {
        fail("without a recurrent_quantizer, QKeras's QGRU uses its kernel in place of its recurrent kernel; "
             "train it with a recurrent_quantizer");
    }
    Recurrent::Direction direction{
        quantisedKernel(cell.weight("cell/kernel", {features, columns}), options["kernel_quantizer"]),
        quantisedKernel(cell.weight("cell/recurrent_kernel", {units, columns}), options["recurrent_quantizer"])};
    if (cell.hasWeight("cell/bias")) {
        readBiases(direction, cell, columns);
    }
    direction.activation = readActivation(cell, "activation", framework);
    if (cellKind(cell) != Recurrent::Cell::Simple) {
        direction.gateActivation = readActivation(cell, "recurrent_activation", framework);
    }
    if (!options["state_quantizer"].isNull()) {
        direction.stateQuantiser = stateQuantiserOf(options["state_quantizer"]);
    }
    direction.readsBackwards = layer.options["go_backwards"].flag();
    addLearnedQuantisers(direction, cell);
    return direction;
}

/// The sequence, then any initial states, which Keras 2 appends to the inputs and Keras 3 passes by keyword.
Operands operandsOf(const LayerCall& call) {
    Operands operands = call.argument(0, "sequences").tensors;
    const Argument& states = call.argument(1, "initial_state");
    if (operands.size() == 1) {
        operands.insert(operands.end(), states.tensors.begin(), states.tensors.end());
    }
    if (!states.value.items().empty() && states.value.isSet()) {
        fail("a constant initial_state is not supported");
    }
    if (operands.empty() || call.shapeOf(operands.front()).size() != 2 || call.repeats() > 0) {
        fail("it needs an input of (steps, features), and cannot stand inside TimeDistributed");
    }
    return operands;
}

Recurrent recurrentOf(const LayerCall& call, const SavedLayer& layer) {
    const SavedLayer& cell = cellOf(layer);
    return {.cell = cellKind(cell),
            .directions = {directionOf(layer, call.shapeOf(operandsOf(call).front())[1], call.framework())},
            .resetAfter = cell.options["reset_after"].flag(),
            .returnsSequences = layer.options["return_sequences"].flag(),
            .returnsState = layer.options["return_state"].flag()};
}

Operands unidirectional(LayerCall& call) {
    Recurrent recurrent = recurrentOf(call, call.layer());
    if (recurrent.directions.front().readsBackwards) {
        call.note("Reads the steps from last to first (go_backwards).");
        if (recurrent.returnsSequences) {
            call.note("As in Keras, it returns them in that order: output step 0 belongs to the last input step.");
        }
    }
    return call.add(std::move(recurrent), {}, operandsOf(call));
}

Recurrent::MergeMode mergeModeOf(const SavedLayer& layer) {
    static const std::map<std::string, Recurrent::MergeMode> modes{{"concat", Recurrent::MergeMode::Concatenate},
                                                                   {"sum", Recurrent::MergeMode::Sum},
                                                                   {"mul", Recurrent::MergeMode::Multiply},
                                                                   {"ave", Recurrent::MergeMode::Average},
                                                                   {"", Recurrent::MergeMode::None}};
    const Value option = layer.options["merge_mode"];
    const auto mode = modes.find(option.text(layer.options.has("merge_mode") ? "" : "concat"));
    if (mode == modes.end()) {
        option.failExpecting("concat, sum, mul, ave or null");
    }
    return mode->second;
}

Operands bidirectional(LayerCall& call) {
    Recurrent both = recurrentOf(call, call.layer().inner[0]);
    const Recurrent second = recurrentOf(call, call.layer().inner[1]);
    if (second.cell != both.cell || second.resetAfter != both.resetAfter) {
        fail("its two directions are of different kinds, which is not supported");
    }
    both.directions.push_back(second.directions.front());
    both.directions[1].readsBackwards = !both.directions[0].readsBackwards;
    both.directions[1].writesBackwards = true;
    both.mergeMode = mergeModeOf(call.layer());
    if (both.returnsSequences) {
        call.note(both.directions[0].readsBackwards ? "As in Keras, both directions return the last input step first."
                                                    : "Both directions return their steps in the order of the input.");
    }
    return call.add(std::move(both), {}, operandsOf(call));
}

Operands bareCell(LayerCall&) {
    fail("a cell is supported only inside an RNN layer");
}

} // namespace

LayerKinds recurrentKinds() {
    constexpr std::string_view options = "units activation recurrent_activation use_bias unit_forget_bias reset_after "
                                         "return_sequences return_state go_backwards unroll zero_output_for_mask "
                                         "use_cudnn cell sequences initial_state";
    constexpr std::string_view quantisers = "kernel_quantizer recurrent_quantizer bias_quantizer state_quantizer";
    return {
        {"SimpleRNN LSTM GRU QSimpleRNN QLSTM QGRU", unidirectional, options, cellRoles, quantisers},
        {"SimpleRNNCell LSTMCell GRUCell QSimpleRNNCell QLSTMCell QGRUCell", bareCell, options, cellRoles, quantisers},
        {"RNN", unidirectional, options},
        {"Bidirectional QBidirectional", bidirectional, "layer backward_layer merge_mode sequences initial_state"},
    };
}

} // namespace lutra::keras
