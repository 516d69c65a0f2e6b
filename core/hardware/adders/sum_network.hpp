#pragma once

#include "core/hardware/adders/sum_list.hpp"

namespace lutra::adders {

/// The search counts in sixteenths of a LUT, and only in integers, so that every machine makes the same moves.
inline constexpr int lutCost = 16;

/// What one more term of this width costs in a long sum: half a LUT a bit, and its share of the ends of chains.
constexpr int termCost(int width) {
    return width * lutCost / 2 + lutCost * 3 / 4;
}

/// Sums that are being rearranged. Edits are made, settled, and then either committed or rolled back.
/// Nodes are the inputs, then the outputs, then the shared sums, some of which are vacant.
class SumNetwork {
public:
    /// No term is shifted further, so that a node's terms in one sum add up within 64 bits.
    static constexpr int mostShift = 40;

    struct Node {
        Terms terms;
        /// The terms that read this node, each naming the sum that it is in.
        Terms uses;
        /// The distance between its least and greatest values, if no terms cancel.
        double span = 0;
        /// A bit for each input that it reads, modulo 64.
        std::uint64_t inputs = 0;
        /// For an output, the bits that are needed.
        int width = 0;
        int depth = 0;
        int cost = 0;
        /// The most that the loads of its terms may add up to.
        Load capacity = 0;
    };

    /// All inputs come first, then all outputs.
    void addInput(const CodeRange& range, int depth);
    void addOutput(const Terms& terms, int bits, Load capacity);

    int size() const { return static_cast<int>(nodes_.size()); }
    const Node& operator[](int node) const { return nodes_[node]; }
    bool isShared(int node) const { return node >= inputs_ + outputs_; }
    bool isOutput(int node) const { return node >= inputs_ && !isShared(node); }
    int cost() const { return cost_; }
    Load loadOf(const Terms& terms) const;
    /// The width and the cost of a shared sum of these terms, whose lowest shift counts as 0.
    std::pair<int, int> widthAndCostOf(const Terms& terms) const;

    /// Two terms of one node and shift merge or cancel.
    void add(int sum, AdderTerm term);
    void remove(int sum, const AdderTerm& term);
    /// A new shared sum, as the term that equals `terms`.
    AdderTerm share(const Terms& terms);
    /// Gives each reader of a shared sum its terms instead.
    void dissolve(int sum);

    /// Dissolves the sums that are no longer shared and updates costs and depths. False if a limit is broken.
    bool settle();
    void commit();
    void rollBack();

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
    };

    void link(int sum, const AdderTerm& term);
    void unlink(int sum, const AdderTerm& term);
    double spanOf(const Terms& terms, int lowestShift) const;
    int costOf(const Terms& terms, int top) const;
    bool refresh(int sum);

    std::vector<Node> nodes_;
    int inputs_ = 0;
    int outputs_ = 0;
    int cost_ = 0;
    Load mostCapacity_ = 0;
    std::vector<int> vacant_;

    /// Since the last commit.
    std::vector<Edit> edits_;
    std::vector<Figures> oldFigures_;
    std::vector<int> created_;
    std::vector<int> dissolved_;
    std::vector<int> stale_;
};

} // namespace lutra::adders
