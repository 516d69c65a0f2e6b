#include "core/compile/program/element_bounds.hpp"

#include "core/base/number/cast.hpp"
#include "core/base/one_of.hpp"
#include "core/base/utility.hpp"
#include "core/compile/program/bounds.hpp"
#include "core/compile/program/element_reads.hpp"
#include "core/compile/program/node_queries.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace lutra {

using namespace primitives;

namespace {

/// Bounded codes of some fraction, before a cast.
struct GridBound {
    ElementBound codes;
    int fraction = 0;

    /// The zero bits that the codes have at another fraction. Zero has any number of them.
    int zerosAt(int otherFraction) const {
        return codes.range == CodeRange() ? maxWidth : std::max(codes.zeroBits + otherFraction - fraction, 0);
    }
};

/// The multiples of 2^zeroBits in a range.
ElementBound multiplesIn(const CodeRange& range, int zeroBits) {
    const int bits = std::min(zeroBits, maxWidth);
    const CodeRange inner{-shiftLeft(-range.low >> bits, bits), shiftLeft(range.high >> bits, bits)};
    return inner.low >= inner.high ? boundOfCode(inner.high) : ElementBound{inner, bits};
}

GridBound afterCast(const GridBound& exact, const FixedType& type) {
    if (exact.codes.isConstant()) {
        return {boundOfCode(castCode(exact.codes.range.low, exact.fraction, type)), type.fraction()};
    }
    const BoundValue cast = lowering::castBounds({exact.codes.range, exact.fraction}, type);
    int zeros = exact.zerosAt(type.fraction());
    if (cast.mayOverflow && (type.overflow == Overflow::Sat || type.overflow == Overflow::SatSym)) {
        for (const Wide limit : {cast.range.low, cast.range.high}) {
            zeros = limit == 0 ? zeros : std::min(zeros, trailingZeros(limit));
        }
    }
    return {multiplesIn(cast.range, zeros), type.fraction()};
}

GridBound afterOperation(Elementwise::Op op, const std::vector<GridBound>& operands) {
    std::vector<lowering::Bounds> ranges;
    for (const GridBound& operand : operands) {
        ranges.push_back({operand.codes.range, operand.fraction});
    }
    const lowering::Bounds exact = lowering::elementwiseBounds(op, ranges);
    int zeros = maxWidth;
    for (const GridBound& operand : std::span(operands).subspan(op == Elementwise::Op::IfGreater ? 2 : 0)) {
        zeros = std::min(zeros, operand.zerosAt(exact.fraction));
    }
    if (op == Elementwise::Op::Multiply) {
        zeros = operands[0].codes.zeroBits + operands[1].codes.zeroBits;
    }
    return {multiplesIn(exact.codes, zeros), exact.fraction};
}

/// A sum of terms, each of which is rounded to one fraction.
struct BoundedSum {
    int fraction = 0;
    CodeRange range;
    int zeros = maxWidth;

    void add(const GridBound& term, Rounding down, Rounding up) {
        range.low += alignCode(term.codes.range.low, term.fraction, fraction, down);
        range.high += alignCode(term.codes.range.high, term.fraction, fraction, up);
        zeros = std::min(zeros, term.zerosAt(fraction));
    }
    GridBound total() const { return {multiplesIn(range, zeros), fraction}; }
};

} // namespace

/// Works out ranges and grids, from the inputs forward.
class ElementBounds::Prover {
public:
    Prover(ElementBounds& bounds, const Plan& plan) : all_(bounds), plan_(plan), program_(plan.program) {}

    void prove(std::span<const Node> nodes) {
        for (const Node& node : nodes) {
            std::visit(
                Overloaded{
                    [&](const Scan& scan) { proveScan(scan, node.output); },
                    [&](const OneOf<Elementwise, Contract, MatMul, Reduce, Table, Move, Concat, Gather> auto& p) {
                        proveElements(node, p);
                    }},
                node.primitive);
        }
    }

private:
    using Reads = std::span<const ElementPlace>;

    GridBound at(const ElementPlace& place) const {
        return {all_.at(place.value, place.element), plan_.typeOf(place.value).fraction()};
    }

    ElementBound castInto(ValueId value, const GridBound& exact) const {
        const ElementBound cast = afterCast(exact, plan_.typeOf(value)).codes;
        const CodeRange& proven = plan_.values[value].range;
        return multiplesIn({std::max(cast.range.low, proven.low), std::min(cast.range.high, proven.high)},
                           cast.zeroBits);
    }

    /// Notes the next element of an accumulator, and gives it.
    GridBound accumulated(ValueId accumulator, const GridBound& exact) {
        return {all_.bounds_[accumulator].emplace_back(castInto(accumulator, exact)),
                plan_.typeOf(accumulator).fraction()};
    }

