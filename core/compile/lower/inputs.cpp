#include "core/compile/lower/inputs.hpp"

#include <algorithm>

namespace lutra::lowering {
namespace {

/// An open port of a model with learned widths takes only its integer bits from the data, and keeps every bit that
/// can decide a rounding.
Typing withDecidingBits(Typing typing, const std::optional<Resolution>& needed) {
    constexpr int spareFraction = 16;
    const FixedType open = *typing.chosen;
    int fraction = needed.value_or(Resolution()).fraction;
    if (!needed || needed->tellsTies) {
        fraction = std::max({fraction, spareFraction, open.fraction()});
    }
    typing.chosen = {std::max(open.integer + fraction, 1), open.integer, open.isSigned, Rounding::Trn, open.overflow};
    if (typing.isExplicit()) {
        typing.setting.value = *typing.chosen;
    }
    return typing;
}

/// The type of a port that is also the layer's result, given what the design asks of that result.
Typing plainPort(const LayerContext& context, const layers::Input& input, Typing typing) {
    const bool whole = input.integral && typing.setting.origin == Origin::Default;
    typing = context.orDefault(typing, whole ? std::optional(FixedType{16, 16}) : std::nullopt);
    typing.keepsModes = true;
    const bool decides = typing.open && !whole && context.traits().hasLearnedWidths();
    return decides ? withDecidingBits(typing, context.traits().resolutionAhead(context.id())) : typing;
}

/// The port stays what it would be without the list, and grows only if it could not carry a listed type. It leaves
/// rounding and saturating to the listed types, and has the bit that decides the first.
Typing portBeforeList(const LayerContext& context, const layers::Input& input, const ElementTypes& list) {
    Typing usual = context.typing(knobs::result, "input");
    usual.setting = context.typing(knobs::precision, "").setting;
    usual = plainPort(context, input, usual);
    const FixedType plain = context.traits().dictatedType(context.id()).value_or(*usual.type());
    FixedType type = plain;
    bool wraps = plain.overflow == Overflow::Wrap;
    for (FixedType listed : list.types()) {
        if (listed != noBits) {
            listed.width += listed.rounding == Rounding::Trn || listed.width == maxWidth ? 0 : 1;
            type = holdingBoth(type, listed);
            wraps = wraps && listed.overflow == Overflow::Wrap;
        }
    }
    type.rounding = Rounding::Trn;
    type.overflow = wraps ? Overflow::Wrap : Overflow::Sat;
    return {.role = "port", .knob = knobs::port, .chosen = type, .open = usual.open, .keepsModes = true};
}

/// Unless it is set, the cast loses nothing. A fit may narrow it, except in front of a trained quantiser.
Typing castBehindPort(const LayerContext& context, ValueId port) {
    Typing cast = context.resultLike(port);
    if (cast.setting.origin == Origin::Default && !context.traits().dictatedType(context.id())) {
        cast.setting.value = *cast.chosen;
    }
    return cast;
}

} // namespace

View lowerInput(const LayerContext& context, const layers::Input& input) {
    ProgramBuilder& builder = context.builder();
    const std::vector<int> axes = context.traits().portAxes(context.id());
    const Hash identity = Hasher().add(context.model().hash).add(context.id()).add(toString(axes)).value();
    const auto read = [&](const Typing& typing) {
        const ValueId port = builder.input(permuted(input.shape, axes), typing, identity);
        const std::vector<LayerId>& inputs = context.model().inputs;
        builder.plan().program.inputs[std::ranges::find(inputs, context.id()) - inputs.begin()] =
            View::restored(builder, port, axes).port();
        return port;
    };

    const Typing result = context.typing(knobs::result, "input");
    ValueId value = noValue;
    if (const Typing port = context.typing(knobs::port, "port"); port.isExplicit()) {
        value = read(port);
        value = builder.apply(Op::Cast, {value}, castBehindPort(context, value));
    } else if (result.each() != nullptr) {
        value = read(portBeforeList(context, input, *result.each()));
    } else {
        const std::optional<FixedType> dictated = context.traits().dictatedType(context.id());
        value = read(dictated ? context.trained(knobs::result, "input", *dictated) : plainPort(context, input, result));
        builder.record({.knob = knobs::port, .value = builder.typeOf(value), .automatic = true, .dormant = true});
    }
    return View::restored(builder, value, axes);
}

} // namespace lutra::lowering
