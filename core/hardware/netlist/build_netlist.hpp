#pragma once

#include "core/base/job.hpp"
#include "core/hardware/netlist/netlist.hpp"
#include "core/hardware/schedule/schedule.hpp"

namespace lutra {

/// A fully unrolled design as a circuit without registers. It needs only the outline of a Schedule, since it poses its
/// own adder problems: their constants hold the rounding of later casts. Throws an Error at once if it is too large.
Netlist lowerToNetlist(const Model& model, const Plan& plan, const Schedule& schedule, GraphEffort effort,
                       const Job& job = {});

/// Places the fewest registers that it finds for the target's clock, or for the shortest stages that its cycles allow.
/// The netlist has none yet.
Netlist pipelined(const Netlist& netlist, const Target& target, const Job& job = {});

/// Both steps.
Netlist buildNetlist(const Model& model, const Plan& plan, const Schedule& schedule, GraphEffort effort,
                     const Job& job = {});

} // namespace lutra
