#pragma once

#include "core/base/job.hpp"
#include "core/compile/program/plan.hpp"
#include "core/read/data/array.hpp"

namespace lutra {

struct CountedRun {
    /// As emulate gives them.
    std::vector<Array> outputs;
    /// By ValueId, how many numbers lay beyond the value's type. Constants have none.
    std::vector<std::uint64_t> overflows;
};

/// Emulates, and counts the overflows on the way. It takes little longer than emulate, and no more memory.
CountedRun emulateCounting(const Plan& plan, const std::vector<Array>& inputs, const Job& job = {});

} // namespace lutra
