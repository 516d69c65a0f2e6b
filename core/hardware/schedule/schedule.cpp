#include "core/hardware/schedule/schedule.hpp"

#include "core/base/utility.hpp"
#include "core/hardware/schedule/fifo_depths.hpp"
#include "core/hardware/schedule/products.hpp"

#include <algorithm>

namespace lutra {
namespace {

constexpr int mostReuseNotices = 6;

std::vector<Task> tasksOf(const Program& program) {
    std::vector<Task> tasks;
    for (int index = 0; index < sizeOf(program.nodes); ++index) {
        const int layer = program.nodes[index].layer;
        if (tasks.empty() || tasks.back().layer != layer) {
            tasks.push_back({.layer = layer, .firstNode = index});
        }
        tasks.back().endNode = index + 1;
    }
    return tasks;
}

Channel channelOf(const Plan& plan, ValueId value, int producer, int consumer) {
    const Shape& shape = plan.program.shapeOf(value);
    const int elements = shape.empty() ? 1 : shape.back();
    const std::int64_t bits = std::int64_t{elements} * plan.typeOf(value).width;
    return {.value = value,
            .producer = producer,
            .consumer = consumer,
            .wordElements = elements,
            .wordBits = static_cast<int>(std::min<std::int64_t>(bits, std::numeric_limits<int>::max())),
            .words = plan.program.sizeOf(value) / elements};
}

std::vector<Channel> channelsOf(const Plan& plan, const std::vector<Task>& tasks) {
    const Program& program = plan.program;
    std::vector<Channel> channels;
    std::vector<int> producers(program.values.size(), noTask);
    std::vector<int> lastReaders(program.values.size(), noTask);
    for (int task = 0; task < sizeOf(tasks); ++task) {
        for (int index = tasks[task].firstNode; index < tasks[task].endNode; ++index) {
            for (const ValueId value : inputsOf(program.nodes[index])) {
                if (!program.isConstant(value) && producers[value] != task && lastReaders[value] != task) {
                    lastReaders[value] = task;
                    channels.push_back(channelOf(plan, value, producers[value], task));
                }
            }
            for (const ValueId value : outputsOf(program.nodes[index])) {
                producers[value] = task;
            }
        }
    }
    for (int port = 0; port < sizeOf(program.outputs); ++port) {
        const ValueId value = program.outputs[port].value;
        channels.push_back(channelOf(plan, value, producers[value], noTask));
        channels.back().outputPort = port;
    }
    return channels;
}

void summariseMoves(Notices& moves) {
    if (sizeOf(moves) > mostReuseNotices) {
        const int others = sizeOf(moves) - (mostReuseNotices - 1);
        moves.resize(mostReuseNotices - 1);
        moves.push_back(fmt::format("{} more reuse factors moved to the nearest legal one", others));
    }
}

} // namespace

Target targetOf(const Design& design) {
    const std::string partName = toString(design.resolve(knobs::part).value);
    return {.part = findPart(partName).value_or(Part{.name = partName, .family = dspFamilyOf(partName)}),
            .clockNs = std::get<double>(design.resolve(knobs::clock).value),
            .tool = toString(design.resolve(knobs::tool).value) == "vivado" ? HlsTool::Vivado : HlsTool::Vitis,
            .io = toString(design.resolve(knobs::ioType).value) == "stream" ? IoType::Stream : IoType::Parallel};
}

const ProductSchedule& Schedule::productOf(ValueId output) const {
    const auto found =
        std::find_if(products.begin(), products.end(), [&](const auto& p) { return p.output == output; });
    if (found == products.end()) {
        throw std::logic_error("the value is not the output of a Contract or a MatMul");
    }
    return *found;
}

const EffectiveSetting* Schedule::findSetting(int layer, std::string_view knob) const {
    const auto found = std::find_if(settings.begin(), settings.end(), [&](const auto& setting) {
        return setting.layer == layer && setting.knob == knob;
    });
    return found == settings.end() ? nullptr : &*found;
}

Schedule schedule(const Model& model, const Plan& plan, const Design& design) {
    Schedule result{.target = targetOf(design), .tasks = tasksOf(plan.program)};
    for (const Task& task : result.tasks) {
        const Notices moves = scheduleProducts(model, plan.program, design, task, result);
        result.notices.insert(result.notices.end(), moves.begin(), moves.end());
    }
    summariseMoves(result.notices);
    if (!result.target.part.hasCapacity()) {
        result.notices.push_back(
            fmt::format("The size of the part {} is not known, so no shares are given; add it to {}",
                        result.target.part.name, userPartsFile().string()));
    }
    result.channels = channelsOf(plan, result.tasks);
    sizeChannels(plan, result);
    return result;
}

} // namespace lutra
