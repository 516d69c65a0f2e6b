#pragma once

#include "core/hardware/stream/rhythm.hpp"

namespace lutra::streaming {

/// The cycle of each step of each unit, while the inputs are always valid and the outputs always ready.
///
/// A step comes as soon as the step before, the writers of its words and the readers that make its room allow. So the
/// cycles are longest paths in a graph of steps, and no clock has to be simulated. It follows the network's depths as
/// they change.
class StepTimes {
public:
    explicit StepTimes(const StreamNetwork& network);

    /// Times a burst that starts in cycle 0. False if it deadlocks.
    bool run(int samples);
    /// Whether the network can take a sample every `period` cycles for ever. If so, the cycles are of one such sample.
    bool sustains(std::int64_t period);

    /// Steps are counted through all samples.
    std::int64_t cycleOf(int unit, std::int64_t step) const { return cycles_[units_[unit].firstNode + step]; }
    /// The most cycles from the claim of a place in a FIFO until it is free again, in the first sample.
    std::int64_t longestStayIn(int channel) const;

private:
    struct UnitState {
        Rhythm rhythm;
        std::int64_t firstNode = 0;
        std::int64_t nextStep = 0;
    };
    struct ChannelState {
        /// By word of a sample, the steps that move it.
        std::vector<int> writingSteps;
        std::vector<int> readingSteps;
        std::int64_t written = 0;
        std::int64_t read = 0;
    };
    /// The earliest cycle of a step as far as it is known, and the node that holds it back.
    struct Bound {
        std::int64_t cycle = 0;
        std::int64_t cause = -1;
    };

    void layOut(int samples);
    /// Raises each step to its bound, once. False if some step is never reached.
    bool sweep();
    bool takeStep(int unit);
    /// False if the earlier step has not been reached yet.
    bool follow(Bound& bound, int unit, std::int64_t step, int gap) const;
    std::int64_t stepOfWord(int unit, const std::vector<int>& steps, std::int64_t word) const;
    bool causesFormCircle() const;

    const StreamNetwork& network_;
    std::vector<UnitState> units_;
    std::vector<ChannelState> channels_;
    int samples_ = 0;
    /// Given if the samples before the first are like it, and each so much earlier.
    std::optional<std::int64_t> period_;
    /// By node, which is one step of one unit.
    std::vector<std::int64_t> cycles_;
    std::vector<std::int64_t> causes_;
    bool hasChanged_ = false;
};

} // namespace lutra::streaming
