#pragma once

#include "core/compile/program/plan.hpp"
#include "core/model/model.hpp"
#include "core/run/emulator/overflows.hpp"

/// Runs whose outputs are too large to keep. Their arrays are derived: see Array::derived.
namespace lutra {

/// Whether a run on so many samples is one.
bool hasLargeOutputs(const Model& model, std::size_t samples);

std::vector<Array> derivedFloatOutputs(const std::shared_ptr<const Program>& program, const std::vector<Array>& inputs);
std::vector<Array> derivedFixedOutputs(const std::shared_ptr<const Plan>& plan, const std::vector<Array>& inputs);
/// As emulateCounting.
CountedRun countedInPieces(const std::shared_ptr<const Plan>& plan, const std::vector<Array>& inputs, const Job& job);

} // namespace lutra
