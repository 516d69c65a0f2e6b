#include "core/explore/compress/training/scalar_graph.hpp"

#include "core/base/utility.hpp"

#include <cmath>

namespace lutra::training {

float ScalarGraph::bitsOf(const ScalarGrid& grid, std::span<const float> values) {
    return std::log2(values[grid.reach] / values[grid.step]) + (grid.isSigned ? 1.0F : 0.0F);
}

ScalarGraph livePart(const ScalarGraph& graph, std::span<const float> values, const std::vector<bool>& onTrial) {
    const auto counts = [&](const ScalarTerm& term) {
        return values[term.parameter] != 0 || graph.roleOf(term.parameter) != ParameterRole::Weight;
    };
    std::vector<bool> isLive(graph.ops.size());
    isLive[oneOp] = true;
    isLive.back() = true;
    for (const int output : graph.outputs) {
        isLive[output] = true;
    }
    for (int op = sizeOf(graph.ops) - 1; op > oneOp; --op) {
        for (const ScalarTerm& term : isLive[op] ? graph.termsOf(graph.ops[op]) : std::span<const ScalarTerm>()) {
            isLive[term.op] = isLive[term.op] || counts(term);
        }
    }

    ScalarGraph live{
        .grids = graph.grids, .lists = graph.lists, .parameters = graph.parameters, .lockedTypes = graph.lockedTypes};
    std::vector<int> places(graph.ops.size());
    for (int op = 0; op < sizeOf(graph.ops); ++op) {
        if (!isLive[op]) {
            continue;
        }
        ScalarOp kept = graph.ops[op];
        kept.firstTerm = sizeOf(live.terms);
        for (const ScalarTerm& term : graph.termsOf(graph.ops[op])) {
            if (counts(term) || (isLive[term.op] && !onTrial.empty() && onTrial[term.parameter])) {
                live.terms.push_back({places[term.op], term.parameter});
            }
        }
        kept.termCount = sizeOf(live.terms) - kept.firstTerm;
        places[op] = sizeOf(live.ops);
        live.ops.push_back(kept);
        live.firstOfLoss += op < graph.firstOfLoss ? 1 : 0;
    }
    for (const int output : graph.outputs) {
        live.outputs.push_back(places[output]);
    }
    return live;
}

std::vector<bool> parametersIn(const ScalarGraph& graph) {
    std::vector<bool> isRead(graph.parameters.size());
    for (const ScalarTerm& term : graph.terms) {
        isRead[term.parameter] = true;
    }
    for (const ScalarOp& op : graph.ops) {
        if (op.kind == ScalarOp::Kind::Quantise) {
            isRead[graph.grids[op.detail].step] = true;
            isRead[graph.grids[op.detail].reach] = true;
        }
    }
    return isRead;
}

} // namespace lutra::training
