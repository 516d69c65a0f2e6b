#include "core/read/keras/hgq/slots.hpp"

#include "core/base/utility.hpp"

namespace lutra::keras {
namespace {

std::vector<QuantiserSlot> inputSlots(const SavedLayer& layer) {
    if (layer.options["iq_confs"].isNull()) {
        return {slotOf(layer, "iq")};
    }
    std::vector<QuantiserSlot> slots;
    for (const Value& conf : layer.options["iq_confs"].items()) {
        slots.push_back({"iq/quantizers/quantizer" + (slots.empty() ? "" : fmt::format("_{}", slots.size())), conf});
    }
    return slots;
}

} // namespace

WeightRoles portRoles(const SavedLayer& layer) {
    WeightRoles roles;
    addCounterRoles(roles, layer);
    addRoles(roles, slotOf(layer, "oq"));
    for (const QuantiserSlot& slot : inputSlots(layer)) {
        addRoles(roles, slot);
    }
    return roles;
}

void quantisePorts(const LayerCall& call, Layer& layer) {
    const std::vector<QuantiserSlot> slots = inputSlots(call.layer());
    if (slots.size() != call.inputs().size() && (slots.size() != 1 || !slots.front().conf.isNull())) {
        fail("it has {} input quantisers for {} inputs", slots.size(), call.inputs().size());
    }
    for (int i = 0; i < sizeOf(slots); ++i) {
        const int rank = sizeOf(call.shapeOf(call.inputs()[i]));
        layer.inputQuantisers.push_back(LearnedQuantiser(call.layer(), slots[i], rank).forModel());
    }
    quantiseOutput(call, layer);
}

void quantiseOutput(const LayerCall& call, Layer& layer) {
    const int rank = sizeOf(layer.outputShapes.front());
    layer.activation.quantiser = LearnedQuantiser(call.layer(), slotOf(call.layer(), "oq"), rank).forModel();
}

} // namespace lutra::keras
