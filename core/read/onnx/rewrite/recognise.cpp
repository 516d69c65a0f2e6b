#include "core/model/functions.hpp"
#include "core/read/onnx/operators/operators.hpp"
#include "core/read/onnx/rewrite/rewrite.hpp"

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

/// The functions that a spelt one may be. Those with parameters take them from its values.
std::vector<KnownFunction> candidatesFor(const std::function<double(double)>& spelt) {
    const double far = std::abs(probes().back());
    const auto bound = [&](double x) { return spelt(x) != x ? std::optional(spelt(x)) : std::nullopt; };
    const auto slope = static_cast<float>((spelt(0.125) - spelt(0.0625)) * 16);

    const Activation ramp{Function::Clamp, "hard_sigmoid", slope, spelt(0), 0, 0.0, 1.0};
    return {{"Swish", Activation::of(Function::Swish)},
            {"Gelu", Activation::of(Function::Gelu)},
            {"Gelu", Activation::of(Function::GeluTanh)},
            {"Mish", Activation::of(Function::Mish)},
            {"HardSwish", Activation::of(Function::HardSwish)},
            {"Softsign", Activation::of(Function::Softsign)},
            {"Clip", clip(bound(-far), bound(far))},
            {"LeakyRelu", activationNamed("LeakyRelu", -spelt(-1))},
            {"HardSigmoid", ramp}};
}

