#include "core/hardware/estimate/circuit_cost.hpp"

#include "core/base/utility.hpp"
#include "core/hardware/estimate/unit_cost.hpp"

#include <algorithm>
#include <cmath>

namespace lutra {
namespace {

using namespace circuit;

/// Reports count the clock edges inside a path, which on average are half a cycle fewer than its length.
double edgesIn(double cycles) {
    return std::max(0.0, cycles - 0.5);
}

ExactFigures resourcesOf(const Cost& cost) {
    return {.lut = cost.lut, .ff = cost.ff, .dsp = cost.dsp, .bram18 = cost.bram18};
}

Cost fifoCost(const CircuitLink& link, const Fabric& fabric) {
    const CostConstants& c = fabric.constants();
    Cost cost{.lut = fabric.isVitis() ? c.vitisFifoLut : c.fifoLut, .ff = fabric.isVitis() ? c.vitisFifoFf : c.fifoFf};
    if (link.storage == Storage::BlockRam) {
        cost.bram18 = blockRams(link.bits, link.depth);
    }
    cost.lut += c.fifoLutPerBit * link.bits;
    if (cost.bram18 > 0 || fabric.isVitis()) {
        cost.ff += c.fifoFfPerBit * link.bits;
    }
    return cost;
}

/// Adds what a link takes to its reader's inputs, and its handshakes to the stages at its ends.
void addLink(const CircuitLink& link, const Fabric& fabric, std::vector<Cost>& stages, std::vector<Cost>& inputs) {
    if (link.to != noStage && link.from == noStage && fabric.flow() != Flow::Stream) {
        inputs[link.to].ff += link.bits * link.fifos;
    } else if (link.to != noStage && link.from != noStage && fabric.flow() != Flow::Pipeline) {
        inputs[link.to].addResources(fifoCost(link, fabric), link.fifos);
    }
    for (const int stage : {link.from, link.to}) {
        if (stage != noStage && fabric.flow() == Flow::Stream) {
            stages[stage].lut += fabric.constants().handshakeLut * link.fifos;
        }
    }
}

/// The steps of a stage follow one another at the schedule's interval, or else each when the one before is done.
double stepPaceOf(const CircuitStage& stage, const Cost& step) {
    return stage.interval ? *stage.interval : std::max(step.depth + step.span, step.interval);
}

Cost overAllSteps(const CircuitStage& stage, Cost cost) {
    if (stage.interval || stage.steps > 1) {
        const double pace = stepPaceOf(stage, cost);
        cost.depth += cost.span;
        cost.span = pace * (stage.steps - 1);
        cost.interval = pace * stage.steps;
    }
    return cost;
}

ExactFigures stageFigures(const CircuitStage& stage, const Cost& cost, const Fabric& fabric) {
    ExactFigures figures = resourcesOf(cost);
    figures.latency = edgesIn(cost.depth + cost.span);
    figures.ii = cost.interval;
    if (fabric.flow() != Flow::Pipeline) {
        figures.lut += fabric.constants().taskLut;
    }
    if (fabric.flow() == Flow::Stream && !(stage.interval && stage.steps == 1)) {
        // A function that loops finishes one sample before it starts the next.
        figures.latency =
            std::max(figures.latency, cost.interval - 1) + (cost.span > 0 ? fabric.constants().streamCycles : 0);
        figures.ii = std::max(figures.latency, cost.interval);
    }
    return figures;
}

/// The longest path through the stages, given the time that each adds.
template <typename Time>
double longestPath(const Circuit& circuit, const Time& timeOf) {
    std::vector<double> ends(circuit.stages.size());
    double longest = 0;
    for (int stage = 0; stage < sizeOf(circuit.stages); ++stage) {
        for (const int link : circuit.stages[stage].inputs) {
            const int from = circuit.links[link].from;
            ends[stage] = std::max(ends[stage], from == noStage ? 0 : ends[from]);
        }
        ends[stage] += timeOf(stage);
        longest = std::max(longest, ends[stage]);
    }
    return longest;
}

double reportedLatencyOf(const Circuit& circuit, const std::vector<Cost>& stages,
                         const std::vector<ExactFigures>& figures, const CostConstants& c) {
    switch (circuit.flow) {
    case Flow::Pipeline:
        return edgesIn(longestPath(circuit, [&](int stage) {
            return stages[stage].depth + c.callCycles * std::clamp(2 * stages[stage].depth - 1, 0.0, 1.0);
        }));
    case Flow::Dataflow:
        return longestPath(circuit, [&](int stage) { return figures[stage].latency + c.handoverCycles; });
    case Flow::Stream:
        break;
    }
    double slowest = 0;
    for (const ExactFigures& stage : figures) {
        slowest = std::max(slowest, stage.latency);
    }
    return slowest + longestPath(circuit, [&](int) { return c.handoverCycles; });
}

} // namespace

CircuitCost costOf(const Circuit& circuit, const CostConstants& constants) {
    const Fabric fabric(circuit, constants);
    CircuitCost cost{.total = {.ii = 1}};
    std::vector<Cost> stages;
    stages.reserve(circuit.stages.size());
    for (const CircuitStage& stage : circuit.stages) {
        const Cost step = unitsCost(stage.units, fabric);
        stages.push_back(overAllSteps(stage, step));
        cost.steps.push_back({stepPaceOf(stage, step), step.depth + step.span + constants.handoverCycles});
    }
    std::vector<Cost> inputs(stages.size());
    for (const CircuitLink& link : circuit.links) {
        addLink(link, fabric, stages, inputs);
    }
    for (std::size_t stage = 0; stage < stages.size(); ++stage) {
        cost.stages.push_back(stageFigures(circuit.stages[stage], stages[stage], fabric));
        cost.inputs.push_back(resourcesOf(inputs[stage]));
        cost.total.ii = std::max(cost.total.ii, cost.stages.back().ii);
        for (const Figure figure : resourceFigures) {
            cost.total[figure] += cost.stages.back()[figure] + cost.inputs.back()[figure];
        }
    }
    cost.total.latency = cost.simulatedLatency = reportedLatencyOf(circuit, stages, cost.stages, constants);
    if (circuit.isScheduled && circuit.flow == Flow::Stream) {
        cost.simulatedLatency = std::max(cost.total.latency, simulatedLatencyOf(circuit, cost.steps));
    }
    return cost;
}

} // namespace lutra
