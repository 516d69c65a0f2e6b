#include "core/read/keras/hgq/hgq_tables.hpp"

#include "core/base/utility.hpp"
#include "core/model/functions.hpp"
#include "core/read/keras/activations.hpp"
#include "core/read/keras/hgq/hgq.hpp"
#include "core/read/keras/hgq/slots.hpp"

#include <algorithm>
#include <cmath>

namespace lutra::keras {
namespace {

/// A function of a value, for the table at an index.
using TableFormula = std::function<float(int, float)>;

/// The tables of output(formula(input(x))), one for each element of what `shape` and the quantisers' shapes broadcast
/// to. The formula's index is into `shape`.
ElementTables tabulate(const LearnedQuantiser& input, const TableFormula& formula, const LearnedQuantiser& output,
                       const Shape& shape = {}) {
    const std::optional<ElementTypes> types = input.types();
    if (!types) {
        fail("the input of a table needs a kif or kbi quantiser, with no scaler or one that is a power of two");
    }
    const Shape whole = broadcastShape(broadcastShape(input.shape(), output.shape()), shape);
    ElementTables tables{types->gathered(whole, broadcastSources(input.shape(), whole))};
    double entries = 0;
    for (const FixedType& type : tables.inputs.types()) {
        entries += std::exp2(type.width);
    }
    if (entries > maxTableEntries) {
        fail("its tables would have {} entries, and the limit is {}; train it with fewer bits at their inputs", entries,
             maxTableEntries);
    }
    const std::vector<int> formulas = broadcastSources(shape, whole);
    const std::vector<int> outputs = broadcastSources(output.shape(), whole);
    for (int table = 0; table < tables.inputs.size(); ++table) {
        const FixedType& type = tables.inputs[table];
        std::vector<double> values(1 << type.width);
        for (int i = 0; i < sizeOf(values); ++i) {
            const auto x = static_cast<float>(toReal(ElementTables::firstCode(type) + i, type.fraction()));
            values[i] = output(outputs[table], formula(formulas[table], input.valueOf(x)));
        }
        tables.entries.emplace_back(Shape{sizeOf(values)}, values);
    }
    return tables;
}

Activation unaryActivation(const LayerCall& call, std::string_view key) {
    Activation activation = readActivation(call.layer(), key, call.framework());
    if (std::isnan(evaluate(activation, 1))) {
        call.option(key).failExpecting("a function of one value");
    }
    return activation;
}

float inFloat32(const Activation& activation, float x) {
    return static_cast<float>(evaluate(activation, x));
}

WeightRoles functionTableRoles(const SavedLayer& layer) {
    WeightRoles roles = portRoles(layer);
    if (layer.className == "hgq>QAffinedUnaryFunctionLUT") {
        roles.insert(roles.begin(), {{"scale"}, {"bias"}});
    }
    return roles;
}

Operands functionTable(LayerCall& call) {
    const SavedLayer& layer = call.layer();
    const int rank = sizeOf(call.inputShape());
    const Activation activation = unaryActivation(call, "activation");
    const LearnedQuantiser input(layer, slotOf(layer, "iq"), rank);
    const std::optional<ElementTypes> types = input.types();
    // Past this, a table of the function's steps is smaller than one of all inputs.
    constexpr int widestInput = 12;
    const bool suitsTable = activation.function != Function::Linear && activation.function != Function::Relu && types &&
                            std::ranges::max(types->types(), {}, &FixedType::width).width <= widestInput;
    const bool isAffined = layer.hasWeight("scale");
    if (!suitsTable && !isAffined) {
        return call.amend(call.add(layers::Identity{}, activation), [&](Layer& added) { quantisePorts(call, added); });
    }
    const auto scale = static_cast<float>(isAffined ? layer.weight("scale", {1})[0] : 1);
    const auto bias = static_cast<float>(isAffined ? layer.weight("bias", {1})[0] : 0);
    const auto formula = [&](int, float x) { return inFloat32(activation, x * scale + bias); };
    call.note(fmt::format("Looks up {} in tables that give the quantised result.", activation.name));
    return call.add(layers::Lookup{tabulate(input, formula, LearnedQuantiser(layer, slotOf(layer, "oq"), rank))});
}

QuantiserSlot tableSlot(const SavedLayer& layer, const SoftmaxPlace& place, const std::string& table,
                        const std::string& side) {
    const bool isOff = table == "exp" && side == "iq" && !place.stable;
    return isOff ? QuantiserSlot() : slotOf(layer, side, place.part + table + "_table", place.prefix + table + '_');
}

SoftmaxPlace placeInSoftmax(const SavedLayer& layer) {
    return {.stable = layer.options["stable"].flag(true)};
}

WeightRoles tableSoftmaxRoles(const SavedLayer& layer) {
    WeightRoles roles = portRoles(layer);
    addTableRoles(roles, layer, placeInSoftmax(layer));
    return roles;
}

Operands tableSoftmax(LayerCall& call) {
    if (!call.argument(2, "mask").tensors.empty()) {
        fail("a masked softmax is supported only inside an attention layer");
    }
    const layers::TableSoftmax softmax =
        readTableSoftmax(call.layer(), placeInSoftmax(call.layer()), sizeOf(call.inputShape()),
                         call.axes(call.option("axes")), call.option("input_scaler").real(1));
    return call.amend(call.add(softmax), [&](Layer& added) { quantisePorts(call, added); });
}

int hiddenLayersOf(const SavedLayer& layer) {
    constexpr int most = 64;
    const int count = layer.options["n_hl"].integer(1);
    if (count < 0 || count > most) {
        layer.options["n_hl"].failExpecting(fmt::format("0 to {} hidden layers", most));
    }
    return count;
}

std::string moduleGroup(int depth) {
    return "module/layers/einsum_dense" + (depth == 0 ? "" : fmt::format("_{}", depth));
}

WeightRoles tableDenseRoles(const SavedLayer& layer) {
    WeightRoles roles = portRoles(layer);
    addRoles(roles, slotOf(layer, "toq"));
    const auto addIf = [&](bool has, const std::string& name) {
        if (has) {
            roles.push_back({name});
        }
    };
    for (int depth = 0; depth <= hiddenLayersOf(layer); ++depth) {
        roles.push_back({moduleGroup(depth) + "/kernel"});
        addIf(layer.options["use_bias"].flag(true), moduleGroup(depth) + "/bias");
    }
    if (layer.options["batch_norm"].flag()) {
        addIf(layer.options["bn_scale"].flag(true), "bn_module/gamma");
        addIf(layer.options["bn_center"].flag(true), "bn_module/beta");
        roles.insert(roles.end(), {{"bn_module/moving_mean", false}, {"bn_module/moving_variance", false}});
    }
    return roles;
}

/// The small networks of a QDenseT, one for each pair of an input and an output, that fill its tables.
class TableNetworks {
public:
    TableNetworks(const LayerCall& call, int inputs, int outputs)
        : layer_(call.layer()), activation_(unaryActivation(call, "subnn_activation")) {
        const int depth = hiddenLayersOf(layer_);
        int width = 1;
        for (int i = 0; i <= depth; ++i) {
            Shape results{inputs, outputs};
            if (i < depth) {
                results.push_back(call.option("d_hl").extents(1).front());
            }
            Shape kernel = results;
            kernel.insert(kernel.begin() + 2, width);
            kernels_.push_back(layer_.weight(moduleGroup(i) + "/kernel", kernel));
            biases_.push_back(weightOr(moduleGroup(i) + "/bias", results, 0));
            width = results.back();
        }
        if (call.option("batch_norm").flag()) {
            norm_ = layers::Affine::ofBatchNorm(
                weightOr("bn_module/gamma", {outputs}, 1), weightOr("bn_module/beta", {outputs}, 0),
                layer_.weight("bn_module/moving_mean", {outputs}),
                layer_.weight("bn_module/moving_variance", {outputs}), call.option("bn_epsilon").real(1e-3));
            divisor_ = std::sqrt(inputs);
        }
    }

