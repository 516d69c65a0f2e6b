#include "core/onnx/operators/operators.hpp"
#include "core/onnx/rewrite/rewrite.hpp"

#include <algorithm>
#include <cmath>

/// Rules that find a function or a layer normalisation in the arithmetic that spells it.
namespace lutra::onnx {
namespace {

using namespace layers;
using enum layers::Merge::Kind;

/// The most layers that spell one function.
constexpr int maxSpelling = 14;

/// A function is told by its values here: finely where the known ones bend, and far out where a bound might act.
const std::vector<double>& probes() {
    static const std::vector<double> points = [] {
        std::vector<double> all;
        for (int step = -64; step <= 64; ++step) {
            all.push_back(step / 8.0);
        }
        for (int exponent = 4; exponent <= 40; exponent += 2) {
            all.insert(all.end(), {std::exp2(exponent), -std::exp2(exponent)});
        }
        return all;
    }();
    return points;
}

/// Whether each element of a layer's output is one and the same function of its operands' elements.
bool isPointwise(const Layer* layer) {
    if (as<Identity>(layer) != nullptr) {
        return !layer->activation.quantiser;
    }
    return as<Merge>(layer) != nullptr && std::ranges::all_of(layer->operands, [](const Operand& operand) {
               return !operand.constant || operand.constant->values.rank() == 0;
           });
}

/// A layer's output where `root` is x; NaN if it depends on anything else, or takes more layers than `budget`.
double valueAt(const Surroundings& model, const Layer* layer, const Operand& root, double x, int& budget) {
    if (!isPointwise(layer) || --budget < 0) {
        return std::nan("");
    }
    const auto operandAt = [&](const Operand& operand) {
        if (operand.constant || isSame(operand, root)) {
            return operand.constant ? operand.constant->values[0] : x;
        }
        return valueAt(model, model.layerOf(operand), root, x, budget);
    };
    const double first = operandAt(layer->operands[0]);
    const double second = as<Merge>(layer) != nullptr ? operandAt(layer->operands[1]) : 0;
    if (std::isnan(first) || std::isnan(second)) {
        return std::nan("");
    }
    return as<Merge>(layer) != nullptr ? evaluate(as<Merge>(layer)->kind, first, second)
                                       : evaluate(layer->activation, first);
}

struct KnownFunction {
    const char* kind = "";
    Activation activation;
};

std::optional<Layer> asFunctionOf(const Surroundings& model, const Layer& layer, const Operand& root) {
    const auto spelt = [&](double x) {
        int budget = maxSpelling;
        return valueAt(model, &layer, root, x, budget);
    };
    const double slope = -spelt(-1);
    if (std::isnan(slope) || model.shapeOf(root) != layer.outputShapes.front()) {
        return std::nullopt;
    }
    for (const KnownFunction& known : {KnownFunction{"Swish", Activation::of(Function::Swish)},
                                       {"Gelu", Activation::of(Function::Gelu)},
                                       {"Gelu", Activation::of(Function::GeluTanh)},
                                       {"Mish", Activation::of(Function::Mish)},
                                       {"HardSwish", Activation::of(Function::HardSwish)},
                                       {"Softsign", Activation::of(Function::Softsign)},
                                       {"LeakyRelu", activationNamed("LeakyRelu", slope)}}) {
        // The spelling's constants are rounded to float32.
        const auto agrees = [&](double x) {
            const double wanted = evaluate(known.activation, x);
            return std::abs(spelt(x) - wanted) <= 1e-6 * std::max(std::abs(wanted), 1.0);
        };
        if (std::ranges::all_of(probes(), agrees)) {
            return Layer{.kind = known.kind,
                         .operation = Identity{},
                         .operands = {root},
                         .activation = known.activation,
                         .sourceName = layer.sourceName};
        }
    }
    return std::nullopt;
}

/// The layer before this one, if this one is only the given function.
const Layer* beforeFunction(const Surroundings& model, const Layer* layer, Function function) {
    const bool matches = as<Identity>(layer) != nullptr && layer->activation.function == function;
    return matches ? model.layerOf(layer->operands[0]) : nullptr;
}

/// The reduction, if a layer is a mean that keeps its axes.
const Reduction* meanOf(const Layer* layer) {
    const auto* mean = as<Reduction>(layer);
    return mean != nullptr && mean->kind == Reduction::Kind::Mean && mean->keepsAxes ? mean : nullptr;
}

/// The input x and the axes, if a layer is x - mean(x).
std::optional<std::pair<Operand, std::vector<int>>> centring(const Surroundings& model, const Layer* layer) {
    const Layer* mean = isMerge(layer, Subtract) ? model.layerOf(layer->operands[1]) : nullptr;
    if (meanOf(mean) == nullptr || !isSame(mean->operands[0], layer->operands[0])) {
        return std::nullopt;
    }
    return std::pair(layer->operands[0], meanOf(mean)->axes);
}

} // namespace

std::optional<Layer> recogniseFunction(const Surroundings& model, const Layer& layer) {
    if (as<Merge>(&layer) == nullptr) {
        return std::nullopt;
    }
    // The function's input lies on every path back, so following one is enough.
    const Layer* step = &layer;
    for (int depth = 0; depth < maxSpelling && isPointwise(step); ++depth) {
        const Operand& root = step->operands[step->operands[0].constant ? 1 : 0];
        if (std::optional<Layer> found = asFunctionOf(model, layer, root)) {
            return found;
        }
        step = model.layerOf(root);
    }
    return std::nullopt;
}

std::optional<Layer> recogniseLayerNorm(const Surroundings& model, const Layer& layer) {
    if (!isMerge(&layer, Divide) && !isMerge(&layer, Multiply)) {
        return std::nullopt;
    }
    // (x - mean) / sqrt(mean((x - mean)^2) + epsilon)
    const auto centred = centring(model, model.layerOf(layer.operands[0]));
    const Layer* divisor = model.layerOf(layer.operands[1]);
    divisor = isMerge(&layer, Multiply) ? beforeFunction(model, divisor, Function::Reciprocal) : divisor;
    const Layer* padded = beforeFunction(model, divisor, Function::Sqrt);
    if (!centred || !isMerge(padded, Add) || !isPointwise(padded) || !padded->operands[1].constant) {
        return std::nullopt;
    }
    const Layer* variance = model.layerOf(padded->operands[0]);
    const Layer* squares = meanOf(variance) != nullptr ? model.layerOf(variance->operands[0]) : nullptr;
    if (!isMerge(squares, Multiply) || !isSame(squares->operands[0], squares->operands[1])) {
        return std::nullopt;
    }
    const auto squared = centring(model, model.layerOf(squares->operands[0]));
    const auto& [x, axes] = *centred;
    if (!squared || !isSame(squared->first, x) || squared->second != axes || meanOf(variance)->axes != axes) {
        return std::nullopt;
    }
    return Layer{.kind = "LayerNormalization",
                 .operation = LayerNorm{.axes = axes, .epsilon = padded->operands[1].constant->values[0]},
                 .operands = {x},
                 .sourceName = layer.sourceName};
}

} // namespace lutra::onnx
