#include "core/hardware/estimate/circuit_cost.hpp"

#include "core/base/utility.hpp"
#include "core/hardware/estimate/unit_cost.hpp"

#include <algorithm>
#include <cmath>

namespace lutra {
namespace {

using namespace circuit;

/// A FIFO up to this size is a shift register, as is a shallow one of any width.
constexpr double largestShiftFifo = 512;

/// Reports count the clock edges inside a path, which on average are half a cycle fewer than its length.
double edgesIn(double cycles) {
    return std::max(0.0, cycles - 0.5);
}

ExactFigures resourcesOf(const Cost& cost) {
    return {.lut = cost.lut, .ff = cost.ff, .dsp = cost.dsp, .bram18 = cost.bram18};
}

Cost fifoCost(const Link& link, const Fabric& fabric) {
    const CostConstants& c = fabric.constants();
    Cost cost{.lut = fabric.isVitis() ? c.vitisFifoLut : c.fifoLut, .ff = fabric.isVitis() ? c.vitisFifoFf : c.fifoFf};
    if (link.depth > shiftRegisterWords && link.bits * link.depth > largestShiftFifo) {
        cost.bram18 = blockRams(link.bits, link.depth);
    }
    cost.lut += c.fifoLutPerBit * link.bits;
    if (cost.bram18 > 0 || fabric.isVitis()) {
        cost.ff += c.fifoFfPerBit * link.bits;
    }
    return cost;
}

/// Adds what a link takes to its consumer's inputs, and its handshakes to the blocks at its ends.
void addLink(const Link& link, const Fabric& fabric, std::vector<Cost>& blocks, std::vector<Cost>& inputs) {
    if (link.consumer != noTask && link.producer == noTask && fabric.flow() != Flow::Stream) {
        inputs[link.consumer].ff += link.bits * link.fifos;
    } else if (link.consumer != noTask && link.producer != noTask && fabric.flow() != Flow::Pipeline) {
        inputs[link.consumer].addResources(fifoCost(link, fabric), link.fifos);
    }
    for (const int block : {link.producer, link.consumer}) {
        if (block != noTask && fabric.flow() == Flow::Stream) {
            blocks[block].lut += fabric.constants().handshakeLut * link.fifos;
        }
    }
}

ExactFigures blockFigures(const Cost& cost, const Fabric& fabric) {
    ExactFigures figures = resourcesOf(cost);
    figures.latency = edgesIn(cost.depth + cost.span);
    figures.ii = cost.interval;
    if (fabric.flow() != Flow::Pipeline) {
        figures.lut += fabric.constants().taskLut;
    }
    if (fabric.flow() == Flow::Stream) {
        // A task finishes one sample before it starts the next.
        figures.latency =
            std::max(figures.latency, cost.interval - 1) + (cost.span > 0 ? fabric.constants().streamCycles : 0);
        figures.ii = std::max(figures.latency, cost.interval);
    }
    return figures;
}

/// The longest path through the blocks, given the time that each adds.
template <typename Time>
double longestPath(const Circuit& circuit, const Time& timeOf) {
    std::vector<double> ends(circuit.blocks.size());
    double longest = 0;
    auto link = circuit.links.begin();
    for (int block = 0; block < sizeOf(circuit.blocks); ++block) {
        for (; link != circuit.links.end() && link->consumer == block; ++link) {
            ends[block] = std::max(ends[block], link->producer == noTask ? 0 : ends[link->producer]);
        }
        ends[block] += timeOf(block);
        longest = std::max(longest, ends[block]);
    }
    return longest;
}

void addLatency(const Circuit& circuit, const std::vector<Cost>& blocks, const CostConstants& c, CircuitCost& cost) {
    const double handover = c.handoverCycles;
    if (circuit.flow == Flow::Pipeline) {
        cost.total.latency = edgesIn(longestPath(circuit, [&](int block) {
            return blocks[block].depth + c.callCycles * std::clamp(2 * blocks[block].depth - 1, 0.0, 1.0);
        }));
    } else if (circuit.flow == Flow::Dataflow) {
        cost.total.latency = longestPath(circuit, [&](int block) { return cost.blocks[block].latency + handover; });
    } else {
        double slowest = 0;
        double slowestDepth = 0;
        for (int block = 0; block < sizeOf(blocks); ++block) {
            if (cost.blocks[block].latency > slowest) {
                slowest = cost.blocks[block].latency;
                slowestDepth = blocks[block].depth;
            }
        }
        cost.total.latency = slowest + longestPath(circuit, [&](int) { return handover; });
        cost.simulatedLatency =
            slowest - slowestDepth + longestPath(circuit, [&](int block) { return blocks[block].depth + handover; });
    }
    cost.simulatedLatency = std::max(cost.simulatedLatency, cost.total.latency);
}

} // namespace

CircuitCost costOf(const Circuit& circuit, const CostConstants& constants) {
    const Fabric fabric(circuit, constants);
    std::vector<Cost> blocks;
    blocks.reserve(circuit.blocks.size());
    for (const Block& block : circuit.blocks) {
        blocks.push_back(unitsCost(block.units, fabric));
    }
    std::vector<Cost> inputs(blocks.size());
    for (const Link& link : circuit.links) {
        addLink(link, fabric, blocks, inputs);
    }

    CircuitCost cost{.total = {.ii = 1}};
    for (std::size_t block = 0; block < blocks.size(); ++block) {
        cost.blocks.push_back(blockFigures(blocks[block], fabric));
        cost.inputs.push_back(resourcesOf(inputs[block]));
        cost.total.ii = std::max(cost.total.ii, cost.blocks.back().ii);
        for (const Figure figure : resourceFigures) {
            cost.total[figure] += cost.blocks.back()[figure] + cost.inputs.back()[figure];
        }
    }
    addLatency(circuit, blocks, constants, cost);
    return cost;
}

} // namespace lutra