    template <typename Kind>
    void proveElements(const Node& node, const Kind& primitive) {
        const Detail detail = detailOf(program_, node);
        if (detail == Detail::Whole) {
            return;
        }
        int count = program_.sizeOf(node.output);
        if (detail == Detail::Channels) {
            count = program_.shapeOf(node.output).back();
            joinPixels(factorsOf(program_, node)->left);
        }
        if (const ValueId accumulator = accumulatorOf(node); accumulator != noValue) {
            all_.bounds_[accumulator].clear();
        }
        ElementReads reads(program_, node, detail == Detail::Channels);
        std::vector<ElementBound> bounds;
        for (int element = 0; element < count; ++element) {
            bounds.push_back(castInto(node.output, exactOf(primitive, reads.of(element), element)));
        }
        all_.bounds_[node.output] = std::move(bounds);
    }

    /// Leaves one bound a channel, which holds for every pixel and for the padding.
    void joinPixels(ValueId value) {
        std::vector<ElementBound> channels = all_.channelsOf(value);
        for (ElementBound& channel : channels) {
            channel = joined(channel, {});
        }
        all_.bounds_[value] = std::move(channels);
    }

    GridBound exactOf(const Elementwise& node, Reads reads, int element) const {
        std::vector<GridBound> operands;
        for (const ElementPlace& read : reads) {
            operands.push_back(at(read));
        }
        const GridBound exact = afterOperation(node.op, operands);
        return node.each ? afterCast(exact, (*node.each)[element % node.each->size()]) : exact;
    }

    GridBound exactOf(const OneOf<Contract, MatMul> auto& node, Reads factors, int element) {
        const FixedType& type = plan_.typeOf(node.accumulator);
        BoundedSum sum{type.fraction()};
        if (node.bias != noValue) {
            sum.add(at({node.bias, element % program_.sizeOf(node.bias)}), type.rounding, type.rounding);
        }
        for (std::size_t i = 0; i < factors.size(); i += 2) {
            const GridBound a = at(factors[i]);
            const GridBound b = at(factors[i + 1]);
            const auto [x, y] = std::pair(a.codes.range, b.codes.range);
            const auto [low, high] = std::minmax({x.low * y.low, x.low * y.high, x.high * y.low, x.high * y.high});
            sum.add({{{low, high}, a.codes.zeroBits + b.codes.zeroBits}, a.fraction + b.fraction}, type.rounding,
                    type.rounding);
        }
        return accumulated(node.accumulator, sum.total());
    }

    GridBound exactOf(const Reduce& node, Reads cells, int /*element*/) {
        if (node.op == Reduce::Op::Max || node.op == Reduce::Op::Min) {
            const auto op = node.op == Reduce::Op::Max ? Elementwise::Op::Maximum : Elementwise::Op::Minimum;
            GridBound extreme = at(cells.front());
            for (const ElementPlace& cell : cells.subspan(1)) {
                extreme = afterOperation(op, {extreme, at(cell)});
            }
            return accumulated(node.accumulator, extreme);
        }
        // Which way a running sum rounds a cell can depend on the cells before it.
        BoundedSum sum{plan_.typeOf(node.accumulator).fraction()};
        for (const ElementPlace& cell : cells) {
            const GridBound term = at(cell);
            sum.add(term, Rounding::Trn, Rounding::Trn);
            sum.range.high += term.zerosAt(sum.fraction + 1) == 0 ? 1 : 0;
        }
        const GridBound total = accumulated(node.accumulator, sum.total());
        const int count = node.op == Reduce::Op::Mean ? sizeOf(cells) : 1;
        const int zeros = count == 1 << ceilLog2(count) ? total.zerosAt(total.fraction - ceilLog2(count)) : 0;
        return {multiplesIn({total.codes.range.low / count, total.codes.range.high / count}, zeros), total.fraction};
    }

    GridBound exactOf(const Table& node, Reads reads, int /*element*/) {
        const GridBound x = at(reads.front());
        const auto [first, last] =
            std::minmax({node.index.at(x.codes.range.low, x.fraction), node.index.at(x.codes.range.high, x.fraction)});
        return anyEntry(node.entries, first, last, 1);
    }

    GridBound exactOf(const Gather& node, Reads reads, int element) {
        constexpr FixedType integer{maxWidth, maxWidth, true, Rounding::TrnZero, Overflow::Sat};
        const Shape& shape = program_.shapeOf(node.rows);
        const GridBound x = at(reads.front());
        const auto positionOf = [&](Wide code) {
            const Wide row = std::clamp<Wide>(castCode(code, x.fraction, integer), 0, shape[0] - 1);
            return static_cast<int>(row) * shape[1] + element % shape[1];
        };
        return anyEntry(node.rows, positionOf(x.codes.range.low), positionOf(x.codes.range.high), shape[1]);
    }

