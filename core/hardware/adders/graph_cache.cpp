#include "core/hardware/adders/graph_cache.hpp"

namespace lutra::adders {

namespace {

Hash keyOf(const AdderProblem& problem, AdderEffort effort) {
    Hasher hasher;
    const auto addCode = [&](Wide code) {
        hasher.add(static_cast<std::uint64_t>(code)).add(static_cast<std::uint64_t>(code >> 64));
    };
    hasher.add(static_cast<std::uint64_t>(effort)).add(problem.slack).add(problem.inputs.size());
    for (const AdderProblem::Input& input : problem.inputs) {
        addCode(input.range.low);
        addCode(input.range.high);
        hasher.add(input.depth);
    }
    for (const AdderProblem::Output& output : problem.outputs) {
        hasher.add(output.products.size()).add(output.bits);
        addCode(output.constant);
        for (const AdderProblem::Product& product : output.products) {
            hasher.add(product.input);
            addCode(product.weight);
        }
    }
    return hasher.value();
}

std::size_t bytesOf(const AdderGraph& graph) {
    constexpr std::size_t bytesPerNode = 128;
    constexpr std::size_t bytesPerChain = 384;
    return (4 + graph.nodes.size() + graph.outputs.size()) * bytesPerNode + graph.chains.chains.size() * bytesPerChain;
}

} // namespace

std::shared_ptr<const AdderGraph> GraphCache::find(const AdderProblem& problem, AdderEffort effort) {
    const Hash key = keyOf(problem, effort);
    const std::scoped_lock lock(mutex_);
    const auto found = index_.find(key);
    if (found == index_.end()) {
        return nullptr;
    }
    entries_.splice(entries_.begin(), entries_, found->second);
    return found->second->graph;
}

void GraphCache::keep(const AdderProblem& problem, AdderEffort effort, std::shared_ptr<const AdderGraph> graph) {
    const Hash key = keyOf(problem, effort);
    const std::size_t bytes = bytesOf(*graph);
    const std::scoped_lock lock(mutex_);
    if (index_.contains(key)) {
        return;
    }
    index_[key] = entries_.insert(entries_.begin(), {key, std::move(graph), bytes});
    for (bytes_ += bytes; bytes_ > mostBytes_ && entries_.size() > 1; entries_.pop_back()) {
        bytes_ -= entries_.back().bytes;
        index_.erase(entries_.back().key);
    }
}

} // namespace lutra::adders
