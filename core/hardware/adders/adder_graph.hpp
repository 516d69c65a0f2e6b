#pragma once

#include "core/base/job.hpp"
#include "core/hardware/adders/adder_problem.hpp"
#include "core/hardware/adders/carry_chains.hpp"

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace lutra {

/// A node's value times 2^shift, perhaps negated. The shift is never negative.
struct AdderTerm {
    int node = 0;
    int shift = 0;
    bool negative = false;
    bool operator==(const AdderTerm&) const = default;
};

/// The exact sum of its terms and its constant, which are three operands at most. An input has none.
struct AdderNode {
    std::vector<AdderTerm> terms;
    Wide constant = 0;
    CodeRange range;
    /// The most adders on a path from an input, with this one and the input's own depth.
    int depth = 0;
    bool operator==(const AdderNode&) const = default;
};

struct AdderPrice {
    std::int64_t luts = 0;
    /// Additions and subtractions of two signals. A three-input adder is two, and constants count for nothing.
    std::int64_t adders = 0;
    /// The most carry chains on a path.
    int depth = 0;
    bool operator==(const AdderPrice&) const = default;
};

/// Shifts and additions that compute an AdderProblem, in two forms: words for a compiler, and bits for a netlist.
struct AdderGraph {
    /// The problem's inputs, then adders and constants, each of which reads only earlier nodes.
    std::vector<AdderNode> nodes;
    /// One for each of the problem's. One that wraps is right only modulo 2^bits.
    std::vector<AdderTerm> outputs;
    CarryChains chains;
    /// Of the chains.
    AdderPrice price;

    bool operator==(const AdderGraph&) const = default;
};

enum class AdderEffort { Greedy, Searched };

/// The graph depends only on the problem and the effort. Recent ones are remembered by content, for all threads.
std::shared_ptr<const AdderGraph> buildAdderGraph(const AdderProblem& problem, AdderEffort effort, const Job& job = {});

/// The graph if it is remembered, and else null.
std::shared_ptr<const AdderGraph> findAdderGraph(const AdderProblem& problem, AdderEffort effort);

/// About what the searched graph will cost, from one pass over the weights.
AdderPrice guessAdderPrice(const AdderProblem& problem);

/// The outputs' codes for one code of each input, computed by the nodes.
std::vector<Wide> evaluate(const AdderGraph& graph, std::span<const Wide> inputs);

} // namespace lutra
