#include "core/compile/lower/exact_steps.hpp"

#include "core/base/number/cast.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace lutra::lowering {
namespace {

/// The frameworks compute in float32, so they do not tell finer inputs apart either.
constexpr int finestInput = 22;
constexpr int largestStepTable = 8192;

struct Ramp {
    /// The function is nowhere steeper.
    double slope = 1;
    /// It is flat beyond.
    int reach = 0;
};

Ramp rampOf(TableFunction function) {
    return function == TableFunction::Tanh ? Ramp{1, 4} : Ramp{0.25, 8};
}

double scaleOf(const GridQuantiser& grid) {
    return grid.scale ? (*grid.scale)[0] : 1;
}

/// The widest cells within which the ramp rises by clearly less than a step have this fraction.
int cellFraction(const Ramp& ramp, const GridQuantiser& grid) {
    return -std::ilogb(0.75 * grid.type.step() * scaleOf(grid) / ramp.slope);
}

} // namespace

bool hasExactSteps(TableFunction function, const GridQuantiser& grid) {
    const bool roundsToNearest = grid.type.rounding != Rounding::Trn && grid.type.rounding != Rounding::TrnZero;
    if ((function != TableFunction::Tanh && function != TableFunction::Sigmoid) || !roundsToNearest || grid.zeroPoint ||
        (grid.scale && grid.scale->size() > 1) || scaleOf(grid) < 0) {
        return false;
    }
    const Ramp ramp = rampOf(function);
    return std::ldexp(2 * ramp.reach, cellFraction(ramp, grid)) <= largestStepTable;
}

ValueId exactStepTable(const LayerContext& context, TableFunction function, ValueId input, const GridQuantiser& grid,
                       int leastSize, const Typing& result) {
    ProgramBuilder& builder = context.builder();
    const Ramp ramp = rampOf(function);
    const FixedType type = builder.typeOf(input);
    const int fraction = std::clamp(type.fraction(), 0, finestInput);
    const int shift =
        std::clamp(std::max(cellFraction(ramp, grid), std::ilogb(leastSize / (2.0 * ramp.reach))), 0, fraction);
    const int offset = ramp.reach << shift;
    // With whole steps of the input as cells, the last one must itself lie where the function is flat.
    const int size = 2 * offset + (shift < cellFraction(ramp, grid) || shift == 0 ? 1 : 0);

    constexpr int leastEntryFraction = 14;
    const int entryFraction = std::max(fraction - std::ilogb(ramp.slope) + 2, leastEntryFraction);
    const double margin = std::ldexp(2.0, -entryFraction);
    const double step = grid.type.step() * scaleOf(grid);
    const auto levelAt = [&](int code) {
        const auto scaled = static_cast<float>(evaluate(function, toReal(code, fraction)) / scaleOf(grid));
        return toReal(roundReal(scaled, grid.type.fraction(), grid.type.rounding), 0);
    };
    const int cellCodes = 1 << (fraction - shift);
    const double rise = ramp.slope * toReal(cellCodes - 1, fraction);
    std::vector<double> entries;
    for (int cell = -offset; cell < size - offset; ++cell) {
        const int first = cell * cellCodes;
        const int last = first + cellCodes - 1;
        const double level = levelAt(last);
        const int reaches = *std::ranges::partition_point(std::views::iota(first, last + 1),
                                                          [&](int code) { return levelAt(code) < level; });
        const double least = (level - 0.5) * step + margin - ramp.slope * toReal(reaches - first, fraction);
        const double most = reaches > first ? least : (level + 0.5) * step - margin - rise;
        const double nearest = evaluate(function, toReal(first + last, fraction + 1)) - rise / 2;
        entries.push_back(std::min(std::max(nearest, least), most));
    }
    const auto [low, high] = std::ranges::minmax(entries);
    FixedType entryType = typeCovering(low, high, entryFraction, true);
    entryType.width = entryType.integer + entryFraction;
    const ValueId table =
        builder.constant(Tensor({size}, std::move(entries)), context.typing(knobs::table, "table").orElse(entryType));
    const primitives::Table lookUp{function, input, table, {.size = size, .shift = shift, .offset = offset}};
    if (cellCodes == 1) {
        return builder.table(lookUp, result);
    }
    // Float makes no casts, so there the ramp is zero and the table is the function.
    const int integer = std::max(type.integer, 1);
    const ValueId start =
        builder.apply(Op::Cast, {input}, Typing::given("cell", {integer + shift, integer, type.isSigned}));
    ValueId rising = builder.apply(Op::Subtract, {input, start},
                                   Typing::given("place in the cell", {fraction - shift, -shift, false}));
    if (ramp.slope != 1) {
        rising = builder.apply(Op::Multiply, {rising, context.number(ramp.slope)});
    }
    return builder.apply(Op::Add, {builder.table(lookUp, {}), rising}, result);
}

ValueId preciseHardSwish(const LayerContext& context, ValueId input, const Typing& result) {
    ProgramBuilder& builder = context.builder();
    const ValueId three = context.number(3);
    const int fraction = std::clamp(builder.typeOf(input).fraction(), 0, finestInput);
    const ValueId x = builder.apply(Op::Maximum, {builder.apply(Op::Minimum, {input, three}), context.number(-3)},
                                    Typing::given("value", {3 + fraction, 3}));
    const ValueId product = builder.apply(Op::Multiply, {x, builder.apply(Op::Add, {x, three})});
    // The sixth is so precise that this rounding gives the quotient itself wherever the type holds it.
    constexpr int sixthBits = 28;
    constexpr FixedType quotient{27, 3, true, Rounding::Rnd, Overflow::Sat};
    const ValueId curve =
        builder.apply(Op::Multiply, {product, context.number(1.0 / 6, sixthBits)}, Typing::given("value", quotient));
    return builder.apply(Op::IfGreater, {input, three, input, curve}, result);
}

} // namespace lutra::lowering
