#include "core/hardware/stream/step_times.hpp"

#include "core/base/utility.hpp"

#include <algorithm>
#include <deque>

namespace lutra::streaming {
namespace {

Rhythm::Use useAt(const Rhythm::Pattern& pattern, std::int64_t step) {
    return pattern[step % std::ssize(pattern)];
}

std::vector<int> movingStepsOf(const Rhythm::Pattern& pattern, int steps) {
    std::vector<int> moving;
    for (int step = 0; step < steps; ++step) {
        if (useAt(pattern, step) == Rhythm::Use::Moves) {
            moving.push_back(step);
        }
    }
    return moving;
}

std::int64_t floorQuotient(std::int64_t dividend, std::int64_t divisor) {
    return dividend < 0 ? -ceilDivide(-dividend, divisor) : dividend / divisor;
}

} // namespace

StepTimes::StepTimes(const StreamNetwork& network) : network_(network), channels_(network.channels.size()) {
    for (const StreamUnit& unit : network.units) {
        const Rhythm& rhythm = units_.emplace_back(UnitState{rhythmOf(unit)}).rhythm;
        for (int index = 0; index < sizeOf(unit.inputs); ++index) {
            channels_[unit.inputs[index]].readingSteps = movingStepsOf(rhythm.inputs[index], unit.steps);
        }
        for (int index = 0; index < sizeOf(unit.outputs); ++index) {
            channels_[unit.outputs[index]].writingSteps = movingStepsOf(rhythm.outputs[index], unit.steps);
        }
    }
}

bool StepTimes::run(int samples) {
    layOut(samples);
    period_.reset();
    return sweep();
}

/// This is Bellman and Ford's method. Sweeps come to rest unless some circle of steps takes longer than its samples
/// may, and that shows as a circle among the causes. The last cycles that held are a good start for the next question.
bool StepTimes::sustains(std::int64_t period) {
    if (period_ != period) {
        layOut(1);
        period_ = period;
    }
    std::vector<std::int64_t> before = cycles_;
    std::ranges::fill(causes_, -1);
    while (sweep() && !(hasChanged_ && causesFormCircle())) {
        if (!hasChanged_) {
            return true;
        }
    }
    cycles_ = std::move(before);
    return false;
}

std::int64_t StepTimes::longestStayIn(int channel) const {
    const StreamChannel& ends = network_.channels[channel];
    const ChannelState& state = channels_[channel];
    std::int64_t longest = 0;
    for (int word = 0; word < ends.words; ++word) {
        longest = std::max(longest,
                           cycleOf(ends.to, state.readingSteps[word]) - cycleOf(ends.from, state.writingSteps[word]));
    }
    return longest + units_[ends.to].rhythm.hold;
}

void StepTimes::layOut(int samples) {
    samples_ = samples;
    std::int64_t nodes = 0;
    for (int unit = 0; unit < sizeOf(units_); ++unit) {
        units_[unit].firstNode = nodes;
        nodes += std::int64_t{network_.units[unit].steps} * samples;
    }
    cycles_.assign(nodes, 0);
    causes_.assign(nodes, -1);
}

bool StepTimes::sweep() {
    hasChanged_ = false;
    for (ChannelState& channel : channels_) {
        channel.written = channel.read = 0;
    }
    std::deque<int> awake;
    std::vector<char> isAwake(units_.size());
    const auto wake = [&](int unit) {
        if (isAwake[unit] == 0) {
            isAwake[unit] = 1;
            awake.push_back(unit);
        }
    };
    for (int unit = 0; unit < sizeOf(units_); ++unit) {
        units_[unit].nextStep = 0;
        wake(unit);
    }
    std::int64_t taken = 0;
    for (; !awake.empty(); awake.pop_front()) {
        const int index = awake.front();
        const StreamUnit& unit = network_.units[index];
        const std::int64_t takenBefore = taken;
        while (units_[index].nextStep < std::int64_t{unit.steps} * samples_ && takeStep(index)) {
            ++taken;
        }
        isAwake[index] = 0;
        if (taken > takenBefore) {
            std::ranges::for_each(unit.inputs, [&](int channel) { wake(network_.channels[channel].from); });
            std::ranges::for_each(unit.outputs, [&](int channel) { wake(network_.channels[channel].to); });
        }
    }
    return taken == std::ssize(cycles_);
}

bool StepTimes::takeStep(int unit) {
    const std::vector<int>& inputs = network_.units[unit].inputs;
    const std::vector<int>& outputs = network_.units[unit].outputs;
    const Rhythm& rhythm = units_[unit].rhythm;
    const std::int64_t step = units_[unit].nextStep;
    const std::int64_t node = units_[unit].firstNode + step;
    Bound bound{cycles_[node], causes_[node]};
    follow(bound, unit, step - 1, rhythm.interval);
    for (int index = 0; index < sizeOf(inputs); ++index) {
        const StreamChannel& channel = network_.channels[inputs[index]];
        const ChannelState& state = channels_[inputs[index]];
        // A word passes the memory of a FIFO, if it has one, and then a register.
        const int gap = units_[channel.from].rhythm.latency + (channel.depth > 1 ? 2 : 1);
        if (useAt(rhythm.inputs[index], step) != Rhythm::Use::None &&
            !follow(bound, channel.from, stepOfWord(channel.from, state.writingSteps, state.read), gap)) {
            return false;
        }
    }
    for (int index = 0; index < sizeOf(outputs); ++index) {
        const StreamChannel& channel = network_.channels[outputs[index]];
        const ChannelState& state = channels_[outputs[index]];
        // A register is free in the cycle in which it is read, and a place in a FIFO in the next.
        const int gap = units_[channel.to].rhythm.hold - (channel.hasFifo() ? 0 : 1);
        const std::int64_t oldest = state.written - std::max(channel.depth, 1);
        if (useAt(rhythm.outputs[index], step) != Rhythm::Use::None &&
            !follow(bound, channel.to, stepOfWord(channel.to, state.readingSteps, oldest), gap)) {
            return false;
        }
    }
    for (int index = 0; index < sizeOf(inputs); ++index) {
        channels_[inputs[index]].read += useAt(rhythm.inputs[index], step) == Rhythm::Use::Moves ? 1 : 0;
    }
    for (int index = 0; index < sizeOf(outputs); ++index) {
        channels_[outputs[index]].written += useAt(rhythm.outputs[index], step) == Rhythm::Use::Moves ? 1 : 0;
    }
    hasChanged_ = hasChanged_ || bound.cycle > cycles_[node];
    cycles_[node] = bound.cycle;
    causes_[node] = bound.cause;
    ++units_[unit].nextStep;
    return true;
}

bool StepTimes::follow(Bound& bound, int unit, std::int64_t step, int gap) const {
    if (step >= units_[unit].nextStep) {
        return false;
    }
    if (step < 0 && !period_) {
        return true;
    }
    const std::int64_t steps = network_.units[unit].steps;
    const std::int64_t samplesBack = step < 0 ? ceilDivide(-step, steps) : 0;
    const std::int64_t node = units_[unit].firstNode + step + samplesBack * steps;
    if (const std::int64_t cycle = cycles_[node] + gap - samplesBack * period_.value_or(0); cycle > bound.cycle) {
        bound = {cycle, node};
    }
    return true;
}

std::int64_t StepTimes::stepOfWord(int unit, const std::vector<int>& steps, std::int64_t word) const {
    const std::int64_t sample = floorQuotient(word, std::ssize(steps));
    return sample * network_.units[unit].steps + steps[word - sample * std::ssize(steps)];
}

bool StepTimes::causesFormCircle() const {
    std::vector<std::int64_t> reachedFrom(causes_.size(), -1);
    for (std::int64_t first = 0; first < std::ssize(causes_); ++first) {
        std::int64_t node = first;
        for (; node >= 0 && reachedFrom[node] < 0; node = causes_[node]) {
            reachedFrom[node] = first;
        }
        if (node >= 0 && reachedFrom[node] == first) {
            return true;
        }
    }
    return false;
}

} // namespace lutra::streaming
