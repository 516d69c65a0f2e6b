#include "core/explore/diagnosis/program_walk.hpp"

namespace lutra {

std::vector<const Node*> allNodesOf(const Program& program) {
    std::vector<const Node*> nodes;
    for (const Node& node : program.nodes) {
        nodes.push_back(&node);
        if (const auto* scan = std::get_if<primitives::Scan>(&node.primitive)) {
            for (const Node& inner : scan->body) {
                nodes.push_back(&inner);
            }
        }
    }
    return nodes;
}

std::vector<int> producersOf(const Program& program) {
    std::vector<int> producers;
    for (const Value& value : program.values) {
        producers.push_back(value.layer);
    }
    for (const Node* node : allNodesOf(program)) {
        std::vector<ValueId> computed = outputsOf(*node);
        computed.push_back(accumulatorOf(*node));
        for (const ValueId value : computed) {
            if (value != noValue) {
                producers[value] = node->layer;
            }
        }
    }
    return producers;
}

} // namespace lutra
