#include "core/hardware/netlist/node_lowering.hpp"

#include "core/base/number/cast.hpp"
#include "core/base/one_of.hpp"
#include "core/base/utility.hpp"
#include "core/compile/program/element_reads.hpp"
#include "core/hardware/netlist/number_arithmetic.hpp"
#include "core/hardware/netlist/table_reader.hpp"

#include <algorithm>
#include <stdexcept>

namespace lutra::netlisting {

using namespace primitives;

namespace {

Deferred combined(Workshop& workshop, Elementwise::Op op, const std::vector<Deferred>& x, bool mayUseDsps) {
    switch (op) {
        using enum Elementwise::Op;
    case Add:
    case Subtract:
        return added(workshop, x[0], x[1], op == Subtract);
    case Multiply:
        return multiplied(workshop, x[0], x[1], mayUseDsps);
    case Maximum:
    case Minimum:
        return extremeOf(workshop, x, op == Maximum);
    case IfGreater:
        return ifGreater(workshop, x[0], x[1], x[2], x[3]);
    case Cast:
    case Quantise:
        break;
    }
    return x[0];
}

/// Whether a sum rounds to the same as its terms do, if all but one of them are on the grid already.
bool ignoresSignAndParity(Rounding rounding) {
    return rounding == Rounding::Trn || rounding == Rounding::Rnd || rounding == Rounding::RndMinInf;
}

} // namespace

NodeLowering::NodeLowering(const Plan& plan, const Schedule& schedule, const ElementBounds& bounds, GraphEffort effort,
                           Workshop& workshop, const Slicing& slicing)
    : plan_(plan), program_(plan.program), schedule_(schedule),
      effort_(effort == GraphEffort::Full ? AdderEffort::Searched : AdderEffort::Greedy), workshop_(workshop),
      bounds_(bounds), slicing_(slicing), sequencer_(workshop.cells), numbers_(plan.values.size()) {}

NetPort NodeLowering::input(const Port& port) {
    NetPort result{port.value, plan_.typeOf(port.value)};
    numbers_[port.value].resize(program_.sizeOf(port.value));
    for (int i = 0; i < program_.sizeOf(port.value); ++i) {
        workOn(port.value, port.positionOf(i));
        result.elements.push_back(workshop_.cells.input(result.type.width));
        numbers_[port.value][port.positionOf(i)] =
            Deferred(Signal(result.elements.back(), result.type.fraction(), result.type.codes()));
    }
    return result;
}

NetPort NodeLowering::output(const Port& port) {
    NetPort result{port.value, plan_.typeOf(port.value)};
    for (int i = 0; i < program_.sizeOf(port.value); ++i) {
        workOn(port.value, port.positionOf(i));
        const Signal signal = signalAt(port.value, port.positionOf(i));
        result.elements.push_back(signal.row(result.type.fraction(), result.type.width));
    }
    return result;
}

void NodeLowering::lower(const Node& node) {
    conclude(
        node,
        std::visit(Overloaded{[&](const OneOf<Elementwise, Reduce, Table, Gather> auto& p) { return exactOf(p, node); },
                              [&](const OneOf<Contract, MatMul> auto&) { return accumulated(node, sumsOf(node)); },
                              [&](const OneOf<Move, Concat> auto&) { return copiesOf(node); },
                              [](const Scan&) -> Numbers { throw std::logic_error("a scan is not unrolled"); }},
                   node.primitive));
}

void NodeLowering::conclude(const Node& node, Numbers numbers) {
    castEach(node.output, numbers, [&](int) { return plan_.typeOf(node.output); });
    settle(node.output, std::move(numbers));
}

void NodeLowering::settle(ValueId value, Numbers numbers) {
    for (int lane = 0; lane < sizeOf(numbers); ++lane) {
        // What no output depends on may be any of its codes.
        if (!boundsOf(value)[lane].isLive()) {
            numbers[lane] = constantLane(value, lane, plan_.typeOf(value).fraction(),
                                         [&](int element) { return bounds_.at(value, element).range.low; });
        }
    }
    numbers_[value] = std::move(numbers);
}

NodeLowering::Numbers NodeLowering::exactOf(const Elementwise& node, const Node& whole) {
    const bool mayUseDsps = !schedule_.distributedScalings.contains(whole.output);
    ElementReads reads(program_, whole);
    Numbers numbers(lanesOf(whole.output));
    for (int lane = 0; lane < sizeOf(numbers); ++lane) {
        if (!workOn(whole.output, lane)) {
            continue;
        }
        Numbers operands;
        for (const ValueId value : node.operands) {
            const auto readBy = [&](int element) { return reads.of(element)[operands.size()].element; };
            operands.push_back(program_.isConstant(value)
                                   ? constantLane(whole.output, lane, plan_.typeOf(value).fraction(),
                                                  [&](int element) { return plan_.codesOf(value)[readBy(element)]; })
                                   : at(value, readBy(elementOf(whole.output, 0, lane))));
        }
        numbers[lane] = combined(workshop_, node.op, operands, mayUseDsps);
    }
    if (node.each) {
        castToOwnTypes(whole.output, numbers, *node.each);
    }
    return numbers;
}

void NodeLowering::castToOwnTypes(ValueId value, Numbers& numbers, const ElementTypes& types) {
    std::vector<FixedType> lastTypes;
    for (int lane = 0; lane < sizeOf(numbers); ++lane) {
        std::vector<FixedType> different;
        std::vector<int> keys;
        for (int turn = 0; turn < slicing_.turns; ++turn) {
            const FixedType& type = types[elementOf(value, turn, lane) % types.size()];
            keys.push_back(static_cast<int>(std::ranges::find(different, type) - different.begin()));
            if (keys.back() == sizeOf(different)) {
                different.push_back(type);
            }
        }
        lastTypes.push_back(different.size() == 1 ? different[0] : types.container());
        if (different.size() > 1 && workOn(value, lane)) {
            const Deferred x(numbers[lane].built(workshop_));
            numbers[lane] = byTurn(keys, [&](int key) {
                return different[key].width > 0 ? x.cast(workshop_, different[key]) : Deferred();
            });
        }
    }
    castEach(value, numbers, [&](int lane) { return lastTypes[lane]; });
}

NodeLowering::Numbers NodeLowering::exactOf(const Reduce& node, const Node& whole) {
    const FixedType& type = plan_.typeOf(node.accumulator);
    const int channels = program_.shapeOf(node.input).back();
    ElementReads reads(program_, whole);
    Numbers numbers(lanesOf(whole.output));
    for (int lane = 0; lane < sizeOf(numbers); ++lane) {
        if (!workOn(whole.output, lane)) {
            continue;
        }
        Numbers cells;
        if (gathered_ == &whole) {
            for (int cell = 0, count = cellCount(node.window); cell < count; ++cell) {
                cells.push_back(at(node.input, (lane / channels * count + cell) * channels + lane % channels));
            }
        } else {
            for (const ElementPlace& place : reads.of(lane)) {
                cells.push_back(at(place.value, place.element));
            }
        }
        if (node.op == Reduce::Op::Max || node.op == Reduce::Op::Min) {
            numbers[lane] = extremeOf(workshop_, cells, node.op == Reduce::Op::Max).cast(workshop_, type);
            continue;
        }
        std::vector<int> divisors(node.op == Reduce::Op::Mean ? slicing_.turns : 1, 1);
        for (int turn = 0; node.op == Reduce::Op::Mean && turn < slicing_.turns; ++turn) {
            divisors[turn] = sizeOf(reads.of(elementOf(whole.output, turn, lane)));
        }
        const Deferred sum = sumOfCells(cells, type);
        numbers[lane] =
            byTurn(divisors, [&](int divisor) { return divided(workshop_, sum, divisor, type.fraction()); });
    }
    return numbers;
}

Deferred NodeLowering::sumOfCells(const Numbers& cells, const FixedType& type) {
    const bool dropsBits =
        std::ranges::any_of(cells, [&](const Deferred& cell) { return cell.fraction() > type.fraction(); });
    if (dropsBits && type.overflow == Overflow::Wrap && !ignoresSignAndParity(type.rounding)) {
        Deferred sum;
        for (const Deferred& cell : cells) {
            sum = added(workshop_, sum, cell).cast(workshop_, type);
        }
        return sum;
    }
    SignalTerms terms;
    for (const Deferred& cell : cells) {
        terms.append(roundedTerm(workshop_, cell.built(workshop_), type.fraction(), type.rounding));
    }
    return Deferred::sumOf(workshop_, terms).fitted(workshop_, type);
}

NodeLowering::Numbers NodeLowering::exactOf(const Table& node, const Node& whole) {
    return rowsOf(whole, node.input, node.entries, node.index);
}

NodeLowering::Numbers NodeLowering::exactOf(const Gather& node, const Node& whole) {
    // Below zero all is row 0, so cutting toward zero is rounding down.
    return rowsOf(whole, node.input, node.rows, {.size = program_.shapeOf(node.rows)[0]});
}

NodeLowering::Numbers NodeLowering::rowsOf(const Node& node, ValueId input, ValueId rows, const TableIndex& index) {
    const FixedType& type = plan_.typeOf(node.output);
    std::vector<Wide> codes = plan_.codesOf(rows);
    for (Wide& code : codes) {
        code = castCode(code, plan_.typeOf(rows).fraction(), type);
    }
    const int columns = sizeOf(codes) / index.size;
    TableReader table(index, std::move(codes), type.fraction());
    Numbers numbers;
    for (int lane = 0; lane < lanesOf(input); ++lane) {
        workOn(node.output, lane * columns);
        const auto codeOf = [&](int element) { return plan_.codesOf(input)[element]; };
        const Deferred x = program_.isConstant(input)
                               ? constantLane(input, lane, plan_.typeOf(input).fraction(), codeOf)
                               : numbers_[input][lane];
        std::ranges::move(table.rowAt(workshop_, x), std::back_inserter(numbers));
    }
    return numbers;
}

NodeLowering::Numbers NodeLowering::copiesOf(const Node& node) {
    ElementReads reads(program_, node);
    Numbers numbers(lanesOf(node.output));
    for (int lane = 0; lane < sizeOf(numbers); ++lane) {
        for (const ElementPlace& place : reads.of(elementOf(node.output, 0, lane))) {
            numbers[lane] = at(place.value, place.element);
        }
    }
    return numbers;
}

void NodeLowering::castEach(ValueId value, Numbers& numbers, const std::function<FixedType(int)>& typeOf) {
    for (int lane = 0; lane < sizeOf(numbers); ++lane) {
        const FixedType type = typeOf(lane);
        numbers[lane] = workOn(value, lane) && type.width > 0
                            ? numbers[lane].rounded(workshop_, type.fraction(), type.rounding)
                            : Deferred();
    }
    for (int lane = 0; lane < sizeOf(numbers); ++lane) {
        workOn(value, lane);
        numbers[lane] = numbers[lane].fitted(workshop_, typeOf(lane));
    }
}

bool NodeLowering::workOn(ValueId value, int lane) {
    workshop_.job.throwIfStopped();
    workshop_.cells.source = {program_.values[value].layer, value, lane};
    return boundsOf(value)[lane].isLive();
}

Deferred NodeLowering::at(ValueId value, int element) const {
    return program_.isConstant(value) ? Deferred(Dyadic(plan_.codesOf(value)[element], plan_.typeOf(value).fraction()))
                                      : numbers_[value][slicing_.laneOf(element)];
}

Signal NodeLowering::signalAt(ValueId value, int element) {
    Signal signal = at(value, element).built(workshop_);
    if (!program_.isConstant(value)) {
        numbers_[value][slicing_.laneOf(element)] = Deferred(signal);
    }
    return signal;
}

int NodeLowering::positionsOf(const Node& node) const {
    return lanesOf(node.output) * slicing_.rounds / program_.shapeOf(node.output).back();
}

const std::vector<ElementBound>& NodeLowering::boundsOf(ValueId value) {
    const auto [found, isNew] = laneBounds_.try_emplace(value);
    if (isNew) {
        found->second = laneBoundsOf(program_, bounds_, slicing_, value);
    }
    return found->second;
}

Deferred NodeLowering::constantLane(ValueId value, int lane, int fraction, const std::function<Wide(int)>& codeOf) {
    std::vector<Wide> codes(slicing_.turns);
    for (int turn = 0; turn < slicing_.turns; ++turn) {
        codes[turn] = codeOf(elementOf(value, turn, lane));
    }
    return Deferred(sequencer_.cycling(codes, fraction, slicing_.feeds));
}

Deferred NodeLowering::byTurn(const std::vector<int>& keys, const std::function<Deferred(int)>& make) {
    const std::set<int> different(keys.begin(), keys.end());
    if (different.size() == 1) {
        return make(keys[0]);
    }
    std::vector<Signal> made;
    for (const int key : different) {
        made.push_back(make(key).built(workshop_));
    }
    std::vector<Wide> indices;
    for (const int key : keys) {
        indices.push_back(std::distance(different.begin(), different.find(key)));
    }
    const Signal index = sequencer_.cycling(indices, 0, slicing_.feeds);
    return Deferred(sequencer_.picked(index.row(0, ceilLog2(sizeOf(made))), made));
}

} // namespace lutra::netlisting
