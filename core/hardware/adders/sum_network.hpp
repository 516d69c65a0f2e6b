#pragma once

#include "core/hardware/adders/column_heights.hpp"

namespace lutra::adders {

/// The search counts in sixteenths of a LUT, and only in integers, so that every machine makes the same moves.
inline constexpr int lutCost = 16;

/// What one more term of this width costs in a long sum: half a LUT a bit, and its share of the ends of chains.
constexpr int termCost(int width) {
    return width * lutCost / 2 + lutCost / 2;
}

/// Sums that are being rearranged. Edits are made, and then kept or undone together.
/// Nodes are the inputs, then the outputs, then the shared sums, some of which are vacant.
class SumNetwork {
public:
    /// No term is shifted further, so that a node's terms in one sum add up within 64 bits.
    static constexpr int mostShift = 40;
    /// From here on the cost of a sum is about that of its terms, whichever they are.
    static constexpr int manyTerms = 6;

    struct Node {
        Terms terms;
        /// The terms that read this node, each naming the sum that it is in.
        Terms uses;
        CodeRange range;
        /// For an output: the bits that are needed, and its constant.
        OffsetCode code;
        /// A bit for each input that it reads, modulo 64.
        std::uint64_t inputs = 0;
        int depth = 0;
        int cost = 0;
        /// The most that the loads of its terms may add up to.
        Load capacity = 0;
    };

    /// All inputs come first, then all outputs.
    void addInput(const CodeRange& range, int depth);
    void addOutput(const Terms& terms, const OffsetCode& code, Load capacity);

    /// Until then an output costs the sum of its terms, which is smoother and quicker than counting its chains.
    void countChainsOfOutputs();

    int size() const { return static_cast<int>(nodes_.size()); }
    const Node& operator[](int node) const { return nodes_[node]; }
    bool isShared(int node) const { return node >= inputs_ + outputs_; }
    bool isOutput(int node) const { return node >= inputs_ && !isShared(node); }
    int bitsOf(int node) const { return nodes_[node].code.bits(); }
    int cost() const { return cost_; }
    Load loadOf(const Terms& terms) const;
    /// The bits and the cost that a shared sum of these terms would have, if none of them cancel.
    std::pair<int, int> bitsAndCostOf(const Terms& terms) const;

    /// Two terms of one node and shift merge or cancel.
    void add(int sum, AdderTerm term);
    void remove(int sum, const AdderTerm& term);
    /// A new shared sum, as the term that equals `terms`.
    AdderTerm share(const Terms& terms);
    /// Gives each reader of a shared sum its terms instead.
    void dissolve(int sum);

    /// Dissolves the sums that are no longer shared, and keeps the edits unless they cost too much or break a limit.
    bool keepIfCostsAtMost(int mostCost);
    void undo();

    /// The shared sums in order and the terms of the outputs, with nodes numbered as in a SumList.
    std::pair<std::vector<Terms>, std::vector<Terms>> sums() const;

private:
    struct Edit {
        int sum = 0;
        AdderTerm term;
        bool added = false;
    };
    struct Figures {
        int node = 0;
        int depth = 0;
        int cost = 0;
        OffsetCode code;
    };

    void link(int sum, const AdderTerm& term);
    void unlink(int sum, const AdderTerm& term);
    UnsignedWide offsetOf(const Terms& terms) const;
    void encode(Node& shared) const;
    void spread(int node, Wide factor);
    CodeRange rangeOf(const Terms& terms);
    ColumnHeights heightsOf(const Terms& terms, int top) const;
    int costOfOutput(const Node& output) const;
    bool refresh(int sum);
    bool settle();
    void commit();

    std::vector<Node> nodes_;
    int inputs_ = 0;
    int outputs_ = 0;
    int cost_ = 0;
    Load mostCapacity_ = 0;
    bool countsChains_ = false;
    std::vector<int> vacant_;
    /// For rangeOf: a weight for each input, and the inputs that may have one.
    std::vector<Wide> weights_;
    std::vector<int> weighted_;

    /// Since the last commit.
    std::vector<Edit> edits_;
    std::vector<Figures> oldFigures_;
    std::vector<int> created_;
    std::vector<int> dissolved_;
    std::vector<int> stale_;
};

} // namespace lutra::adders
