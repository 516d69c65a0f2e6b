#include "core/base/utility.hpp"
#include "core/compile/lower/activations.hpp"
#include "core/compile/lower/movement.hpp"
#include "core/compile/lower/reductions.hpp"

#include <algorithm>

namespace lutra::lowering {
namespace {

/// Descending along the last axis, by as many rounds of swapping neighbours as it is long.
ValueId sortedDescending(const LayerContext& context, ValueId value) {
    ProgramBuilder& builder = context.builder();
    const Shape shape = builder.shapeOf(value);
    const int length = shape.back();
    for (int round = 0; round < length; ++round) {
        std::vector<std::vector<int>> partners(shape.size());
        std::vector<double> takesLarger;
        for (int position = 0; position < length; ++position) {
            const bool leads = (position + round) % 2 == 0;
            partners.back().push_back(std::clamp(position + (leads ? 1 : -1), 0, length - 1));
            takesLarger.push_back(leads ? 1 : 0);
        }
        const ValueId other = pick(builder, value, partners);
        const ValueId larger = builder.apply(Op::Maximum, {value, other});
        const ValueId smaller = builder.apply(Op::Minimum, {value, other});
        const ValueId mask = context.fixedNumbers({{length}, std::move(takesLarger)});
        value = builder.apply(Op::IfGreater, {mask, context.number(0), larger, smaller});
    }
    return value;
}

} // namespace

/// relu(x - t), where t is the largest over k of (the sum of the k largest values - 1) / k.
ValueId applySparsemax(const LayerContext& context, ValueId input, const std::vector<int>& axes, const Typing& result) {
    constexpr int longest = 256;
    ProgramBuilder& builder = context.builder();
    const Shape shape = builder.shapeOf(input);
    const int length = shape.back();
    if (axes != std::vector{sizeOf(shape) - 1} || length > longest) {
        fail("sparsemax is supported along the last axis, with up to {} values", longest);
    }
    std::vector<double> leading(elementCount({length, length}));
    std::vector<double> shares;
    for (int count = 1; count <= length; ++count) {
        for (int term = 0; term < count; ++term) {
            leading[term * length + count - 1] = 1;
        }
        shares.push_back(1.0 / count);
    }
    const ValueId sums = builder.contract({.input = sortedDescending(context, input),
                                           .weights = context.fixedNumbers({{length, length}, std::move(leading)}),
                                           .bias = context.fixedNumbers(Tensor::filled({length}, -1))},
                                          {}, {});
    const ValueId cuts = builder.apply(Op::Multiply, {sums, context.fixedNumbers({{length}, std::move(shares)})});
    const ValueId gaps = builder.apply(Op::Subtract, {input, reduceAxes(builder, ReduceOp::Max, cuts, axes)});
    return builder.apply(Op::Maximum, {gaps, context.number(0)}, result);
}

} // namespace lutra::lowering
