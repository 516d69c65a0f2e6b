#pragma once

#include "core/hardware/estimate/estimate.hpp"

namespace lutra {

/// One of the user's reports, beside the estimate of the design that it was made from.
struct Comparison {
    /// Names the design or the file.
    std::string label;
    ReportStage stage = ReportStage::Hls;
    /// The uncorrected totals for that stage.
    Figures estimated;
    ReportedFigures reported;
    /// Reports of HLS designs say nothing of Verilog ones, nor the other way round.
    bool isOfVerilog = false;
};

/// `estimate` is uncorrected.
Comparison compare(std::string label, const Estimate& estimate, const Report& report);

/// Scales an uncorrected estimate by how far the reports lay from theirs. Reports of similar designs count most, and a
/// design that has a report of its own gets that report's figures. Of equal ones, the last counts. Only reports of
/// the same kind of back end are heeded.
Estimate corrected(Estimate estimate, const std::vector<Comparison>& all);

} // namespace lutra