    GridBound anyEntry(ValueId constant, int first, int last, int stride) {
        const auto [known, isNew] = entries_.try_emplace({constant, first, last}, all_.at(constant, first));
        for (int position = first; isNew && position <= last; position += stride) {
            known->second = joined(known->second, all_.at(constant, position));
        }
        return {known->second, plan_.typeOf(constant).fraction()};
    }

    GridBound exactOf(const OneOf<Move, Concat> auto& /*node*/, Reads reads, int /*element*/) const {
        return reads.empty() ? GridBound() : at(reads.front());
    }

    // The first pass starts from the Plan's ranges of the states, and so holds for every step. The second starts from
    // what the first has found.
    void proveScan(const Scan& scan, ValueId stacked) {
        all_.bounds_[scan.step] = all_.joinedEvery(scan.sequence, program_.sizeOf(scan.step));
        prove(scan.body);
        for (const Scan::State& state : scan.states) {
            std::vector<ElementBound> current;
            for (int i = 0; i < program_.sizeOf(state.current); ++i) {
                current.push_back(joined(all_.at(state.next, i),
                                         state.initial == noValue ? ElementBound() : all_.at(state.initial, i)));
            }
            all_.bounds_[state.current] = std::move(current);
        }
        prove(scan.body);
        for (const Scan::State& state : scan.states) {
            all_.bounds_[state.last] = all_.bounds_[state.next];
        }
        if (stacked != noValue) {
            all_.bounds_[stacked] = all_.bounds_[scan.emitted];
        }
    }

    ElementBounds& all_;
    const Plan& plan_;
    const Program& program_;
    /// What holds for a table's entries from one position to another.
    std::map<std::tuple<ValueId, int, int>, ElementBound> entries_;
};

ElementBound boundOfCode(Wide code) {
    return {{code, code}, code == 0 ? 0 : trailingZeros(code)};
}

ElementBound joined(const ElementBound& a, const ElementBound& b) {
    const int zeros = a.range == CodeRange()   ? b.zeroBits
                      : b.range == CodeRange() ? a.zeroBits
                                               : std::min(a.zeroBits, b.zeroBits);
    return {a.range.joined(b.range), zeros, a.isNeeded || b.isNeeded};
}

ElementBounds::ElementBounds(const Plan& plan) {
    for (ValueId value = 0; value < sizeOf(plan.values); ++value) {
        shapes_.push_back(plan.program.shapeOf(value));
        constants_.push_back(plan.values[value].codes);
        bounds_.push_back({multiplesIn(plan.values[value].range, 0)});
    }
    for (const Port& input : plan.program.inputs) {
        const int size = plan.program.sizeOf(input.value);
        bounds_[input.value].resize(size <= mostElements ? size : 1, bounds_[input.value].front());
    }
    Prover(*this, plan).prove(plan.program.nodes);
    markNeeds(plan);
}

ElementBounds::Detail ElementBounds::detailOf(const Program& program, const Node& node) {
    constexpr std::int64_t mostTerms = 1 << 20;
    const std::int64_t size = program.sizeOf(node.output);
    const std::optional<Factors> factors = factorsOf(program, node);
    const Window* window = slidingWindowOf(node);
    const int terms = factors ? factors->depth : window != nullptr ? cellCount(*window) : 1;
    if (size <= mostElements && size * terms <= mostTerms) {
        return Detail::Elements;
    }
    const std::int64_t channels = program.shapeOf(node.output).back();
    const bool repeats = factors && window != nullptr && !program.isConstant(factors->left) &&
                         (factors->bias == noValue || program.sizeOf(factors->bias) <= channels);
    return repeats && channels * terms <= mostTerms ? Detail::Channels : Detail::Whole;
}

ElementBound ElementBounds::at(ValueId value, int element) const {
    const std::vector<ElementBound>& bounds = bounds_[value];
    return constants_[value] ? boundOfCode((*constants_[value])[element]) : bounds[element % bounds.size()];
}

std::vector<ElementBound> ElementBounds::channelsOf(ValueId value) const {
    return joinedEvery(value, shapes_[value].empty() ? 1 : shapes_[value].back());
}

std::vector<ElementBound> ElementBounds::joinedEvery(ValueId value, int period) const {
    const int count = constants_[value] ? elementCount(shapes_[value]) : std::lcm(sizeOf(bounds_[value]), period);
    std::vector<ElementBound> result;
    for (int i = 0; i < count; ++i) {
        const ElementBound bound = at(value, i);
        if (i < period) {
            result.push_back(bound);
        } else if (ElementBound& soFar = result[i % period]; bound.isNeeded) {
            soFar = soFar.isNeeded ? joined(soFar, bound) : bound;
        }
    }
    return result;
}

} // namespace lutra
