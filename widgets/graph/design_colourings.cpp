#include "widgets/graph/design_colourings.hpp"

#include "core/explore/evaluation/evaluator.hpp"
#include "widgets/theme/labels.hpp"

#include <QObject>

#include <algorithm>

namespace lutra {
namespace {

/// One for each layer, where the quantity applies.
using Amounts = std::vector<std::optional<double>>;

/// The scale runs from nothing to the largest amount.
Colouring colouringOf(const Amounts& amounts, const QString& unit, const QString& caption) {
    if (amounts.empty()) {
        return {.caption = QObject::tr("This needs a design that can be built.")};
    }
    const double largest = std::max_element(amounts.begin(), amounts.end())->value_or(0);
    Colouring colouring{.layers = std::vector<std::optional<Colouring::Entry>>(amounts.size()), .caption = caption};
    for (std::size_t layer = 0; layer < amounts.size(); ++layer) {
        if (const std::optional<double>& amount = amounts[layer]) {
            colouring.layers[layer] = {largest > 0 ? *amount / largest : 0, compactNumber(*amount) + ' ' + unit};
        }
    }
    return colouring;
}

Amounts outputBits(const Plan& plan) {
    Amounts bits;
    for (const std::vector<Port>& outputs : plan.program.layerOutputs) {
        bits.push_back(outputs.empty() ? std::nullopt : std::optional<double>(plan.typeOf(outputs[0].value).width));
    }
    return bits;
}

Amounts weightBits(const Plan& plan) {
    Amounts bits(plan.program.layerOutputs.size());
    for (const EffectiveSetting& setting : plan.settings) {
        const std::optional<FixedType> type = containerOf(setting.value);
        if (type && (setting.knob.ends_with(knobs::weight) || setting.knob == "embeddings")) {
            bits[setting.layer] = std::max<double>(bits[setting.layer].value_or(0), type->width);
        }
    }
    return bits;
}

Amounts figuresOf(const Evaluation& evaluation, Figure figure) {
    if (!evaluation.plan || !evaluation.estimate) {
        return {};
    }
    Amounts amounts(evaluation.plan->program.layerOutputs.size());
    for (const LayerEstimate& layer : evaluation.estimate->layers) {
        amounts[layer.layer] = static_cast<double>(layer.figures[figure]);
    }
    return amounts;
}

} // namespace

std::vector<NamedColouring> designColourings(const Evaluation& evaluation) {
    const Plan* plan = evaluation.plan.get();
    std::vector<NamedColouring> all{
        {QObject::tr("Bits"), colouringOf(plan != nullptr ? outputBits(*plan) : Amounts(), QObject::tr("bits"),
                                          QObject::tr("The width of the values that each layer passes on"))},
        {QObject::tr("Weight bits"), colouringOf(plan != nullptr ? weightBits(*plan) : Amounts(), QObject::tr("bits"),
                                                 QObject::tr("The width of each layer's widest kernel"))}};
    const QString basis = toQString(nameOf(evaluation.estimate ? evaluation.estimate->basis() : CostBasis{}));
    for (const Figure figure : allFigures) {
        const QString name = toQString(labelOf(figure));
        const bool isTime = figure == Figure::Latency || figure == Figure::Ii;
        all.push_back({name, colouringOf(figuresOf(evaluation, figure), isTime ? QObject::tr("cycles") : name,
                                         QObject::tr("%1 of each layer, %2").arg(name, basis))});
    }
    return all;
}

} // namespace lutra
