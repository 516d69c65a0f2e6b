#include "core/compile/lower/staircase.hpp"

#include "core/base/number/cast.hpp"
#include "core/base/utility.hpp"
#include "core/compile/lower/activations.hpp"
#include "core/compile/lower/lookups.hpp"
#include "core/model/functions.hpp"

#include <algorithm>

namespace lutra::lowering {
namespace {

constexpr int mostStairs = 1 << 16;

/// What a resolution leaves of a function over the codes that its input can take.
class Staircase {
public:
    Staircase(const Activation& activation, const Resolution& resolution, const Bounds& input)
        : activation_(activation), resolution_(resolution), input_(input) {
        findEdges(input.codes.low, input.codes.high);
    }

    /// One table of levels if that is small. Otherwise a cell has one edge or two, and comparisons pick its level.
    std::optional<ValueId> lower(const LayerContext& context, ValueId x, const Typing& result) const {
        if (isEndless_) {
            return std::nullopt;
        }
        // A tie is a stair of a single code.
        int edgesInCell = resolution_.tellsTies ? 2 : 1;
        int cellBits = 0;
        while (cellsAt(cellBits) > 2 && mostEdgesInCell(cellBits + 1) <= edgesInCell) {
            ++cellBits;
        }
        if (cellsAt(0) <= std::max<Wide>(4 * (2 * edgesInCell + 1) * cellsAt(cellBits), 256)) {
            cellBits = edgesInCell = 0;
        }
        if (cellsAt(cellBits) > mostStairs) {
            return std::nullopt;
        }
        const Wide firstCell = firstCode() >> cellBits;
        const ValueId row = rowsAt(context, x, Tensor::scalar(toReal(1, cellBits - input_.fraction)),
                                   Tensor::scalar(toReal(-firstCell, 0)));
        const auto column = [&](const auto& entryOf, const Typing& typing = {}) {
            std::vector<double> entries(static_cast<std::size_t>(cellsAt(cellBits)));
            for (int i = 0; i < sizeOf(entries); ++i) {
                entries[i] = entryOf(shiftLeft(firstCell + i, cellBits));
            }
            return readRows(context, row, std::move(entries), typing);
        };
        ValueId value = column([&](Wide start) { return levelAt(start); }, edgesInCell == 0 ? result : Typing());
        for (int n = 0; n < edgesInCell; ++n) {
            const auto edgeOf = [&](Wide start) { return edgeAfter(start, n, start + shiftLeft(1, cellBits) - 1); };
            const ValueId below = column([&](Wide start) { return toReal(edgeOf(start) - 1, input_.fraction); });
            const ValueId level = column([&](Wide start) { return levelAt(edgeOf(start)); });
            value = context.builder().apply(Op::IfGreater, {x, below, level, value},
                                            n + 1 == edgesInCell ? result : Typing());
        }
        return value;
    }

private:
    double levelAt(Wide code) const {
        const double x = toReal(std::clamp(code, input_.codes.low, input_.codes.high), input_.fraction);
        const double y = std::clamp(evaluate(activation_, x), -resolution_.reach, resolution_.reach);
        constexpr double largest = 0x1p40;
        if (!(std::abs(y) < largest)) {
            return HUGE_VAL;
        }
        const double steps = std::ldexp(double{static_cast<float>(y)}, resolution_.fraction);
        const bool isBetween = resolution_.tellsTies && steps != std::floor(steps);
        return std::ldexp(std::floor(steps) + (isBetween ? 0.5 : 0), -resolution_.fraction);
    }

    /// Swish and its like turn round within this interval. Elsewhere, equal levels have no other between them.
    bool mayTurn(Wide first, Wide last) const {
        constexpr double narrow = 0x1p-8;
        const double low = toReal(first, input_.fraction);
        const double high = toReal(last, input_.fraction);
        return low < -0.5 && high > -2 && high - low > narrow;
    }

    void findEdges(Wide first, Wide last) {
        const double from = levelAt(first);
        const double to = levelAt(last);
        isEndless_ = isEndless_ || std::isinf(from) || std::isinf(to) || sizeOf(edges_) > mostStairs;
        if (isEndless_ || (from == to && (last - first < 2 || !mayTurn(first, last)))) {
            return;
        }
        if (last - first == 1) {
            edges_.push_back(last);
            return;
        }
        findEdges(first, first + (last - first) / 2);
        findEdges(first + (last - first) / 2, last);
    }

