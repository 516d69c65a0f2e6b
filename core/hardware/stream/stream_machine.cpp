#include "core/hardware/stream/stream_machine.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/hardware/stream/network_builder.hpp"
#include "core/hardware/stream/stream_count.hpp"
#include "core/hardware/stream/stream_timing.hpp"

#include <algorithm>

namespace lutra {
namespace {

/// A layer's setting is for the deepest FIFOs that it reads. Returns what it has made shallower.
Notices applyGivenDepths(const Model& model, const Schedule& schedule, StreamNetwork& network) {
    const std::map<LayerId, int> deepest = deepestFifosOf(network);
    for (StreamChannel& channel : network.channels) {
        const LayerId layer = network.units[channel.to].layer;
        const EffectiveSetting* setting = schedule.findSetting(layer, knobs::fifoDepth);
        if (setting != nullptr && channel.hasFifo() && channel.depth == deepest.at(layer)) {
            channel.depth = std::get<int>(setting->value);
        }
    }
    Notices shallower;
    for (const auto& [layer, depth] : deepestFifosOf(network)) {
        if (depth < deepest.at(layer)) {
            shallower.push_back(
                fmt::format("{} needs {} for the full rate", model.layers[layer].name, deepest.at(layer)));
        }
    }
    return shallower;
}

} // namespace

Machine buildStreamMachine(const Model& model, const Plan& plan, const Schedule& schedule, GraphEffort effort,
                           const Job& job) {
    constexpr double kernelShare = 0.9;
    StreamNetwork network = streaming::buildNetwork(model, plan, schedule, effort, job.part(0, kernelShare));
    streaming::shrinkFifos(network, job);
    const Notices shallower = applyGivenDepths(model, schedule, network);
    const std::optional<streaming::StreamTiming> timing = streaming::timingOf(network);
    if (!timing) {
        fail("the design would deadlock with the FIFOs that it was given: {}. Raise {}, or set it to auto",
             firstFewOf(shallower), knobs::fifoDepth);
    }
    network.timedSamples = timing->samples;
    Machine machine{
        .latency = timing->latency, .interval = timing->interval, .count = streaming::countNetwork(network)};
    for (int index = 0; index < sizeOf(network.units); ++index) {
        const StreamUnit& unit = network.units[index];
        if (unit.layer != noLayer) {
            machine.count.layers[unit.layer].latency += std::max<std::int64_t>(timing->lags[index], 0);
        }
        if (const Kernel* kernel = unit.kernel()) {
            machine.longestStageNs = std::max(machine.longestStageNs, longestStageOf(*kernel));
        }
    }
    for (const auto& [layer, depth] : deepestFifosOf(network)) {
        if (schedule.findSetting(layer, knobs::fifoDepth) == nullptr) {
            machine.settings.push_back({.layer = layer, .knob = knobs::fifoDepth, .value = depth, .automatic = true});
        }
    }
    machine.form = std::make_shared<const StreamNetwork>(std::move(network));
    return machine;
}

} // namespace lutra
