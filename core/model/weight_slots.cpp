#include "core/model/weight_slots.hpp"

#include "core/base/one_of.hpp"
#include "core/base/text.hpp"
#include "core/base/utility.hpp"

namespace lutra {
namespace {

using namespace layers;

template <typename Operation, typename... Kinds>
concept SlotOwner = OneOf<std::remove_const_t<Operation>, Kinds...>;

/// Calls `visit(name, slot)` with each Weights or optional Weights of a layer, be it const or not.
void visitSlots(auto& layer, const auto& visit) {
    const auto product = [&](const std::string& prefix, auto& operation) {
        visit(prefix + "kernel", operation.kernel);
        visit(prefix + "bias", operation.bias);
    };
    std::visit(Overloaded{[&](SlotOwner<Dense, Convolution> auto& operation) { product("", operation); },
                          [&](SlotOwner<SeparableConvolution> auto& separable) {
                              visit("depthwise.kernel", separable.depthwise.kernel);
                              product("", separable.pointwise);
                          },
                          [&](SlotOwner<layers::Einsum> auto& einsum) { visit("bias", einsum.bias); },
                          [&](SlotOwner<Affine> auto& affine) {
                              visit("scale", affine.scale);
                              visit("bias", affine.bias);
                          },
                          [&](SlotOwner<LayerNorm> auto& norm) {
                              visit("scale", norm.gamma);
                              visit("bias", norm.beta);
                          },
                          [&](SlotOwner<Embedding> auto& embedding) { visit("embeddings", embedding.table); },
                          [&](SlotOwner<Recurrent> auto& recurrent) {
                              std::string prefix;
                              for (auto& direction : recurrent.directions) {
                                  product(prefix, direction);
                                  visit(prefix + "recurrent_kernel", direction.recurrentKernel);
                                  visit(prefix + "recurrent_bias", direction.recurrentBias);
                                  prefix = "backward.";
                              }
                          },
                          [&](SlotOwner<Attention> auto& attention) {
                              product("query.", attention.query);
                              product("key.", attention.key);
                              product("value.", attention.value);
                              product("output.", attention.output);
                          },
                          [&](SlotOwner<QuantisedAttention> auto& attention) {
                              product("query.", attention.query.dense);
                              product("key.", attention.key.dense);
                              product("value.", attention.value.dense);
                              product("output.", attention.output.dense);
                              if (attention.keyMixer && attention.valueMixer) {
                                  product("key_positions.", attention.keyMixer->dense);
                                  product("value_positions.", attention.valueMixer->dense);
                              }
                          },
                          [](SlotOwner<Input, Identity, Pool, Reduction, Rearrange, Reindex, Interpolate, Merge,
                                       Concatenate, Lookup, TableSoftmax> auto&) {}},
               layer.operation);
    for (int i = 0; i < sizeOf(layer.operands); ++i) {
        if (layer.operands[i].constant) {
            visit(fmt::format("operand{}", i), layer.operands[i].constant);
        }
    }
    if (layer.activation.slopes) {
        visit("slopes", layer.activation.slopes);
    }
}

} // namespace

std::vector<WeightSlot> weightSlotsOf(const Layer& layer) {
    std::vector<WeightSlot> slots;
    visitSlots(layer, Overloaded{[&](const std::string& name, const Weights& held) { slots.push_back({name, &held}); },
                                 [&](const std::string& name, const std::optional<Weights>& held) {
                                     slots.push_back({name, held ? &*held : nullptr});
                                 }});
    return slots;
}

void putWeights(Layer& layer, std::string_view slot, const Weights& weights) {
    std::vector<std::string> others;
    bool found = false;
    visitSlots(layer, [&](const std::string& name, auto& held) {
        if (name == slot) {
            held = weights;
            found = true;
        }
        others.push_back(name);
    });
    if (!found) {
        fail("it has no weights called '{}'{}", slot, didYouMean(slot, others));
    }
}

} // namespace lutra