    float operator()(int pair, float x) const {
        std::vector<double> values{x};
        for (int depth = 0; depth < sizeOf(kernels_); ++depth) {
            const bool isHidden = depth + 1 < sizeOf(kernels_);
            std::vector<double> next(isHidden ? biases_[depth].shape().back() : 1);
            for (int to = 0; to < sizeOf(next); ++to) {
                double sum = biases_[depth][pair * sizeOf(next) + to];
                for (int from = 0; from < sizeOf(values); ++from) {
                    sum += values[from] * kernels_[depth][(pair * sizeOf(values) + from) * sizeOf(next) + to];
                }
                next[to] = isHidden ? evaluate(activation_, sum) : sum;
            }
            values = std::move(next);
        }
        const int output = pair % norm_.scale.values.size();
        return static_cast<float>((values.front() * norm_.scale.values[output] + norm_.bias.values[output]) / divisor_);
    }

private:
    Tensor weightOr(const std::string& role, const Shape& shape, double fallback) const {
        return layer_.hasWeight(role) ? layer_.weight(role, shape) : Tensor::filled(shape, fallback);
    }

    const SavedLayer& layer_;
    Activation activation_;
    std::vector<Tensor> kernels_;
    std::vector<Tensor> biases_;
    layers::Affine norm_{{Tensor::scalar(1)}, {Tensor()}};
    double divisor_ = 1;
};

Operands tableDense(LayerCall& call) {
    const SavedLayer& layer = call.layer();
    const int rank = sizeOf(call.inputShape());
    const Shape pairs{call.inputShape()[call.axis(-1, rank)], call.option("n_out").extents(1).front()};
    const ElementTables tables =
        tabulate(LearnedQuantiser(layer, slotOf(layer, "iq"), rank + 1), TableNetworks(call, pairs[0], pairs[1]),
                 LearnedQuantiser(layer, slotOf(layer, "toq"), rank + 1), pairs);
    call.note("Each output is the sum of one table for each input.");
    return call.amend(call.add(layers::Lookup{tables, true}, call.activation()),
                      [&](Layer& added) { quantiseOutput(call, added); });
}

} // namespace

void addTableRoles(WeightRoles& roles, const SavedLayer& layer, const SoftmaxPlace& place) {
    for (const std::string table : {"inv", "exp"}) {
        if (table == "inv" || place.stable) {
            addCounterRoles(roles, layer, place.part + table + "_table");
        }
        addRoles(roles, tableSlot(layer, place, table, "oq"));
        addRoles(roles, tableSlot(layer, place, table, "iq"));
    }
}

layers::TableSoftmax readTableSoftmax(const SavedLayer& layer, const SoftmaxPlace& place, int rank,
                                      std::vector<int> axes, double scale) {
    const auto quantiser = [&](const char* table, const char* side) {
        return LearnedQuantiser(layer, tableSlot(layer, place, table, side), rank);
    };
    const auto reciprocal = [](int, float sum) { return 1 / (sum + 1e-7F); };
    layers::TableSoftmax softmax{std::move(axes), tabulate(quantiser("inv", "iq"), reciprocal, quantiser("inv", "oq"))};
    const auto factor = static_cast<float>(scale);
    if (place.stable) {
        const auto exponential = [&](int, float gap) { return static_cast<float>(std::exp(double{-gap * factor})); };
        softmax.gapExponentials = tabulate(quantiser("exp", "iq"), exponential, quantiser("exp", "oq"));
    } else {
        softmax.scale = factor;
        softmax.exponentialQuantiser = quantiser("exp", "oq").forModel();
    }
    return softmax;
}

LayerKinds hgqTableKinds() {
    return {
        {"hgq>QUnaryFunctionLUT hgq>QAffinedUnaryFunctionLUT", functionTable,
         "activation allow_heterogeneous_table allow_heterogeneous_input", functionTableRoles},
        {"hgq>QSoftmax", tableSoftmax,
         "axes stable input_scaler exp_iq_conf exp_oq_conf inv_iq_conf inv_oq_conf allow_heterogeneous_table",
         tableSoftmaxRoles},
        {"hgq>QDenseT hgq2>QDenseT", tableDense,
         "n_out n_hl d_hl activation subnn_activation toq_conf use_bias table_idxs table_spec "
         "batch_norm bn_center bn_scale bn_momentum bn_epsilon",
         tableDenseRoles},
    };
}

} // namespace lutra::keras
