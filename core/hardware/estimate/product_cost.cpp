#include "core/hardware/estimate/product_cost.hpp"

#include <algorithm>
#include <cmath>

namespace lutra {
namespace {

using circuit::Product;

/// The bits of a table that one LUT holds.
constexpr double lutTableBits = 64;

double weightCount(const Product& product) {
    return static_cast<double>(product.inputs) * product.outputs;
}

/// Most adders of a tree are near its leaves, where a sum is hardly wider than a product.
double termBits(const Product& product) {
    return std::min(product.accumulatorBits, product.inputBits + product.weightBits);
}

/// Rounding and saturating `terms` products on their way into the sums.
Cost termCasts(const Product& product, double terms, const Fabric& fabric) {
    const CostConstants& c = fabric.constants();
    if (product.saturatesTerms) {
        return {.depth = fabric.logicCycles(c.saturatingAdderDelay),
                .lut = terms * c.saturatingTermLutPerBit * product.accumulatorBits,
                .ff = terms * c.saturatingTermFfPerBit * product.accumulatorBits};
    }
    return product.roundsTerms ? Cost{.depth = fabric.logicCycles(c.castDelay), .lut = terms * c.roundLut} : Cost{};
}

/// The share of a tree's adder bits that are registered. Logic that fits into one cycle has no registers inside it.
double registeredShare(double depth, const Cost& adder, const CostConstants& c) {
    return std::clamp(2 * depth - 1, 0.0, 1.0) / (1 + std::pow(c.treeFfKnee / adder.depth, c.treeFfExponent));
}

/// A tool's report counts adders of two inputs, so a carry chain of three is priced as two of its width.
Cost distributedCost(const Product& product, const Fabric& fabric) {
    const CostConstants& c = fabric.constants();
    const AdderPrice& graph = *product.adders;
    const auto adders = static_cast<double>(graph.adders);
    const double bits =
        std::min<double>(2.0 * static_cast<double>(graph.luts) / std::max(adders, 1.0), product.accumulatorBits);
    const Cost adder = fabric.adder(bits);
    Cost cost = termCasts(product, product.roundedTerms, fabric);
    cost.addResources(adder, adders);
    cost.depth += adder.depth * graph.depth * std::log2(3.0);
    cost.ff += c.treeFfPerBit * adders * bits * registeredShare(cost.depth, adder, c);
    return cost;
}

/// Every term has its own adder, and only multipliers are shared.
Cost unrolledCost(const Product& product, const Fabric& fabric) {
    const CostConstants& c = fabric.constants();
    const double terms = product.constants ? product.constants->nonZero : weightCount(product);

    const WeightStatistics variables{.nonZero = terms, .hardByWidth = {{product.weightBits, terms}}};
    Cost cost = fabric.constantProducts(product.inputBits, product.constants ? *product.constants : variables,
                                        product.multipliers);

    // Pruning is uneven, and the longest sum sets the depth.
    const double longestSum = std::min<double>(product.inputs, 3 * terms / product.outputs);
    const Cost casts = termCasts(product, terms, fabric);
    const Cost adder = fabric.adder(termBits(product));
    cost.addResources(casts);
    cost.addResources(adder, terms);
    // Saturating additions cannot be reordered into a tree.
    cost.depth +=
        product.saturatesTerms ? casts.depth * longestSum : casts.depth + adder.depth * std::log2(longestSum + 1);
    const double pipelined = registeredShare(cost.depth, adder, c);
    const double adderBits =
        terms * termBits(product) + (product.constants ? product.constants->shiftAdds * product.inputBits : 0);
    cost.ff += c.treeFfPerBit * adderBits * pipelined * (product.reuse > 1 ? c.sharedTreeFf : 1);
    cost.depth += cost.interval - 1;
    // In hls4ml the reuse factor is only a limit: a product that is done sooner takes its next input sooner.
    cost.interval = std::clamp<double>(cost.depth + 0.5, 1, product.reuse);
    return cost;
}

/// A loop over the reuse factor reads one row of weights a cycle.
Cost rolledCost(const Product& product, const Fabric& fabric) {
    const CostConstants& c = fabric.constants();
    const double multipliers = product.multipliers;
    const Cost multiplier = fabric.multiplier(product.inputBits, product.weightBits);
    const double levels = std::log2(std::max(1.0, multipliers / product.outputs) + 1);
    Cost cost = termCasts(product, multipliers, fabric);
    // The loop adds into its sums every cycle, so no adder may take longer than that.
    cost.depth +=
        product.reuse + c.loopCycles + multiplier.depth + levels * std::min(fabric.adder(termBits(product)).depth, 1.0);
    cost.interval = product.reuse;
    cost.addResources(multiplier, multipliers);
    if (product.storage == Storage::BlockRam) {
        cost.bram18 += blockRams(multipliers * product.weightBits, product.reuse);
    } else if (product.storage == Storage::Logic) {
        cost.lut += weightCount(product) * product.weightBits / lutTableBits;
    }

    cost.lut += multipliers * c.storedTermLutPerBit * termBits(product) + product.outputs * c.heldOutputLut +
                product.inputs * (product.window ? c.windowInputLut : c.heldInputLut);
    if (product.reuse > product.inputs) {
        const double choices = std::exp2(std::ceil(std::log2(product.outputs)));
        cost.lut += multipliers * choices * product.accumulatorBits * c.sumChoiceLutPerBit;
    }
    cost.ff += multipliers * c.storedTermFfPerBit * termBits(product) +
               c.heldOutputFfPerBit * product.outputs * product.accumulatorBits;
    if (!product.window && (fabric.flow() == Flow::Stream || product.reuse <= product.inputs)) {
        cost.ff += c.heldInputFfPerBit * product.inputs * product.inputBits;
    }
    return cost;
}

/// The cycles from one pixel to the next. In hls4ml, only an unrolled product under Vivado HLS overlaps them.
double cyclesPerPixel(const Product& product, const Cost& matrix, const Fabric& fabric) {
    if (product.reuse > 1) {
        return matrix.depth + fabric.constants().windowCycles;
    }
    return fabric.isVitis() ? std::max(2.0, matrix.depth + fabric.constants().vitisWindowCycles) : 1;
}

double paceOf(const Product& product, const circuit::Unit& unit, const Cost& matrix, const Fabric& fabric) {
    if (unit.loop && unit.loop->interval) {
        return *unit.loop->interval;
    }
    if (product.window) {
        return cyclesPerPixel(product, matrix, fabric);
    }
    return unit.loop && unit.passes > 1 ? matrix.depth : matrix.interval;
}

} // namespace

Cost productCost(const Product& product, const circuit::Unit& unit, const Fabric& fabric) {
    const int passes = unit.passes;
    const CostConstants& c = fabric.constants();
    const Cost matrix = product.adders       ? distributedCost(product, fabric)
                        : product.isRolled() ? rolledCost(product, fabric)
                                             : unrolledCost(product, fabric);
    const double pace = paceOf(product, unit, matrix, fabric);

    Cost cost{.depth = matrix.depth, .interval = pace * passes, .span = pace * (passes - 1)};
    cost.addResources(matrix, product.copies);
    if (product.window) {
        cost.addResources(fabric.window(*product.window));
    } else if (passes > 1 && !product.readsMemory) {
        const double positions = static_cast<double>(passes) * product.copies;
        cost.lut += c.passLutPerBit * positions * product.inputs * product.inputBits;
        cost.ff += c.passFfPerBit * positions * product.outputs * termBits(product);
    }
    return cost;
}

} // namespace lutra
