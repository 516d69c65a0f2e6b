#include "core/hardware/adders/annealing.hpp"

#include "core/base/utility.hpp"
#include "core/hardware/adders/loose_sum.hpp"

#include <algorithm>
#include <bit>
#include <optional>

namespace lutra::adders {

namespace {

/// The standard library's distributions differ between its makers.
class Dice {
public:
    int below(int count) { return static_cast<int>(next() * static_cast<std::uint64_t>(count) >> 32); }
    bool percent(int chance) { return below(100) < chance; }

    /// About exponentially distributed, with the given median.
    int exponential(int median) {
        const auto word = static_cast<std::uint32_t>(next() | 1);
        const int zeros = std::countl_zero(word);
        return median * (256 * (zeros + 2) - static_cast<int>(word << zeros >> 23)) / 256;
    }

private:
    std::uint64_t next() {
        state_ = state_ * 6364136223846793005ULL + 1442695040888963407ULL;
        return state_ >> 32;
    }

    std::uint64_t state_ = 1;
};

AdderTerm placed(const AdderTerm& term, const AdderTerm& place) {
    return {term.node, term.shift + place.shift, term.negative != place.negative};
}

/// A move opens a few terms of one sum, and gathers the pieces anew into sums that it has in common with others.
class Annealer {
public:
    explicit Annealer(SumNetwork& network) : network_(network) {}

    void move(int temperature) {
        const int node = dice_.below(network_.size());
        const Terms& uses = network_[node].uses;
        if (uses.empty()) {
            return;
        }
        const int mostCost = network_.cost() + dice_.exponential(temperature);
        if (network_.isShared(node) && dice_.percent(3)) {
            network_.dissolve(node);
        } else {
            const AdderTerm use = uses[dice_.below(sizeOf(uses))];
            loosen(use.node, {node, use.shift, use.negative});
            gather();
            writeBack();
        }
        if (network_.settle() && network_.cost() <= mostCost) {
            network_.commit();
        } else {
            network_.rollBack();
        }
    }

private:
    /// The most sums that one move gathers.
    static constexpr int mostGathered = 16;
    /// A bit for each way to lay another sum over the loose one: shifts from -16 to 15, and then the same negated.
    using Placings = std::uint64_t;
    /// The placings of a sum under which at least one, and at least two, of its terms are in the loose sum.
    struct Votes {
        Placings one = 0;
        Placings two = 0;
    };
    /// Of a node that the move has changed: the digits that have voted.
    struct Change {
        int node = 0;
        DigitSet voted;
    };

    void markChanged(int node) {
        if (!isChanged_[node]) {
            isChanged_[node] = 1;
            changes_.push_back({node});
        }
    }

    void open(const AdderTerm& term) {
        loose_.subtract(term);
        markChanged(term.node);
        for (const AdderTerm& part : network_[term.node].terms) {
            const AdderTerm piece = placed(part, term);
            loose_.add(piece);
            markChanged(piece.node);
            if (canOpen(piece) && dice_.percent(40)) {
                open(piece);
            }
        }
    }

    bool canOpen(const AdderTerm& term) const {
        return network_.isShared(term.node) && term.shift + network_[term.node].width < 256 &&
               std::ranges::all_of(
                   network_[term.node].terms,
                   [&](const AdderTerm& part) { return part.shift + term.shift <= SumNetwork::mostShift; });
    }

    void loosen(int sum, const AdderTerm& first) {
        sum_ = sum;
        opened_ = first;
        const int room = network_.size() + mostGathered;
        loose_.reset(room);
        votes_.assign(room, {});
        for (const Change& change : changes_) {
            isChanged_[change.node] = 0;
        }
        isChanged_.resize(room);
        changes_.clear();
        const Terms& terms = network_[sum].terms;
        for (const AdderTerm& term : terms) {
            loose_.add(term);
        }
        markChanged(first.node);
        if (canOpen(first)) {
            open(first);
        }
        for (int tries = dice_.below(8), left = 2; tries > 0 && left > 0; --tries) {
            const AdderTerm& term = terms[dice_.below(sizeOf(terms))];
            const bool related = (network_[term.node].inputs & network_[first.node].inputs) != 0;
            if (!isChanged_[term.node] && (related || dice_.percent(10)) && canOpen(term)) {
                open(term);
                --left;
            }
        }
    }

