#pragma once

#include "core/base/job.hpp"
#include "core/compile/program/program.hpp"
#include "core/read/data/array.hpp"

namespace lutra {

/// Runs a Program in double precision, on one array an input. Gives one Float64 array an output.
/// Arrays are in the model file's layout.
std::vector<Array> runFloat(const Program& program, const std::vector<Array>& inputs, const Job& job = {});

} // namespace lutra
