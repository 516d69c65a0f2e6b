#include "core/hardware/estimate/unit_cost.hpp"

#include "core/hardware/estimate/product_cost.hpp"

#include <algorithm>
#include <cmath>

namespace lutra {
namespace {

using namespace circuit;

/// One operator a lane, which could take a word every cycle.
Cost inEachLane(const Cost& one, const Unit& unit) {
    const double pace = unit.loop ? unit.loop->interval.value_or(1) : 1;
    Cost cost{.depth = one.depth, .interval = pace * unit.passes, .span = pace * (unit.passes - 1)};
    cost.addResources(one, unit.lanes);
    return cost;
}

Cost workCost(const Product& product, const Unit& unit, const Fabric& fabric) {
    return productCost(product, unit, fabric);
}

Cost multiplyCost(const Map& map, const Unit& unit, const Fabric& fabric) {
    const WeightStatistics variables{.hardByWidth = {{map.factorBits, unit.lanes}}};
    Cost cost = fabric.constantProducts(map.bits, map.constants ? *map.constants : variables,
                                        std::ceil(1.0 * unit.lanes / map.reuse));
    cost.depth += cost.interval - 1;
    cost.span = cost.interval * (unit.passes - 1);
    cost.interval *= unit.passes;
    return cost;
}

Cost workCost(const Map& map, const Unit& unit, const Fabric& fabric) {
    switch (map.op) {
    case Map::Op::Add:
        return inEachLane(fabric.adder(map.bits), unit);
    case Map::Op::Select:
        return inEachLane(fabric.selector(map.bits), unit);
    case Map::Op::Multiply:
        return multiplyCost(map, unit, fabric);
    case Map::Op::Divide:
        return inEachLane(fabric.divider(map.bits, map.factorBits), unit);
    case Map::Op::Wire:
        break;
    }
    return inEachLane({}, unit);
}

Cost workCost(const Tree& tree, const Unit& unit, const Fabric& fabric) {
    const Cost node = tree.compares ? fabric.selector(tree.bits) : fabric.adder(tree.bits);
    const double levels = tree.isChain ? tree.terms - 1 : std::log2(tree.terms);
    Cost cost = inEachLane({.depth = node.depth * levels, .lut = node.lut * (tree.terms - 1)}, unit);
    if (tree.window) {
        cost.addResources(fabric.window(*tree.window));
    }
    return cost;
}

Cost workCost(const Lookup& lookup, const Unit& unit, const Fabric& fabric) {
    const CostConstants& c = fabric.constants();
    Cost cost = inEachLane({.depth = fabric.logicCycles(c.memoryDelay), .lut = lookup.clamps ? c.indexLut : 0}, unit);
    cost.depth += lookup.clamps ? fabric.logicCycles(c.selectDelay) : 0;
    // A block RAM has two ports.
    const double copies = std::ceil(unit.lanes / 2.0) * (fabric.isVitis() ? c.vitisTableCopies : 1);
    cost.addResources(fabric.memory(lookup.bits, lookup.entries), std::min<double>(copies, unit.lanes));
    return cost;
}

Cost workCost(const Memory& memory, const Unit& unit, const Fabric& fabric) {
    Cost cost;
    cost.addResources(fabric.memory(unit.resultBits, memory.words), unit.lanes);
    return cost;
}

Cost workCost(const Loop& loop, const Unit& /*unit*/, const Fabric& fabric) {
    const CostConstants& c = fabric.constants();
    Cost cost = unitsCost(loop.body, fabric);
    // A step needs the state that the last one left, so steps never overlap.
    cost.depth += cost.span + c.stepCycles;
    cost.interval = cost.depth * loop.steps;
    cost.span = cost.interval - cost.depth;
    cost.lut += c.stateLutPerBit * loop.stateBits + c.sequenceLutPerBit * loop.sequenceBits;
    cost.ff += c.stateFfPerBit * loop.stateBits;
    return cost;
}

Cost unitCost(const Unit& unit, const Fabric& fabric) {
    const CostConstants& c = fabric.constants();
    Cost cost = std::visit([&](const auto& work) { return workCost(work, unit, fabric); }, unit.work);
    const double bits = static_cast<double>(unit.lanes) * unit.resultBits;
    if (unit.rounds) {
        cost.depth += fabric.logicCycles(c.castDelay);
        cost.lut += c.roundLut * unit.lanes;
    }
    if (unit.saturates) {
        cost.depth += fabric.logicCycles(c.castDelay);
        cost.lut += c.saturateLutPerBit * bits;
    }
    // However long a unit takes, its result is held once; the registers inside it are its own.
    cost.ff += c.stageFfPerBit * bits * std::min(cost.depth, 1.0);
    return cost;
}

} // namespace

Cost unitsCost(const std::vector<Unit>& units, const Fabric& fabric) {
    struct Path {
        double depth = 0;
        double span = 0;
    };
    Cost total;
    std::vector<Path> paths;
    paths.reserve(units.size());
    for (const Unit& unit : units) {
        const Cost cost = unitCost(unit, fabric);
        Path path;
        for (const int earlier : unit.after) {
            path = {.depth = std::max(path.depth, paths[earlier].depth),
                    .span = std::max(path.span, paths[earlier].span)};
        }
        path.depth += cost.depth;
        // Loops follow one another. A unit without one of its own works along with the loop that feeds it.
        const bool ownLoop = std::holds_alternative<Product>(unit.work) || std::holds_alternative<Loop>(unit.work) ||
                             (unit.loop && !unit.loop->continues);
        path.span = ownLoop ? path.span + cost.span : std::max(path.span, cost.span);
        paths.push_back(path);

        total.addResources(cost);
        total.depth = std::max(total.depth, path.depth);
        total.span = std::max(total.span, path.span);
        total.interval = std::max({total.interval, cost.interval, path.span});
    }
    return total;
}

} // namespace lutra
