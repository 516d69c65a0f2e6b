#include "core/read/onnx/operators/operators.hpp"

#include "core/base/text.hpp"

#include <algorithm>

namespace lutra::onnx {
namespace {

/// For each thing that is not supported, the nodes that use it.
using Unsupported = std::map<std::string, std::vector<std::string>>;

void collectUnsupported(const Graph& graph, Unsupported& found) {
    for (const Node& node : graph.nodes) {
        const Operator* op = findOperator(node);
        if (op == nullptr) {
            found[node.domain.empty() ? node.op : node.domain + '.' + node.op].push_back(node.name);
            continue;
        }
        for (const auto& [key, attribute] : node.attributes) {
            if (std::ranges::count(split(op->attributes, ' '), key) == 0) {
                found[fmt::format("{} with the attribute {}", node.op, key)].push_back(node.name);
            } else if (attribute.graph) {
                collectUnsupported(*attribute.graph, found);
            }
        }
    }
}

} // namespace

const Operators& allOperators() {
    static const Operators all = [] {
        Operators operators;
        for (const Operators& family :
             {activationOperators(), arithmeticOperators(), constantOperators(), controlOperators(), logicOperators(),
              moveOperators(), normalisationOperators(), productOperators(), quantiserOperators(), recurrentOperators(),
              reductionOperators(), resizeOperators(), shapeOperators(), windowOperators()}) {
            operators.insert(operators.end(), family.begin(), family.end());
        }
        return operators;
    }();
    return all;
}

const Operator* findOperator(const Node& node) {
    const auto found = std::ranges::find(allOperators(), node.op, &Operator::name);
    return found != allOperators().end() && (node.domain.empty() || found->isQonnx) ? &*found : nullptr;
}

void requireSupported(const Graph& graph) {
    Unsupported found;
    collectUnsupported(graph, found);
    std::vector<std::string> entries;
    for (const auto& [what, nodes] : found) {
        const std::string others = nodes.size() > 1 ? fmt::format(" and {} more", nodes.size() - 1) : "";
        entries.push_back(fmt::format("{} (node '{}'{})", what, nodes.front(), others));
    }
    if (!entries.empty()) {
        fail("these operators are not supported: {}. Export the model without them; docs/onnx.md lists those that are",
             join(entries, ", "));
    }
}

} // namespace lutra::onnx
