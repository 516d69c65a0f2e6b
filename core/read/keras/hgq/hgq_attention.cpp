#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/read/keras/hgq/hgq.hpp"
#include "core/read/keras/hgq/hgq_tables.hpp"
#include "core/read/keras/hgq/slots.hpp"

#include <cmath>

namespace lutra::keras {
namespace {

using Projection = layers::QuantisedAttention::Projection;

/// One of the QEinsumDense layers inside an attention layer.
struct ProjectionPlace {
    std::string part;
    bool hasBias = false;
    QuantiserSlot input;
    QuantiserSlot output;
    /// False if an earlier projection has listed the variables of the input quantiser.
    bool listsInput = true;
};

QuantiserSlot projectionSlot(const SavedLayer& layer, const std::string& part, const std::string& name) {
    return slotOf(layer, name, part, "qkvo_");
}

ProjectionPlace placeOfProjection(const SavedLayer& layer, const std::string& part) {
    const bool mixes = part.starts_with("lin_");
    const bool isOutput = part == "output_dense";
    ProjectionPlace place{part, !mixes && part != "key_dense" && layer.options["use_bias"].flag(true)};
    if (mixes || isOutput || layer.options["enable_iq"].flag(true)) {
        const std::string fuse = lowered(layer.options["fuse"].text("none"));
        if (!listsWord("none kv qkv", fuse)) {
            layer.options["fuse"].failExpecting("none, kv or qkv");
        }
        const std::size_t turn = mixes || isOutput ? std::string::npos : fuse.find(part.front());
        place.input = projectionSlot(layer, turn == std::string::npos ? part : "key_dense", "iq");
        place.listsInput = turn == std::string::npos || turn == 0;
    }
    if (!mixes && (!isOutput || layer.options["enable_oq"].flag())) {
        place.output = projectionSlot(layer, part, "oq");
    }
    return place;
}

void addProjectionRoles(WeightRoles& roles, const SavedLayer& layer, const ProjectionPlace& place) {
    roles.push_back({place.part + "/kernel"});
    if (place.hasBias) {
        roles.push_back({place.part + "/bias"});
    }
    addCounterRoles(roles, layer, place.part);
    addRoles(roles, place.output);
    // A quantiser that is shared is handed to its first user only after that has made its own.
    const bool isShared = place.listsInput && lowered(layer.options["fuse"].text("")).starts_with(place.part.front());
    addRoles(roles, place.listsInput && !isShared ? place.input : QuantiserSlot());
    addRoles(roles, projectionSlot(layer, place.part, "kq"));
    addRoles(roles, place.hasBias ? projectionSlot(layer, place.part, "bq") : QuantiserSlot());
    addRoles(roles, isShared ? place.input : QuantiserSlot());
}

/// The layers that shorten a Linformer's keys and its values.
std::vector<ProjectionPlace> mixerPlaces(const SavedLayer& layer) {
    if (layer.className != "hgq>QLinformerAttention") {
        return {};
    }
    std::vector<ProjectionPlace> places{placeOfProjection(layer, "lin_k_proj")};
    if (!layer.options["share_kv_proj"].flag()) {
        places.push_back(placeOfProjection(layer, "lin_v_proj"));
    }
    return places;
}

SoftmaxPlace placeInAttention(const SavedLayer& layer) {
    return {"softmax/", "softmax_", layer.options["stable_softmax"].flag(true)};
}

QuantiserSlot softmaxSlot(const SavedLayer& layer, const std::string& name) {
    return slotOf(layer, name, "softmax", "softmax_");
}

WeightRoles learnedAttentionRoles(const SavedLayer& layer) {
    WeightRoles roles = portRoles(layer);
    for (const ProjectionPlace& place : mixerPlaces(layer)) {
        addProjectionRoles(roles, layer, place);
    }
    for (const char* part : {"query_dense", "key_dense", "value_dense"}) {
        addProjectionRoles(roles, layer, placeOfProjection(layer, part));
    }
    addCounterRoles(roles, layer, "softmax");
    addRoles(roles, softmaxSlot(layer, "oq"));
    // Early versions quantise the scores. Later ones do not, but still save the configuration.
    const std::size_t first = roles.size();
    addRoles(roles, softmaxSlot(layer, "iq"));
    for (WeightRole& role : std::span(roles).subspan(first)) {
        role.isOptional = true;
    }
    addTableRoles(roles, layer, placeInAttention(layer));
    addProjectionRoles(roles, layer, placeOfProjection(layer, "output_dense"));
    return roles;
}

/// A projection whose stored kernel has the axes `from` and then the axes `to`.
Projection readProjection(const SavedLayer& layer, const ProjectionPlace& place, const Shape& from, const Shape& to) {
    const auto quantised = [&](const char* role, const char* slot, const Shape& stored, const Shape& flat) {
        Weights weights = LearnedQuantiser(layer, projectionSlot(layer, place.part, slot))
                              .applyTo(layer.weight(place.part + '/' + role, stored));
        weights.values = weights.values.reshaped(flat);
        return weights;
    };
    Shape stored = from;
    stored.insert(stored.end(), to.begin(), to.end());
    Projection projection{LearnedQuantiser(layer, place.input, sizeOf(from) + 1).forModel(),
                          {quantised("kernel", "kq", stored, {elementCount(from), elementCount(to)})},
                          LearnedQuantiser(layer, place.output, sizeOf(to) + 1).forModel()};
    if (place.hasBias) {
        projection.dense.bias = quantised("bias", "bq", to, {elementCount(to)});
    }
    return projection;
}

/// Query, key, value, and the mask if there is one. The value defaults to the query, and the key to the value.
Operands attendedOperands(const LayerCall& call) {
    const auto orElse = [](const Operands& given, const Operands& other) { return given.empty() ? other : given; };
    const Operands query = call.argument(0, "query").tensors;
    const Operands value = orElse(call.argument(1, "value").tensors, query);
    Operands operands;
    for (const Operands& tensors : {query, orElse(call.argument(2, "key").tensors, value), value}) {
        if (tensors.size() != 1 || call.shapeOf(tensors.front()).size() != 2 || call.repeats() > 0) {
            fail("it needs a query and a value of (positions, features), and cannot stand inside TimeDistributed");
        }
        operands.push_back(tensors.front());
    }
    if (const Value axes = call.option("attention_axes"); !axes.isNull() && axes.integers() != std::vector{1}) {
        fail("attention_axes={} is not supported; only the axis of positions is", axes.spelling());
    }
    for (int position = 3; position < 6; ++position) {
        if (!call.argument(position, "query_mask").tensors.empty()) {
            fail("of the masks, only attention_mask and use_causal_mask are supported");
        }
    }
    const Argument& mask = call.argument(6, "attention_mask");
    if (!mask.value.isNull()) {
        fail("a constant attention_mask is not supported; make it an input of the model");
    }
    operands.insert(operands.end(), mask.tensors.begin(), mask.tensors.end());
    return operands;
}

Operands learnedAttention(LayerCall& call) {
    const SavedLayer& layer = call.layer();
    const Operands operands = attendedOperands(call);
    const auto features = [&](int operand) { return Shape{call.shapeOf(operands[operand]).back()}; };
    const auto project = [&](const char* part, const Shape& from, const Shape& to) {
        return readProjection(layer, placeOfProjection(layer, part), from, to);
    };
    const int heads = call.option("num_heads").extents(1).front();
    const Shape keyed{heads, call.option("key_dim").extents(1).front()};
    const Shape valued{heads, call.option("value_dim").integer(keyed.back())};
    constexpr int scoreRank = 3;
    layers::QuantisedAttention attention{
        .heads = heads,
        .query = project("query_dense", features(0), keyed),
        .key = project("key_dense", features(1), keyed),
        .value = project("value_dense", features(2), valued),
        .output = project("output_dense", valued, call.option("output_shape").extents(1, features(0).front())),
        .softmax = readTableSoftmax(layer, placeInAttention(layer), scoreRank, {2}, 1 / std::sqrt(keyed.back())),
        .weightQuantiser = LearnedQuantiser(layer, softmaxSlot(layer, "oq"), scoreRank).forModel(),
        .causal = call.parameter(9, "use_causal_mask").flag(),
        .returnsScores = call.parameter(7, "return_attention_scores").flag()};
    if (layer.hasWeight("softmax/iq/quantizer/k")) {
        if (attention.causal || operands.size() > 3) {
            fail("masks are supported only as HGQ2 computes them from version 0.2 on");
        }
        attention.scoreQuantiser = LearnedQuantiser(layer, softmaxSlot(layer, "iq"), scoreRank).forModel();
    }
    if (const std::vector<ProjectionPlace> mixers = mixerPlaces(layer); !mixers.empty()) {
        const Shape positions{call.shapeOf(operands[1]).front()};
        const Shape fewer = call.option("lin_kv_proj_dim").extents(1);
        attention.keyMixer = readProjection(layer, mixers.front(), positions, fewer);
        attention.valueMixer = readProjection(layer, mixers.back(), positions, fewer);
        call.note(fmt::format("Mixes the {} positions of its keys and values into {} first.", positions[0], fewer[0]));
    }
    return call.amend(call.add(std::move(attention), {}, operands), [&](Layer& added) { quantiseOutput(call, added); });
}

} // namespace

LayerKinds hgqAttentionKinds() {
    return {{"hgq>QMultiHeadAttention hgq>QLinformerAttention", learnedAttention,
             "num_heads key_dim value_dim use_bias output_shape attention_axes fuse stable_softmax "
             "lin_kv_proj_dim lin_kv_proj_mode share_kv_proj qkvo_iq_conf qkvo_kq_conf qkvo_bq_conf qkvo_oq_conf "
             "softmax_iq_conf softmax_oq_conf softmax_exp_iq_conf softmax_exp_oq_conf softmax_inv_iq_conf "
             "softmax_inv_oq_conf softmax_allow_heterogeneous_table "
             "query key value attention_mask use_causal_mask return_attention_scores",
             learnedAttentionRoles}};
}

} // namespace lutra::keras
