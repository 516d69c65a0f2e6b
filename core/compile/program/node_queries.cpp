#include "core/compile/program/node_queries.hpp"

#include "core/base/one_of.hpp"
#include "core/base/utility.hpp"

namespace lutra {

using namespace primitives;

namespace {

const Scan* loopIn(const Node& node) {
    return std::visit(
        Overloaded{[](const Scan& scan) { return &scan; },
                   [](const OneOf<Elementwise, Contract, MatMul, Reduce, Table, Move, Concat, Gather> auto&)
                       -> const Scan* { return nullptr; }},
        node.primitive);
}

} // namespace

std::span<const Node> bodyOf(const Node& node) {
    const Scan* scan = loopIn(node);
    return scan != nullptr ? std::span(scan->body) : std::span<const Node>();
}

int stepsOf(const Program& program, const Node& node) {
    const Scan* scan = loopIn(node);
    return scan != nullptr ? program.shapeOf(scan->sequence).front() : 0;
}

std::vector<const Node*> nodesWithBodies(const Program& program) {
    std::vector<const Node*> nodes;
    for (const Node& node : program.nodes) {
        nodes.push_back(&node);
        for (const Node& inner : bodyOf(node)) {
            nodes.push_back(&inner);
        }
    }
    return nodes;
}

std::optional<Factors> factorsOf(const Program& program, const Node& node) {
    using Found = std::optional<Factors>;
    return std::visit(
        Overloaded{[&](const Contract& p) {
                       const int depth = program.sizeOf(p.weights) / program.shapeOf(p.weights).back();
                       return Found({p.input, p.weights, p.bias, depth});
                   },
                   [&](const MatMul& p) { return Found({p.left, p.right, p.bias, program.shapeOf(p.left).back()}); },
                   [](const OneOf<Elementwise, Reduce, Table, Move, Concat, Gather, Scan> auto&) { return Found(); }},
        node.primitive);
}

const Window* slidingWindowOf(const Node& node) {
    return std::visit(
        Overloaded{[](const OneOf<Contract, Reduce> auto& p) { return &p.window; },
                   [](const OneOf<Elementwise, MatMul, Table, Move, Concat, Gather, Scan> auto&) -> const Window* {
                       return nullptr;
                   }},
        node.primitive);
}

const ElementTypes* elementTypesOf(const Node& node) {
    const auto* elementwise = std::get_if<Elementwise>(&node.primitive);
    return elementwise != nullptr && elementwise->each ? &*elementwise->each : nullptr;
}

bool onlyCopies(const Node& node) {
    return std::visit(Overloaded{[](const OneOf<Move, Scan> auto&) { return true; },
                                 [](const OneOf<Elementwise, Contract, MatMul, Reduce, Table, Concat, Gather> auto&) {
                                     return false;
                                 }},
                      node.primitive);
}

} // namespace lutra
