#include "core/hardware/adders/overlap.hpp"

#include "core/base/utility.hpp"

#include <algorithm>
#include <tuple>

namespace lutra::adders {

namespace {

constexpr int noSaving = -1000 * lutCost;

} // namespace

void Overlap::find(int sum, const AdderTerm& place) {
    findTerms(place, place.node == sum);
    if (terms_.size() < 2) {
        saving_ = noSaving;
        return;
    }
    const int reuse = savingOfReuse(sum, place);
    const int split = savingOfSplit(place.node);
    isReuse_ = reuse >= split;
    saving_ = std::max(reuse, split);
    if (!isReuse_ && terms_.size() > 3) {
        dropOutliers(place.node);
    }
}

void Overlap::findTerms(const AdderTerm& place, bool twice) {
    terms_.clear();
    for (const AdderTerm& term : network_[place.node].terms) {
        // Two digits of one factor may belong to different ways of writing it, so each is taken out in turn.
        if (const AdderTerm there = placed(term, place); loose_.has(there)) {
            loose_.subtract(there);
            if (twice && !loose_.has(term)) {
                loose_.add(there);
                continue;
            }
            if (twice) {
                loose_.subtract(term);
            }
            terms_.push_back(term);
        }
    }
    for (const AdderTerm& term : terms_) {
        loose_.add(placed(term, place));
        if (twice) {
            loose_.add(term);
        }
    }
}

int Overlap::costOfTerms() const {
    int cost = 0;
    for (const AdderTerm& term : terms_) {
        cost += termCost(network_.bitsOf(term.node));
    }
    return cost;
}

/// The placed sum may have one term too many, which the loose sum then takes away again.
int Overlap::savingOfReuse(int sum, const AdderTerm& place) const {
    const Terms& all = network_[place.node].terms;
    if (!network_.isShared(place.node) || place.node == sum || place.shift < 0 || all.size() > terms_.size() + 1) {
        return noSaving;
    }
    const int saving = costOfTerms() - termCost(network_.bitsOf(place.node));
    if (all.size() == terms_.size()) {
        return saving;
    }
    const AdderTerm surplus = placed(*std::ranges::mismatch(all, terms_).in1, place);
    // A node that is no shallower than the loose sum might read it.
    if (network_[surplus.node].depth >= network_[sum].depth || surplus.shift > SumNetwork::mostShift) {
        return noSaving;
    }
    return saving - loose_.termsAddedBySubtracting(surplus) * termCost(network_.bitsOf(surplus.node));
}

int Overlap::savingOfSplit(int placedSum) const {
    const int all = sizeOf(network_[placedSum].terms);
    if (network_.isShared(placedSum) && sizeOf(terms_) == all) {
        return noSaving;
    }
    const auto [bits, cost] = network_.bitsAndCostOf(terms_);
    const int saving = 2 * (costOfTerms() - termCost(bits)) - cost;
    if (all >= SumNetwork::manyTerms || terms_.size() % 2 != 0) {
        return saving;
    }
    // A short sum with an even number of terms leaves a row of a chain empty.
    return saving + (all % 2 == 0 ? 1 : -1) * termCost(bits) * 3 / 4;
}

/// A term that is shifted far from the others makes the new sum longer by more than it saves.
void Overlap::dropOutliers(int placedSum) {
    std::ranges::sort(terms_, {}, [](const AdderTerm& term) { return std::tuple(term.shift, term.node); });
    while (terms_.size() > 3) {
        const auto last = terms_.end() - 1;
        const auto outlier = terms_[1].shift - terms_[0].shift > last[0].shift - last[-1].shift ? terms_.begin() : last;
        const AdderTerm term = *outlier;
        terms_.erase(outlier);
        const int saving = savingOfSplit(placedSum);
        if (saving <= saving_) {
            terms_.push_back(term);
            return;
        }
        saving_ = saving;
    }
}

} // namespace lutra::adders
