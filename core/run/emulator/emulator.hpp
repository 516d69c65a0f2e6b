#pragma once

#include "core/base/job.hpp"
#include "core/compile/program/plan.hpp"
#include "core/read/data/array.hpp"

namespace lutra {

/// Runs a Plan bit for bit, on one array an input. Gives one Float64 array an output, in which a code of more than
/// 53 bits is rounded. Arrays are in the model file's layout.
std::vector<Array> emulate(const Plan& plan, const std::vector<Array>& inputs, const Job& job = {});

} // namespace lutra