std::optional<Layer> asFunctionOf(const Surroundings& model, const Layer& layer, const Operand& root) {
    const auto spelt = [&](double x) {
        int budget = maxSpelling;
        return valueAt(model, &layer, root, x, budget);
    };
    if (std::isnan(spelt(1)) || model.shapeOf(root) != layer.outputShapes.front()) {
        return std::nullopt;
    }
    for (const KnownFunction& known : candidatesFor(spelt)) {
        // The spelling's factors are rounded to float32. At zero nothing may differ, or an epsilon could be lost.
        const auto agrees = [&](double x) {
            const double wanted = evaluate(known.activation, x);
            return std::abs(spelt(x) - wanted) <= 1e-6 * std::min(std::abs(x), std::max(std::abs(wanted), 1.0));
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

/// The input of a layer that is a plain ReLU.
const Operand* rectified(const Layer* layer) {
    const bool isRelu =
        as<Identity>(layer) != nullptr && layer->activation.name == "relu" && !layer->activation.ceiling;
    return isRelu ? layer->operands.data() : nullptr;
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

/// Whether an operand is the mean of a normalisation's input over its axes.
bool isMeanFor(const Surroundings& model, const Layer& norm, const Operand& operand) {
    const Layer* mean = model.layerOf(operand);
    return meanOf(mean) != nullptr && meanOf(mean)->axes == as<LayerNorm>(&norm)->axes &&
           isSame(mean->operands[0], norm.operands[0]);
}

/// Whether a layer is a normalisation's input less that mean.
bool isCentredFor(const Surroundings& model, const Layer& norm, const Layer* layer) {
    return isMerge(layer, Subtract) && isSame(layer->operands[0], norm.operands[0]) &&
           isMeanFor(model, norm, layer->operands[1]);
}

/// The normalisation whose divisor a layer is: sqrt(mean((x - mean(x))^2) + epsilon).
std::optional<Layer> normWithDivisor(const Surroundings& model, const Layer* divisor) {
    const Layer* padded = beforeFunction(model, divisor, Function::Sqrt);
    if (!isMerge(padded, Add) || !isPointwise(padded) || !padded->operands[1].constant) {
        return std::nullopt;
    }
    const Layer* variance = model.layerOf(padded->operands[0]);
    const Layer* squares = meanOf(variance) != nullptr ? model.layerOf(variance->operands[0]) : nullptr;
    const bool isSquare = isMerge(squares, Multiply) && isSame(squares->operands[0], squares->operands[1]);
    const Layer* centred = isSquare ? model.layerOf(squares->operands[0]) : nullptr;
    if (!isMerge(centred, Subtract)) {
        return std::nullopt;
    }
    const double epsilon = padded->operands[1].constant->values[0];
    Layer norm{.kind = "LayerNormalization",
               .operation = LayerNorm{.axes = meanOf(variance)->axes, .epsilon = epsilon},
               .operands = {centred->operands[0]},
               .sourceName = variance->sourceName};
    return isCentredFor(model, norm, centred) ? std::optional(norm) : std::nullopt;
}

/// TensorFlow's spelling: x * factor + (beta - mean * factor), where the factor is gamma / divisor.
std::optional<Layer> normAsSum(const Surroundings& model, const Layer& sum) {
    const Layer* scaled = model.layerOf(sum.operands[0]);
    const Layer* shift = model.layerOf(sum.operands[1]);
    if (!isMerge(scaled, Multiply) || !isMerge(shift, Subtract) || !shift->operands[0].constant) {
        return std::nullopt;
    }
    const Layer* factor = model.layerOf(scaled->operands[1]);
    const bool hasGamma = isMerge(factor, Multiply) && factor->operands[1].constant;
    const Layer* inverse = hasGamma ? model.layerOf(factor->operands[0]) : factor;
    std::optional<Layer> norm = normWithDivisor(model, beforeFunction(model, inverse, Function::Reciprocal));
    const Layer* scaledMean = model.layerOf(shift->operands[1]);
    if (!norm || !isSame(scaled->operands[0], norm->operands[0]) || !isMerge(scaledMean, Multiply) ||
        !isMeanFor(model, *norm, scaledMean->operands[0]) || !isSame(scaledMean->operands[1], scaled->operands[1])) {
        return std::nullopt;
    }
    auto& operation = std::get<LayerNorm>(norm->operation);
    operation.gamma = hasGamma ? factor->operands[1].constant : std::nullopt;
    operation.beta = shift->operands[0].constant;
    return norm;
}

/// PyTorch's spelling: (x - mean) / divisor, or the same with a reciprocal.
std::optional<Layer> normAsQuotient(const Surroundings& model, const Layer& layer) {
    const Layer* second = model.layerOf(layer.operands[1]);
    std::optional<Layer> norm =
        normWithDivisor(model, isMerge(&layer, Divide) ? second : beforeFunction(model, second, Function::Reciprocal));
    return norm && isCentredFor(model, *norm, model.layerOf(layer.operands[0])) ? norm : std::nullopt;
}

} // namespace

std::optional<Layer> recogniseFunction(const Surroundings& model, const Layer& layer) {
    // The function's input lies on every path back, so following one is enough. The longest spelling wins.
    std::optional<Layer> longest;
    const Layer* step = &layer;
    for (int depth = 0; depth < maxSpelling && isPointwise(step); ++depth) {
        const Operand& root = step->operands[step->operands[0].constant ? 1 : 0];
        const bool isOneFunction = depth == 0 && as<Identity>(step) != nullptr;
        if (std::optional<Layer> found = isOneFunction ? std::nullopt : asFunctionOf(model, layer, root)) {
            longest = std::move(found);
        }
        step = model.layerOf(root);
    }
    return longest;
}

std::optional<Layer> recognisePrelu(const Surroundings& model, const Layer& layer) {
    if (!isMerge(&layer, Add)) {
        return std::nullopt;
    }
    // relu(x) + relu(-x) * -slopes
    const Operand* x = rectified(model.layerOf(layer.operands[0]));
    const std::optional<AffineForm> scaling = affineFormOf(model, model.layerOf(layer.operands[1]));
    const Operand* negative = scaling ? rectified(model.layerOf(scaling->input)) : nullptr;
    const auto negation = negative != nullptr ? affineFormOf(model, model.layerOf(*negative)) : std::nullopt;
    if (x == nullptr || !negation || !isSame(negation->input, *x) || !scaling->isProduct() || !negation->isProduct() ||
        Value::of(negation->scale).uniform() != -1.0) {
        return std::nullopt;
    }
    Activation activation = Activation::of(Function::Prelu);
    activation.slopes = Weights{scaling->after(*negation).scale};
    return Layer{.kind = "PRelu",
                 .operation = Identity{},
                 .operands = {*x},
                 .activation = activation,
                 .sourceName = layer.sourceName};
}

std::optional<Layer> recogniseLayerNorm(const Surroundings& model, const Layer& layer) {
    std::optional<Layer> norm;
    if (isMerge(&layer, Add)) {
        norm = normAsSum(model, layer);
    } else if (isMerge(&layer, Divide) || isMerge(&layer, Multiply)) {
        norm = normAsQuotient(model, layer);
    }
    return norm && model.shapeOf(norm->operands[0]) == layer.outputShapes[0] ? norm : std::nullopt;
}

} // namespace lutra::onnx
