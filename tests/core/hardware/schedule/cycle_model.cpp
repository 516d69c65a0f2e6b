#include "tests/core/hardware/schedule/cycle_model.hpp"

#include "core/base/utility.hpp"
#include "core/hardware/schedule/loops.hpp"

#include <algorithm>

namespace lutra::testing {
namespace {

/// For each cycle of a stage that never waits, the links on which it moves a word.
using Timetable = std::vector<std::vector<int>>;

Timetable timetableOf(const Program& program, const Schedule& schedule, const Stage& stage, PipelineShape shape) {
    const std::vector<StepTraffic> steps = trafficOf(program, stage);
    const auto reading = static_cast<int>(std::ranges::count(steps, true, &StepTraffic::reads));
    Timetable table((stage.steps - 1) * shape.pace + shape.depth);
    for (int step = 0; step < stage.steps; ++step) {
        for (const int link : stage.links()) {
            const bool isInput = std::ranges::count(stage.inputs, link) > 0;
            const int words = schedule.links[link].words / (isInput ? reading : stage.trips);
            for (int word = 0; word < words && (isInput ? steps.at(step).reads : steps.at(step).writes); ++word) {
                table.at(step * shape.pace + (isInput ? word : shape.depth - 1 - word)).push_back(link);
            }
        }
    }
    return table;
}

} // namespace

std::optional<int> cyclesOfOneSample(const Program& program, const Schedule& schedule,
                                     const std::vector<PipelineShape>& shapes) {
    std::vector<Timetable> tables;
    for (const Stage& stage : schedule.stages) {
        tables.push_back(timetableOf(program, schedule, stage, shapes[tables.size()]));
    }
    std::vector<int> clocks(tables.size());
    std::vector<int> filled(schedule.links.size());
    for (int cycle = 0;; ++cycle) {
        const std::vector<int> before = filled;
        bool isBusy = false;
        bool hasMoved = false;
        for (int stage = 0; stage < sizeOf(tables); ++stage) {
            if (clocks[stage] == sizeOf(tables[stage])) {
                continue;
            }
            isBusy = true;
            const std::vector<int>& due = tables[stage][clocks[stage]];
            if (std::ranges::all_of(due, [&](int index) {
                    const Link& link = schedule.links[index];
                    return !link.joinsStages() || (link.to == stage ? before[index] > 0 : before[index] < link.depth);
                })) {
                for (const int index : due) {
                    filled[index] += schedule.links[index].to == stage ? -1 : 1;
                }
                ++clocks[stage];
                hasMoved = true;
            }
        }
        if (!hasMoved) {
            return isBusy ? std::nullopt : std::optional(cycle);
        }
    }
}

} // namespace lutra::testing
