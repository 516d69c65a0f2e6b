#include "core/hardware/estimate/simulated_latency.hpp"

#include <algorithm>

namespace lutra {
namespace {

/// When the first and the last word pass. Those between are taken to be evenly spaced.
struct Passage {
    double first = 0;
    double last = 0;
};

Passage passageAfter(const Passage& input, const CircuitStage& stage, const StepTime& time) {
    const auto [firstRead, lastRead] = stage.reading;
    const auto [firstWrite, lastWrite] = stage.writing;
    // The steps before the first read need not wait for it.
    const double start = std::max(input.first - firstRead * time.pace, 0.0);
    const double lastReadStart = std::max(input.last - (stage.wordsRead - 1), input.first);

    double first = start + firstWrite * time.pace;
    if (firstWrite >= firstRead) {
        const double share = std::min((firstWrite - firstRead + 1.0) / (lastRead - firstRead + 1.0), 1.0);
        const double needed = firstWrite == firstRead && firstRead < lastRead && stage.wordsRead == 1 ? 0 : share;
        first = std::max(first, input.first + needed * (lastReadStart - input.first) +
                                    std::max(firstWrite - lastRead, 0) * time.pace);
    }
    const double last = std::max(first + (lastWrite - firstWrite) * time.pace,
                                 lastReadStart + std::max(lastWrite - lastRead, 0) * time.pace);
    return {first + time.depth - (stage.wordsWritten - 1), last + time.depth};
}

} // namespace

double simulatedLatencyOf(const Circuit& circuit, const std::vector<StepTime>& times) {
    std::vector<Passage> outputs;
    double latency = 0;
    for (const CircuitStage& stage : circuit.stages) {
        Passage input;
        for (const int index : stage.inputs) {
            if (const CircuitLink& link = circuit.links[index]; link.from != noStage) {
                const Passage& before = outputs[link.from];
                input = {std::max(input.first, link.words > 1 ? before.first : before.last),
                         std::max(input.last, before.last)};
            }
        }
        outputs.push_back(passageAfter(input, stage, times[outputs.size()]));
        latency = std::max(latency, outputs.back().last);
    }
    return latency;
}

} // namespace lutra
