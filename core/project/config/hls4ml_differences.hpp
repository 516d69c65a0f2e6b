#pragma once

#include "core/compile/program/plan.hpp"
#include "core/model/model.hpp"

namespace lutra {

/// Where hls4ml 1.3 refuses a design, or computes something else than Lutra does.
struct Hls4mlDifferences {
    Notices notices;
    /// Each is only a setting that hls4ml lacks, so Lutra can compute what hls4ml does.
    bool areEmulable = true;
};

Hls4mlDifferences hls4mlDifferences(const Model& model, const Design& design, const Plan& plan);

/// Whether the knob `match` holds the design to hls4ml's bits.
bool isHeldToHls4ml(const Design& design);
/// Throws an Error that names the differences if it does, and there are any.
void requireMatch(const Model& model, const Design& design, const Plan& plan);

} // namespace lutra
