#include "core/base/utility.hpp"
#include "core/read/keras/layers/layer_call.hpp"

#include <algorithm>

namespace lutra::keras {
namespace {

/// No position is that far on; Keras's callers name the flags.
constexpr int byKeyword = 99;

WeightRoles projectionRoles(const SavedLayer& layer) {
    WeightRoles roles;
    for (const std::string part : {"query", "key", "value", "output"}) {
        roles.push_back({part + "_dense/kernel"});
        if (layer.options["use_bias"].flag(true)) {
            roles.push_back({part + "_dense/bias"});
        }
    }
    return roles;
}

/// One of the four projections, whose stored kernel has the axes `from` and then the axes `to`.
layers::Dense projectionOf(const SavedLayer& layer, const std::string& part, const Shape& from, const Shape& to) {
    Shape stored = from;
    stored.insert(stored.end(), to.begin(), to.end());
    layers::Dense dense{
        {layer.weight(part + "_dense/kernel", stored).reshaped({elementCount(from), elementCount(to)})}};
    if (layer.hasWeight(part + "_dense/bias")) {
        dense.bias = {layer.weight(part + "_dense/bias", to).reshaped({elementCount(to)})};
    }
    return dense;
}

/// Query, key and value. Keras takes them as query, value, key, and the key defaults to the value.
Operands queryValueAndKey(const LayerCall& call) {
    const Operands& value = call.argument(1, "value").tensors;
    const Operands& key = call.argument(2, "key").tensors;
    Operands operands;
    for (const Operands* tensors : {&call.argument(0, "query").tensors, key.empty() ? &value : &key, &value}) {
        if (tensors->size() != 1 || call.shapeOf(tensors->front()).size() != 2 || call.repeats() > 0) {
            fail("it needs a query and a value of (positions, features), and cannot stand inside TimeDistributed");
        }
        operands.push_back(tensors->front());
    }
    if (const Value axes = call.option("attention_axes"); !axes.isNull()) {
        if (axes.integers() != std::vector{1} && axes.integers() != std::vector{-2}) {
            fail("attention_axes={} is not supported; only the axis of positions is", axes.spelling());
        }
    }
    if (!call.argument(3, "attention_mask").tensors.empty()) {
        fail("masking is not supported, except with use_causal_mask");
    }
    return operands;
}

Operands multiHeadAttention(LayerCall& call) {
    const SavedLayer& layer = call.layer();
    const Operands operands = queryValueAndKey(call);
    const auto features = [&](int operand) { return Shape{call.shapeOf(operands[operand]).back()}; };
    const int heads = call.option("num_heads").integer();
    const Shape keyed{heads, call.option("key_dim").integer()};
    const Shape valued{heads, call.option("value_dim").integer(keyed.back())};
    const Shape outputs = call.option("output_shape").extents(1, features(0).front());
    return call.add(layers::Attention{heads, projectionOf(layer, "query", features(0), keyed),
                                      projectionOf(layer, "key", features(1), keyed),
                                      projectionOf(layer, "value", features(2), valued),
                                      projectionOf(layer, "output", valued, outputs),
                                      call.parameter(byKeyword, "use_causal_mask").flag(),
                                      call.parameter(byKeyword, "return_attention_scores").flag()},
                    {}, operands);
}

bool addsQueryToKey(const SavedLayer& layer) {
    return layer.className == "AdditiveAttention" || layer.options["score_mode"].text("dot") == "concat";
}

WeightRoles scoreRoles(const SavedLayer& layer) {
    WeightRoles roles;
    if (layer.options["use_scale"].flag()) {
        roles.push_back({"scale"});
    }
    if (layer.className == "Attention" && addsQueryToKey(layer)) {
        roles.push_back({"concat_score_weight"});
    }
    return roles;
}

/// The weighted sum over the features of tanh(query + key).
Operand additiveScores(LayerCall& call, const Operand& query, const Operand& key) {
    const SavedLayer& layer = call.layer();
    const Shape queries = call.shapeOf(query);
    const Operand rows = call.addStep("queries", layers::Rearrange{.shape = Shape{queries[0], 1, queries[1]}}, {query});
    const Tensor scale = layer.hasWeight("scale") ? layer.weight("scale") : Tensor::scalar(1);
    const bool scalesInside = layer.className == "Attention";
    const Operand sums = call.addStep("pairs", layers::Merge{}, {rows, key});
    const Operand terms =
        call.addStep("tanh", layers::Affine{{scalesInside ? scale : Tensor::scalar(1)}, {Tensor::scalar(0)}}, {sums},
                     Activation::of(Function::Tanh));
    const Tensor weights = scalesInside ? layer.weight("concat_score_weight", {}) : scale;
    if (weights.size() != 1 && weights.shape() != Shape{queries[1]}) {
        fail("its scale has the shape {}, for {} features", toString(weights.shape()), queries[1]);
    }
    return call.addStep("scores", layers::Einsum{"qkf,f->qk"},
                        {terms, {.constant = Weights{weights.broadcastTo({queries[1]})}}});
}

/// Attention and AdditiveAttention, which take [query, value] or [query, value, key] and have no projections.
Operands plainAttention(LayerCall& call) {
    const Operands& inputs = call.inputs();
    const auto isSequence = [&](const Operand& input) { return call.shapeOf(input).size() == 2; };
    if (inputs.size() < 2 || inputs.size() > 3 || !std::ranges::all_of(inputs, isSequence) || call.repeats() > 0) {
        fail("it needs a query and a value of (positions, features), and cannot stand inside TimeDistributed");
    }
    const bool adds = addsQueryToKey(call.layer());
    Operand scores = adds ? additiveScores(call, inputs[0], inputs.back())
                          : call.addStep("scores", layers::Einsum{"qf,kf->qk"}, {inputs[0], inputs.back()});
    const bool scales = !adds && call.layer().hasWeight("scale");
    const bool isCausal = call.parameter(byKeyword, "use_causal_mask").flag() || call.option("causal").flag();
    if (scales || isCausal) {
        const Shape shape = call.shapeOf(scores);
        std::vector<double> mask(elementCount(shape));
        for (int i = 0; isCausal && i < sizeOf(mask); ++i) {
            mask[i] = i % shape[1] > i / shape[1] ? maskedScore : 0;
        }
        const Tensor scale = scales ? call.layer().weight("scale", {}) : Tensor::scalar(1);
        scores = call.addStep("scaled", layers::Affine{{scale}, {Tensor(shape, std::move(mask))}}, {scores});
    }
    const Operand shares = call.addStep("softmax", layers::Identity{}, {scores}, Activation::of(Function::Softmax));
    Operands outputs = call.add(layers::Einsum{"qk,kf->qf"}, {}, {shares, inputs[1]});
    outputs.push_back(shares);
    return outputs;
}

} // namespace

LayerKinds attentionKinds() {
    return {{"Attention AdditiveAttention", plainAttention,
             "use_scale score_mode causal use_causal_mask return_attention_scores", scoreRoles},
            {"MultiHeadAttention", multiHeadAttention,
             "num_heads key_dim value_dim use_bias output_shape attention_axes query_shape key_shape value_shape "
             "flash_attention query key value use_causal_mask return_attention_scores",
             projectionRoles}};
}

} // namespace lutra::keras
