#pragma once

#include "core/hardware/machine/kernel_tasks.hpp"

namespace lutra::folding {

/// What the kernels of one design share.
struct KernelSite {
    const Model& model;
    const Plan& plan;
    const Schedule& schedule;
    GraphEffort effort = GraphEffort::Full;
    Job job;
    std::shared_ptr<const ElementBounds> bounds;
    /// By layer, those that are built so far.
    std::vector<std::int64_t> operations;
};

/// Builds a task that is no loop, and lists the values that its inputs are.
Datapath datapathOf(KernelSite& site, const KernelOrder& order, const KernelTasks& all, const KernelTask& task,
                    LayerId layer, std::vector<ValueId>& reads);

} // namespace lutra::folding
