#include "core/compile/lower/lower.hpp"

#include "core/base/utility.hpp"
#include "core/compile/lower/activations.hpp"
#include "core/compile/lower/inputs.hpp"
#include "core/compile/lower/lookups.hpp"
#include "core/compile/lower/merges.hpp"
#include "core/compile/lower/movement.hpp"
#include "core/compile/lower/normalisation.hpp"
#include "core/compile/lower/products.hpp"
#include "core/compile/lower/recurrent.hpp"
#include "core/compile/lower/reductions.hpp"

namespace lutra {
namespace {

using namespace lowering;
using Views = std::vector<View>;

/// Sends each kind of layer to its lowering.
struct OperationLowering {
    const LayerContext& context;
    const Views& inputs;

    /// The first operand, for layers that do not tell a constant from a computed one.
    View first() const { return viewOf(0); }
    View viewOf(int operand) const {
        const auto& constant = context.layer().operands[operand].constant;
        return constant ? View(context.builder(), context.weights(*constant, "constant", "constant")) : inputs[operand];
    }

    Views operator()(const layers::Input& layer) const { return {lowerInput(context, layer)}; }
    Views operator()(const layers::Identity&) const { return {first()}; }
    Views operator()(const layers::Dense& layer) const { return {lowerDense(context, layer, first())}; }
    Views operator()(const layers::Convolution& layer) const { return {lowerConvolution(context, layer, first())}; }
    Views operator()(const layers::SeparableConvolution& layer) const {
        return {lowerSeparable(context, layer, first())};
    }
    Views operator()(const layers::Einsum& layer) const { return {lowerEinsum(context, layer, inputs)}; }
    Views operator()(const layers::Affine& layer) const { return {lowerAffine(context, layer, first())}; }
    Views operator()(const layers::LayerNorm& layer) const { return {lowerLayerNorm(context, layer, first())}; }
    Views operator()(const layers::Pool& layer) const { return {lowerPool(context, layer, first())}; }
    Views operator()(const layers::Reduction& layer) const { return {lowerReduction(context, layer, first())}; }
    Views operator()(const layers::Rearrange& layer) const { return {lowerRearrange(context, layer, first())}; }
    Views operator()(const layers::Reindex& layer) const { return {lowerReindex(context, layer, first())}; }
    Views operator()(const layers::Interpolate& layer) const { return {lowerInterpolate(context, layer, first())}; }
    Views operator()(const layers::Merge& layer) const { return {lowerMerge(context, layer, inputs)}; }
    Views operator()(const layers::Concatenate& layer) const { return {lowerConcatenate(context, layer, inputs)}; }
    Views operator()(const layers::Embedding& layer) const { return {lowerEmbedding(context, layer, first())}; }
    Views operator()(const layers::Recurrent& layer) const {
        Views operands = inputs;
        operands[0] = first();
        return lowerRecurrent(context, layer, operands);
    }
    Views operator()(const layers::Attention& layer) const {
        return lowerAttention(context, layer, {viewOf(0), viewOf(1), viewOf(2)});
    }
    Views operator()(const layers::QuantisedAttention& layer) const {
        return lowerQuantisedAttention(context, layer, inputs);
    }
    Views operator()(const layers::Lookup& layer) const { return {lowerLookup(context, layer, first())}; }
    Views operator()(const layers::TableSoftmax& layer) const {
        return {{context.builder(), applyTableSoftmax(context, layer, first().stored(context.builder()))}};
    }
};

Views lowerLayer(const LayerContext& context, Views inputs) {
    const Layer& layer = context.layer();
    for (int i = 0; i < sizeOf(layer.inputQuantisers); ++i) {
        const std::string part = layer.inputQuantisers.size() == 1 ? "input" : fmt::format("input{}", i + 1);
        inputs[i] = quantised(context.in(part), layer.inputQuantisers[i], inputs[i]);
    }
    // A recurrent layer's result is its state, which is cast at every step.
    const LayerContext own =
        std::holds_alternative<layers::Recurrent>(layer.operation) ? context : context.leavingResultList();
    Views outputs = std::visit(OperationLowering{own, inputs}, layer.operation);
    const bool standsAlone = std::holds_alternative<layers::Identity>(layer.operation);
    if (!standsAlone) {
        outputs.front() = own.castResultIfListed(outputs.front());
    }
    const LayerContext activation = standsAlone ? own : context.in("activation").leavingResultList();
    if (!layer.activation.isIdentity()) {
        outputs.front() = lowerActivation(activation, layer.activation, outputs.front());
    } else if (standsAlone || kernelOf(layer) != nullptr) {
        // hls4ml casts once more for a linear activation.
        outputs.front() = activation.castIfSet(knobs::result, outputs.front());
    }
    outputs.front() = activation.castResultIfListed(outputs.front());
    return outputs;
}

Plan lower(const Model& model, const Design& design, ProgramBuilder::Mode mode) {
    ProgramBuilder builder(mode);
    const ModelTraits traits(model);
    Program& program = builder.plan().program;
    program.inputs.resize(model.inputs.size());
    program.layerOutputs.resize(model.layers.size());
    std::vector<Views> views;
    for (LayerId id = 0; id < sizeOf(model.layers); ++id) {
        const Layer& layer = model.layers[id];
        const LayerContext context(builder, model, traits, design, id);
        builder.beginLayer(id);
        Views inputs;
        for (const Operand& operand : layer.operands) {
            inputs.push_back(operand.constant ? View() : views[operand.layer][operand.output]);
        }
        try {
            views.push_back(lowerLayer(context, std::move(inputs)));
        } catch (const Error& error) {
            fail("layer '{}': {}", layer.name, error.what());
        }
        for (View& view : views.back()) {
            if (program.isConstant(view.value())) {
                view = view.over(builder.apply(Op::Cast, {view.value()}));
            }
            if (!context.isFoldedAway()) {
                program.layerOutputs[id].push_back(view.port());
            }
        }
    }
    for (const Operand& output : model.outputs) {
        program.outputs.push_back(views[output.layer][output.output].port());
    }
    return std::move(builder.plan());
}

} // namespace

Program lowerExactly(const Model& model) {
    return lower(model, {}, ProgramBuilder::Mode::Exact).program;
}

Plan compile(const Model& model, const Design& design) {
    if (!design.weights()) {
        return lower(model, design, ProgramBuilder::Mode::Fixed);
    }
    Plan plan = lower(design.weights()->appliedTo(model), design, ProgramBuilder::Mode::Fixed);
    plan.weights = design.weights();
    plan.notices.insert(plan.notices.begin(), "this design's weights were retrained; float is the original model");
    return plan;
}

} // namespace lutra
