#pragma once

#include "core/compile/program/plan.hpp"
#include "core/explore/diagnosis/fit.hpp"

namespace lutra {

/// The tables of activations that have evenly spaced cells. The others suit themselves to their inputs.
std::vector<const primitives::Table*> sizedTables(const Plan& plan);

/// Notes in `ranges` how fine one of those tables must be for these inputs.
void recordTable(Ranges& ranges, const Program& program, const primitives::Table& table, const Distribution& inputs);

/// Sets the size of each table in `ranges`, and its form where hls4ml's is too coarse, for values of this width.
Design withFittedTables(const Model& model, Design design, const Ranges& ranges, int width);

} // namespace lutra
