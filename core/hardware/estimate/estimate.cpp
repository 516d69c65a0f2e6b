#include "core/hardware/estimate/estimate.hpp"

#include "core/base/one_of.hpp"
#include "core/base/utility.hpp"
#include "core/hardware/estimate/calibration.hpp"
#include "core/hardware/schedule/product_graphs.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace lutra {
namespace {

/// Keeps sums and ranges of absurd designs inside an int64.
constexpr double largestFigure = 1e15;
/// How far simulation has to lie above the report's latency to be worth a note.
constexpr double notableLatencyGap = 1.25;

std::int64_t whole(double figure) {
    return std::llround(std::min(figure, largestFigure));
}

void setRange(StageEstimate& stage, Figure figure, double spread) {
    // Spreads are measured on figure + 1, so that a count of 0 has one too.
    const double shifted = static_cast<double>(stage.total[figure]) + 1;
    stage.low[figure] = std::max<std::int64_t>(figure == Figure::Ii ? 1 : 0, whole(shifted / spread - 1));
    stage.high[figure] = whole(shifted * spread - 1);
}

ExactFigures spreadOf(const Circuit& circuit, std::int64_t ii, const Calibration& calibration) {
    ExactFigures spread = isDenseOnly(circuit) ? calibration.denseSpread : calibration.otherSpread;
    // Most dense networks have an II that is simply a reuse factor. Any other II is as uncertain as a convolution's.
    const std::vector<const circuit::Unit*> units = allUnits(circuit);
    const bool isReuseFactor = std::any_of(units.begin(), units.end(), [&](const circuit::Unit* unit) {
        const auto* product = std::get_if<circuit::Product>(&unit->work);
        return product != nullptr && product->reuse == ii;
    });
    const bool isAskedFor = std::ranges::all_of(
        circuit.stages, [](const CircuitStage& stage) { return stage.interval && stage.steps == 1; });
    if (isAskedFor) {
        spread.ii = calibration.denseSpread.ii;
    } else if (ii > 1 && !isReuseFactor) {
        spread.ii = std::max(spread.ii, calibration.otherSpread.ii);
    }
    return spread;
}

void addLayers(const Circuit& circuit, const CircuitCost& cost, Estimate& result) {
    std::map<LayerId, ExactFigures> layers;
    for (std::size_t stage = 0; stage < circuit.stages.size(); ++stage) {
        ExactFigures& layer = layers[circuit.stages[stage].layer];
        for (const Figure figure : resourceFigures) {
            layer[figure] += cost.stages[stage][figure] + cost.inputs[stage][figure];
        }
        layer.latency = std::max(layer.latency, cost.stages[stage].latency);
        layer.ii = std::max(layer.ii, cost.stages[stage].ii);
    }
    double slowest = 1;
    for (const auto& [id, exact] : layers) {
        LayerEstimate layer{.layer = id};
        for (const Figure figure : allFigures) {
            layer.figures[figure] = whole(exact[figure]);
        }
        for (const Figure figure : resourceFigures) {
            result.hls.total[figure] += layer.figures[figure];
        }
        if (layer.figures.ii > 1 && exact.ii > slowest) {
            slowest = exact.ii;
            result.limitingLayer = id;
        }
        result.layers.push_back(layer);
    }
}

Notices coverageNotes(const Circuit& circuit, const Extent& covered) {
    Notices notes;
    const Extent extent = extentOf(circuit);
    if (extent.shortestClockNs < covered.shortestClockNs || extent.longestClockNs > covered.longestClockNs) {
        notes.push_back(fmt::format(
            "The calibration covers clocks of {:g} to {:g} ns; at {:g} ns, latency and FF may lie outside their ranges",
            covered.shortestClockNs, covered.longestClockNs, circuit.target.clockNs));
    }
    if (extent.operandBits > covered.operandBits) {
        notes.push_back(
            fmt::format("The calibration covers operands of up to {:.0f} bits, and this design multiplies {:.0f}",
                        covered.operandBits, extent.operandBits));
    }
    if (extent.parallelTerms > covered.parallelTerms) {
        notes.push_back(fmt::format(
            "The calibration covers layers of up to {:.0f} parallel terms, and this design has one of {:.0f}, "
            "which may not synthesise; use Resource with a higher reuse factor",
            covered.parallelTerms, extent.parallelTerms));
    }
    if (circuit.target.part.family == DspFamily::Dsp58) {
        notes.emplace_back("The calibration has no Versal design; delays are those of UltraScale+");
    }
    return notes;
}

/// Whether no synthesised example of such a layer was published.
bool isUnseen(const Operation& operation) {
    using namespace layers;
    return std::visit(
        Overloaded{[](const Convolution& convolution) { return convolution.transposed; },
                   [](const OneOf<Attention, QuantisedAttention, layers::Lookup, TableSoftmax, Einsum, LayerNorm,
                                  Embedding, Interpolate> auto&) { return true; },
                   [](const OneOf<Input, Identity, Dense, SeparableConvolution, Affine, Pool, Reduction, Rearrange,
                                  Reindex, Merge, Concatenate, Recurrent> auto&) { return false; }},
        operation);
}

void noteUnseenLayers(const Model& model, Notices& notes) {
    std::vector<std::string> kinds;
    for (const Layer& layer : model.layers) {
        if (isUnseen(layer.operation) && std::find(kinds.begin(), kinds.end(), layer.kind) == kinds.end()) {
            kinds.push_back(layer.kind);
            notes.push_back(
                fmt::format("The calibration has no {} layer; {} is estimated from its parts", layer.kind, layer.name));
        }
    }
}

void countGraphAdders(const Schedule& schedule, Estimate& result) {
    bool hasGraphs = false;
    for (LayerEstimate& layer : result.layers) {
        for (const ProductSchedule& product : schedule.productsOf(layer.layer)) {
            if (product.graphs) {
                hasGraphs = true;
                // Where each position has a matrix of its own, the price is of all of them.
                layer.adders +=
                    product.graphs->price.adders * product.graphs->uses * product.parallel / product.positions;
            }
        }
        result.adders += layer.adders;
    }
    result.isQuick = schedule.isQuick;
    if (hasGraphs) {
        result.notes.emplace_back("The calibration has no distributed design; its adders are priced as those of a sum");
    }
}

} // namespace

