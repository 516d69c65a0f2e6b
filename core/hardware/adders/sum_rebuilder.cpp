#include "core/hardware/adders/sum_rebuilder.hpp"

#include "core/base/utility.hpp"

#include <algorithm>
#include <limits>
#include <optional>

namespace lutra::adders {

namespace {

// Tuned on random and trained matrices. Half or twice any of them changes the LUTs by about 1%.
constexpr int mostGathered = 8;
constexpr int mostOpenedMore = 2;
constexpr int mostTriesToOpenMore = 8;
constexpr int percentOpenedDeeper = 15;
constexpr int percentUnrelatedOpened = 25;
/// A pair that is split from a long sum saves nothing until a third sum reads it, so only some moves look for one.
constexpr int percentWithAnyPair = 40;
constexpr int mostTermsForPairs = 4;
constexpr int leastNoise = -2 * lutCost;
constexpr int noiseRange = 4 * lutCost;

} // namespace

void SumRebuilder::rebuild(int sum, const AdderTerm& first) {
    sum_ = sum;
    first_ = first;
    loosen();
    markChanged(first.node);
    if (canOpen(first)) {
        open(first);
    }
    openMore();
    for (const int node : loose_.nodes()) {
        if (isChanged_[node] == 0) {
            votes_.vote(node, loose_.digitsOf(node));
        }
    }
    const int pairTerms = dice_.percent(percentWithAnyPair) ? std::numeric_limits<int>::max() : mostTermsForPairs;
    int gathered = 0;
    do {
        findPlacings(pairTerms);
    } while (takeBestPlacing() && ++gathered < mostGathered);
    writeBack();
}

void SumRebuilder::loosen() {
    const int nodes = network_.size() + mostGathered;
    for (const Change& change : changes_) {
        isChanged_[change.node] = 0;
    }
    isChanged_.resize(nodes);
    changes_.clear();
    placings_.clear();
    votes_.reset(nodes);
    loose_.reset(nodes);
    for (const AdderTerm& term : network_[sum_].terms) {
        loose_.add(term);
    }
}

void SumRebuilder::markChanged(int node) {
    if (isChanged_[node] == 0) {
        isChanged_[node] = 1;
        changes_.push_back({node});
    }
}

bool SumRebuilder::canOpen(const AdderTerm& term) const {
    const auto fits = [&](const AdderTerm& part) { return part.shift + term.shift <= SumNetwork::mostShift; };
    return network_.isShared(term.node) && std::ranges::all_of(network_[term.node].terms, fits);
}

void SumRebuilder::open(const AdderTerm& term) {
    loose_.subtract(term);
    markChanged(term.node);
    for (const AdderTerm& part : network_[term.node].terms) {
        const AdderTerm piece = placed(part, term);
        loose_.add(piece);
        markChanged(piece.node);
        if (dice_.percent(percentOpenedDeeper) && canOpen(piece)) {
            open(piece);
        }
    }
}

/// Prefers terms that have an input in common with the first, since their pieces can merge into other digits.
void SumRebuilder::openMore() {
    const Terms& terms = network_[sum_].terms;
    for (int tries = dice_.below(mostTriesToOpenMore), left = mostOpenedMore; tries > 0 && left > 0; --tries) {
        const AdderTerm& term = terms[dice_.below(sizeOf(terms))];
        const bool related = (network_[term.node].inputs & network_[first_.node].inputs) != 0;
        if (isChanged_[term.node] == 0 && (related || dice_.percent(percentUnrelatedOpened)) && canOpen(term)) {
            open(term);
            --left;
        }
    }
}

/// Lists the placings that new digits complete, except those that would only put the sum back as it was.
void SumRebuilder::findPlacings(int pairTerms) {
    const auto list = [&](const AdderTerm& place) {
        if (place != first_ && place != AdderTerm{sum_} && std::ranges::find(placings_, place) == placings_.end()) {
            placings_.push_back(place);
        }
    };
    for (auto& [node, voted] : changes_) {
        const DigitSet& digits = loose_.digitsOf(node);
        const DigitSet fresh{digits.plus & ~voted.plus, digits.minus & ~voted.minus};
        if ((fresh.plus | fresh.minus) != 0) {
            voted = {voted.plus | fresh.plus, voted.minus | fresh.minus};
            votes_.vote(node, fresh, pairTerms, list);
        }
    }
}

bool SumRebuilder::takeBestPlacing() {
    std::optional<AdderTerm> best;
    int bestScore = 0;
    std::size_t kept = 0;
    for (const AdderTerm& place : placings_) {
        overlap_.find(sum_, place);
        const int score = overlap_.saving() + leastNoise + dice_.below(noiseRange);
        if (score > bestScore) {
            bestScore = score;
            best = place;
        }
        if (score > 0) {
            placings_[kept++] = place;
        }
    }
    placings_.resize(kept);
    if (best) {
        take(*best);
    }
    return best.has_value();
}

void SumRebuilder::take(const AdderTerm& place) {
    overlap_.find(sum_, place);
    if (overlap_.isReuse()) {
        replace(network_[place.node].terms, {place.node}, place);
        return;
    }
    const AdderTerm whole = network_.share(overlap_.terms());
    replace(overlap_.terms(), whole, place);
    if (place.node == sum_) {
        replace(overlap_.terms(), whole, {});
        return;
    }
    for (const AdderTerm& term : overlap_.terms()) {
        network_.remove(place.node, term);
    }
    network_.add(place.node, whole);
}

void SumRebuilder::replace(const Terms& terms, const AdderTerm& whole, const AdderTerm& place) {
    for (const AdderTerm& term : terms) {
        loose_.subtract(placed(term, place));
        markChanged(term.node);
    }
    loose_.add(placed(whole, place));
    markChanged(whole.node);
}

/// Writes each changed factor in one of its shortest ways.
void SumRebuilder::writeBack() {
    const Terms& terms = network_[sum_].terms;
    for (int index = sizeOf(terms) - 1; index >= 0; --index) {
        if (isChanged_[terms[index].node] != 0) {
            network_.remove(sum_, terms[index]);
        }
    }
    for (const Change& change : changes_) {
        const DigitSet& digits = loose_.digitsOf(change.node);
        while ((digits.plus | digits.minus) != 0) {
            AdderTerm term{change.node, std::countr_zero(digits.plus | digits.minus), dice_.percent(50)};
            term.negative = loose_.has(term) == term.negative;
            loose_.subtract(term);
            network_.add(sum_, term);
        }
    }
}

} // namespace lutra::adders
