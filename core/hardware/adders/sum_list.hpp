#pragma once

#include "core/hardware/adders/adder_graph.hpp"

namespace lutra::adders {

using Terms = std::vector<AdderTerm>;

/// A term of a sum, as it stands where that sum is shifted and signed like `place`.
constexpr AdderTerm placed(const AdderTerm& term, const AdderTerm& place) {
    return {term.node, term.shift + place.shift, term.negative != place.negative};
}

/// Which sums are shared, before any of them is cut into adders. Nodes are the inputs, then the shared sums.
struct SumList {
    struct Output {
        Terms terms;
        Wide constant = 0;
        /// The exact range, or every signed code of the bits of a sum that wraps.
        CodeRange range;

        bool isOneTerm() const { return terms.size() == 1 && constant == 0; }
    };

    std::vector<AdderProblem::Input> inputs;
    /// Each reads only earlier nodes.
    std::vector<Terms> shared;
    std::vector<Output> outputs;
    /// Whether a sum is so wide that sharing might overflow a Wide.
    bool huge = false;
};

/// The problem with nothing shared: a term for each nonzero digit of each weight in canonical signed digits.
SumList signedDigits(const AdderProblem& problem);

/// The bits of the narrowest word that holds the range, unsigned if it can be.
constexpr int wordWidth(const CodeRange& range) {
    return range.low < 0 ? range.signedWidth() : bitLength(range.high);
}

/// The low bits in which the codes of a range differ.
constexpr int varyingBits(const CodeRange& range) {
    return range.low < 0 && range.high >= 0 ? range.signedWidth() : bitLength(range.low ^ range.high);
}

/// Widens the range of a sum by a product that is independent of it.
constexpr void addProduct(CodeRange& sum, const CodeRange& factor, Wide weight) {
    sum.low += weight * (weight < 0 ? factor.high : factor.low);
    sum.high += weight * (weight < 0 ? factor.low : factor.high);
}

/// A term of depth d takes up 3^d of a tree of three-input adders, and a tree of depth d holds as much.
using Load = std::int64_t;

constexpr Load loadOf(int depth) {
    Load load = 1;
    for (; depth > 0; --depth) {
        load *= 3;
    }
    return load;
}

constexpr int depthOf(Load load) {
    int depth = 0;
    for (Load held = 1; held < load; held *= 3) {
        ++depth;
    }
    return depth;
}

/// The depth that a graph may have. Loads count depths from `floor`, and earlier inputs as if they came then.
struct DepthLimit {
    int floor = 0;
    int levels = 0;

    int depthAbove(const AdderProblem::Input& input) const { return input.depth > floor ? input.depth - floor : 0; }
};

DepthLimit depthLimit(const SumList& digits, int slack);

/// Of an output that reads only inputs, with its constant.
Load loadOf(const SumList& digits, const SumList::Output& output, const DepthLimit& limit);

} // namespace lutra::adders