const Figures* Estimate::findLayer(LayerId layer) const {
    const auto found = std::ranges::lower_bound(layers, layer, {}, &LayerEstimate::layer);
    return found == layers.end() || found->layer != layer ? nullptr : &found->figures;
}

Estimate estimate(const Circuit& circuit, const Calibration& calibration) {
    const CircuitCost cost = costOf(circuit, calibration.constants);
    Estimate result{.target = circuit.target, .notes = coverageNotes(circuit, calibration.covered)};
    addLayers(circuit, cost, result);
    if (circuit.flow == Flow::Stream) {
        result.reportLatency = whole(cost.total.latency);
    }
    result.hls.total.latency = whole(cost.simulatedLatency);
    result.hls.total.ii = whole(cost.total.ii);

    for (const Figure figure : allFigures) {
        result.synthesis.total[figure] =
            whole(static_cast<double>(result.hls.total[figure]) * calibration.synthesisRatio[figure]);
    }
    if (cost.simulatedLatency > notableLatencyGap * cost.total.latency + 2) {
        result.notes.push_back(fmt::format("The latency is that of a simulation. The HLS report takes streamed layers "
                                           "to overlap fully, and will give about {} cycles",
                                           whole(cost.total.latency)));
    }

    const ExactFigures spread = spreadOf(circuit, result.hls.total.ii, calibration);
    for (const Figure figure : allFigures) {
        setRange(result.hls, figure, spread[figure]);
        setRange(result.synthesis, figure, std::max(spread[figure], calibration.synthesisSpread[figure]));
    }
    return result;
}

Estimate estimate(const Model& model, const Plan& plan, const Schedule& schedule) {
    Estimate result = estimate(circuitOf(plan, schedule), builtInCalibration());
    countGraphAdders(schedule, result);
    noteUnseenLayers(model, result.notes);
    return result;
}

std::string_view estimateBasis(const Target& target) {
    if (target.isVerilog()) {
        return "Latency and II are exact. Resources are counted in the netlist that is exported, not synthesised. The "
               "delay of a stage is an estimate that allows for routing; nothing has been through Vivado.";
    }
    return "Estimated, not synthesised. The model is calibrated on published results for hls4ml's kernels, whose "
           "structure Lutra's follow; Lutra's own have not been through Vitis. In cross-validation, four in five "
           "reported figures lay within the range.";
}

std::int64_t capacityOf(const Part& part, Figure figure) {
    return Figures{.lut = part.lut, .ff = part.ff, .dsp = part.dsp, .bram18 = part.bram18}[figure];
}

double shareOf(const Figures& figures, const Part& part, Figure figure) {
    const std::int64_t capacity = capacityOf(part, figure);
    return capacity > 0 ? static_cast<double>(figures[figure]) / static_cast<double>(capacity) : 0;
}

double areaOf(const Figures& figures, const Part& part) {
    if (!part.hasCapacity()) {
        static const Part fallback = targetOf(Design{}).part;
        return areaOf(figures, fallback);
    }
    return shareOf(figures, part, Figure::Lut) + shareOf(figures, part, Figure::Dsp);
}

} // namespace lutra
