#include "core/explore/diagnosis/hardware_findings.hpp"

#include "core/compile/program/node_queries.hpp"
#include "core/hardware/schedule/product_graphs.hpp"

#include <fmt/format.h>

namespace lutra {

std::vector<Finding> hardwareFindings(const Model& model, const Plan& plan, const Design& design, const Job& job) {
    const Schedule scheduled = schedule(model, plan, design, GraphEffort::Quick, job);
    std::vector<Finding> findings;
    for (const Node* node : nodesWithBodies(plan.program)) {
        const ProductGraphs* graphs =
            factorsOf(plan.program, *node) ? scheduled.productOf(node->output).graphs.get() : nullptr;
        if (graphs == nullptr || graphs->roundedTerms == 0) {
            continue;
        }
        const std::string& knob = plan.program.values[accumulatorOf(*node)].knob;
        findings.push_back(
            {.kind = Finding::Kind::RoundedTerms,
             .layer = node->layer,
             .knob = knob,
             .message = fmt::format("{} {} with an exact one.", knobLabel(knob), costOfRoundedTerms(*graphs)),
             .fix = Fix{"Use auto", {{model.layers[node->layer].name, knob, Automatic{}}}}});
    }
    return findings;
}

} // namespace lutra
