#include "core/base/utility.hpp"
#include "core/compile/program/node_queries.hpp"
#include "core/hardware/netlist/node_lowering.hpp"
#include "core/hardware/netlist/number_arithmetic.hpp"

namespace lutra::netlisting {

/// Multiplier m of sum s at position p has the number (p * sums + s) * lanes + m. In step t of round r it works on the
/// term t * lanes + m of the output r * sums + s. The steps go on from one piece to the next.
struct NodeLowering::MultiplierArray {
    int positions = 1;
    int sums = 1;
    int lanes = 1;
    int steps = 1;
    int outputs = 1;
    /// Of the left factor: the channels of a pixel, and those that one output reads.
    int channels = 1;
    int groupChannels = 1;

    int size() const { return positions * sums * lanes; }
    int positionOf(int multiplier) const { return multiplier / lanes / sums; }

    /// Among what its position reads of one side.
    int indexOf(int side, int multiplier, int round, int step) const {
        const int term = step * lanes + multiplier % lanes;
        const int output = round * sums + multiplier / lanes % sums;
        const int group = output / (outputs / (channels / groupChannels));
        return side == 1 ? term * outputs + output
                         : term / groupChannels * channels + group * groupChannels + term % groupChannels;
    }
};

std::vector<Signal> NodeLowering::storedFactors(const Node& node, int side, const MultiplierArray& array) {
    const OperandView view(program_, node, side);
    const bool isShared = view.width() == program_.sizeOf(view.value());
    const int turns = isShared ? slicing_.rounds : slicing_.turns;
    const std::vector<Wide>& codes = plan_.codesOf(view.value());
    std::vector<std::vector<Wide>> lists(isShared ? array.sums * array.lanes : array.size());
    for (int multiplier = 0; multiplier < sizeOf(lists); ++multiplier) {
        for (int turn = 0; turn < slicing_.pieces * turns; ++turn) {
            const int position = turn % turns / slicing_.rounds * array.positions + array.positionOf(multiplier);
            const int firstStep = turn / turns * array.steps;
            for (int step = firstStep; step < firstStep + array.steps; ++step) {
                const int index = array.indexOf(side, multiplier, turn % slicing_.rounds, step);
                lists[multiplier].push_back(codes[view.elementOf(position, index)]);
            }
        }
    }
    return sequencer_.memoryOf(lists, plan_.typeOf(view.value()).fraction(), 1);
}

std::vector<Signal> NodeLowering::pickedFactors(const Node& node, int side, const MultiplierArray& array) {
    const OperandView view(program_, node, side);
    const auto operandAt = [&](int position, int index) {
        if (gathered_ == &node) {
            const Numbers& operand = side == 0 ? numbers_[view.value()] : gatheredRight_;
            return operand[position * view.width() + index].built(workshop_);
        }
        const int element = view.elementOf(position, index);
        return element < 0 ? Signal() : signalAt(view.value(), element);
    };
    // By position and first index, which decides all others.
    std::map<std::pair<int, int>, Signal> picks;
    std::vector<Signal> factors;
    for (int multiplier = 0; multiplier < array.size(); ++multiplier) {
        const int position = array.positionOf(multiplier);
        std::vector<Signal> byRound;
        for (int round = 0; round < slicing_.rounds; ++round) {
            const auto [pick, isNew] = picks.try_emplace({position, array.indexOf(side, multiplier, round, 0)});
            if (isNew) {
                std::vector<Signal> byStep;
                for (int step = 0; step < array.steps; ++step) {
                    byStep.push_back(operandAt(position, array.indexOf(side, multiplier, round, step)));
                }
                pick->second = sequencer_.picked(sequencer_.bitsOf({1, array.steps}), byStep);
            }
            byRound.push_back(pick->second);
        }
        factors.push_back(sequencer_.picked(sequencer_.bitsOf({slicing_.feeds, slicing_.rounds}), byRound));
    }
    return factors;
}

NodeLowering::Numbers NodeLowering::sumsOfMultipliers(const Node& node, int steps) {
    const ProductSchedule& product = schedule_.productOf(node.output);
    const Factors factors = *factorsOf(program_, node);
    const Shape& right = program_.shapeOf(factors.right);
    const MultiplierArray array{.positions = positionsOf(node),
                                .sums = product.outputs / slicing_.rounds,
                                .lanes = product.inputs / steps / slicing_.pieces,
                                .steps = steps,
                                .outputs = product.outputs,
                                .channels = program_.shapeOf(factors.left).back(),
                                .groupChannels = right[right.size() - 2]};
    const ValueId accumulator = accumulatorOf(node);
    workshop_.cells.source = {node.layer, accumulator};
    const auto factorsOfSide = [&](int side, ValueId value) {
        return program_.isConstant(value) ? storedFactors(node, side, array) : pickedFactors(node, side, array);
    };
    const std::vector<Signal> a = factorsOfSide(0, factors.left);
    const std::vector<Signal> b = factorsOfSide(1, factors.right);
    Numbers sums(array.positions * array.sums);
    for (int sum = 0; sum < sizeOf(sums); ++sum) {
        if (!workOn(node.output, sum)) {
            continue;
        }
        SignalTerms terms;
        for (int multiplier = sum * array.lanes; multiplier < (sum + 1) * array.lanes; ++multiplier) {
            terms.append(termOf(a[multiplier % a.size()], b[multiplier % b.size()], plan_.typeOf(accumulator),
                                product.isRolled()));
        }
        sums[sum] = Deferred::sumOf(workshop_, terms);
    }
    return sums;
}

} // namespace lutra::netlisting
