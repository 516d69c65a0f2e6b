#include "core/read/onnx/onnx_import.hpp"

#include "core/base/text.hpp"
#include "core/read/half_precision.hpp"
#include "core/read/onnx/operators/operators.hpp"
#include "core/read/onnx/rewrite/rewrite.hpp"

#include <algorithm>

namespace lutra {
namespace onnx {
namespace {

constexpr int oldestOpset = 7;
constexpr int newestOpset = 29;

void checkInput(const Port& port) {
    if (!port.shape) {
        fail("the input '{}' has no shape; export the model with fixed shapes", port.name);
    }
    const Shape& shape = *port.shape;
    const auto open = std::ranges::find(shape, Port::open) - shape.begin();
    const auto openAxes = std::ranges::count(shape, Port::open);
    // The batch axis comes first, or second in a time-major input. In (1, ?, features) it is the length that is open.
    const bool isTimeMajor = open == 1 && shape.size() >= 3 && shape.front() > 1;
    if (openAxes > 1 || (openAxes == 1 && open > 0 && !isTimeMajor)) {
        fail("the input '{}' leaves an axis open that is not the batch axis. Hardware needs fixed sizes: export the "
             "model with every other axis fixed",
             port.name);
    }
}

/// An input's axis of samples: the open one, or else one of the batch's size, by preference `batch.axis`.
int batchAxisOf(const Shape& shape, const Batch& batch) {
    if (const auto open = std::ranges::find(shape, Port::open); open != shape.end()) {
        return static_cast<int>(open - shape.begin());
    }
    for (const int axis : {batch.axis, 1 - batch.axis}) {
        if (batch.axis != Batch::nowhere && axis < sizeOf(shape) && shape[axis] == batch.size) {
            return axis;
        }
    }
    return Batch::nowhere;
}

Value addInput(Emitter& emitter, const Port& port, const Batch& batch) try {
    const TypeTraits traits = traitsOf(port.type);
    Value value{.shape = *port.shape, .type = traits.type, .batch = {batch.size, batchAxisOf(*port.shape, batch)}};
    if (value.batch.axis != Batch::nowhere) {
        value.shape[value.batch.axis] = 1;
    } else if (batch.size > 1) {
        fail("it has no axis for a batch of {}", batch.size);
    }
    if (isHalf(traits.type)) {
        emitter.builder().notice(halfPrecisionNotice);
    }
    emitter.setOrigin(port.name, "Input");
    value.source = emitter.add(layers::Input{value.sampleShape(), traits.isWhole}, {});
    return value;
} catch (const Error& error) {
    fail("input '{}': {}", port.name, error.what());
}

Operand addOutput(Emitter& emitter, const std::string& name, Value value, const Batch& batch) {
    // A batch of one may have been squeezed away on the way, and put back.
    if (batch.size == 1 && batch.axis != Batch::nowhere && value.rank() > 0 && value.shape.front() == 1) {
        value.batch.axis = 0;
    }
    emitter.setOrigin(name, "Output");
    return emitter.laidOut(value, value.sampleShape());
}

Model convert(const Graph& graph, const Batch& batch) {
    Emitter emitter(graph.name);
    Values inputs;
    for (const Port& port : graph.inputs) {
        inputs.push_back(addInput(emitter, port, batch));
    }
    const Values results = Interpreter(emitter, graph).run(graph, inputs);
    std::vector<Operand> outputs;
    for (int i = 0; i < sizeOf(results); ++i) {
        if (results[i].isConstant()) {
            // Brevitas returns a quantised tensor's scale, zero point and width beside it.
            emitter.builder().notice(fmt::format("The output '{}' is a constant, and is left out.", graph.outputs[i]));
        } else {
            outputs.push_back(addOutput(emitter, graph.outputs[i], results[i], batch));
        }
    }
    if (outputs.empty()) {
        fail("the output '{}' does not depend on the model's inputs", graph.outputs.front());
    }
    return std::move(emitter.builder()).finish(std::move(outputs));
}

/// Following two samples through the graph shows where they lie in every tensor, and that they stay apart.
Model convertOpenBatch(const Graph& graph) {
    try {
        return convert(graph, {2, 0});
    } catch (const MixesSamples&) {
        throw;
    } catch (const Error&) {
        // Many files leave the batch open on their inputs, and have a 1 for it in their constants.
        return convert(graph, {1, 0});
    }
}

/// The file does not say which axis is the batch. It is the first, or else the second, that keeps samples apart.
Model convertFixedBatch(const Graph& graph) {
    const Port& first = graph.inputs.front();
    std::vector<Batch> candidates;
    for (int axis = 0; axis < std::min(sizeOf(*first.shape) - 1, 2); ++axis) {
        candidates.push_back({(*first.shape)[axis], axis});
    }
    candidates.emplace_back();
    std::string cause;
    for (const Batch& batch : candidates) {
        try {
            Model model = convert(graph, batch);
            if (batch.axis != 0) {
                model.notices.push_back(fmt::format("The input '{}' of shape {} has {}; one sample has the shape {}.",
                                                    first.name, toString(*first.shape),
                                                    batch.axis == 1 ? "its batch on axis 1" : "no batch axis",
                                                    toString(model.inputShapes().front())));
            }
            return model;
        } catch (const MixesSamples&) {
            continue;
        } catch (const Error& error) {
            cause = cause.empty() ? error.what() : cause;
        }
    }
    throw Error(cause);
}

void check(const Graph& graph) {
    // A model of trees has none of ONNX's own operators, and so no opset.
    if (graph.opset == 0) {
        requireSupported(graph);
    }
    if (graph.opset < oldestOpset) {
        fail("the model uses ONNX opset {}; export it with an opset from {} to {}", graph.opset, oldestOpset,
             newestOpset);
    }
    requireSupported(graph);
    if (graph.inputs.empty() || graph.outputs.empty()) {
        fail("the model has no {}", graph.inputs.empty() ? "inputs" : "outputs");
    }
    std::ranges::for_each(graph.inputs, checkInput);
}

/// Only now is it settled, since reversals before and after a recurrent node become part of it.
void noteStepOrder(Layer& layer) {
    const auto* recurrent = std::get_if<layers::Recurrent>(&layer.operation);
    if (recurrent == nullptr || recurrent->directions.size() != 1) {
        return;
    }
    const layers::Recurrent::Direction& direction = recurrent->directions.front();
    std::vector<std::string> sentences;
    if (direction.readsBackwards) {
        sentences.emplace_back("Reads the steps from last to first.");
    }
    if (recurrent->returnsSequences && direction.readsBackwards != direction.writesBackwards) {
        sentences.emplace_back("It returns them reversed: output step 0 belongs to the last input step.");
    } else if (recurrent->returnsSequences && direction.readsBackwards) {
        sentences.emplace_back("It returns them in the order of the input.");
    }
    layer.note = join(sentences, " ");
}

Model importGraph(const Graph& graph) {
    check(graph);
    const bool isOpen = std::ranges::any_of(
        graph.inputs, [](const Port& port) { return std::ranges::count(*port.shape, Port::open) > 0; });
    Model model = rewritten(isOpen ? convertOpenBatch(graph) : convertFixedBatch(graph));
    nameLayers(model, graph);
    std::ranges::for_each(model.layers, noteStepOrder);
    if (graph.opset > newestOpset) {
        model.notices.push_back(fmt::format("The model uses ONNX opset {}. Its operators are read as in opset {}.",
                                            graph.opset, newestOpset));
    }
    return model;
}

} // namespace
} // namespace onnx

std::vector<std::string> onnxExternalFiles(std::string_view bytes) {
    return onnx::externalFilesOf(bytes);
}

Model importOnnx(std::string_view bytes, const std::function<std::string(const std::string&)>& readExternal) {
    return onnx::importGraph(onnx::readGraph(bytes, readExternal));
}

} // namespace lutra
