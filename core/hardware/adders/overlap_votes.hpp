#pragma once

#include "core/hardware/adders/loose_sum.hpp"
#include "core/hardware/adders/sum_network.hpp"

namespace lutra::adders {

/// Finds the sums that have terms in common with a loose one, without looking at any that has none. Each digit of the
/// loose sum votes for every placing, a sum with a shift and a sign, that lays a use of its node on it.
class OverlapVotes {
public:
    explicit OverlapVotes(const SumNetwork& network) : network_(network) {}

    void reset(int nodes) { votes_.assign(nodes, {}); }

    void vote(int node, const DigitSet& digits) {
        for (const AdderTerm& use : network_[node].uses) {
            votes_[use.node].add(placingsOf(digits, use));
        }
    }

    /// Also calls `found` with each placing that gets a third vote, or a second if its sum has up to `pairTerms` terms.
    template <typename Found>
    void vote(int node, const DigitSet& digits, int pairTerms, const Found& found) {
        for (const AdderTerm& use : network_[node].uses) {
            const Placings placings = placingsOf(digits, use);
            Votes& votes = votes_[use.node];
            Placings enough = placings & votes.one;
            if (enough != 0 && std::ssize(network_[use.node].terms) > pairTerms) {
                enough &= votes.two;
            }
            for (; enough != 0; enough &= enough - 1) {
                const int bit = std::countr_zero(enough);
                found(AdderTerm{use.node, bit % 32 - 16, bit >= 32});
            }
            votes.add(placings);
        }
    }

private:
    /// A bit for each shift from -16 to 15, and then the same again negated.
    using Placings = std::uint64_t;

    /// The placings of one sum that have at least one vote, and at least two.
    struct Votes {
        Placings one = 0;
        Placings two = 0;

        void add(Placings placings) {
            two |= one & placings;
            one |= placings;
        }
    };

    static Placings placingsOf(const DigitSet& digits, const AdderTerm& use) {
        const Placings plus = digits.plus << 16 >> use.shift & 0xffffffff;
        const Placings minus = digits.minus << 16 >> use.shift << 32;
        return std::rotl(plus | minus, use.negative ? 32 : 0);
    }

    const SumNetwork& network_;
    std::vector<Votes> votes_;
};

} // namespace lutra::adders
