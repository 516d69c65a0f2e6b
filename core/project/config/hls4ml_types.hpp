#pragma once

#include "core/compile/program/plan.hpp"

/// Types that only hls4ml needs, and that make it give Lutra's bits.
namespace lutra {

/// hls4ml's name for the type of a stable softmax's gaps, between each score and the highest.
inline constexpr const char* hls4mlGapVariable = "inp_norm";

/// The type with which those gaps saturate, as they do in Lutra. Nothing unless this softmax has the stable form.
/// `prefix` is that of its knobs.
std::optional<FixedType> hls4mlGapType(const Plan& plan, int layer, const std::string& prefix);

/// Whether a node's sum may saturate. hls4ml would then saturate after every term, and Lutra once.
bool sumMaySaturate(const Plan& plan, const Node& node);
/// For such a node, an accumulator that holds every sum, if its result saturates first and so hides the change.
std::optional<FixedType> hls4mlAccumulatorType(const Plan& plan, const Node& node);

} // namespace lutra