    static Placings placingsOf(const DigitSet& digits, const AdderTerm& use) {
        const Placings placings = (digits.plus << 16 >> use.shift & 0xffffffff) | digits.minus << 16 >> use.shift << 32;
        return std::rotl(placings, use.negative ? 32 : 0);
    }

    void voteUnchanged() {
        for (const int node : loose_.nodes()) {
            if (!isChanged_[node]) {
                const DigitSet digits = loose_.digitsOf(node);
                for (const AdderTerm& use : network_[node].uses) {
                    const Placings placings = placingsOf(digits, use);
                    Votes& votes = votes_[use.node];
                    votes.two |= votes.one & placings;
                    votes.one |= placings;
                }
            }
        }
    }

    /// Lists the placings that a new digit brings to enough votes.
    void voteChanged(bool anyPair) {
        for (auto& [node, voted] : changes_) {
            const DigitSet& now = loose_.digitsOf(node);
            const DigitSet digits{now.plus & ~voted.plus, now.minus & ~voted.minus};
            if ((digits.plus | digits.minus) == 0) {
                continue;
            }
            voted = {voted.plus | now.plus, voted.minus | now.minus};
            for (const AdderTerm& use : network_[node].uses) {
                const Placings placings = placingsOf(digits, use);
                Votes& votes = votes_[use.node];
                const Placings pairs = votes.one & placings;
                if (pairs != 0) {
                    const bool pairWillDo = anyPair || sizeOf(network_[use.node].terms) <= 3;
                    for (Placings found = pairWillDo ? pairs : pairs & votes.two; found != 0; found &= found - 1) {
                        const int bit = std::countr_zero(found);
                        const AdderTerm candidate{use.node, bit % 32 - 16, bit >= 32};
                        if (candidate != opened_ && candidate != AdderTerm{sum_} &&
                            std::ranges::find(candidates_, candidate) == candidates_.end()) {
                            candidates_.push_back(candidate);
                        }
                    }
                }
                votes.two |= pairs;
                votes.one |= placings;
            }
        }
    }

    /// Lists the terms of a placed sum that the loose sum has too. A sum that is laid over itself needs each twice.
    void findCommon(const AdderTerm& place) {
        common_.clear();
        for (const AdderTerm& term : network_[place.node].terms) {
            if (loose_.has(placed(term, place))) {
                common_.push_back(term);
            }
        }
        if (common_.size() < 2) {
            return;
        }
        const bool itself = place.node == sum_;
        // Two digits of one factor may belong to different ways of writing it.
        std::erase_if(common_, [&](const AdderTerm& term) {
            const AdderTerm there = placed(term, place);
            if (!loose_.has(there)) {
                return true;
            }
            loose_.subtract(there);
            if (itself && !loose_.has(term)) {
                loose_.add(there);
                return true;
            }
            if (itself) {
                loose_.subtract(term);
            }
            return false;
        });
        for (const AdderTerm& term : common_) {
            loose_.add(placed(term, place));
            if (itself) {
                loose_.add(term);
            }
        }
    }

    int costOfCommon() const {
        int cost = 0;
        for (const AdderTerm& term : common_) {
            cost += termCost(network_[term.node].width);
        }
        return cost;
    }

    static constexpr int useless = -1000 * lutCost;

    /// Of reading a shared sum as it is, and taking away the one term that it may have too many.
    int savingOfReuse(const AdderTerm& place) {
        const SumNetwork::Node& other = network_[place.node];
        if (!network_.isShared(place.node) || place.node == sum_ || place.shift < 0 ||
            other.terms.size() > common_.size() + 1) {
            return useless;
        }
        int saving = costOfCommon() - termCost(other.width);
        for (const AdderTerm& term : other.terms) {
            if (std::ranges::find(common_, term) == common_.end()) {
                // What is no shallower than the loose sum might read it.
                const AdderTerm surplus = placed(term, place);
                if (network_[term.node].depth >= network_[sum_].depth || surplus.shift > SumNetwork::mostShift) {
                    return useless;
                }
                const int before = loose_.termsOf(term.node);
                loose_.subtract(surplus);
                saving -= (loose_.termsOf(term.node) - before) * termCost(network_[term.node].width);
                loose_.add(surplus);
            }
        }
        return saving;
    }

    /// Of making the common terms a new sum, for both to read.
    int savingOfSplit(const AdderTerm& place) {
        const int terms = sizeOf(network_[place.node].terms);
        const int common = sizeOf(common_);
        if (network_.isShared(place.node) && common == terms) {
            return useless;
        }
        const auto [width, cost] = network_.widthAndCostOf(common_);
        int saving = 2 * (costOfCommon() - termCost(width)) - cost;
        // A short sum with an even number of terms leaves a row of a chain empty.
        if (terms <= 5 && common % 2 == 0) {
            saving += (terms % 2 == 0 ? 1 : -1) * 48;
        }
        return saving;
    }

