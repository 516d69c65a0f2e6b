#pragma once

#include "core/compile/program/plan.hpp"
#include "core/model/model.hpp"

namespace lutra {

/// The model as its framework computes it, for the float reference: nothing is fused or approximated.
Program lowerExactly(const Model& model);

/// Lowers the model as the design says, with its weights if it has any, and settles every type, weight and table.
/// An anomaly score must be in the model already: see scoredModel.
/// Throws an Error that names the layer if the design cannot be built.
Plan compile(const Model& model, const Design& design);

} // namespace lutra
