#include "core/compile/lower/program_builder.hpp"

#include "core/base/number/cast.hpp"
#include "core/base/utility.hpp"

#include <algorithm>

namespace lutra::lowering {

using namespace primitives;

namespace {

void addIntegers(Hasher& hasher, const std::vector<int>& integers) {
    hasher.add(integers.size());
    for (const int integer : integers) {
        hasher.add(integer);
    }
}

void addWindow(Hasher& hasher, const Window& window) {
    for (const WindowAxis& axis : window) {
        addIntegers(hasher, {axis.size, axis.stride, axis.dilation, axis.padBefore, axis.padAfter});
    }
}

/// Stands in for a lossless type that is too wide. It gives up low bits, and keeps the range as far as is sensible.
FixedType shortened(const FixedType& lossless) {
    constexpr int usualWidth = 24;
    constexpr int leastFraction = 12;
    const int integer = std::min(lossless.integer, usualWidth);
    return {std::max(usualWidth, integer + leastFraction), integer, lossless.isSigned, Rounding::Trn,
            integer < lossless.integer ? Overflow::Sat : Overflow::Wrap};
}

FixedType typeFor(const Typing& typing, const Bounds& exact) {
    if (const auto type = typing.type()) {
        if (type->width > maxWidth) {
            fail("its {} would need {} bits, and the limit is {}", typing.role, type->width, maxWidth);
        }
        return *type;
    }
    const FixedType lossless = narrowestType(exact.codes, exact.fraction);
    return lossless.width <= typing.widthLimit ? lossless : shortened(lossless);
}

} // namespace

void ProgramBuilder::record(EffectiveSetting setting) {
    if (isExact()) {
        return;
    }
    setting.layer = layer_;
    for (auto known = plan_.settings.rbegin(); known != plan_.settings.rend() && known->layer == layer_; ++known) {
        if (known->knob == setting.knob) {
            const std::optional<FixedType> type = containerOf(setting.value);
            if (type && type->width > containerOf(known->value)->width) {
                *known = std::move(setting);
            }
            return;
        }
    }
    plan_.settings.push_back(std::move(setting));
}

ValueId ProgramBuilder::input(const Shape& shape, const Typing& typing, Hash identity) {
    const FixedType type = *typing.type();
    return newResult(shape, typing, {type.codes(), type.fraction()}, hashOf("input", {}).add(identity));
}

ValueId ProgramBuilder::constant(const Tensor& values, const Typing& typing, ConstantCast cast) {
    ValueId value = noValue;
    if (isExact()) {
        value = newValue(values.shape(), typing);
    } else {
        const FixedType type = typeFor(typing, {});
        std::vector<Wide> codes;
        codes.reserve(values.size());
        Hasher origin = hashOf("constant", {});
        const auto castTo = cast == ConstantCast::AsWeights ? castWeight : castReal;
        const std::optional<ElementTypes> each =
            typing.each() != nullptr ? std::optional(spreadTypes(typing, values.shape())) : std::nullopt;
        for (int i = 0; i < values.size(); ++i) {
            codes.push_back(each ? each->contained(i, castTo(values[i], (*each)[i])) : castTo(values[i], type));
            origin.add(static_cast<std::uint64_t>(codes.back()));
            if (type.width > 64) {
                origin.add(static_cast<std::uint64_t>(codes.back() >> 64));
            }
        }
        const auto [low, high] = std::minmax_element(codes.begin(), codes.end());
        value = newResult(values.shape(), typing, {{*low, *high}, type.fraction()}, origin);
        plan_.values[value].codes = std::make_shared<const std::vector<Wide>>(std::move(codes));
    }
    plan_.program.values[value].constant = values;
    return value;
}

ValueId ProgramBuilder::apply(Op op, std::vector<ValueId> operands, const Typing& typing) {
    if (op == Op::Cast && typing.each() != nullptr) {
        return castEachUnlessWaiting(operands.front(), typing);
    }
    Shape shape;
    std::vector<Bounds> bounds;
    for (const ValueId operand : operands) {
        shape = broadcastShape(shape, shapeOf(operand));
        bounds.push_back(boundsOf(operand));
    }
    const Hasher origin = hashOf("elementwise", operands).add(static_cast<std::uint64_t>(op));
    return emit(Elementwise{op, std::move(operands)}, shape, typing, elementwiseBounds(op, bounds), origin);
}

ValueId ProgramBuilder::quantise(ValueId input, const Typing& typing) {
    const ValueId output = apply(Op::Quantise, {input}, typing);
    std::get<Elementwise>(plan_.program.nodes.back().primitive).grid = *typing.type();
    return output;
}

ValueId ProgramBuilder::castEach(ValueId input, const ElementTypes& types, const Typing& typing) {
    const ElementTypes each = types.shortened();
    const Op op = typing.setting.origin == Origin::Trained ? Op::Quantise : Op::Cast;
    const ValueId output = newValue(shapeOf(input), typing);
    if (!isExact()) {
        bind(output, castBounds(boundsOf(input), each), typing, hashOf("each", {input}).add(each.hash()));
    }
    return append(Elementwise{op, {input}, each.container(), each}, output);
}

ValueId ProgramBuilder::contract(Contract contract, const Typing& accumulator, const Typing& result) {
    const int filters = shapeOf(contract.weights).back();
    const Shape shape = windowOutputShape(shapeOf(contract.input), contract.window, filters);
    Hasher origin = hashOf("contract", {contract.input, contract.weights, contract.bias}).add(contract.groups);
    addWindow(origin, contract.window);
    const Bounds input = boundsOf(contract.input);
    const auto productsAt = [&](int fraction) {
        const BoundValue& x = plan_.values[contract.input];
        const BoundValue& weights = plan_.values[contract.weights];
        return x.elementRanges
                   ? channelSumBounds(x, shapeOf(contract.input).back(), contract.groups, weights, filters, fraction)
                   : weightedSumBounds(input, weights, filters, fraction);
    };
    const int productFraction = input.fraction + boundsOf(contract.weights).fraction;
    contract.accumulator = newAccumulator(shape, accumulator, contract.bias, productFraction, productsAt, origin);
    return emit(contract, shape, result, boundsOf(contract.accumulator), hashOf("sum", {contract.accumulator}));
}

ValueId ProgramBuilder::matMul(MatMul product, const Typing& accumulator, const Typing& result) {
    const Shape left = shapeOf(product.left);
    const Shape shape{left[0], left[1], shapeOf(product.right)[2]};
    const Bounds term = elementwiseBounds(Op::Multiply, {boundsOf(product.left), boundsOf(product.right)});
    const auto productsAt = [&](int fraction) { return sumBounds(term, left[2], fraction); };
    product.accumulator = newAccumulator(shape, accumulator, product.bias, term.fraction, productsAt,
                                         hashOf("matmul", {product.left, product.right, product.bias}));
    return emit(product, shape, result, boundsOf(product.accumulator), hashOf("sum", {product.accumulator}));
}

ValueId ProgramBuilder::reduce(Reduce reduce, const Typing& accumulator, const Typing& result) {
    const Shape inputShape = shapeOf(reduce.input);
    const Shape shape = windowOutputShape(inputShape, reduce.window, inputShape.back());
    Hasher origin = hashOf("reduce", {reduce.input}).add(static_cast<std::uint64_t>(reduce.op));
    addWindow(origin, reduce.window);

    const Bounds input = boundsOf(reduce.input);
    const int cells = cellCount(reduce.window);
    const bool averages = reduce.op == Reduce::Op::Mean;
    int fraction = input.fraction;
    if (const auto type = accumulator.type()) {
        fraction = type->fraction();
    } else if (averages) {
        // The quotient is cut at this fraction, so it must be finer than the result that rounds it.
        const auto resultType = result.type();
        fraction = std::max(fraction + ceilLog2(cells), resultType ? resultType->fraction() + 1 : fraction);
    }
    const bool sums = averages || reduce.op == Reduce::Op::Sum;
    reduce.accumulator = newResult(shape, accumulator, sums ? sumBounds(input, cells, fraction) : input, origin);

    const bool meanIsBounded = averages && !isExact() && !plan_.values[reduce.accumulator].mayOverflow;
    const Bounds exact = meanIsBounded ? sumBounds(input, 1, fraction) : boundsOf(reduce.accumulator);
    return emit(reduce, shape, result, exact, hashOf("reduced", {reduce.accumulator}));
}

ValueId ProgramBuilder::table(const Table& table, const Typing& result) {
    const TableIndex& index = table.index;
    const Bounds input = boundsOf(table.input);
    // The index is worked out exactly, so it must fit as any product does.
    elementwiseBounds(Op::Add, {elementwiseBounds(Op::Multiply, {input, {{index.multiplier, index.multiplier}}}),
                                {{index.offset, index.offset}, index.shift}});
    Hasher origin = hashOf("table", {table.input, table.entries});
    addIntegers(origin,
                {index.multiplier, index.shift, static_cast<int>(index.rounding), index.offset, index.mantissaBits});
    return emit(table, shapeOf(table.input), result, boundsOf(table.entries), origin);
}

ValueId ProgramBuilder::move(Move move, const Shape& shape) {
    Hasher origin = hashOf("move", {move.input});
    bool pads = false;
    for (const Move::Axis& axis : move.axes) {
        addIntegers(origin.add(axis.source), axis.positions);
        pads = pads || std::count(axis.positions.begin(), axis.positions.end(), -1) > 0;
    }
    const ValueId output = newCopy(shape, move.input, origin);
    if (move.axes.empty() && !isExact()) {
        plan_.values[output].elementRanges = plan_.values[move.input].elementRanges;
    }
    if (pads && !isExact()) {
        BoundValue& bound = plan_.values[output];
        bound.exactRange = bound.range = {std::min<Wide>(bound.range.low, 0), std::max<Wide>(bound.range.high, 0)};
    }
    return append(std::move(move), output);
}

ValueId ProgramBuilder::reshape(ValueId input, const Shape& shape) {
    return shapeOf(input) == shape ? input : move({input}, shape);
}

ValueId ProgramBuilder::concat(std::vector<ValueId> operands, int axis, const Typing& result) {
    Shape shape = shapeOf(operands[0]);
    shape[axis] = 0;
    Bounds exact = boundsOf(operands[0]);
    for (const ValueId operand : operands) {
        shape[axis] += shapeOf(operand)[axis];
        exact = unionOf(exact, boundsOf(operand));
    }
    return emit(Concat{operands, axis}, shape, result, exact, hashOf("concat", operands).add(axis));
}

ValueId ProgramBuilder::gather(ValueId input, ValueId rows, const Typing& result) {
    Shape shape = shapeOf(input);
    shape.push_back(shapeOf(rows).back());
    return emit(Gather{input, rows}, shape, result, boundsOf(rows), hashOf("gather", {input, rows}));
}

ValueId ProgramBuilder::newValue(const Shape& shape, const Typing& typing) {
    elementCount(shape);
    plan_.program.values.push_back({.shape = shape, .layer = layer_, .role = typing.role, .knob = typing.knob});
    return sizeOf(plan_.program.values) - 1;
}

ValueId ProgramBuilder::newResult(const Shape& shape, const Typing& typing, const Bounds& exact, Hasher origin) {
    const ValueId value = newValue(shape, typing);
    if (isExact()) {
        return value;
    }
    BoundValue bound = castBounds(exact, typeFor(typing, exact));
    if (typing.open && bound.mayOverflow) {
        // As if it wrapped: the tables that follow cover this range, and their entries must not depend on the mode.
        bound.range = bound.type.codes();
    } else if (typing.open && !typing.keepsModes) {
        bound.type.overflow = Overflow::Wrap;
    }
    bind(value, std::move(bound), typing, origin);
    return value;
}

void ProgramBuilder::bind(ValueId value, BoundValue bound, const Typing& typing, Hasher origin) {
    const FixedType type = bound.type;
    addIntegers(origin, shapeOf(value));
    addIntegers(origin, {type.width, type.integer, type.isSigned ? 1 : 0, static_cast<int>(type.rounding),
                         static_cast<int>(type.overflow)});
    plan_.values.emplace_back(std::move(bound)).hash = origin.value();
    if (!typing.knob.empty()) {
        record({.knob = typing.knob,
                .value = typing.each() != nullptr ? typing.setting.value : type,
                .origin = typing.setting.origin,
                .automatic = !typing.isExplicit(),
                .settled = typing.setting.settled,
                .open = typing.open});
    }
}

ValueId ProgramBuilder::emit(Primitive primitive, const Shape& shape, const Typing& typing, const Bounds& exact,
                             Hasher origin) {
    if (typing.each() == nullptr) {
        return append(std::move(primitive), newResult(shape, typing, exact, origin));
    }
    const ValueId lossless = newResult(shape, {.role = "exact " + typing.role}, exact, origin);
    return castEachUnlessWaiting(append(std::move(primitive), lossless), typing);
}

ValueId ProgramBuilder::castEachUnlessWaiting(ValueId input, const Typing& typing) {
    return typing.waitsForLayout ? input : castEach(input, spreadTypes(typing, shapeOf(input)), typing);
}

ValueId ProgramBuilder::newCopy(const Shape& shape, ValueId source, Hasher origin) {
    return newResult(shape, Typing::given(plan_.program.values[source].role, typeOf(source)), boundsOf(source), origin);
}

ValueId ProgramBuilder::newAccumulator(const Shape& shape, const Typing& typing, ValueId bias, int productFraction,
                                       const std::function<Bounds(int)>& productsAt, Hasher origin) {
    if (isExact()) {
        return newValue(shape, typing);
    }
    const Bounds offset = bias == noValue ? Bounds{{}, productFraction} : boundsOf(bias);
    const auto type = typing.type();
    const int fraction = type ? type->fraction() : std::max(productFraction, offset.fraction);
    return newResult(shape, typing, elementwiseBounds(Op::Add, {productsAt(fraction), sumBounds(offset, 1, fraction)}),
                     origin);
}

ValueId ProgramBuilder::append(Primitive primitive, ValueId output) {
    plan_.program.nodes.push_back({std::move(primitive), output, layer_});
    return output;
}

Hasher ProgramBuilder::hashOf(std::string_view operation, const std::vector<ValueId>& operands) const {
    Hasher hasher;
    hasher.add(operation);
    for (const ValueId operand : operands) {
        hasher.add(isExact() || operand == noValue ? 0 : plan_.values[operand].hash);
    }
    return hasher;
}

} // namespace lutra::lowering
