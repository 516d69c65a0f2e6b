#include "core/read/onnx/operators/operators.hpp"

#include "core/base/text.hpp"

#include <algorithm>
#include <array>

namespace lutra::onnx {
namespace {

/// For each thing that is not supported, the nodes that use it.
using Unsupported = std::map<std::string, std::vector<std::string>>;

bool isInDomain(const Node& node, Operator::Domain domain) {
    switch (domain) {
    case Operator::Domain::Onnx:
        return node.domain.empty();
    case Operator::Domain::ChannelsLast:
        return node.domain.ends_with("channels_last");
    case Operator::Domain::Any:
        break;
    }
    return true;
}

/// What to do about an operator that is not supported, by a part of its domain or name.
std::string_view wayRound(std::string_view fullName) {
    constexpr std::string_view asQdq = "Quantise with onnxruntime's QuantFormat.QDQ, which is read";
    constexpr std::array<std::pair<std::string_view, std::string_view>, 8> ways{{
        {"TreeEnsemble", "Decision trees are not neural networks; the tool conifer makes firmware of them"},
        {"fpgadataflow", "These are FINN's hardware nodes; open the model from before FINN converted it to them"},
        {"Partition", "This node stands for a part that FINN moved to another file; open the model from before that"},
        {"QLinear", asQdq},
        {"QGemm", asQdq},
        {"Integer", asQdq},
        {"FloatQuant", "Lutra builds fixed point, not small floats; train with integer quantisers"},
        {"QuantLSTMCell",
         "Export the quantised LSTM in the QCDQ form, or export it in float and let Lutra quantise it"},
    }};
    const auto* way = std::ranges::find_if(
        ways, [&](const auto& entry) { return fullName.find(entry.first) != std::string_view::npos; });
    return way != ways.end() ? way->second : "Export the model without them; docs/onnx.md lists those that are";
}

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
             {activationOperators(), arithmeticOperators(), attentionOperators(), channelsLastOperators(),
              constantOperators(), controlOperators(), finnOperators(), logicOperators(), moveOperators(),
              normalisationOperators(), productOperators(), quantiserOperators(), recurrentOperators(),
              reductionOperators(), resizeOperators(), shapeOperators(), windowOperators()}) {
            operators.insert(operators.end(), family.begin(), family.end());
        }
        return operators;
    }();
    return all;
}

const Operator* findOperator(const Node& node) {
    const auto found = std::ranges::find_if(
        allOperators(), [&](const Operator& op) { return op.name == node.op && isInDomain(node, op.domain); });
    return found != allOperators().end() ? &*found : nullptr;
}

void requireSupported(const Graph& graph) {
    Unsupported found;
    collectUnsupported(graph, found);
    std::vector<std::string> entries;
    std::set<std::string> ways;
    for (const auto& [what, nodes] : found) {
        const std::string others = nodes.size() > 1 ? fmt::format(" and {} more", nodes.size() - 1) : "";
        entries.push_back(fmt::format("{} (node '{}'{})", what, nodes.front(), others));
        ways.emplace(wayRound(what));
    }
    if (!entries.empty()) {
        fail("these operators are not supported: {}. {}", join(entries, ", "), join({ways.begin(), ways.end()}, ". "));
    }
}

} // namespace lutra::onnx
