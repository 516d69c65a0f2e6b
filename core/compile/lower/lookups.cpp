#include "core/compile/lower/lookups.hpp"

#include "core/base/utility.hpp"
#include "core/compile/lower/activations.hpp"
#include "core/compile/lower/movement.hpp"
#include "core/compile/lower/reductions.hpp"
#include "core/compile/lower/staircase.hpp"

#include <algorithm>
#include <map>

namespace lutra::lowering {
namespace {

bool isAll(const Tensor& tensor, double value) {
    return std::ranges::count(tensor.values(), value) == tensor.size();
}

/// The distinct tables end to end. The longest come first, so that each starts at a multiple of its length.
struct JoinedTables {
    std::vector<double> entries;
    /// For each table, the position of the entry for zero.
    std::vector<double> zeroPositions;

    explicit JoinedTables(const ElementTables& tables) {
        const auto comesFirst = [](const Tensor& a, const Tensor& b) {
            return a.size() != b.size() ? a.size() > b.size()
                                        : std::ranges::lexicographical_compare(a.values(), b.values());
        };
        std::map<Tensor, int, decltype(comesFirst)> starts;
        for (const Tensor& table : tables.entries) {
            starts.emplace(table, 0);
        }
        for (auto& [table, start] : starts) {
            start = sizeOf(entries);
            entries.insert(entries.end(), table.values().begin(), table.values().end());
        }
        for (int i = 0; i < tables.inputs.size(); ++i) {
            zeroPositions.push_back(
                toReal(starts.at(tables.entries[i]) - ElementTables::firstCode(tables.inputs[i]), 0));
        }
    }
};

ValueId readTables(const LayerContext& context, const ElementTables& tables, ValueId input, const Typing& result) {
    ProgramBuilder& builder = context.builder();
    const LayerContext reading = context.in("input");
    ValueId x = applyQuantiser(reading, tables.inputs, input);
    if (reading.hasOwnSetting(knobs::result)) {
        // Whatever type the user has put ahead of them, the tables are for the trained ones.
        const Typing trained{.role = "table input", .setting = {tables.inputs, Origin::Trained}};
        const Shape shape = builder.shapeOf(x);
        x = builder.castEach(x, tables.inputs.gathered(shape, broadcastSources(tables.inputs.shape(), shape)), trained);
    }
    std::vector<double> factors;
    for (const FixedType& type : tables.inputs.types()) {
        factors.push_back(1 / (type == noBits ? tables.inputs.container() : type).step());
    }
    JoinedTables joined(tables);
    const Shape& shape = tables.inputs.shape();
    return readRows(context, rowsAt(context, x, {shape, factors}, {shape, joined.zeroPositions}),
                    std::move(joined.entries), result);
}

/// The distance of each element from the largest, in a type without a sign.
ValueId gapsBelowMaximum(const LayerContext& context, ValueId input, const std::vector<int>& axes) {
    ProgramBuilder& builder = context.builder();
    const Bounds bounds = builder.boundsOf(input);
    const FixedType type = narrowestType({0, bounds.codes.high - bounds.codes.low}, bounds.fraction);
    return builder.apply(Op::Subtract, {reduceAxes(builder, ReduceOp::Max, input, axes), input},
                         Typing::given("gap", type));
}

ValueId plainExponentials(const LayerContext& context, const layers::TableSoftmax& softmax, ValueId input) {
    constexpr int floatBits = 24;
    if (softmax.scale != 1) {
        input = context.builder().apply(Op::Multiply, {input, context.number(softmax.scale, floatBits)});
    }
    const ValueId exponentials =
        applyFunctionFor(context, Activation::of(Function::Exp), input, {}, resolutionOf(softmax.exponentialQuantiser));
    return applyQuantiser(context, softmax.exponentialQuantiser, exponentials);
}

} // namespace

ValueId rowsAt(const LayerContext& context, ValueId input, const Tensor& factors, const Tensor& offsets) {
    const auto applied = [&](Op op, ValueId value, const Tensor& constant, double neutral) {
        const Tensor least = isAll(constant, constant[0]) ? Tensor::scalar(constant[0]) : constant;
        return isAll(constant, neutral)
                   ? value
                   : context.builder().apply(op, {value, context.fixedNumbers(least, maxWidth - 1)},
                                             {.role = "table position"});
    };
    return applied(Op::Add, applied(Op::Multiply, input, factors, 1), offsets, 0);
}

ValueId readRows(const LayerContext& context, ValueId positions, std::vector<double> entries, const Typing& result) {
    constexpr int widestEntries = 64;
    constexpr int floatBits = 25;
    ProgramBuilder& builder = context.builder();
    const auto [low, high] = std::ranges::minmax(entries);
    const Shape shape{sizeOf(entries), 1};
    const Tensor rows(shape, std::move(entries));
    const FixedType type = exactTypeOf(rows, widestEntries).value_or(typeCovering(low, high, floatBits, true));
    const ValueId read = builder.gather(positions, builder.constant(rows, Typing::given("table", type)), result);
    return builder.reshape(read, builder.shapeOf(positions));
}

View lowerLookup(const LayerContext& context, const layers::Lookup& lookup, const View& input) {
    ProgramBuilder& builder = context.builder();
    if (!lookup.sums) {
        return {builder, readTables(context, lookup.tables, input.stored(builder), context.result())};
    }
    Shape columns = input.shape();
    columns.push_back(1);
    std::vector<std::vector<int>> positions(columns.size());
    positions.back().resize(lookup.tables.inputs.shape().back());
    const ValueId pairs = pick(builder, input.reshaped(columns).stored(builder), positions);
    const ValueId terms = readTables(context, lookup.tables, pairs, {.role = "term"});
    const ValueId sums =
        reduceAxes(builder, ReduceOp::Sum, terms, {input.rank() - 1}, context.accumulator(), context.result());
    return View(builder, sums).reshaped(context.layer().outputShapes.front());
}

ValueId applyTableSoftmax(const LayerContext& context, const layers::TableSoftmax& softmax, ValueId input,
                          ValueId mask) {
    ProgramBuilder& builder = context.builder();
    const auto masked = [&](ValueId value, double hidden) {
        return mask == noValue ? value
                               : builder.apply(Op::IfGreater,
                                               {mask, context.number(0), value, context.number(hidden, maxWidth - 1)});
    };
    ValueId exponentials = noValue;
    if (softmax.gapExponentials) {
        const Bounds bounds = builder.boundsOf(input);
        const ValueId scores = masked(input, builder.isExact() ? -1e9 : toReal(bounds.codes.low, bounds.fraction));
        exponentials = readTables(context.in("exp"), *softmax.gapExponentials,
                                  gapsBelowMaximum(context, scores, softmax.axes), {.role = "exponential"});
    } else {
        exponentials = plainExponentials(context.in("exp"), softmax, input);
    }
    exponentials = masked(exponentials, 0);
    const ValueId sum =
        reduceAxes(builder, ReduceOp::Sum, exponentials, softmax.axes, context.accumulator(), {.role = "sum"});
    const ValueId inverse = readTables(context.in("inv"), softmax.reciprocals, sum, {.role = "reciprocal"});
    return builder.apply(Op::Multiply, {exponentials, inverse}, context.result());
}

} // namespace lutra::lowering
