#include "core/compile/lower/activations.hpp"
#include "core/compile/lower/products.hpp"

#include <cmath>

namespace lutra::lowering {
namespace {

Weights scaledBy(const Weights& weights, double factor) {
    const Tensor values = weights.withScaleApplied().values;
    std::vector<double> scaled;
    for (const double value : values.values()) {
        scaled.push_back(value * factor);
    }
    return {Tensor(values.shape(), std::move(scaled))};
}

/// Lowers the scores of later positions so far that the softmax gives them nothing.
ValueId maskFuture(const LayerContext& context, ValueId scores) {
    ProgramBuilder& builder = context.builder();
    const Shape shape = builder.shapeOf(scores);
    constexpr double margin = 16;
    const double hidden = builder.isExact() ? -1e30 : builder.typeOf(scores).lowest() - margin;
    const ValueId mask = earlierPositions(context, shape[1], shape[2]);
    return builder.apply(Op::IfGreater, {mask, context.number(0), scores, context.number(hidden)});
}

} // namespace

ValueId earlierPositions(const LayerContext& context, int queries, int keys) {
    std::vector<double> visible;
    for (int query = 0; query < queries; ++query) {
        for (int key = 0; key < keys; ++key) {
            visible.push_back(key <= query ? 1 : 0);
        }
    }
    return context.fixedNumbers({{queries, keys}, visible});
}

std::vector<View> lowerAttention(const LayerContext& context, const layers::Attention& attention,
                                 const std::vector<View>& inputs) {
    ProgramBuilder& builder = context.builder();
    const int heads = attention.heads;
    const auto project = [&](const char* part, const layers::Dense& dense, const View& input,
                             const std::vector<int>& axes) {
        const View projected = lowerDense(context.in(part), dense, input);
        return projected.reshaped({projected.shape()[0], heads, projected.shape()[1] / heads}).storedAs(builder, axes);
    };

    // The division of the scores by the root of the head's size costs nothing in the query's weights.
    const int headSize = attention.query.kernel.values.shape().back() / heads;
    const double factor = 1 / std::sqrt(headSize);
    layers::Dense scaledQuery{scaledBy(attention.query.kernel, factor)};
    if (attention.query.bias) {
        scaledQuery.bias = scaledBy(*attention.query.bias, factor);
    }
    const ValueId query = project("query", scaledQuery, inputs[0], {1, 0, 2});
    const ValueId key = project("key", attention.key, inputs[1], {1, 2, 0});
    const ValueId value = project("value", attention.value, inputs[2], {1, 0, 2});

    const LayerContext scoring = context.in("scores");
    ValueId scores = builder.matMul({query, key}, scoring.accumulator(), scoring.result());
    scores = attention.causal ? maskFuture(context, scores) : scores;
    const LayerContext softmax = context.in("softmax");
    const ValueId weights = applySoftmax(softmax, scores, {2}, softmax.result());
    const LayerContext mixing = context.in("context");
    const ValueId mixed = builder.matMul({weights, value}, mixing.accumulator(), mixing.result());

    const Shape shape = builder.shapeOf(mixed);
    const View joined = View(builder, mixed).transposed(builder, {1, 0, 2}).reshaped({shape[1], heads * shape[2]});
    std::vector<View> outputs{lowerDense(context, attention.output, joined)};
    if (attention.returnsScores) {
        outputs.emplace_back(builder, weights);
    }
    return outputs;
}

} // namespace lutra::lowering
