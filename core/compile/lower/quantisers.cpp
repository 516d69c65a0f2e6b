#include "core/base/number/cast.hpp"
#include "core/base/utility.hpp"
#include "core/compile/lower/activations.hpp"
#include "core/compile/lower/staircase.hpp"
#include "core/model/shape_inference.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace lutra::lowering {
namespace {

/// Enough for a float32 scale.
constexpr int scaleBits = 24;

/// Casts to the trained grid, in float too; or plainly to the type that the user put in its place.
ValueId snap(ProgramBuilder& builder, ValueId input, const Typing& typing) {
    return typing.setting.origin == Origin::Trained ? builder.quantise(input, typing)
                                                    : builder.apply(Op::Cast, {input}, typing);
}

ValueId clampTo(const LayerContext& context, const GridQuantiser& grid, ValueId value) {
    // The bounds lie on the grid, so clamping before the cast equals clamping after it.
    if (grid.low) {
        value = context.builder().apply(Op::Maximum, {value, context.number(*grid.low, maxWidth - 1)});
    }
    if (grid.high) {
        value = context.builder().apply(Op::Minimum, {value, context.number(*grid.high, maxWidth - 1)});
    }
    return value;
}

/// value / scale, with its ties put back.
ValueId unscaled(const LayerContext& context, const GridQuantiser& grid, ValueId value) {
    const Tensor& scale = *grid.scale;
    ProgramBuilder& builder = context.builder();
    std::vector<double> inverse;
    for (const double factor : scale.values()) {
        inverse.push_back(1 / factor);
    }
    value = builder.apply(Op::Multiply, {value, context.fixedNumbers({scale.shape(), inverse}, scaleBits)});
    const std::optional<int> fraction = context.traits().tieFraction(context.id());
    const Tensor zeros = grid.zeroPoint.value_or(Tensor());
    const auto [least, most] = std::ranges::minmax(zeros.values());
    const int integer = std::max(grid.type.integer, std::ilogb(std::max({-least, most, 1.0})) + 1) + 2;
    constexpr int widest = 64;
    if (!fraction || integer + *fraction > widest) {
        return value;
    }
    return builder.quantise(value,
                            Typing::given("value", {integer + *fraction, integer, true, Rounding::Rnd, Overflow::Sat}));
}

ValueId applyGrid(const LayerContext& context, const GridQuantiser& grid, ValueId value) {
    ProgramBuilder& builder = context.builder();
    if (!grid.scale && !grid.zeroPoint) {
        // A result that is itself set to grow keeps the type that arrives, which is how hls4ml drops a quantiser.
        if (const Typing result = context.typing(knobs::result, "result");
            result.grows() && context.hasOwnSetting(knobs::result)) {
            return builder.apply(Op::Cast, {value}, result.orElse(builder.typeOf(value)));
        }
        value = snap(builder, clampTo(context, grid, value), context.trained(knobs::result, "result", grid.type));
        return grid.cap ? builder.apply(Op::Minimum, {value, context.number(*grid.cap, maxWidth - 1)}) : value;
    }
    if (grid.scale) {
        value = unscaled(context, grid, value);
    }
    const ValueId zeroPoint = grid.zeroPoint ? context.fixedNumbers(*grid.zeroPoint, scaleBits) : noValue;
    if (grid.zeroPoint) {
        value = builder.apply(Op::Add, {value, zeroPoint});
    }
    value =
        snap(builder, clampTo(context, grid, value), context.in("grid").trained(knobs::result, "result", grid.type));
    if (grid.zeroPoint) {
        value = builder.apply(Op::Subtract, {value, zeroPoint}, grid.scale ? Typing() : context.result());
    }
    return grid.scale
               ? builder.apply(Op::Multiply, {value, context.fixedNumbers(*grid.scale, scaleBits)}, context.result())
               : value;
}

/// The edge moved onto the input's grid, to the side on which every comparison keeps its answer.
ValueId edgeFor(const LayerContext& context, const StepQuantiser::Edge& edge, ValueId input) {
    const Tensor places = edge.each.value_or(Tensor::scalar(edge.at));
    const FixedType type = context.builder().typeOf(input);
    // Thresholds that are never reached may be huge, and would only widen the others' type.
    const double reach = context.builder().isExact() || !edge.each ? FLT_MAX : 2 * (type.highest() - type.lowest());
    std::vector<double> moved;
    for (const double place : places.values()) {
        const double steps = std::ldexp(std::clamp(place, -reach, reach), type.fraction());
        const double whole = edge.inclusive ? std::ceil(steps) : std::floor(steps);
        moved.push_back(std::ldexp(context.builder().isExact() ? steps : whole, -type.fraction()));
    }
    return context.fixedNumbers({places.shape(), std::move(moved)}, maxWidth - 1);
}

ValueId applySteps(const LayerContext& context, const StepQuantiser& steps, ValueId input) {
    constexpr int widestLevels = 64;
    const std::optional<FixedType> exact = exactTypeOf({{sizeOf(steps.levels)}, steps.levels}, widestLevels);
    const Typing result = exact ? context.trained(knobs::result, "result", *exact) : context.result();
    ValueId value = context.number(steps.levels[0], scaleBits);
    for (int i = 0; i < sizeOf(steps.edges); ++i) {
        const ValueId edge = edgeFor(context, steps.edges[i], input);
        const ValueId level = context.number(steps.levels[i + 1], scaleBits);
        value = context.builder().apply(Op::IfGreater,
                                        steps.edges[i].inclusive ? std::vector{edge, input, value, level}
                                                                 : std::vector{input, edge, level, value},
                                        i + 1 == sizeOf(steps.edges) ? result : Typing());
    }
    return value;
}

View applyElementTypes(const LayerContext& context, const ElementTypes& types, const View& input) {
    if (types[0] != noBits && std::ranges::count(types.types(), types[0]) == types.size()) {
        return input.over(snap(context.builder(), input.value(), context.trained(knobs::result, "result", types[0])));
    }
    // With all the axes of the input, the types cannot be taken for a plain list, which runs along the channels.
    Shape shape = types.shape();
    shape.insert(shape.begin(), std::max(input.rank() - sizeOf(shape), 0), 1);
    const Typing typing = context.trained(knobs::result, "result", types.gathered(shape, countingTo(types.size())));
    return typing.setting.origin == Origin::Trained
               ? context.castEach(typing, input)
               : input.over(context.builder().apply(Op::Cast, {input.value()}, typing));
}

View applyAffine(const LayerContext& context, const AffineQuantiser& affine, View view) {
    ProgramBuilder& builder = context.builder();
    if (affine.scale != 1) {
        const int ties = affine.types.container().fraction() + 1;
        view = view.over(scaledKeepingTies(context, view.value(), 1 / affine.scale, ties));
    }
    view = applyElementTypes(context, affine.types, view);
    if (affine.gain != 1) {
        view = view.over(builder.apply(Op::Multiply, {view.value(), context.number(affine.gain, scaleBits)}));
    }
    return affine.offset == 0
               ? view
               : view.over(builder.apply(Op::Add, {view.value(), context.number(affine.offset, scaleBits)}));
}

View applyRounding(const LayerContext& context, const RoundingQuantiser& rounds, const View& input) {
    // Float has no proven range, and is exact only within fewer bits than this anyway.
    constexpr int integerInFloat = 40;
    const bool isExact = context.builder().isExact();
    const Bounds bounds = context.builder().boundsOf(input.value());
    std::vector<FixedType> types;
    for (const double bits : rounds.fractions.values()) {
        const int fraction = static_cast<int>(bits);
        const auto rounded = [&](Wide code) { return alignCode(code, bounds.fraction, fraction, rounds.rounding); };
        FixedType type = isExact ? FixedType{integerInFloat + fraction, integerInFloat}
                                 : narrowestType({rounded(bounds.codes.low), rounded(bounds.codes.high)}, fraction);
        type.rounding = rounds.rounding;
        types.push_back(type);
    }
    return applyElementTypes(context, {rounds.fractions.shape(), std::move(types)}, input);
}

} // namespace

View quantised(const LayerContext& context, const std::optional<Quantiser>& quantiser, const View& input) {
    if (!quantiser) {
        return input;
    }
    return std::visit(
        Overloaded{[&](const GridQuantiser& grid) { return input.over(applyGrid(context, grid, input.value())); },
                   [&](const StepQuantiser& steps) { return input.over(applySteps(context, steps, input.value())); },
                   [&](const ElementTypes& types) { return applyElementTypes(context, types, input); },
                   [&](const AffineQuantiser& affine) { return applyAffine(context, affine, input); },
                   [&](const RoundingQuantiser& rounds) { return applyRounding(context, rounds, input); }},
        *quantiser);
}

ValueId applyQuantiser(const LayerContext& context, const std::optional<Quantiser>& quantiser, ValueId input) {
    return quantised(context, quantiser, View(context.builder(), input)).value();
}

} // namespace lutra::lowering
