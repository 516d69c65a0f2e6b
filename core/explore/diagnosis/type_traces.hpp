#pragma once

#include "core/explore/diagnosis/tracer.hpp"

namespace lutra {

/// Every type that a knob sets, from the weights themselves and from what the tally saw of the other values.
std::vector<TypeTrace> typeTracesOf(const Plan& plan, const Tally& tally);

} // namespace lutra
