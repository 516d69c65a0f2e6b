#pragma once

#include "core/hardware/adders/dice.hpp"
#include "core/hardware/adders/overlap.hpp"
#include "core/hardware/adders/overlap_votes.hpp"

namespace lutra::adders {

/// The search's move: it opens a few terms of one sum, and gathers the pieces anew into sums that others have too.
class SumRebuilder {
public:
    SumRebuilder(SumNetwork& network, Dice& dice)
        : network_(network), dice_(dice), votes_(network), overlap_(network, loose_) {}

    /// Starts at the term `first` of the sum. The edits are left for the caller to keep or undo.
    void rebuild(int sum, const AdderTerm& first);

private:
    /// A node whose factor the move may have changed, and those of its digits that have voted.
    struct Change {
        int node = 0;
        DigitSet voted;
    };

    void loosen();
    void markChanged(int node);
    bool canOpen(const AdderTerm& term) const;
    void open(const AdderTerm& term);
    void openMore();
    void findPlacings(int pairTerms);
    bool takeBestPlacing();
    void take(const AdderTerm& place);
    void replace(const Terms& terms, const AdderTerm& whole, const AdderTerm& place);
    void writeBack();

    SumNetwork& network_;
    Dice& dice_;
    LooseSum loose_;
    OverlapVotes votes_;
    Overlap overlap_;

    int sum_ = 0;
    AdderTerm first_;
    std::vector<Change> changes_;
    std::vector<char> isChanged_;
    Terms placings_;
};

} // namespace lutra::adders
