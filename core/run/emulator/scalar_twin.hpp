#pragma once

#include "core/compile/program/plan.hpp"

#include <span>

namespace lutra {

/// The codes of every value of a Plan for one sample, by ValueId and in the Program's own layout.
using SampleCodes = std::vector<std::vector<Wide>>;

/// The meaning of a Plan, written to be obvious rather than fast. `inputs` holds one sample of each input, in the
/// model file's layout.
SampleCodes runScalarTwin(const Plan& plan, const std::vector<std::span<const double>>& inputs);

} // namespace lutra
