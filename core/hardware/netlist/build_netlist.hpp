#pragma once

#include "core/base/job.hpp"
#include "core/hardware/netlist/netlist.hpp"
#include "core/hardware/schedule/schedule.hpp"

namespace lutra {

/// An operation is a product with a weight that is not zero, a cell under a pool's window, or any other element.
inline constexpr std::int64_t mostUnrolledOperations = 100'000;

/// Throws an Error that names the layer and the setting that helps, unless the design is fully unrolled and small
/// enough. It is quick, and needs only the outline of a Schedule.
void requireUnrolled(const Model& model, const Plan& plan, const Schedule& schedule);

/// The design as a circuit without registers. It starts with requireUnrolled, and needs only the outline of a Schedule,
/// since it poses its own adder problems: their constants hold the rounding of later casts.
Netlist lowerToNetlist(const Model& model, const Plan& plan, const Schedule& schedule, GraphEffort effort,
                       const Job& job = {});

/// Places the fewest registers that it finds for the target's clock, or for the shortest stages that its cycles allow.
/// The netlist has none yet.
Netlist pipelined(const Netlist& netlist, const Target& target, const Job& job = {});

/// Both steps.
Netlist buildNetlist(const Model& model, const Plan& plan, const Schedule& schedule, GraphEffort effort,
                     const Job& job = {});

} // namespace lutra
