#include "core/model/einsum.hpp"
#include "core/read/onnx/rewrite/rewrite.hpp"
#include "core/read/onnx/value.hpp"

#include <algorithm>
#include <cmath>

/// Exporters split and join the heads in many ways. Following where each element comes from finds them all.
namespace lutra::onnx {
namespace {

using namespace layers;

/// A tensor whose elements are those of a layer's output, times a factor.
struct Trace {
    const Layer* origin = nullptr;
    /// For each element, its index in the origin's output.
    Tensor indices;
    double factor = 1;
};

/// Goes back through the layers that move elements, or scale them all alike.
Trace traced(const Surroundings& model, const Operand& operand, int depthLeft = 8) {
    const Layer* layer = model.layerOf(operand);
    const std::optional<AffineForm> affine = affineFormOf(model, layer);
    const bool scales = affine && affine->scale.size() == 1 && affine->isProduct();
    if (depthLeft == 0 || (!scales && !isMove(layer))) {
        return {layer, indicesOf(model.shapeOf(operand))};
    }
    Trace trace = traced(model, scales ? affine->input : layer->operands[0], depthLeft - 1);
    trace.factor *= scales ? affine->scale[0] : 1;
    trace.indices = scales ? trace.indices : moved(*layer, trace.indices);
    return trace;
}

/// A product's two operands and its result, by their letters.
struct Product {
    const Layer* layer = nullptr;
    std::array<std::string, 2> operands;
    std::string result;
};

std::optional<Product> productOf(const Surroundings& model, const Layer* layer) {
    const auto* einsum = as<Einsum>(layer);
    if (einsum == nullptr || layer->operands[1].constant) {
        return std::nullopt;
    }
    const EinsumEquation equation(einsum->equation, model.shapeOf(layer->operands[0]),
                                  model.shapeOf(layer->operands[1]));
    return Product{layer, {equation.left, equation.right}, equation.output};
}

std::string without(std::string letters, std::string_view others) {
    std::erase_if(letters, [&](char letter) { return others.find(letter) != std::string_view::npos; });
    return letters;
}

/// A tensor with its axes in the order `wanted`, if those are its letters.
std::optional<Tensor> ordered(const Tensor& tensor, const std::string& letters, const std::string& wanted) {
    if (!std::ranges::is_permutation(letters, wanted)) {
        return std::nullopt;
    }
    std::vector<int> axes;
    for (const char letter : wanted) {
        axes.push_back(static_cast<int>(letters.find(letter)));
    }
    return tensor.transposed(axes);
}

/// The letters of a product of one operand (heads, rows, depth) and one (heads, columns, depth).
struct Roles {
    std::string heads;
    std::string rows;
    std::string columns;
    std::string depth;
};

/// The roles of the letters, where the operand `first` has the rows.
std::optional<Roles> rolesOf(const Product& product, int first) {
    const std::string& left = product.operands[first];
    const std::string& right = product.operands[1 - first];
    Roles roles{"", without(left, right), without(right, left), without(left, product.result)};
    roles.heads = without(left, roles.rows + roles.depth);
    const bool fits =
        roles.heads.size() <= 1 && roles.rows.size() == 1 && roles.columns.size() == 1 && roles.depth.size() == 1;
    return fits ? std::optional(roles) : std::nullopt;
}

struct Projection {
    Dense dense;
    Operand input;
    double factor = 1;
};

Weights columnsOf(const Weights& weights, int width, const std::vector<int>& columns) {
    Weights result = weights.withScaleApplied();
    Shape shape = result.values.rank() == 2 ? result.values.shape() : Shape{width};
    result.values = result.values.broadcastTo(shape).taken(sizeOf(shape) - 1, columns);
    return result;
}

/// The dense layer that gives a product's operand, whose letters in the order `wanted` are (position, head, feature).
std::optional<Projection> projectionOf(const Surroundings& model, const Product& product, int operand,
                                       const std::string& wanted) {
    const Trace trace = traced(model, product.layer->operands[operand]);
    const auto* dense = as<Dense>(trace.origin);
    const auto indices = dense != nullptr ? ordered(trace.indices, product.operands[operand], wanted) : std::nullopt;
    if (!indices || (dense->bias && dense->bias->values.rank() > 1)) {
        return std::nullopt;
    }
    const int width = dense->kernel.values.shape().back();
    const std::vector<int> columns = toIntegers(indices->sliced(0, 0, 1).values());
    if (trace.origin->outputShapes[0] != Shape{indices->shape()[0], width} || std::ranges::max(columns) >= width ||
        !std::ranges::equal(indices->values(), indicesOf(trace.origin->outputShapes[0]).taken(1, columns).values())) {
        return std::nullopt;
    }
    Projection projection{{columnsOf(dense->kernel, width, columns)}, trace.origin->operands[0], trace.factor};
    if (dense->bias) {
        projection.dense.bias = columnsOf(*dense->bias, width, columns);
    }
    return projection;
}

/// What happens to the scores between their product and the softmax.
struct Scaling {
    double factor = 1;
    bool causal = false;
};

/// Both tensors are (heads, queries, keys).
std::optional<Scaling> scalingOf(const Tensor& scale, const Tensor& bias) {
    const int keys = scale.shape().back();
    const int queries = scale.shape()[scale.rank() - 2];
    const Scaling scaling{scale[0], bias[1] <= maskedScore};
    for (int i = 0; i < scale.size(); ++i) {
        const bool isMasked = scaling.causal && i % keys > i / keys % queries;
        if (isMasked ? bias[i] > maskedScore : scale[i] != scaling.factor || bias[i] != 0) {
            return std::nullopt;
        }
    }
    return scaling;
}

/// Multiplies a projection's weights; whether that leaves trained ones as they are.
bool scale(Dense& dense, double factor) {
    if (std::abs(factor - 1) < 1e-6) {
        return true;
    }
    const auto scaled = [&](const Weights& weights) {
        return Weights{AffineForm{.scale = Tensor::scalar(factor)}.after({.scale = weights.values}).scale};
    };
    const bool isTrained = dense.kernel.trained.has_value();
    dense = {scaled(dense.kernel), dense.bias ? std::optional(scaled(*dense.bias)) : std::nullopt};
    return !isTrained;
}

/// The attention layer, without values and output, whose softmax this is. `order` lists the softmax's axes of
/// heads, if there are several, of queries and of keys.
std::optional<Layer> scoringOf(const Surroundings& model, const Layer& softmax, const std::vector<int>& order) {
    const Shape& shape = softmax.outputShapes[0];
    AffineForm between{softmax.operands[0]};
    while (const std::optional<AffineForm> step = affineFormOf(model, model.absorbable(between.input))) {
        between = between.after(*step);
    }
    const std::optional<Product> product = productOf(model, model.absorbable(between.input));
    const std::vector<int> spanned =
        softmax.activation.axes.empty() ? std::vector{sizeOf(shape) - 1} : softmax.activation.axes;
    if (!product || spanned != std::vector{order.back()}) {
        return std::nullopt;
    }
    if (const std::optional<Weights>& mask = as<Einsum>(product->layer)->bias) {
        between = between.after({.bias = mask->values});
    }
    const std::string keys(1, product->result[order.back()]);
    const int first = without(keys, product->operands[0]).empty() ? 1 : 0;
    const std::optional<Roles> roles = rolesOf(*product, first);
    if (!roles || roles->columns != keys || roles->rows[0] != product->result[order[order.size() - 2]]) {
        return std::nullopt;
    }
    auto query = projectionOf(model, *product, first, roles->rows + roles->heads + roles->depth);
    const auto key = projectionOf(model, *product, 1 - first, roles->columns + roles->heads + roles->depth);
    const auto scaling = scalingOf(between.scale.broadcastTo(shape).transposed(order),
                                   between.bias.broadcastTo(shape).transposed(order));
    if (!query || !key || !scaling) {
        return std::nullopt;
    }
    const int heads = order.size() == 3 ? shape[order[0]] : 1;
    const double size = 1.0 * key->dense.kernel.values.shape().back() / heads;
    if (!scale(query->dense, query->factor * key->factor * scaling->factor * std::sqrt(size))) {
        return std::nullopt;
    }
    return Layer{.kind = "Attention",
                 .operation =
                     Attention{.heads = heads, .query = query->dense, .key = key->dense, .causal = scaling->causal},
                 .operands = {query->input, key->input},
                 .sourceName = softmax.sourceName};
}

/// The attention layer, without values and output, whose weights are an operand of a product.
std::optional<Layer> weightingOf(const Surroundings& model, const Product& product, int operand, const Roles& roles) {
    const Trace trace = traced(model, product.layer->operands[operand]);
    if (as<Identity>(trace.origin) == nullptr || trace.origin->activation.function != Function::Softmax ||
        trace.factor != 1) {
        return std::nullopt;
    }
    const Tensor read = *ordered(trace.indices, product.operands[operand], roles.heads + roles.rows + roles.depth);
    const Tensor written = indicesOf(trace.origin->outputShapes[0]);
    std::vector<int> order = countingTo(read.rank());
    for (bool isNew = written.rank() == read.rank(); isNew; isNew = std::ranges::next_permutation(order).found) {
        if (permuted(written.shape(), order) == read.shape() &&
            std::ranges::equal(written.transposed(order).values(), read.values())) {
            return scoringOf(model, *trace.origin, order);
        }
    }
    return std::nullopt;
}

/// The attention layer that ends in `output`, where `mixed` leads to a product whose operand `first` has the weights.
std::optional<Layer> attentionOf(const Surroundings& model, const Layer& output, const Trace& mixed, int first) {
    const std::optional<Product> product = productOf(model, mixed.origin);
    const std::optional<Roles> roles = product ? rolesOf(*product, first) : std::nullopt;
    std::optional<Layer> result = roles ? weightingOf(model, *product, first, *roles) : std::nullopt;
    if (!result || as<Einsum>(mixed.origin)->bias) {
        return std::nullopt;
    }
    auto value = projectionOf(model, *product, 1 - first, roles->depth + roles->heads + roles->columns);
    const Tensor joinedHeads = *ordered(indicesOf(mixed.origin->outputShapes[0]), product->result,
                                        roles->rows + roles->heads + roles->columns);
    if (!value || joinedHeads.shape()[0] != output.outputShapes[0][0] ||
        !std::ranges::equal(joinedHeads.values(), mixed.indices.values()) ||
        !scale(value->dense, value->factor * mixed.factor)) {
        return std::nullopt;
    }
    auto& attention = std::get<Attention>(result->operation);
    attention.value = value->dense;
    attention.output = *as<Dense>(&output);
    result->operands.push_back(value->input);
    return result;
}

} // namespace

std::optional<Layer> recogniseAttention(const Surroundings& model, const Layer& layer) {
    if (as<Dense>(&layer) == nullptr || layer.outputShapes[0].size() != 2) {
        return std::nullopt;
    }
    const Trace mixed = traced(model, layer.operands[0]);
    std::optional<Layer> attention = attentionOf(model, layer, mixed, 0);
    return attention ? attention : attentionOf(model, layer, mixed, 1);
}

} // namespace lutra::onnx
