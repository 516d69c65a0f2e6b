#pragma once

#include "core/base/job.hpp"
#include "core/compile/program/program.hpp"
#include "core/run/block/workspace.hpp"

namespace lutra {

/// A Program made ready to run on blocks of samples, in float or in fixed point.
struct Routine {
    /// The layer of a Task that reads an input or converts an output.
    static constexpr int noLayer = -1;

    struct Task {
        int layer = noLayer;
        Step step;
    };

    /// Run once in each Workspace.
    std::vector<Step> setUp;
    std::vector<Task> tasks;
    /// By ValueId, where the kept values are after the last task. A value inside a Scan has the rows of all steps.
    std::vector<Slot> slots;
    /// For each output of the Program, its rows as doubles.
    std::vector<Slot> outputs;
    /// The layers that have a node among the tasks, in order.
    std::vector<int> layers;
    std::size_t workspaceBytes = 0;
    int lanes = 0;

    Workspace makeWorkspace() const;
    void runBlock(Workspace& workspace, const Job& job = {}) const;
};

/// The lanes of the blocks in which to run so many samples: one, if spare lanes would take much memory.
int lanesFor(const Program& program, std::size_t samples);

/// The number of samples. Throws an Error unless the arrays suit the Program's inputs and each other.
std::size_t checkInputs(const Program& program, const std::vector<Array>& inputs);

/// Runs every block of the inputs. Gives one Float64 array an output, in the model file's layout.
std::vector<Array> runRoutine(const Routine& routine, const Program& program, const std::vector<Array>& inputs,
                              const Job& job);

} // namespace lutra
