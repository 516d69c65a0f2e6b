#include "core/compile/lower/resolution.hpp"

#include "core/base/one_of.hpp"
#include "core/base/utility.hpp"

#include <algorithm>

namespace lutra {
namespace {

Resolution resolutionOfGrid(int fraction, Rounding rounding) {
    const bool truncates = rounding == Rounding::Trn || rounding == Rounding::TrnZero;
    return {fraction + (truncates ? 0 : 1), rounding != Rounding::Trn && rounding != Rounding::Rnd};
}

Resolution resolutionOfTypes(const ElementTypes& types) {
    Resolution all{.fraction = types.container().fraction(), .reach = 0};
    for (const FixedType& type : types.types()) {
        if (type != noBits) {
            Resolution own = resolutionOfGrid(type.fraction(), type.rounding);
            const bool clamps = type.overflow == Overflow::Sat || type.overflow == Overflow::SatSym;
            own.reach = clamps ? std::ldexp(1, type.integer) : HUGE_VAL;
            all = *finerOf(all, own);
        }
    }
    return all;
}

} // namespace

bool isLearned(const std::optional<Quantiser>& quantiser) {
    return quantiser && std::visit(Overloaded{[](const OneOf<GridQuantiser, StepQuantiser> auto&) { return false; },
                                              [](const OneOf<ElementTypes, AffineQuantiser, RoundingQuantiser> auto&) {
                                                  return true;
                                              }},
                                   *quantiser);
}

bool hasLearnedWidths(const Layer& layer) {
    const auto* recurrent = std::get_if<layers::Recurrent>(&layer.operation);
    return isLearned(layer.activation.quantiser) || !layer.inputQuantisers.empty() ||
           std::holds_alternative<layers::Lookup>(layer.operation) ||
           std::holds_alternative<layers::QuantisedAttention>(layer.operation) ||
           (recurrent != nullptr && recurrent->directions.front().learned);
}

const ElementTypes* unscaledTypesOf(const Quantiser& quantiser) {
    const auto* affine = std::get_if<AffineQuantiser>(&quantiser);
    return affine != nullptr && affine->scale == 1 ? &affine->types : std::get_if<ElementTypes>(&quantiser);
}

std::optional<Resolution> resolutionOf(const std::optional<Quantiser>& quantiser) {
    if (const auto* rounds = quantiser ? std::get_if<RoundingQuantiser>(&*quantiser) : nullptr) {
        return resolutionOfGrid(static_cast<int>(std::ranges::max(rounds->fractions.values())), rounds->rounding);
    }
    const ElementTypes* types = quantiser ? unscaledTypesOf(*quantiser) : nullptr;
    return types != nullptr ? std::optional(resolutionOfTypes(*types)) : std::nullopt;
}

std::optional<Resolution> finerOf(const std::optional<Resolution>& a, const std::optional<Resolution>& b) {
    if (!a || !b) {
        return std::nullopt;
    }
    return Resolution{std::max(a->fraction, b->fraction), a->tellsTies || b->tellsTies, std::max(a->reach, b->reach)};
}

std::vector<Quantiser> quantisersReading(const Layer& layer, int operand) {
    using namespace layers;
    using Readers = std::vector<std::optional<Quantiser>>;
    if (operand < sizeOf(layer.inputQuantisers) && layer.inputQuantisers[operand]) {
        return {*layer.inputQuantisers[operand]};
    }
    const auto ofAttention = [&](const QuantisedAttention& attention) {
        const Readers all{attention.query.input, (attention.keyMixer ? *attention.keyMixer : attention.key).input,
                          (attention.valueMixer ? *attention.valueMixer : attention.value).input, std::nullopt};
        return Readers{all[operand]};
    };
    const auto ofRecurrent = [&](const Recurrent& recurrent) {
        Readers readers;
        for (const Recurrent::Direction& direction : recurrent.directions) {
            if (direction.learned) {
                readers.push_back(operand == 0 ? direction.learned->input : direction.stateQuantiser);
            }
        }
        return readers;
    };
    const Readers readers = std::visit(
        Overloaded{ofAttention, ofRecurrent, [](const Lookup& lookup) { return Readers{lookup.tables.inputs}; },
                   [](const OneOf<Input, Identity, Dense, Convolution, SeparableConvolution, layers::Einsum, Affine,
                                  LayerNorm, Pool, Reduction, Rearrange, Reindex, Interpolate, Merge, Concatenate,
                                  Embedding, Attention, TableSoftmax> auto&) { return Readers(); }},
        layer.operation);
    std::vector<Quantiser> quantisers;
    for (const std::optional<Quantiser>& reader : readers) {
        if (!reader) {
            return {};
        }
        quantisers.push_back(*reader);
    }
    return quantisers;
}

} // namespace lutra
