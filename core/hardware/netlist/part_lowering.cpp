#include "core/hardware/netlist/part_lowering.hpp"

#include "core/base/utility.hpp"
#include "core/compile/program/node_queries.hpp"
#include "core/hardware/netlist/number_arithmetic.hpp"
#include "core/hardware/schedule/slices.hpp"

#include <algorithm>

namespace lutra::netlisting {

using namespace primitives;

namespace {

bool takesExtreme(const Reduce& reduce) {
    return reduce.op == Reduce::Op::Max || reduce.op == Reduce::Op::Min;
}

FixedType runningTypeOfFold(const Plan& plan, const Reduce& reduce) {
    const BoundValue& sum = plan.values[reduce.accumulator];
    if (takesExtreme(reduce)) {
        return narrowestType(plan.values[reduce.input].range, plan.typeOf(reduce.input).fraction());
    }
    return sum.type.overflow == Overflow::Wrap ? sum.type
                                               : narrowestType(sum.exactRange.joined({}), sum.type.fraction());
}

/// The sums do without their bias, and without the bits that a wrapping accumulator drops.
FixedType runningTypeOfProduct(const Plan& plan, const Factors& factors, const BoundValue& sum) {
    DyadicRange range = DyadicRange::of(sum.exactRange, sum.type.fraction());
    if (factors.bias != noValue) {
        range = range + DyadicRange::of(plan.values[factors.bias].range, plan.typeOf(factors.bias).fraction())
                                .rounded(sum.type.fraction(), sum.type.rounding) *
                            Dyadic(-1, 0);
    }
    const int fraction =
        std::min(sum.type.fraction(), plan.typeOf(factors.left).fraction() + plan.typeOf(factors.right).fraction());
    const FixedType exact = narrowestType(range.codesAt(fraction).joined({}), fraction);
    const int keptBits = std::max(sum.type.integer + fraction, 1);
    return sum.type.overflow == Overflow::Wrap && keptBits < exact.width
               ? FixedType{keptBits, keptBits - fraction, sum.type.isSigned}
               : exact;
}

} // namespace

FixedType runningTypeOf(const Plan& plan, const Node& node) {
    const std::optional<Factors> factors = factorsOf(plan.program, node);
    return factors ? runningTypeOfProduct(plan, *factors, plan.values[accumulatorOf(node)])
                   : runningTypeOfFold(plan, std::get<Reduce>(node.primitive));
}

NetPort PartLowering::portIn(ValueId value, const FixedType& type, int lanes) {
    NetPort port{value, type};
    for (int lane = 0; lane < lanes; ++lane) {
        workshop_.cells.source = {workshop_.cells.source.layer, value, lane};
        port.elements.push_back(workshop_.cells.input(type.width));
    }
    return port;
}

NetPort PartLowering::portOut(ValueId value, const FixedType& type, const Numbers& numbers) {
    NetPort port{value, type};
    for (const Deferred& number : numbers) {
        workshop_.cells.source = {program_.values[value].layer, value, sizeOf(port.elements)};
        port.elements.push_back(number.built(workshop_).row(type.fraction(), type.width));
    }
    return port;
}

NodeLowering::Numbers PartLowering::numbersOf(const NetPort& port, std::span<const ElementBound> bounds) const {
    Numbers numbers;
    for (const NetRow& row : port.elements) {
        const ElementBound& bound = bounds[numbers.size() % bounds.size()];
        numbers.emplace_back(bound.isConstant()
                                 ? Signal(Dyadic(bound.range.low, port.type.fraction()))
                                 : Signal({row.begin() + bound.zeroBits, row.end()},
                                          port.type.fraction() - bound.zeroBits, bound.significantRange()));
    }
    return numbers;
}

NetPort PartLowering::sliceIn(ValueId value) {
    NetPort port = portIn(value, plan_.typeOf(value), lanesOf(value));
    settle(value, numbersOf(port, boundsOf(value)));
    return port;
}

NetPort PartLowering::sliceOut(ValueId value) {
    Numbers numbers;
    for (int lane = 0; lane < lanesOf(value); ++lane) {
        workOn(value, lane);
        numbers.emplace_back(signalAt(value, elementOf(value, 0, lane)));
    }
    return portOut(value, plan_.typeOf(value), numbers);
}

NetPort PartLowering::operandIn(const Node& node, int side) {
    const OperandView view(program_, node, side);
    NetPort port = portIn(view.value(), plan_.typeOf(view.value()), positionsOf(node) * view.width() / slicing_.pieces);
    gathered_ = &node;
    (side == 0 ? numbers_[view.value()] : gatheredRight_) =
        numbersOf(port, operandBoundsOf(plan_, bounds_, node, view.value(), slicing_));
    return port;
}

NetPort PartLowering::stepOfSums(const Node& node, int steps) {
    const bool isDistributed = schedule_.productOf(node.output).strategy == Strategy::Distributed;
    return portOut(accumulatorOf(node), runningTypeOf(plan_, node),
                   isDistributed ? sumsOfDigits(node, steps) : sumsOfMultipliers(node, steps));
}

// The graph gets the inputs' digits, the highest first. With its sign bit inverted a number has no negative digit, and
// is too large by a constant, which the first step takes off again.
NodeLowering::Numbers PartLowering::sumsOfDigits(const Node& node, int steps) {
    const Factors factors = *factorsOf(program_, node);
    Numbers& inputs = numbers_[program_.isConstant(factors.right) ? factors.left : factors.right];
    workshop_.cells.source = {node.layer, accumulatorOf(node)};
    std::vector<Signal> signals;
    shift_ = 1;
    for (const Deferred& input : inputs) {
        shift_ = std::max(shift_, ceilDivide(signals.emplace_back(input.built(workshop_)).width(), steps));
    }
    Numbers excesses;
    for (int index = 0; index < sizeOf(inputs); ++index) {
        const Signal& x = signals[index];
        NetRow bits = x.row(x.fraction(), steps * shift_);
        bits.back() = x.isSigned() ? ~bits.back() : bits.back();
        std::vector<Signal> digits;
        for (auto end = bits.end(); end != bits.begin(); end -= shift_) {
            digits.emplace_back(NetRow(end - shift_, end), x.fraction(), CodeRange{0, shiftLeft(1, shift_) - 1});
        }
        inputs[index] = Deferred(sequencer_.picked(sequencer_.bitsOf({1, steps}), digits));
        excesses.emplace_back(Dyadic(x.isSigned() ? -shiftLeft(1, shift_ - 1) : 0, x.fraction()));
    }
    Numbers sums = sumsOf(node);
    inputs = std::move(excesses);
    const Numbers corrections = sumsOf(node);
    for (int lane = 0; lane < sizeOf(sums); ++lane) {
        const Signal correction(corrections[lane].range().low);
        sums[lane] = added(workshop_, sums[lane],
                           Deferred(choose(workshop_.cells, sequencer_.isZero({1, steps}), correction, {},
                                           correction.range().joined({}))));
    }
    return sums;
}

std::array<NetPort, 3> PartLowering::stepOfFold(const Node& node) {
    const auto& reduce = std::get<Reduce>(node.primitive);
    const FixedType type = runningTypeOf(plan_, node);
    const FixedType& sum = plan_.typeOf(reduce.accumulator);
    const NetPort pixel = portIn(reduce.input, plan_.typeOf(reduce.input), pixelSizeOf(program_, reduce.input));
    const NetPort before = portIn(reduce.accumulator, type, sizeOf(pixel.elements));
    Numbers numbers = numbersOf(pixel, channelBoundsOf(plan_, bounds_, node, reduce.input));
    const NetBit isFirst = sequencer_.isZero({1, slicing_.feeds});
    for (int lane = 0; lane < sizeOf(numbers); ++lane) {
        workshop_.cells.source = {node.layer, reduce.accumulator, lane};
        const Signal x = numbers[lane].built(workshop_);
        const Signal soFar(before.elements[lane], type.fraction(), type.codes());
        if (takesExtreme(reduce)) {
            const NetBit wins =
                reduce.op == Reduce::Op::Max ? isLess(workshop_.cells, soFar, x) : isLess(workshop_.cells, x, soFar);
            numbers[lane] =
                Deferred(choose(workshop_.cells, workshop_.cells.any({isFirst, wins}), x, soFar, x.range()));
            continue;
        }
        const Deferred start(choose(workshop_.cells, isFirst, {}, soFar, soFar.range()));
        const Deferred term =
            needsCellOrder(plan_, reduce) ? Deferred(x) : Deferred(x).rounded(workshop_, sum.fraction(), sum.rounding);
        numbers[lane] = added(workshop_, start, term).rounded(workshop_, sum.fraction(), sum.rounding);
    }
    return {pixel, before, portOut(reduce.accumulator, type, numbers)};
}

NetPort PartLowering::finish(const Node& node) {
    const FixedType type = runningTypeOf(plan_, node);
    NetPort port = portIn(accumulatorOf(node), type, lanesOf(node.output));
    const ElementBound any{type.codes()};
    Numbers numbers = numbersOf(port, {&any, 1});
    if (const auto* reduce = std::get_if<Reduce>(&node.primitive)) {
        const FixedType& sum = plan_.typeOf(reduce->accumulator);
        for (int lane = 0; lane < sizeOf(numbers); ++lane) {
            workOn(node.output, lane);
            numbers[lane] = divided(workshop_, numbers[lane].cast(workshop_, sum),
                                    reduce->op == Reduce::Op::Mean ? cellCount(reduce->window) : 1, sum.fraction());
        }
    } else {
        numbers = accumulated(node, std::move(numbers));
    }
    conclude(node, std::move(numbers));
    return port;
}

NetPort PartLowering::carryIn(const Scan::State& state, int steps) {
    NetPort port = portIn(state.next, plan_.typeOf(state.next), lanesOf(state.next));
    Numbers numbers = numbersOf(port, boundsOf(state.next));
    for (int lane = 0; lane < sizeOf(numbers); ++lane) {
        workOn(state.current, lane);
        const Signal first = state.initial == noValue ? Signal() : signalAt(state.initial, lane);
        const Signal later = numbers[lane].built(workshop_);
        numbers[lane] = Deferred(
            choose(workshop_.cells, sequencer_.isZero({1, steps}), first, later, first.range().joined(later.range())));
    }
    settle(state.current, std::move(numbers));
    return port;
}

} // namespace lutra::netlisting
