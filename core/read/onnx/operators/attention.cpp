#include "core/read/onnx/operators/operators.hpp"

#include <algorithm>
#include <cmath>

/// ONNX's Attention, as the steps that older exporters write. With its projections it becomes one layer later.
namespace lutra::onnx {
namespace {

/// (batch, heads, positions, features) of an input that has those axes, or (batch, positions, heads * features).
Value byHead(const Call& call, int index, std::string_view headsKey) {
    const Value& x = call.input(index);
    if (x.rank() == 4) {
        return x;
    }
    const int heads = call.node.integer(headsKey, 0);
    if (x.rank() != 3 || heads < 1 || x.shape[2] % heads != 0) {
        fail("{}={} does not fit the shape {}", headsKey, heads, toString(x.fullShape()));
    }
    const Shape shape = x.fullShape();
    return call.emitter().transposed(reshaped(x, {shape[0], shape[1], heads, shape[2] / heads}), {0, 2, 1, 3});
}

/// Several heads of the query may share a key and a value.
Value withHeads(const Call& call, const Value& x, int heads) {
    const int own = x.fullShape()[1];
    if (heads % own != 0) {
        fail("{} heads of queries cannot share {} heads of keys", heads, own);
    }
    std::vector<int> positions = countingTo(heads);
    std::ranges::for_each(positions, [&](int& head) { head /= heads / own; });
    return reindexed(call, x, {{}, positions, {}, {}});
}

/// What is added to the scores (queries, keys) for is_causal and the window.
Value positionMask(const Call& call, int queries, int keys) {
    const int before = call.node.integer("left_window_size", -1);
    const int after = call.node.integer("is_causal", 0) != 0 ? 0 : call.node.integer("right_window_size", -1);
    std::vector<double> mask(foldedCount({queries, keys}));
    for (int i = 0; i < sizeOf(mask); ++i) {
        const int ahead = i % keys - i / keys;
        mask[i] = (after >= 0 && ahead > after) || (before >= 0 && -ahead > before) ? maskedScore : 0;
    }
    return Value::of({{queries, keys}, std::move(mask)});
}

Value scoreMask(const Call& call, int queries, int keys) {
    Value mask = positionMask(call, queries, keys);
    if (call.has(3)) {
        const Value& given = call.constant(3, "attn_mask");
        if (given.shape[given.axis(-1)] != keys) {
            fail("an attn_mask of shape {} does not have one entry for each of {} keys", toString(given.shape), keys);
        }
        mask = zipped(mask, given, DataType::Float, [&](double own, double entry) {
            const double added = given.type == DataType::Bool ? (1 - entry) * maskedScore : entry;
            return std::max(own + added, maskedScore);
        });
    }
    const Tensor best = reduced(call, layers::Reduction::Kind::Max, mask, {mask.rank() - 1}).numbers();
    if (std::ranges::min(best.values()) <= maskedScore) {
        fail("its mask hides every key from a query, which is not supported");
    }
    return mask;
}

Values convertAttention(const Call& call) {
    if (call.has(4) || call.has(5) || call.has(6)) {
        fail("a cache of past keys and values is not supported");
    }
    const Value query = byHead(call, 0, "q_num_heads");
    const Shape shape = query.fullShape();
    const Value key = withHeads(call, byHead(call, 1, "kv_num_heads"), shape[1]);
    const Value value = withHeads(call, byHead(call, 2, "kv_num_heads"), shape[1]);
    Value scores = call.invoke("MatMul", {query, call.emitter().transposed(key, {0, 1, 3, 2})});
    scores = call.invoke("Mul", {scores, Value::scalar(call.node.real("scale", 1 / std::sqrt(shape[3])))});
    if (const Value cap = Value::scalar(call.node.real("softcap", 0)); cap.uniform() > 0.0) {
        scores = call.invoke("Mul", {call.invoke("Tanh", {call.invoke("Div", {scores, cap})}), cap});
    }
    scores = call.invoke("Add", {scores, scoreMask(call, shape[2], key.fullShape()[2])});
    const Value result = call.invoke("MatMul", {call.invoke("Softmax", {scores}, {{"axis", {{-1}}}}), value});
    if (call.input(0).rank() == 4) {
        return {result};
    }
    return {
        reshaped(call.emitter().transposed(result, {0, 2, 1, 3}), {shape[0], shape[2], shape[1] * result.shape[3]})};
}

} // namespace

Operators attentionOperators() {
    return {{"Attention", convertAttention,
             "is_causal kv_num_heads left_window_size q_num_heads qk_matmul_output_mode right_window_size scale "
             "softcap softmax_precision"}};
}

} // namespace lutra::onnx
