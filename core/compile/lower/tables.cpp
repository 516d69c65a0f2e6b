#include "core/compile/lower/tables.hpp"

#include "core/base/number/cast.hpp"
#include "core/model/selu.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace lutra::lowering {
namespace {

/// Entries of this many bits, and a sign, fit the emulator's narrowest lanes and one DSP port.
constexpr int entryBits = 15;

/// Whether the small entries of a function matter as much, relatively, as its large ones.
bool spansOctaves(TableFunction function) {
    using enum TableFunction;
    return function == Reciprocal || function == InverseSqrt || function == Exp;
}

FixedType automaticEntryType(TableFunction function, const std::vector<double>& entries) {
    constexpr int leastSignificantBits = 11;
    constexpr int widest = 36;
    const auto [low, high] = std::minmax_element(entries.begin(), entries.end());
    int width = entryBits;
    if (spansOctaves(function) && *low > 0) {
        width = std::clamp(std::ilogb(*high) - std::ilogb(*low) + leastSignificantBits, entryBits, widest);
    }
    FixedType type = typeCovering(*low, *high, width + (*low < 0 ? 1 : 0), *low < 0);
    // The extreme entries, of a very fine or very large input, must leave bits for the ordinary ones.
    constexpr int ordinaryFraction = 16;
    constexpr int rootFraction = 7;
    constexpr int widestOfAll = 48;
    int fraction = function == TableFunction::Sqrt ? rootFraction : type.fraction();
    if (spansOctaves(function) && *low > 0) {
        fraction = std::min(leastSignificantBits - 2 - std::ilogb(*low), ordinaryFraction);
    }
    if (fraction > type.fraction()) {
        type.width = std::min(type.integer + fraction, widestOfAll);
        type.integer = type.width - fraction;
    }
    return type;
}

ValueId lookUp(const LayerContext& context, const TableRequest& request, const TableIndex& index,
               const std::function<double(int)>& entryAt) {
    ProgramBuilder& builder = context.builder();
    std::vector<double> entries(index.size);
    for (int position = 0; position < index.size; ++position) {
        entries[position] = std::clamp<double>(entryAt(position), -FLT_MAX, FLT_MAX);
    }
    Typing typing = request.entries;
    if (!typing.type()) {
        typing.chosen = automaticEntryType(request.function, entries);
    }
    if (!typing.isExplicit()) {
        // A chosen type leaves out only entries that are never read, and those are no clipped weights.
        const double lowest = typing.chosen->lowest();
        const double highest = typing.chosen->highest();
        for (double& entry : entries) {
            entry = std::clamp(entry, lowest, highest);
        }
    }
    const ValueId constant = builder.constant(Tensor({index.size}, std::move(entries)), typing);
    return builder.table({request.function, request.input, constant, index}, request.result);
}

ValueId exactly(const LayerContext& context, const TableRequest& request) {
    return context.builder().table({request.function, request.input}, request.result);
}

/// The codes of an input from the last one up to `low` to the first one from `high` on. A coarse input may have none
/// in between, and yet the table's ends must stand for all that lies beyond them.
CodeRange codesAround(const Bounds& input, double low, double high) {
    const auto reachable = [&](Wide code) { return std::clamp(code, input.codes.low, input.codes.high); };
    return {reachable(roundReal(low, input.fraction, Rounding::Trn)),
            reachable(-roundReal(-high, input.fraction, Rounding::Trn))};
}

float expAsFloat(float x) {
    return static_cast<float>(std::exp(static_cast<double>(x)));
}

/// A function in the float32 steps that hls4ml takes.
float hls4mlEntry(TableFunction function, float x) {
    using enum TableFunction;
    switch (function) {
    case Sigmoid:
        return static_cast<float>(1.0 / (1 + expAsFloat(-x)));
    case Tanh:
        return std::tanh(x);
    case Softplus:
        return static_cast<float>(std::log(expAsFloat(x) + 1.0));
    case EluTail:
        return static_cast<float>(expAsFloat(x) - 1.0);
    case SeluTail:
        return static_cast<float>(seluGain * (seluAlpha * (expAsFloat(x) - 1.0)));
    default:
        return static_cast<float>(std::clamp<double>(evaluate(function, x), -FLT_MAX, FLT_MAX));
    }
}

} // namespace

TableRequest tableRequest(const LayerContext& context, TableFunction function, ValueId input, const Typing& result,
                          int automaticSize) {
    // An error of the table can put a learned quantiser's result a whole step off.
    if (context.traits().hasLearnedWidths() && context.traits().feedsQuantiser(context.id())) {
        automaticSize = std::max(automaticSize, 8 * defaultTableSize);
    }
    return {function, input, context.integer(knobs::tableSize, automaticSize), context.typing(knobs::table, "table"),
            result};
}

