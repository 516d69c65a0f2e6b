#pragma once

#include "core/hardware/schedule/schedule.hpp"

/// How large a design is for the Verilog back end, which spells out every operation.
namespace lutra {

inline constexpr std::int64_t mostOperations = 100'000;

/// Of a node that is unrolled: its products with weights that are not zero, the cells under its windows, or else the
/// elements that it computes.
std::int64_t operationsOf(const Plan& plan, const Node& node);
/// Of a design that is unrolled, by LayerId, with one step of each Scan. The elements of inputs count too.
std::vector<std::int64_t> operationsByLayer(const Plan& plan);
bool isSmallEnoughToUnroll(const Plan& plan);

/// Whether nothing takes turns, so that the design is one pipeline that takes a sample in every cycle.
bool isUnrolled(const Program& program, const Schedule& schedule);

/// Throws an Error that names the layer with the most, and the settings that help, if there are too many in all.
void requireFewOperations(const Model& model, const std::vector<std::int64_t>& byLayer);

} // namespace lutra
