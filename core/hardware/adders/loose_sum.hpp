#pragma once

#include "core/hardware/adders/sum_list.hpp"

#include <bit>

namespace lutra::adders {

/// A bit for each shift, by the sign of the term.
struct DigitSet {
    std::uint64_t plus = 0;
    std::uint64_t minus = 0;
};

/// The fewest signed powers of two that add up to a number.
constexpr int signedDigitCount(std::int64_t number) {
    return std::popcount(static_cast<std::uint64_t>(number ^ (3 * number)));
}

/// The digits that occur in any of the shortest ways to write a number with signed powers of two.
DigitSet shortestDigitsOf(std::int64_t number);

/// A sum as one factor for each node, which leaves open how each factor is written as terms.
class LooseSum {
public:
    /// Makes the sum zero, and room for so many nodes.
    void reset(int nodes) {
        for (const int node : nodes_) {
            entries_[node] = {};
        }
        nodes_.clear();
        if (static_cast<int>(entries_.size()) < nodes) {
            entries_.resize(nodes);
        }
    }

    /// Those that have had a term.
    const std::vector<int>& nodes() const { return nodes_; }
    const DigitSet& digitsOf(int node) const { return entries_[node].digits; }

    /// Whether the sum is a term shorter without this one.
    bool has(const AdderTerm& term) const {
        const DigitSet& digits = digitsOf(term.node);
        return static_cast<unsigned>(term.shift) < 64 &&
               ((term.negative ? digits.minus : digits.plus) >> term.shift & 1) != 0;
    }

    /// -1, 0 or 1.
    int termsAddedBySubtracting(const AdderTerm& term) const {
        const std::int64_t factor = entries_[term.node].factor;
        return signedDigitCount(factor - digitOf(term)) - signedDigitCount(factor);
    }

    void add(const AdderTerm& term) {
        Entry& entry = entries_[term.node];
        if (!entry.listed) {
            entry.listed = true;
            nodes_.push_back(term.node);
        }
        const bool first = entry.factor == 0;
        entry.factor += digitOf(term);
        if (first) {
            (term.negative ? entry.digits.minus : entry.digits.plus) = std::uint64_t{1} << term.shift;
        } else {
            entry.digits = entry.factor == 0 ? DigitSet{} : shortestDigitsOf(entry.factor);
        }
    }

    void subtract(const AdderTerm& term) { add({term.node, term.shift, !term.negative}); }

private:
    struct Entry {
        std::int64_t factor = 0;
        DigitSet digits;
        bool listed = false;
    };

    static std::int64_t digitOf(const AdderTerm& term) { return std::int64_t{term.negative ? -1 : 1} << term.shift; }

    std::vector<Entry> entries_;
    std::vector<int> nodes_;
};

} // namespace lutra::adders
