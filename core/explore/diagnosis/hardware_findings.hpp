#pragma once

#include "core/base/job.hpp"
#include "core/explore/diagnosis/findings.hpp"

namespace lutra {

struct Plan;

/// Notes on types that make the hardware larger than their bits suggest. They need no data.
std::vector<Finding> hardwareFindings(const Model& model, const Plan& plan, const Design& design, const Job& job = {});

} // namespace lutra