    /// Leaves in `common_` the terms that the placing would take.
    std::pair<int, bool> judge(const AdderTerm& place) {
        findCommon(place);
        if (common_.size() < 2) {
            return {useless, false};
        }
        const int reuse = savingOfReuse(place);
        int split = savingOfSplit(place);
        if (common_.size() > 3 && reuse < split) {
            std::ranges::sort(common_, {}, [](const AdderTerm& term) { return std::pair(term.shift, term.node); });
            while (common_.size() > 3) {
                const int last = sizeOf(common_) - 1;
                const bool low = common_[1].shift - common_[0].shift > common_[last].shift - common_[last - 1].shift;
                const auto outlier = low ? common_.begin() : common_.end() - 1;
                const AdderTerm term = *outlier;
                common_.erase(outlier);
                const int without = savingOfSplit(place);
                if (without <= split) {
                    common_.push_back(term);
                    break;
                }
                split = without;
            }
        }
        return {std::max(reuse, split), reuse >= split};
    }

    void exchange(const Terms& terms, const AdderTerm& place, const AdderTerm& whole) {
        for (const AdderTerm& term : terms) {
            loose_.subtract(placed(term, place));
            markChanged(term.node);
        }
        loose_.add(placed(whole, place));
        markChanged(whole.node);
    }

    void take(const AdderTerm& place) {
        if (judge(place).second) {
            exchange(network_[place.node].terms, place, {place.node});
            return;
        }
        const AdderTerm whole = network_.share(common_);
        exchange(common_, place, whole);
        if (place.node == sum_) {
            exchange(common_, {}, whole);
            return;
        }
        for (const AdderTerm& term : common_) {
            network_.remove(place.node, term);
        }
        network_.add(place.node, whole);
    }

    void gather() {
        candidates_.clear();
        voteUnchanged();
        const bool anyPair = dice_.percent(20);
        for (int round = 0; round < mostGathered; ++round) {
            voteChanged(anyPair);
            std::optional<AdderTerm> best;
            int bestScore = 8;
            std::erase_if(candidates_, [&](const AdderTerm& place) {
                const int saving = judge(place).first;
                const int score = saving + dice_.below(32);
                if (score > bestScore) {
                    bestScore = score;
                    best = place;
                }
                return score <= 8;
            });
            if (!best) {
                return;
            }
            take(*best);
        }
    }

    void writeBack() {
        const Terms& terms = network_[sum_].terms;
        for (int index = sizeOf(terms) - 1; index >= 0; --index) {
            if (isChanged_[terms[index].node]) {
                network_.remove(sum_, terms[index]);
            }
        }
        for (const Change& change : changes_) {
            const DigitSet& digits = loose_.digitsOf(change.node);
            while (const std::uint64_t any = digits.plus | digits.minus) {
                const int shift = std::countr_zero(any);
                const bool both = ((digits.plus & digits.minus) >> shift & 1) != 0;
                const AdderTerm term{change.node, shift, both ? dice_.percent(50) : (digits.minus >> shift & 1) != 0};
                loose_.subtract(term);
                network_.add(sum_, term);
            }
        }
    }

    SumNetwork& network_;
    Dice dice_;

    /// The sum of this move, the term that it opened first and must not just put back, and what the sum is now.
    int sum_ = 0;
    AdderTerm opened_;
    LooseSum loose_;
    std::vector<Change> changes_;
    std::vector<char> isChanged_;
    std::vector<Votes> votes_;
    /// Other sums, each with a shift and a sign.
    Terms candidates_;
    Terms common_;
};

} // namespace

void anneal(SumNetwork& network, std::int64_t moves, int temperature, const Job& job) {
    constexpr std::int64_t movesPerReport = 4096;
    Annealer annealer(network);
    const int cold = temperature * 25 / 100;
    for (std::int64_t move = 0; move < moves; ++move) {
        if (move % movesPerReport == 0) {
            job.throwIfStopped();
            job.report(static_cast<double>(move) / static_cast<double>(moves));
        }
        annealer.move(move > moves - moves / 32 ? 0
                                                : temperature - static_cast<int>((temperature - cold) * move / moves));
    }
}

} // namespace lutra::adders
