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

NodeLowering::NodeLowering(const Plan& plan, const Schedule& schedule, AdderEffort effort, Workshop& workshop)
    : plan_(plan), program_(plan.program), schedule_(schedule), effort_(effort), workshop_(workshop),
      bounds_(schedule.bounds ? schedule.bounds : std::make_shared<const ElementBounds>(plan)),
      numbers_(plan.values.size()) {}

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
    const FixedType& type = plan_.typeOf(node.output);
    Numbers numbers =
        std::visit(Overloaded{[&](const OneOf<Elementwise, Contract, MatMul, Reduce, Table, Gather> auto& primitive) {
                                  return exactOf(primitive, node);
                              },
                              [&](const OneOf<Move, Concat> auto&) { return copiesOf(node); },
                              [](const Scan&) -> Numbers { throw std::logic_error("a scan is not unrolled"); }},
                   node.primitive);
    castEach(node.output, numbers, [&](int) { return type; });
    for (int element = 0; element < sizeOf(numbers); ++element) {
        // What no output depends on may be any of its codes.
        if (const ElementBound bound = bounds_->at(node.output, element); !bound.isLive()) {
            numbers[element] = Deferred(Dyadic(bound.range.low, type.fraction()));
        }
    }
    numbers_[node.output] = std::move(numbers);
}

NodeLowering::Numbers NodeLowering::exactOf(const Elementwise& node, const Node& whole) {
    const bool mayUseDsps = !schedule_.distributedScalings.contains(whole.output);
    ElementReads reads(program_, whole);
    Numbers numbers(program_.sizeOf(whole.output));
    for (int element = 0; element < sizeOf(numbers); ++element) {
        if (workOn(whole.output, element)) {
            Numbers operands;
            for (const ElementPlace& place : reads.of(element)) {
                operands.push_back(at(place.value, place.element));
            }
            numbers[element] = combined(workshop_, node.op, operands, mayUseDsps);
        }
    }
    if (node.each) {
        castEach(whole.output, numbers, [&](int element) { return (*node.each)[element % node.each->size()]; });
    }
    return numbers;
}

NodeLowering::Numbers NodeLowering::exactOf(const Reduce& node, const Node& whole) {
    const FixedType& type = plan_.typeOf(node.accumulator);
    ElementReads reads(program_, whole);
    Numbers numbers(program_.sizeOf(whole.output));
    for (int element = 0; element < sizeOf(numbers); ++element) {
        if (!workOn(whole.output, element)) {
            continue;
        }
        Numbers cells;
        for (const ElementPlace& place : reads.of(element)) {
            cells.push_back(at(place.value, place.element));
        }
        if (node.op == Reduce::Op::Max || node.op == Reduce::Op::Min) {
            numbers[element] = extremeOf(workshop_, cells, node.op == Reduce::Op::Max).cast(workshop_, type);
        } else {
            const int divisor = node.op == Reduce::Op::Mean ? sizeOf(cells) : 1;
            numbers[element] = divided(workshop_, sumOfCells(cells, type), divisor, type.fraction());
        }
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
    for (int element = 0; element < program_.sizeOf(input); ++element) {
        workOn(node.output, element * columns);
        std::ranges::move(table.rowAt(workshop_, at(input, element)), std::back_inserter(numbers));
    }
    return numbers;
}

NodeLowering::Numbers NodeLowering::copiesOf(const Node& node) {
    ElementReads reads(program_, node);
    Numbers numbers(program_.sizeOf(node.output));
    for (int element = 0; element < sizeOf(numbers); ++element) {
        for (const ElementPlace& place : reads.of(element)) {
            numbers[element] = at(place.value, place.element);
        }
    }
    return numbers;
}

void NodeLowering::castEach(ValueId value, Numbers& numbers, const std::function<FixedType(int)>& typeOf) {
    for (int element = 0; element < sizeOf(numbers); ++element) {
        const FixedType type = typeOf(element);
        numbers[element] = workOn(value, element) && type.width > 0
                               ? numbers[element].rounded(workshop_, type.fraction(), type.rounding)
                               : Deferred();
    }
    for (int element = 0; element < sizeOf(numbers); ++element) {
        workOn(value, element);
        numbers[element] = numbers[element].fitted(workshop_, typeOf(element));
    }
}

bool NodeLowering::workOn(ValueId value, int element) {
    workshop_.job.throwIfStopped();
    workshop_.cells.source = {program_.values[value].layer, value, element};
    return bounds_->at(value, element).isLive();
}

Deferred NodeLowering::at(ValueId value, int element) const {
    return program_.isConstant(value) ? Deferred(Dyadic(plan_.codesOf(value)[element], plan_.typeOf(value).fraction()))
                                      : numbers_[value][element];
}

Signal NodeLowering::signalAt(ValueId value, int element) {
    Signal signal = at(value, element).built(workshop_);
    if (!program_.isConstant(value)) {
        numbers_[value][element] = Deferred(signal);
    }
    return signal;
}

} // namespace lutra::netlisting
