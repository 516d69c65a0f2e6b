#include "core/run/emulator/overflows.hpp"

#include "core/base/number/cast.hpp"
#include "core/base/utility.hpp"
#include "core/read/data/array_bounds.hpp"
#include "core/run/emulator/fixed_routine.hpp"

#include <algorithm>
#include <atomic>

namespace lutra {
namespace {

/// The overflows that a survey has seen in this block. It then starts from zero again.
std::uint64_t takeOverflows(const Workspace& workspace, const Slot& tally) {
    std::uint64_t overflows = 0;
    withLanes(laneOf(tally), workspace.at(tally), [&]<typename T>(T* lanes) {
        T* seen = lanes + passes::Survey::Seen * workspace.lanes;
        T* safe = lanes + passes::Survey::Safe * workspace.lanes;
        for (int sample = 0; sample < workspace.samples; ++sample) {
            overflows += static_cast<std::uint64_t>(seen[sample] - safe[sample]);
        }
        std::fill_n(seen, workspace.lanes, 0);
        std::fill_n(safe, workspace.lanes, 0);
    });
    return overflows;
}

std::uint64_t inputOverflows(const Array& input, const FixedType& type, const Job& job) {
    constexpr std::size_t chunkValues = 1 << 14;
    const auto size = static_cast<std::size_t>(input.sampleSize());
    const std::size_t chunk = std::max<std::size_t>(chunkValues / size, 1);
    const auto overflows = [&type, lowest = type.lowest(), highest = type.highest()](double x) {
        if (x >= lowest && x <= highest) {
            return false;
        }
        const Wide code = roundReal(x, type.fraction(), type.rounding);
        return code < type.minCode() || code > type.maxCode();
    };
    std::atomic<std::uint64_t> count = 0;
    std::vector<std::vector<double>> buffers(job.workers());
    parallelFor(ceilDivide(input.samples(), chunk), job, [&](std::size_t index, int worker) {
        const std::size_t samples = std::min(chunk, input.samples() - index * chunk);
        if (isSurelyWithin(input.slice(index * chunk, samples), type.lowest(), type.highest())) {
            return;
        }
        buffers[worker].resize(samples * size);
        input.read(index * chunk, samples, buffers[worker].data());
        count += std::ranges::count_if(buffers[worker], overflows);
    });
    return count;
}

} // namespace

CountedRun emulateCounting(const Plan& plan, const std::vector<Array>& inputs, const Job& job) {
    std::vector<SurveySlot> tallies;
    const int lanes = lanesFor(plan.program, checkInputs(plan.program, inputs));
    Routine routine = makeFixedRoutine(plan, {.lanes = lanes}, &tallies);
    std::vector<std::atomic<std::uint64_t>> counts(plan.values.size());
    const Step gather = [&](Workspace& workspace) {
        for (const SurveySlot& tally : tallies) {
            if (const std::uint64_t overflows = takeOverflows(workspace, tally.slot); overflows > 0) {
                counts[tally.value] += overflows;
            }
        }
    };
    routine.tasks.push_back({.step = gather});
    CountedRun run{runRoutine(routine, plan.program, inputs, job)};
    run.overflows.assign(counts.begin(), counts.end());
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        const ValueId port = plan.program.inputs[i].value;
        run.overflows[port] = inputOverflows(inputs[i], plan.typeOf(port), job.quiet());
    }
    return run;
}

} // namespace lutra
