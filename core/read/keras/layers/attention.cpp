#include "core/base/utility.hpp"
#include "core/read/keras/layers/layer_call.hpp"

namespace lutra::keras {
namespace {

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
    // No position is that far on; Keras's callers name both flags.
    constexpr int byKeyword = 99;
    return call.add(layers::Attention{heads, projectionOf(layer, "query", features(0), keyed),
                                      projectionOf(layer, "key", features(1), keyed),
                                      projectionOf(layer, "value", features(2), valued),
                                      projectionOf(layer, "output", valued, outputs),
                                      call.parameter(byKeyword, "use_causal_mask").flag(),
                                      call.parameter(byKeyword, "return_attention_scores").flag()},
                    {}, operands);
}

} // namespace

LayerKinds attentionKinds() {
    return {{"MultiHeadAttention", multiHeadAttention,
             "num_heads key_dim value_dim use_bias output_shape attention_axes query_shape key_shape value_shape "
             "flash_attention query key value use_causal_mask return_attention_scores",
             projectionRoles}};
}

} // namespace lutra::keras