    Wide firstCode() const { return edges_.empty() ? 0 : edges_.front() - 1; }
    Wide cellsAt(int bits) const { return edges_.empty() ? 1 : (edges_.back() >> bits) - (firstCode() >> bits) + 1; }

    int mostEdgesInCell(int bits) const {
        int most = 0;
        for (int i = 0, run = 0; i < sizeOf(edges_); ++i) {
            run = i > 0 && edges_[i] >> bits == edges_[i - 1] >> bits ? run + 1 : 1;
            most = std::max(most, run);
        }
        return most;
    }

    /// The edge that has n others between it and `start`, or `last` if that comes first.
    Wide edgeAfter(Wide start, int n, Wide last) const {
        const auto next = std::ranges::upper_bound(edges_, start);
        return edges_.end() - next > n ? std::min(next[n], last) : last;
    }

    const Activation& activation_;
    Resolution resolution_;
    Bounds input_;
    /// The codes whose level is not that of the code before, ascending.
    std::vector<Wide> edges_;
    /// The function is not finite everywhere, or has too many stairs.
    bool isEndless_ = false;
};

bool isShort(double number) {
    constexpr int mostBits = 14;
    return exactTypeOf(Tensor::scalar(number), mostBits).has_value();
}

/// Whether a staircase can stand in for the function, and does better than its usual lowering.
bool needsStaircase(const Activation& activation) {
    constexpr std::array others{Function::Linear,     Function::Relu,       Function::Prelu,     Function::Abs,
                                Function::Reciprocal, Function::HardShrink, Function::SoftShrink};
    if (activation.function == Function::Clamp) {
        return !isShort(activation.slope) || !isShort(activation.offset);
    }
    return !activation.spansAxes() && std::ranges::count(others, activation.function) == 0;
}

} // namespace

ValueId scaledKeepingTies(const LayerContext& context, ValueId input, double factor, int fraction) {
    constexpr int factorBits = 40;
    constexpr int guardBits = 8;
    ProgramBuilder& builder = context.builder();
    const ValueId product = builder.apply(Op::Multiply, {input, context.number(factor, factorBits)});
    const FixedType type = builder.typeOf(product);
    const int kept = std::max(builder.typeOf(input).fraction() - std::ilogb(factor), fraction) + guardBits;
    if (builder.isExact() || type.fraction() <= kept) {
        return product;
    }
    const int integer = std::max(type.integer, 1 - kept) + 1;
    return builder.apply(Op::Cast, {product},
                         Typing::given("value", {integer + kept, integer, type.isSigned, Rounding::Rnd}));
}

ValueId applyFunctionFor(const LayerContext& context, const Activation& activation, ValueId input, const Typing& result,
                         const std::optional<Resolution>& resolution) {
    ProgramBuilder& builder = context.builder();
    constexpr std::array ownKnobs{knobs::table, knobs::tableSize, knobs::tableForm};
    const bool isOffGrid = resolution
                               ? activation.spansAxes()
                               : context.traits().hasLearnedWidths() && context.traits().feedsQuantiser(context.id()) &&
                                     (activation.spansAxes() || needsStaircase(activation));
    if (isOffGrid && !builder.isExact() && !result.type()) {
        context.notice(fmt::format("the results of its {} lie on no grid when they reach a quantiser, so some may come "
                                   "out a step off the framework's; quantise them at once, as QUnaryFunctionLUT and "
                                   "QSoftmax do, or raise table_size",
                                   activation.name));
    }
    if (!resolution || builder.isExact() || result.type() || context.hasOwnSetting("param") ||
        std::ranges::any_of(ownKnobs, [&](const char* knob) { return context.isSet(knob); })) {
        return applyFunction(context, activation, input, result);
    }
    if (activation.function == Function::Relu && !isShort(activation.slope) && activation.threshold == 0 &&
        !activation.ceiling) {
        const ValueId below = scaledKeepingTies(context, input, activation.slope, resolution->fraction);
        return builder.apply(Op::IfGreater, {input, context.number(0), input, below}, result);
    }
    if (needsStaircase(activation)) {
        if (const auto value =
                Staircase(activation, *resolution, builder.boundsOf(input)).lower(context, input, result)) {
            return *value;
        }
        context.notice(fmt::format("a table that gave the framework's results for {} would be too large, so some may "
                                   "be one step off; quantise its input to fewer bits, or let its output saturate",
                                   activation.name));
    }
    return applyFunction(context, activation, input, result);
}

} // namespace lutra::lowering
