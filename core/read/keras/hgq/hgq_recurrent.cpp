#include "core/read/keras/hgq/hgq_recurrent.hpp"

#include "core/read/keras/hgq/hgq.hpp"
#include "core/read/keras/hgq/learned_quantiser.hpp"

namespace lutra::keras {
namespace {

bool isLearnedGru(const SavedLayer& layer) {
    return layer.className == "hgq>QGRU";
}

WeightRoles learnedCellRoles(const SavedLayer& layer) {
    WeightRoles roles;
    addCounterRoles(roles, layer);
    roles.insert(roles.end(), {{"cell/kernel"}, {"cell/recurrent_kernel"}});
    if (layer.options["use_bias"].flag(true)) {
        roles.push_back({"cell/bias"});
    }
    for (const char* slot : isLearnedGru(layer) ? std::vector{"oq", "iq", "paq", "praq", "sq", "kq", "rkq", "bq", "rhq"}
                                                : std::vector{"oq", "iq", "sq", "kq", "rkq", "bq", "paq"}) {
        addRoles(roles, slotOf(layer, slot, "cell"));
    }
    return roles;
}

Operands learnedRecurrent(LayerCall& call) {
    return findKind({.className = "GRU"})->convert(call);
}

} // namespace

void addLearnedQuantisers(layers::Recurrent::Direction& direction, const SavedLayer& layer) {
    if (!layer.className.starts_with("hgq>")) {
        return;
    }
    if (!layer.options["oq_conf"].isNull()) {
        fail("an output quantiser (enable_oq) is not supported here; put a Quantizer layer after it");
    }
    const auto weights = [&](const char* slot, const std::string& role) {
        return LearnedQuantiser(layer, slotOf(layer, slot, "cell")).applyTo(layer.weight("cell/" + role));
    };
    const auto values = [&](const char* slot) {
        return LearnedQuantiser(layer, slotOf(layer, slot, "cell"), 1).forModel();
    };
    direction.kernel = weights("kq", "kernel");
    direction.recurrentKernel = weights("rkq", "recurrent_kernel");
    if (direction.recurrentBias) {
        const Weights both = weights("bq", "bias");
        const Shape row = direction.bias->values.shape();
        direction.bias = {both.values.sliced(0, 0, 1).reshaped(row), both.trained};
        direction.recurrentBias = {both.values.sliced(0, 1, 2).reshaped(row), both.trained};
    } else if (direction.bias) {
        direction.bias = weights("bq", "bias");
    }
    direction.stateQuantiser = values("sq");
    direction.learned = {.input = values("iq")};
    if (isLearnedGru(layer)) {
        direction.activation.quantiser = values("paq");
        direction.learned->gates = values("praq");
        direction.learned->reset = values("rhq");
    } else {
        direction.learned->sum = values("paq");
    }
}

LayerKinds hgqRecurrentKinds() {
    return {{"hgq>QSimpleRNN hgq>QGRU", learnedRecurrent,
             "units activation recurrent_activation use_bias reset_after return_sequences return_state go_backwards "
             "unroll zero_output_for_mask sequences initial_state "
             "kq_conf rkq_conf bq_conf sq_conf paq_conf praq_conf rhq_conf",
             learnedCellRoles}};
}

} // namespace lutra::keras
