#include "core/hardware/adders/common_pairs.hpp"

#include "core/base/utility.hpp"

#include <algorithm>
#include <limits>
#include <optional>
#include <queue>
#include <utility>

namespace lutra::adders {

namespace {

/// A node, and a partner that is shifted and signed relative to it.
struct TermPair {
    int node = 0;
    AdderTerm partner;
    int saving = 0;

    Terms terms() const {
        const int shift = std::max(0, -partner.shift);
        return {{node, shift}, {partner.node, partner.shift + shift, partner.negative}};
    }
};

class PairSharer {
public:
    explicit PairSharer(SumNetwork& network) : network_(network) {}

    void run(const Job& job) {
        // Savings only fall as terms are used up, so a node's last one bounds its next.
        std::priority_queue<std::pair<int, int>> bounds;
        for (int node = 0; node < network_.size(); ++node) {
            bounds.emplace(bestPairOf(node).saving, node);
        }
        while (!bounds.empty() && bounds.top().first > 0) {
            job.throwIfStopped();
            const int node = bounds.top().second;
            bounds.pop();
            const TermPair pair = bestPairOf(node);
            if (!bounds.empty() && pair.saving < bounds.top().first - bounds.top().first / 16) {
                bounds.emplace(pair.saving, node);
            } else if (const std::optional<int> sum = pair.saving > 0 ? share(pair) : std::nullopt) {
                bounds.emplace(pair.saving, node);
                bounds.emplace(bestPairOf(*sum).saving, *sum);
            }
        }
    }

private:
    /// Terms that are shifted further apart overlap too little to be worth a sum.
    static constexpr int reach = 8;
    static constexpr int placings = 2 * (2 * reach + 1);

    /// What a sum of the two nodes adds to the load of a reader.
    Load extraLoad(int node, int partner) const {
        const auto [shallow, deep] = std::minmax(network_[node].depth, network_[partner].depth);
        return 2 * loadOf(deep) - loadOf(shallow);
    }

    void countPartners(int node, const AdderTerm& use) {
        const SumNetwork::Node& reader = network_[use.node];
        const Load room = reader.capacity - network_.loadOf(reader.terms);
        const bool roomy = room >= 2 * loadOf(reader.depth);
        for (const AdderTerm& term : reader.terms) {
            const int shift = term.shift - use.shift;
            if (std::abs(shift) <= reach && (term.node != node || shift > 0) &&
                (roomy || extraLoad(node, term.node) <= room)) {
                const int key = term.node * placings + 2 * (shift + reach) + (term.negative != use.negative ? 1 : 0);
                if (counts_[key]++ == 0) {
                    counted_.push_back(key);
                }
            }
        }
    }

    TermPair bestPairOf(int node) {
        counts_.resize(network_.size() * placings);
        for (const AdderTerm& use : network_[node].uses) {
            if (network_.isOutput(use.node)) {
                countPartners(node, use);
            }
        }
        TermPair best;
        const int width = network_.bitsOf(node);
        for (const int key : counted_) {
            const int count = std::exchange(counts_[key], 0);
            if (count > 1) {
                const AdderTerm partner{key / placings, key % placings / 2 - reach, key % 2 != 0};
                const int partnerWidth = network_.bitsOf(partner.node);
                const int overlap = std::min(width, partner.shift + partnerWidth) - std::max(0, partner.shift);
                const int saving = count * termCost(overlap - 1) - overlap * lutCost;
                if (overlap > 0 && saving > best.saving) {
                    best = {node, partner, saving};
                }
            }
        }
        counted_.clear();
        return best;
    }

    std::optional<int> share(const TermPair& pair) {
        const Terms terms = pair.terms();
        const AdderTerm whole = network_.share(terms);
        const int sum = whole.node;
        for (const AdderTerm& use : Terms(network_[pair.node].uses)) {
            const SumNetwork::Node& reader = network_[use.node];
            const auto has = [&](const AdderTerm& term) { return std::ranges::count(reader.terms, term) > 0; };
            const AdderTerm own{pair.node, use.shift, use.negative};
            const AdderTerm partner = placed(pair.partner, use);
            if (network_.isOutput(use.node) && has(partner) && has(own) &&
                network_.loadOf(reader.terms) + extraLoad(own.node, partner.node) <= reader.capacity) {
                network_.remove(use.node, own);
                network_.remove(use.node, partner);
                network_.add(use.node, {sum, use.shift - terms[0].shift, use.negative != whole.negative});
            }
        }
        if (network_[sum].uses.size() < 2) {
            network_.undo();
            return std::nullopt;
        }
        // A pair that does not pay yet may grow into a sum that does.
        return network_.keepIfCostsAtMost(std::numeric_limits<int>::max()) ? std::optional(sum) : std::nullopt;
    }

    SumNetwork& network_;
    std::vector<int> counts_;
    std::vector<int> counted_;
};

} // namespace

void shareCommonPairs(SumNetwork& network, const Job& job) {
    PairSharer(network).run(job);
    for (int sum = 0; sum < network.size(); ++sum) {
        if (network.isShared(sum) && !network[sum].terms.empty()) {
            const int before = network.cost();
            network.dissolve(sum);
            network.keepIfCostsAtMost(before - 1);
        }
    }
}

} // namespace lutra::adders
