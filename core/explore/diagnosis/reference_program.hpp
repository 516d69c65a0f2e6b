#pragma once

#include "core/compile/program/plan.hpp"

namespace lutra {

struct Model;

/// The float Program that a Plan's layers are compared with: the model as its framework computes it. The hidden values
/// of a retrained design have nothing to do with the model's, so they are those of its own weights instead. The outputs
/// are always the model's.
Program referenceProgram(const Model& model, const Plan& plan);

} // namespace lutra
