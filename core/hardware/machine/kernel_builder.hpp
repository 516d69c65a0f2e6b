#pragma once

#include "core/base/job.hpp"
#include "core/hardware/machine/kernel.hpp"
#include "core/hardware/netlist/slicing.hpp"
#include "core/hardware/schedule/schedule.hpp"

namespace lutra {

namespace folding {
struct KernelSite;
}

/// What the hardware around a Kernel grants it, and asks of it.
struct KernelTerms {
    /// Starts never lie closer together, which saves registers. The kernel's interval is at least this.
    int leastInterval = 1;
    /// The inputs can stay for up to an interval, so the kernel need not copy them. See Kernel::inputCycles.
    bool inputsStay = false;
    /// The outputs must stay for so many cycles from `done` on. The kernel's interval is at least this.
    int outputCycles = 1;
};

/// Makes the kernels of one design. Once they are too large together, it throws an Error that names a layer and the
/// settings that help.
class KernelBuilder {
public:
    KernelBuilder(const Model& model, const Plan& plan, const Schedule& schedule, GraphEffort effort, const Job& job);

    /// All nodes, started once for each sample. Its inputs and outputs are the Program's, in the Program's layout.
    Kernel whole();

    /// The arithmetic of a stage that is no fork. It has an input for each of the stage's inputs and an output for each
    /// of its outputs, with codes of the values' types. An output is one of `stage.trips` slices, unless said
    /// otherwise.
    ///
    /// | Kind       | It is started for | The input is                        |
    /// | Slices     | each trip         | a slice                             |
    /// | LineBuffer | each output pixel | the window's pixels, row-major      |
    /// | Resample   | each output pixel | that pixel, as the head gives it    |
    /// | Fold       | each input pixel  | that pixel                          |
    /// | Scan       | each step         | a step, or a whole initial state    |
    ///
    /// A Fold's outputs count only for the last pixel of a window. A Scan reads initial states only at its first step,
    /// and its last states are whole, and count only for the last step.
    Kernel ofStage(const Stage& stage, const KernelTerms& terms);

    /// A product of one position, and nodes that follow its rounds. It is started for each piece of the product's
    /// input, and the output of the last node counts only for the last piece.
    Kernel ofPieces(std::span<const Node> nodes, int pieces, const KernelTerms& terms);

private:
    std::shared_ptr<folding::KernelSite> site_;
};

/// What a window is to be padded with.
using netlisting::paddingCodeOf;

} // namespace lutra
