#include "core/hardware/adders/sum_network.hpp"

#include "core/base/utility.hpp"
#include "core/hardware/adders/chain_tally.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <ranges>
#include <tuple>
#include <utility>

namespace lutra::adders {

namespace {

/// Beyond any sum that the search is given, and short of overflowing a Wide.
constexpr int mostTop = 116;

int widthOfSpan(double span) {
    return span < 1 ? 1 : static_cast<int>(std::bit_cast<std::uint64_t>(span) >> 52) - 1022;
}

void eraseTerm(Terms& terms, const AdderTerm& term) {
    *std::find(terms.rbegin(), terms.rend(), term) = terms.back();
    terms.pop_back();
}

int lowestShiftOf(const Terms& terms) {
    return std::ranges::min(terms, {}, &AdderTerm::shift).shift;
}

} // namespace

void SumNetwork::addInput(const CodeRange& range, int depth) {
    const int width = varyingBits(range);
    nodes_.push_back({.span = static_cast<double>((Wide{1} << width) - 1),
                      .inputs = std::uint64_t{1} << (inputs_++ % 64),
                      .width = width,
                      .depth = depth});
}

void SumNetwork::addOutput(const Terms& terms, int bits, Load capacity) {
    const int output = inputs_ + outputs_++;
    mostCapacity_ = std::max(mostCapacity_, capacity);
    nodes_.push_back({.width = std::min(bits, mostTop), .capacity = capacity});
    for (const AdderTerm& term : terms) {
        link(output, term);
    }
    refresh(output);
    commit();
}

Load SumNetwork::loadOf(const Terms& terms) const {
    static constexpr auto loads = [] {
        std::array<Load, 40> table{};
        std::ranges::transform(std::views::iota(0, 40), table.begin(), [](int depth) { return adders::loadOf(depth); });
        return table;
    }();
    Load load = 0;
    for (const AdderTerm& term : terms) {
        load += loads[nodes_[term.node].depth];
    }
    return load;
}

double SumNetwork::spanOf(const Terms& terms, int lowestShift) const {
    double span = 0;
    for (const AdderTerm& term : terms) {
        span += nodes_[term.node].span * static_cast<double>(std::int64_t{1} << (term.shift - lowestShift));
    }
    return span;
}

/// Of the columns below `top`.
int SumNetwork::costOf(const Terms& terms, int top) const {
    if (terms.size() < 2) {
        return 0;
    }
    const auto topOf = [&](const AdderTerm& term) { return std::min(top, term.shift + nodes_[term.node].width); };
    if (terms.size() == 2) {
        const int from = std::max(terms[0].shift, terms[1].shift);
        const auto [lower, higher] = std::minmax({topOf(terms[0]), topOf(terms[1])});
        return lower > from ? (higher - from) * lutCost : 0;
    }
    std::array<int, mostTop + 2> rises;
    top = std::min(top, mostTop);
    std::fill_n(rises.begin(), top + 2, 0);
    for (const AdderTerm& term : terms) {
        ++rises[std::min(term.shift, top)];
        --rises[topOf(term)];
    }
    ChainTally tally;
    for (int column = 0, height = rises[0]; column < top; height += rises[++column]) {
        tally.step(height, height + rises[column + 1]);
    }
    return tally.luts * lutCost;
}

std::pair<int, int> SumNetwork::widthAndCostOf(const Terms& terms) const {
    const int lowest = lowestShiftOf(terms);
    const int width = widthOfSpan(spanOf(terms, lowest));
    return {width, costOf(terms, lowest + width)};
}

void SumNetwork::link(int sum, const AdderTerm& term) {
    nodes_[sum].terms.push_back(term);
    nodes_[term.node].uses.push_back({sum, term.shift, term.negative});
}

void SumNetwork::unlink(int sum, const AdderTerm& term) {
    eraseTerm(nodes_[sum].terms, term);
    eraseTerm(nodes_[term.node].uses, {sum, term.shift, term.negative});
}

void SumNetwork::add(int sum, AdderTerm term) {
    const Terms& terms = nodes_[sum].terms;
    const auto sameColumn = [&](const AdderTerm& other) {
        return other.node == term.node && other.shift == term.shift;
    };
    for (auto twin = terms.begin(); (twin = std::ranges::find_if(terms, sameColumn)) != terms.end(); ++term.shift) {
        const AdderTerm other = *twin;
        remove(sum, other);
        if (other.negative != term.negative) {
            return;
        }
    }
    link(sum, term);
    edits_.push_back({sum, term, true});
}

void SumNetwork::remove(int sum, const AdderTerm& term) {
    edits_.push_back({sum, term, false});
    unlink(sum, edits_.back().term);
}

AdderTerm SumNetwork::share(const Terms& terms) {
    if (vacant_.empty()) {
        vacant_.push_back(size());
        nodes_.emplace_back();
    }
    const int sum = created_.emplace_back(vacant_.back());
    vacant_.pop_back();
    const int lowest = lowestShiftOf(terms);
    Node& node = nodes_[sum];
    node.span = spanOf(terms, lowest);
    node.width = widthOfSpan(node.span);
    node.depth = depthOf(std::min(loadOf(terms), mostCapacity_));
    node.capacity = mostCapacity_;
    node.inputs = 0;
    for (const AdderTerm& term : terms) {
        node.inputs |= nodes_[term.node].inputs;
        add(sum, {term.node, term.shift - lowest, term.negative});
    }
    return {sum, lowest};
}

void SumNetwork::dissolve(int sum) {
    const Node& node = nodes_[sum];
    dissolved_.push_back(sum);
    while (!node.uses.empty()) {
        const AdderTerm use = node.uses.back();
        remove(use.node, {sum, use.shift, use.negative});
        for (const AdderTerm& term : node.terms) {
            add(use.node, {term.node, term.shift + use.shift, term.negative != use.negative});
        }
    }
    while (!node.terms.empty()) {
        remove(sum, node.terms.back());
    }
}

bool SumNetwork::refresh(int sum) {
    Node& node = nodes_[sum];
    const Load load = loadOf(node.terms);
    if (load > node.capacity) {
        return false;
    }
    oldFigures_.push_back({sum, node.depth, node.cost});
    cost_ -= node.cost;
    node.cost = costOf(node.terms, node.width);
    cost_ += node.cost;
    const int depth = depthOf(load);
    return std::exchange(node.depth, depth) == depth ||
           std::ranges::all_of(node.uses, [&](const AdderTerm& use) { return refresh(use.node); });
}

bool SumNetwork::settle() {
    stale_.clear();
    // Dissolving makes more edits.
    for (std::size_t next = 0; next < edits_.size();) {
        const Edit edit = edits_[next++];
        if (edit.term.shift > mostShift || edit.term.shift + nodes_[edit.term.node].width > mostTop) {
            return false;
        }
        for (const int sum : {edit.sum, edit.term.node}) {
            const Node& node = nodes_[sum];
            if (isShared(sum) && (node.uses.size() < 2 || node.terms.size() < 2) &&
                std::ranges::find(dissolved_, sum) == dissolved_.end()) {
                dissolve(sum);
            }
        }
        if (std::ranges::find(stale_, edit.sum) == stale_.end()) {
            stale_.push_back(edit.sum);
        }
    }
    // Shallow sums go first, lest a reader be judged by a depth that is about to fall.
    std::ranges::sort(stale_, {}, [&](int sum) { return std::tuple(isOutput(sum), nodes_[sum].depth, sum); });
    return std::ranges::all_of(stale_, [&](int sum) { return refresh(sum); });
}

void SumNetwork::commit() {
    vacant_.insert(vacant_.end(), dissolved_.begin(), dissolved_.end());
    edits_.clear();
    oldFigures_.clear();
    created_.clear();
    dissolved_.clear();
}

void SumNetwork::rollBack() {
    for (const Edit& edit : edits_ | std::views::reverse) {
        if (edit.added) {
            unlink(edit.sum, edit.term);
        } else {
            link(edit.sum, edit.term);
        }
    }
    for (const Figures& old : oldFigures_ | std::views::reverse) {
        Node& node = nodes_[old.node];
        cost_ += old.cost - node.cost;
        node.cost = old.cost;
        node.depth = old.depth;
    }
    dissolved_.swap(created_);
    commit();
}

std::pair<std::vector<Terms>, std::vector<Terms>> SumNetwork::sums() const {
    std::vector<int> order;
    for (int sum = inputs_ + outputs_; sum < size(); ++sum) {
        if (!nodes_[sum].terms.empty()) {
            order.push_back(sum);
        }
    }
    std::ranges::stable_sort(order, {}, [&](int sum) { return nodes_[sum].depth; });
    std::vector<int> numbers(nodes_.size());
    const auto renumbered = [&](int sum) {
        Terms terms = nodes_[sum].terms;
        for (AdderTerm& term : terms) {
            term.node = isShared(term.node) ? numbers[term.node] : term.node;
        }
        return terms;
    };
    std::vector<Terms> shared;
    for (const int sum : order) {
        numbers[sum] = inputs_ + sizeOf(shared);
        shared.push_back(renumbered(sum));
    }
    std::vector<Terms> outputs;
    for (int output = inputs_; output < inputs_ + outputs_; ++output) {
        outputs.push_back(renumbered(output));
    }
    return {std::move(shared), std::move(outputs)};
}

} // namespace lutra::adders
