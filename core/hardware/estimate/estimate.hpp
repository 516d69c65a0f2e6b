#pragma once

#include "core/hardware/estimate/cost_basis.hpp"
#include "core/hardware/reports/report.hpp"
#include "core/hardware/schedule/schedule.hpp"

namespace lutra {

/// The totals that one stage of the vendor's flow is expected to report.
struct StageEstimate {
    Figures total;
    /// In cross-validation, four in five reported figures lay in this range.
    Figures low;
    Figures high;
    /// The number of the user's reports that have corrected it.
    int reports = 0;
    /// The totals that a report of this design gave, and that are thus no estimates.
    PerFigure<bool> isReported;
};

struct Machine;

struct LayerEstimate {
    /// An index into Model::layers.
    int layer = 0;
    /// As the HLS report would give them. The resources include the FIFOs that the layer reads.
    Figures figures;
    std::int64_t adders = 0;
};

struct Estimate {
    Target target;
    /// As the HLS report would give them, but with the latency of a simulation. Under the Verilog back end,
    /// as counted in the netlist. Budgets and searches go by these.
    StageEstimate hls;
    /// As Vivado would give them after logic synthesis.
    StageEstimate synthesis;
    /// One for each layer that takes hardware, in order. Resources add up to the totals; latencies do not where layers
    /// overlap in time.
    std::vector<LayerEstimate> layers;
    /// The layer that sets the II, or noLayer.
    LayerId limitingLayer = noLayer;
    /// Where the design lies outside what the calibration data cover.
    Notices notes;
    /// Of a streamed design: the latency that the HLS report would give, which takes the stages to overlap fully.
    std::optional<std::int64_t> reportLatency;
    /// Those of the netlist; under HLS, those of the adder graphs.
    std::int64_t adders = 0;
    /// Under the Verilog back end: the estimated delay of the slowest stage.
    std::optional<double> delayNs;
    /// It rests on adder graphs that a search may yet make smaller.
    bool isQuick = false;

    CostBasis basis() const { return {target.isVerilog(), isQuick}; }
    /// Null for a layer that takes no hardware.
    const Figures* findLayer(LayerId layer) const;
};

/// What an HLS tool makes of the Schedule.
Estimate estimate(const Model& model, const Plan& plan, const Schedule& schedule);
/// What the Verilog back end builds.
Estimate countedEstimate(const Machine& machine, const Target& target, GraphEffort effort);

/// What estimates rest on, for tooltips and printouts.
std::string_view estimateBasis(const Target& target = {});

/// What a part holds of a resource; 0 for latency and II.
std::int64_t capacityOf(const Part& part, Figure figure);
/// The share of the part, 1 being all of it; 0 if its capacity is not known.
double shareOf(const Figures& figures, const Part& part, Figure figure);
/// LUT share + DSP share. A part of unknown capacity counts as the default part.
double areaOf(const Figures& figures, const Part& part);

} // namespace lutra
