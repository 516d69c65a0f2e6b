#include "core/read/onnx/graph.hpp"

#include "core/base/error.hpp"
#include "core/base/utility.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

namespace lutra::onnx {
namespace {

constexpr std::array<TypeTraits, 17> allTypes{{
    {DataType::Float, 32, false, true},
    {DataType::Float16, 16, false, true},
    {DataType::BFloat16, 16, false, true},
    {DataType::Double, 64, false, true},
    {DataType::Bool, 8, true, false},
    {DataType::Int2, 2, true, true},
    {DataType::Int4, 4, true, true},
    {DataType::Int8, 8, true, true},
    {DataType::Int16, 16, true, true},
    {DataType::Int32, 32, true, true},
    {DataType::Int64, 64, true, true},
    {DataType::UInt2, 2, true, false},
    {DataType::UInt4, 4, true, false},
    {DataType::UInt8, 8, true, false},
    {DataType::UInt16, 16, true, false},
    {DataType::UInt32, 32, true, false},
    {DataType::UInt64, 64, true, false},
}};

/// The node that computes each tensor.
std::map<std::string, int> producersOf(const Graph& graph) {
    std::map<std::string, int> producers;
    for (int node = 0; node < sizeOf(graph.nodes); ++node) {
        for (const std::string& output : graph.nodes[node].outputs) {
            if (!output.empty() && !producers.emplace(output, node).second) {
                fail("two nodes compute the tensor '{}'", output);
            }
        }
    }
    return producers;
}

/// For each node that an output depends on, the nodes that it reads.
std::map<int, std::set<int>> dependenciesOf(const Graph& graph) {
    const std::map<std::string, int> producers = producersOf(graph);
    std::map<int, std::set<int>> dependencies;
    for (std::vector<std::string> wanted = graph.outputs; !wanted.empty();) {
        const auto producer = producers.find(wanted.back());
        wanted.pop_back();
        if (producer == producers.end() || dependencies.contains(producer->second)) {
            continue;
        }
        std::set<int>& needs = dependencies[producer->second];
        for (const std::string& tensor : tensorsReadBy(graph.nodes[producer->second])) {
            if (producers.contains(tensor)) {
                needs.insert(producers.at(tensor));
                wanted.push_back(tensor);
            }
        }
    }
    return dependencies;
}

} // namespace

TypeTraits traitsOf(long long code) {
    for (const TypeTraits& traits : allTypes) {
        if (static_cast<int>(traits.type) == code) {
            return traits;
        }
    }
    fail("the element type {} is not supported; use floats of 16 bits or more, or integers", code);
}

TypeTraits traitsOf(DataType type) {
    return traitsOf(static_cast<int>(type));
}

const Attribute& Node::attribute(std::string_view key) const {
    const auto found = attributes.find(key);
    if (found == attributes.end()) {
        fail("the attribute {} is missing", key);
    }
    return found->second;
}

double Node::real(std::string_view key, double otherwise) const {
    if (!has(key)) {
        return otherwise;
    }
    const std::vector<double>& numbers = attribute(key).numbers;
    if (numbers.size() != 1 || std::isnan(numbers.front())) {
        fail("the attribute {} must be one number", key);
    }
    return numbers.front();
}

int Node::integer(std::string_view key, int otherwise) const {
    return toInteger(real(key, otherwise));
}

std::vector<int> Node::integers(std::string_view key, std::vector<int> otherwise) const {
    return has(key) ? toIntegers(attribute(key).numbers) : std::move(otherwise);
}

std::string Node::text(std::string_view key, std::string_view otherwise) const {
    return has(key) && !attribute(key).texts.empty() ? attribute(key).texts.front() : std::string(otherwise);
}

const Graph& Node::subgraph(std::string_view key) const {
    if (!attribute(key).graph) {
        fail("the attribute {} must be a graph", key);
    }
    return *attribute(key).graph;
}

std::vector<std::string> tensorsReadBy(const Node& node) {
    std::vector<std::string> tensors = node.inputs;
    for (const auto& [key, attribute] : node.attributes) {
        if (attribute.graph) {
            tensors.insert(tensors.end(), attribute.graph->outputs.begin(), attribute.graph->outputs.end());
            for (const Node& inner : attribute.graph->nodes) {
                const std::vector<std::string> read = tensorsReadBy(inner);
                tensors.insert(tensors.end(), read.begin(), read.end());
            }
        }
    }
    return tensors;
}

void sortNodes(Graph& graph) {
    std::map<int, std::set<int>> waiting = dependenciesOf(graph);
    std::vector<std::vector<int>> readers(graph.nodes.size());
    std::set<int> ready;
    for (const auto& [node, needs] : waiting) {
        for (const int need : needs) {
            readers[need].push_back(node);
        }
        if (needs.empty()) {
            ready.insert(node);
        }
    }
    std::vector<Node> sorted;
    while (!ready.empty()) {
        const int node = ready.extract(ready.begin()).value();
        sorted.push_back(std::move(graph.nodes[node]));
        waiting.erase(node);
        for (const int reader : readers[node]) {
            waiting[reader].erase(node);
            if (waiting[reader].empty()) {
                ready.insert(reader);
            }
        }
    }
    if (!waiting.empty()) {
        fail("the graph has a cycle, on which the node '{}' depends", graph.nodes[waiting.begin()->first].name);
    }
    graph.nodes = std::move(sorted);
}

int toInteger(double number) {
    if (std::isnan(number)) {
        fail("NaN stands where a whole number is needed");
    }
    constexpr double limit = 2.0 * maxTensorElements;
    return static_cast<int>(std::clamp(number, -limit, limit));
}

std::vector<int> toIntegers(std::span<const double> numbers) {
    std::vector<int> integers(numbers.size());
    std::ranges::transform(numbers, integers.begin(), toInteger);
    return integers;
}

} // namespace lutra::onnx
