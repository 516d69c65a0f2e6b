#include "core/compile/lower/merges.hpp"

#include "core/base/utility.hpp"
#include "core/compile/lower/activations.hpp"
#include "core/compile/lower/staircase.hpp"
#include "core/model/shape_inference.hpp"

#include <algorithm>
#include <bit>

namespace lutra::lowering {
namespace {

using Kind = layers::Merge::Kind;

/// The order in which the largest operand is stored, so that it at least need not move.
std::vector<int> commonAxes(const std::vector<View>& inputs, int rank) {
    const auto size = [](const View& view) { return view.value() == noValue ? 0 : elementCount(view.shape()); };
    const auto largest =
        std::max_element(inputs.begin(), inputs.end(), [&](const View& a, const View& b) { return size(a) < size(b); });
    return largest->raisedTo(rank).storageAxes();
}

Weights reciprocalOf(const Weights& divisor) {
    const Tensor values = divisor.withScaleApplied().values;
    std::vector<double> inverse;
    for (const double value : values.values()) {
        if (value == 0) {
            fail("it divides by a constant zero");
        }
        inverse.push_back(1 / value);
    }
    return {Tensor(values.shape(), std::move(inverse))};
}

Op operationOf(Kind kind) {
    constexpr std::array operations{Op::Add, Op::Subtract, Op::Multiply, Op::Multiply,
                                    Op::Add, Op::Maximum,  Op::Minimum};
    return operations.at(static_cast<std::size_t>(kind));
}

FixedType grownType(Op op, const FixedType& a, const FixedType& b) {
    if (op == Op::Multiply) {
        return growth::ofProducts(a, b);
    }
    FixedType type = op == Op::Add || op == Op::Subtract ? growth::ofSum(a, b) : growth::ofEither(a, b);
    type.isSigned = type.isSigned || op == Op::Subtract;
    return type;
}

Typing mergedTyping(const LayerContext& context, Op op, const std::vector<ValueId>& operands) {
    FixedType type = context.builder().typeOf(operands.front());
    for (int i = 1; i < sizeOf(operands); ++i) {
        type = grownType(op, type, context.builder().typeOf(operands[i]));
    }
    return context.grown(context.result(), type);
}

ValueId merged(const LayerContext& context, Kind kind, const std::vector<ValueId>& operands) {
    ProgramBuilder& builder = context.builder();
    const Op op = operationOf(kind);
    const Typing result = mergedTyping(context, op, operands);
    const bool finishes = kind != Kind::Average && operands.size() > 1;
    ValueId value = operands.front();
    for (int i = 1; i < sizeOf(operands); ++i) {
        value = builder.apply(op, {value, operands[i]}, finishes && i + 1 == sizeOf(operands) ? result : Typing());
    }
    const bool isQuantised = context.layer().activation.quantiser || context.traits().feedsQuantiser(context.id());
    if (!finishes && !result.type() && !builder.isExact() && isQuantised && !std::has_single_bit(operands.size())) {
        // A quotient that is cut short would miss the step or the tie on which it lies.
        const ValueId quotient =
            scaledKeepingTies(context, value, 1.0 / sizeOf(operands), builder.typeOf(value).fraction() + 8);
        value = builder.apply(Op::Cast, {quotient}, result);
    } else if (!finishes) {
        value = builder.apply(Op::Multiply, {value, context.number(1.0 / sizeOf(operands))}, result);
    }
    return value;
}

ValueId selected(const LayerContext& context, const std::vector<ValueId>& operands) {
    ProgramBuilder& builder = context.builder();
    ValueId truth = operands.at(0);
    if (builder.isExact() || builder.boundsOf(truth).codes.low < 0) {
        truth = applyFunction(context, Activation::of(Function::Abs), truth, {});
    }
    return builder.apply(Op::IfGreater, {truth, context.number(0), operands.at(1), operands.at(2)},
                         mergedTyping(context, Op::Maximum, {operands[1], operands[2]}));
}

} // namespace

View lowerMerge(const LayerContext& context, const layers::Merge& merge, const std::vector<View>& inputs) {
    ProgramBuilder& builder = context.builder();
    const int rank = sizeOf(context.layer().outputShapes.front());
    const std::vector<int> axes = commonAxes(inputs, rank);
    std::vector<ValueId> operands;
    for (int i = 0; i < sizeOf(inputs); ++i) {
        const bool divides = merge.kind == Kind::Divide && i > 0;
        if (const auto& constant = context.layer().operands[i].constant) {
            operands.push_back(context.weights(arrangedFor(divides ? reciprocalOf(*constant) : *constant, axes),
                                               "constant", "constant"));
            continue;
        }
        const ValueId value = inputs[i].raisedTo(rank).storedAs(builder, axes);
        operands.push_back(divides ? applyFunction(context, Activation::of(Function::Reciprocal), value, {}) : value);
    }

    const ValueId value =
        merge.kind == Kind::Select ? selected(context, operands) : merged(context, merge.kind, operands);
    return View::restored(builder, builder.reshape(value, permuted(context.layer().outputShapes.front(), axes)), axes);
}

View lowerConcatenate(const LayerContext& context, const layers::Concatenate& concatenate,
                      const std::vector<View>& inputs) {
    ProgramBuilder& builder = context.builder();
    const std::vector<int> axes = commonAxes(inputs, sizeOf(context.layer().outputShapes.front()));
    std::vector<ValueId> operands;
    for (int i = 0; i < sizeOf(inputs); ++i) {
        const auto& constant = context.layer().operands[i].constant;
        const auto transpose = [&](const Tensor& values) { return values.transposed(axes); };
        operands.push_back(constant ? context.weights(rearranged(*constant, transpose), "constant", "constant")
                                    : inputs[i].storedAs(builder, axes));
    }
    const int axis = inverseAxes(axes)[concatenate.axis];
    return View::restored(builder, builder.concat(operands, axis, mergedTyping(context, Op::Maximum, operands)), axes);
}

} // namespace lutra::lowering
