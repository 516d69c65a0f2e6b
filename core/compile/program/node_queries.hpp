#pragma once

#include "core/compile/program/program.hpp"

#include <span>

/// Questions about a node of any primitive. Each names every primitive, so a new one must be given its answers.
namespace lutra {

/// The nodes that run inside this one: a Scan's body, and none for the others.
std::span<const Node> bodyOf(const Node& node);
/// How often the body runs for one sample; 0 without a body.
int stepsOf(const Program& program, const Node& node);
/// Every node in order, each followed by its body.
std::vector<const Node*> nodesWithBodies(const Program& program);

/// What a sum of products multiplies. `right` has one column, along its last axis, for each output of a row.
struct Factors {
    ValueId left = noValue;
    ValueId right = noValue;
    ValueId bias = noValue;
    /// The products in one sum.
    int depth = 0;
};

/// Those of a Contract or a MatMul.
std::optional<Factors> factorsOf(const Program& program, const Node& node);

/// The window of a Contract or a Reduce, or null.
const Window* slidingWindowOf(const Node& node);

/// The types of a cast that has one for each element, or null.
const ElementTypes* elementTypesOf(const Node& node);

/// Whether the node itself computes and casts nothing, and so is the same in every arithmetic: a Move or a Scan.
bool onlyCopies(const Node& node);

} // namespace lutra
