#include "core/compile/lower/activations.hpp"
#include "core/compile/lower/lookups.hpp"
#include "core/compile/lower/products.hpp"

namespace lutra::lowering {
namespace {

using layers::QuantisedAttention;

/// Projects (positions, features) to (positions, heads, size).
View projectToHeads(const LayerContext& context, const QuantisedAttention::Projection& projection, const View& input,
                    int heads) {
    const View sums = lowerDense(context, projection.dense, quantised(context.in("input"), projection.input, input));
    const View split = sums.reshaped({sums.shape()[0], heads, sums.shape()[1] / heads});
    return quantised(context.in("activation"), projection.output, split);
}

View mixPositions(const LayerContext& context, const std::optional<QuantisedAttention::Projection>& mixer,
                  const View& input) {
    if (!mixer) {
        return input;
    }
    ProgramBuilder& builder = context.builder();
    const View byFeature = quantised(context.in("input"), mixer->input, input).transposed(builder, {1, 0});
    return lowerDense(context, mixer->dense, byFeature).transposed(builder, {1, 0});
}

/// Positive where a query may see a key; noValue if all may.
ValueId visibleKeys(const LayerContext& context, const QuantisedAttention& attention, const std::vector<View>& inputs,
                    const Shape& scores) {
    ProgramBuilder& builder = context.builder();
    const ValueId given = inputs.size() > 3 ? inputs[3].stored(builder) : noValue;
    if (!attention.causal) {
        return given;
    }
    const ValueId earlier = earlierPositions(context, scores[1], scores[2]);
    return given == noValue ? earlier : builder.apply(Op::Minimum, {given, earlier});
}

} // namespace

std::vector<View> lowerQuantisedAttention(const LayerContext& context, const QuantisedAttention& attention,
                                          const std::vector<View>& inputs) {
    ProgramBuilder& builder = context.builder();
    const int heads = attention.heads;
    const ValueId query =
        projectToHeads(context.in("query"), attention.query, inputs[0], heads).storedAs(builder, {1, 0, 2});
    const View keys = mixPositions(context.in("key_positions"), attention.keyMixer, inputs[1]);
    const ValueId key = projectToHeads(context.in("key"), attention.key, keys, heads).storedAs(builder, {1, 2, 0});
    const View values = mixPositions(context.in("value_positions"), attention.valueMixer, inputs[2]);
    const ValueId value =
        projectToHeads(context.in("value"), attention.value, values, heads).storedAs(builder, {1, 0, 2});

    const LayerContext scoring = context.in("scores");
    const LayerContext softmax = context.in("softmax");
    const View scores = quantised(softmax.in("input"), attention.scoreQuantiser,
                                  {builder, builder.matMul({query, key}, scoring.accumulator(), scoring.result())});
    const ValueId shares = applyTableSoftmax(softmax, attention.softmax, scores.value(),
                                             visibleKeys(context, attention, inputs, scores.shape()));
    const View weights = quantised(softmax.in("activation"), attention.weightQuantiser, {builder, shares});

    const LayerContext mixing = context.in("context");
    const View mixed(builder, builder.matMul({weights.value(), value}, mixing.accumulator(), mixing.result()));
    const View joined =
        quantised(mixing.in("activation"), attention.output.input, mixed.transposed(builder, {1, 0, 2}));
    const View sums =
        lowerDense(context, attention.output.dense, joined.reshaped({joined.shape()[0], heads * joined.shape()[2]}));
    std::vector<View> outputs{quantised(context.in("output"), attention.output.output, sums)};
    if (attention.returnsScores) {
        outputs.push_back(weights);
    }
    return outputs;
}

} // namespace lutra::lowering