ValueId coveringTable(const LayerContext& context, const TableRequest& request, double low, double high) {
    if (context.builder().isExact()) {
        return exactly(context, request);
    }
    const Bounds input = context.builder().boundsOf(request.input);
    const CodeRange codes = codesAround(input, low, high);
    const auto cellsAt = [&](int shift) {
        return CodeRange{alignCode(codes.low, input.fraction, shift, Rounding::Rnd),
                         alignCode(codes.high, input.fraction, shift, Rounding::Rnd)};
    };
    constexpr int offsetBits = 30;
    int shift = input.fraction;
    // The cell at the upper end may fall off, so that a range of a power of two fills a table of one.
    while (cellsAt(shift).high - cellsAt(shift).low > request.size || cellsAt(shift).signedWidth() > offsetBits) {
        --shift;
    }
    const CodeRange cells = cellsAt(shift);
    const int size = static_cast<int>(std::min<Wide>(cells.high - cells.low + 1, request.size));
    // A tail that is used below zero must end on zero, so there the lower end falls off instead.
    const int first = static_cast<int>(high <= 0 ? cells.high - size + 1 : cells.low);
    return lookUp(context, request, {.size = size, .shift = shift, .rounding = Rounding::Rnd, .offset = -first},
                  [&](int position) {
                      const double x = std::ldexp(first + position, -shift);
                      // Beyond `high`, an exponential would overflow its result.
                      return evaluate(request.function, request.function == TableFunction::Exp ? std::min(x, high) : x);
                  });
}

ValueId logarithmicTable(const LayerContext& context, const TableRequest& request, double low, double high) {
    if (context.builder().isExact()) {
        return exactly(context, request);
    }
    const Bounds input = context.builder().boundsOf(request.input);
    CodeRange codes = codesAround(input, low, high);
    const Wide least = low > 0 ? 1 : 0;
    codes = {std::max(codes.low, least), std::max(codes.high, least)};
    const auto sizeWith = [&](int bits) {
        return logarithmicCell(codes.high, bits) - logarithmicCell(codes.low, bits) + 1;
    };
    int bits = std::max(1, ceilLog2(request.size));
    while (bits > 1 && sizeWith(bits) > request.size) {
        --bits;
    }
    const int first = static_cast<int>(logarithmicCell(codes.low, bits));
    const TableIndex index{
        .size = static_cast<int>(sizeWith(bits)), .shift = input.fraction, .offset = -first, .mantissaBits = bits};
    return lookUp(context, request, index, [&](int position) {
        const int cell = first + position;
        const int exponent = std::max((cell >> bits) - 1, 0);
        const double middle = std::ldexp(cell - (exponent << bits) + 0.5, exponent) - 0.5;
        return evaluate(request.function, std::ldexp(middle, -input.fraction));
    });
}

ValueId hls4mlActivationTable(const LayerContext& context, const TableRequest& request) {
    if (context.builder().isExact()) {
        return exactly(context, request);
    }
    const int size = request.size;
    const bool isTail = request.function == TableFunction::EluTail || request.function == TableFunction::SeluTail;
    const int rangeBits = isTail || request.function == TableFunction::Tanh ? 3 : 4;
    const TableIndex index{.size = size,
                           .multiplier = isTail ? -size : size,
                           .shift = -rangeBits,
                           .rounding = Rounding::TrnZero,
                           .offset = isTail ? 0 : size / 2};
    return lookUp(context, request, index, [&](int position) {
        const double cell = isTail ? -position : position - size / 2.0;
        return hls4mlEntry(request.function, static_cast<float>(std::ldexp(cell, rangeBits) / size));
    });
}

ValueId leadingBitsTable(const LayerContext& context, const TableRequest& request) {
    const FixedType type = context.builder().typeOf(request.input);
    const int bits = std::min(ceilLog2(request.size), type.width);
    const int size = 1 << bits;
    const TableIndex index{.size = size, .shift = bits - type.integer, .offset = type.isSigned ? size / 2 : 0};
    return lookUp(context, request, index, [&](int position) {
        return hls4mlEntry(request.function, static_cast<float>(std::ldexp(position - index.offset, -index.shift)));
    });
}

ValueId hls4mlVarianceTable(const LayerContext& context, const TableRequest& request, int rangePower, double epsilon) {
    const auto least = static_cast<float>(std::pow(10.0, std::round(std::log10(epsilon))));
    const float step = std::ldexp(1.0F, -rangePower) / static_cast<float>(request.size);
    const TableIndex index{
        .size = request.size, .multiplier = request.size, .shift = rangePower, .rounding = Rounding::TrnZero};
    return lookUp(context, request, index,
                  [&](int position) { return 1.0 / std::sqrt(least + step * static_cast<float>(position)); });
}

} // namespace lutra::lowering
