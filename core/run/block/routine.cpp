#include "core/run/block/routine.hpp"

#include "core/base/error.hpp"
#include "core/base/utility.hpp"

#include <algorithm>

namespace lutra {
namespace {

void writeSamples(const BlockValues& values, const Port& port, double* __restrict out) {
    for (int element = 0; element < values.rows; ++element) {
        const int row = port.positionOf(element);
#pragma GCC unroll 8
        for (int sample = 0; sample < values.samples; ++sample) {
            out[static_cast<std::size_t>(sample) * values.rows + element] = values.at(row, sample);
        }
    }
}

/// Long enough that handing out work and reporting progress cost nothing, short enough that threads finish together.
std::size_t blocksPerChunk(std::size_t blocks, const Job& job) {
    constexpr std::size_t chunksPerWorker = 64;
    constexpr std::size_t mostBlocks = 64;
    return std::clamp<std::size_t>(blocks / (chunksPerWorker * job.workers()), 1, mostBlocks);
}

} // namespace

Workspace Routine::makeWorkspace() const {
    Workspace workspace(workspaceBytes, lanes);
    for (const Step& step : setUp) {
        step(workspace);
    }
    return workspace;
}

void Routine::runBlock(Workspace& workspace, const Job& job) const {
    for (const Task& task : tasks) {
        job.throwIfStopped();
        task.step(workspace);
    }
}

int lanesFor(const Program& program, std::size_t samples) {
    // From here on, at least a quarter of the lanes are used, and vectors are much the faster.
    constexpr std::size_t enoughSamples = blockSamples / 4;
    constexpr std::int64_t fewElements = 1 << 16;
    std::int64_t elements = 0;
    for (const Value& value : program.values) {
        elements += value.constant ? 0 : elementCount(value.shape);
    }
    return samples < enoughSamples && elements > fewElements ? 1 : mostLanes();
}

std::size_t checkInputs(const Program& program, const std::vector<Array>& inputs) {
    if (inputs.size() != program.inputs.size()) {
        fail("the model needs one array for each of its {} inputs, but got {}", program.inputs.size(), inputs.size());
    }
    for (int input = 0; input < sizeOf(inputs); ++input) {
        const Port& port = program.inputs[input];
        if (inputs[input].sampleSize() != program.sizeOf(port.value)) {
            fail("input {} of the model takes samples of shape {}, but got {}", input + 1, toString(port.shape),
                 toString(inputs[input].sampleShape()));
        }
        if (inputs[input].samples() != inputs[0].samples()) {
            fail("input {} has {} samples, but input 1 has {}", input + 1, inputs[input].samples(),
                 inputs[0].samples());
        }
    }
    return inputs.empty() ? 0 : inputs[0].samples();
}

std::vector<Array> runRoutine(const Routine& routine, const Program& program, const std::vector<Array>& inputs,
                              const Job& job) {
    const std::size_t samples = checkInputs(program, inputs);
    std::vector<Array> outputs;
    std::vector<double*> targets;
    for (const Port& port : program.outputs) {
        // Left unset, so that the threads which fill the pages are also the first to touch them.
        const std::shared_ptr<double[]> values(new double[samples * program.sizeOf(port.value)]);
        targets.push_back(values.get());
        outputs.emplace_back(port.shape, samples, Array::Element::Float64, values);
    }

    const std::size_t blocks = blockCount(samples, routine.lanes);
    const std::size_t chunk = blocksPerChunk(blocks, job);
    std::vector<std::unique_ptr<Workspace>> workspaces(job.workers());
    parallelFor(ceilDivide(blocks, chunk), job, [&](std::size_t index, int worker) {
        if (!workspaces[worker]) {
            workspaces[worker] = std::make_unique<Workspace>(routine.makeWorkspace());
        }
        Workspace& workspace = *workspaces[worker];
        for (std::size_t block = index * chunk; block < std::min(blocks, (index + 1) * chunk); ++block) {
            workspace.select(inputs, block);
            routine.runBlock(workspace, job);
            for (int output = 0; output < sizeOf(outputs); ++output) {
                const BlockValues values = workspace.valuesAt(routine.outputs[output]);
                writeSamples(values, program.outputs[output], targets[output] + block * routine.lanes * values.rows);
            }
        }
    });
    return outputs;
}

} // namespace lutra
