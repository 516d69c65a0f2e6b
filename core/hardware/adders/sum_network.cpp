#include "core/hardware/adders/sum_network.hpp"

#include "core/base/utility.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <ranges>
#include <tuple>
#include <utility>

namespace lutra::adders {

namespace {

void eraseTerm(Terms& terms, const AdderTerm& term) {
    *std::find(terms.rbegin(), terms.rend(), term) = terms.back();
    terms.pop_back();
}

AdderTerm lowestOf(const Terms& terms) {
    return std::ranges::min(terms, {}, &AdderTerm::shift);
}

} // namespace

void SumNetwork::addInput(const CodeRange& range, int depth) {
    nodes_.push_back(
        {.range = range, .code = offsetCodeOf(range), .inputs = std::uint64_t{1} << (inputs_++ % 64), .depth = depth});
    weights_.emplace_back();
}

void SumNetwork::countChainsOfOutputs() {
    countsChains_ = true;
    for (int output = inputs_; output < inputs_ + outputs_; ++output) {
        refresh(output);
    }
    commit();
}

void SumNetwork::addOutput(const Terms& terms, const OffsetCode& code, Load capacity) {
    const int output = inputs_ + outputs_++;
    mostCapacity_ = std::max(mostCapacity_, capacity);
    nodes_.push_back({.code = code, .capacity = capacity});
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

UnsignedWide SumNetwork::offsetOf(const Terms& terms) const {
    UnsignedWide offset = 0;
    for (const AdderTerm& term : terms) {
        offset += nodes_[term.node].code.offsetAs(term);
    }
    return offset;
}

void SumNetwork::spread(int node, Wide factor) {
    if (node < inputs_) {
        weights_[node] += factor;
        weighted_.push_back(node);
    }
    for (const AdderTerm& term : nodes_[node].terms) {
        spread(term.node, shiftLeft(term.negative ? -factor : factor, term.shift));
    }
}

CodeRange SumNetwork::rangeOf(const Terms& terms) {
    for (const AdderTerm& term : terms) {
        spread(term.node, shiftLeft(term.negative ? -1 : 1, term.shift));
    }
    CodeRange range;
    for (const int input : weighted_) {
        addProduct(range, nodes_[input].range, std::exchange(weights_[input], 0));
    }
    weighted_.clear();
    return range;
}

ColumnHeights SumNetwork::heightsOf(const Terms& terms, int top) const {
    ColumnHeights heights(top);
    for (const AdderTerm& term : terms) {
        heights.add(term.shift, nodes_[term.node].code);
    }
    return heights;
}

int SumNetwork::costOfOutput(const Node& output) const {
    if (countsChains_ || sizeOf(output.terms) < manyTerms) {
        // A shared sum that is an output is built in two's complement, and with the output's sign.
        if (output.terms.size() == 1 && output.code.offset == 0) {
            return 0;
        }
        const UnsignedWide constant = countsChains_ ? output.code.offset + offsetOf(output.terms) : 0;
        return heightsOf(output.terms, output.code.width).lutsWith(constant) * lutCost;
    }
    int cost = -termCost(output.code.width);
    for (const AdderTerm& term : output.terms) {
        cost += termCost(std::clamp(output.code.width - term.shift, 0, bitsOf(term.node)));
    }
    return cost;
}

std::pair<int, int> SumNetwork::bitsAndCostOf(const Terms& terms) const {
    const int lowest = lowestOf(terms).shift;
    Wide span = 0;
    for (const AdderTerm& term : terms) {
        const CodeRange& range = nodes_[term.node].range;
        span += (range.high - range.low) << (term.shift - lowest);
    }
    const auto [luts, code] = heightsOf(terms, lowest + bitLength(span)).sum(/*mayLeaveCarry=*/true);
    return {code.bits() - lowest, luts * lutCost};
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
    // With its lowest term added, the low bits of a sum are plain wires.
    const auto [lowestNode, lowest, negative] = lowestOf(terms);
    Node& node = nodes_[sum];
    node.inputs = 0;
    for (const AdderTerm& term : terms) {
        node.inputs |= nodes_[term.node].inputs;
        add(sum, {term.node, term.shift - lowest, term.negative != negative});
    }
    oldFigures_.push_back({sum, node.depth, node.cost, node.code});
    node.range = rangeOf(node.terms);
    encode(node);
    cost_ += node.cost;
    node.depth = depthOf(std::min(loadOf(terms), mostCapacity_));
    node.capacity = mostCapacity_;
    return {sum, lowest, negative};
}

void SumNetwork::encode(Node& shared) const {
    const UnsignedWide offset = offsetOf(shared.terms);
    const OffsetCode word = offsetCodeOf(rangeWithout(shared.range, offset));
    const auto [luts, code] = heightsOf(shared.terms, word.width).sum(word.offset == 0);
    shared.code = {code.width, word.offset + offset, code.looseCarry};
    shared.cost = luts * lutCost;
}

void SumNetwork::dissolve(int sum) {
    const Node& node = nodes_[sum];
    dissolved_.push_back(sum);
    while (!node.uses.empty()) {
        const AdderTerm use = node.uses.back();
        remove(use.node, {sum, use.shift, use.negative});
        for (const AdderTerm& term : node.terms) {
            add(use.node, placed(term, use));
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
    const Figures old = oldFigures_.emplace_back(Figures{sum, node.depth, node.cost, node.code});
    node.depth = depthOf(load);
    if (isOutput(sum)) {
        node.cost = costOfOutput(node);
    } else if (node.terms.empty()) {
        node.cost = 0;
    } else {
        encode(node);
    }
    cost_ += node.cost - old.cost;
    return (node.depth == old.depth && node.code == old.code) ||
           std::ranges::all_of(node.uses, [&](const AdderTerm& use) { return refresh(use.node); });
}

bool SumNetwork::settle() {
    stale_.clear();
    // Dissolving makes more edits.
    for (std::size_t next = 0; next < edits_.size();) {
        const Edit edit = edits_[next++];
        if (edit.term.shift > mostShift || edit.term.shift + bitsOf(edit.term.node) > ColumnHeights::mostColumns) {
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

bool SumNetwork::keepIfCostsAtMost(int mostCost) {
    if (!settle() || cost_ > mostCost) {
        undo();
        return false;
    }
    commit();
    return true;
}

void SumNetwork::undo() {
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
        node.code = old.code;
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
