#include "core/hardware/adders/adder_graph.hpp"

#include "core/base/utility.hpp"
#include "core/hardware/adders/chain_layout.hpp"
#include "core/hardware/adders/graph_cache.hpp"
#include "core/hardware/adders/sharing.hpp"
#include "core/hardware/adders/word_adders.hpp"

#include <algorithm>

namespace lutra {

namespace {

AdderPrice priceOfGraph(const AdderGraph& graph) {
    AdderPrice price;
    for (const AdderNode& node : graph.nodes) {
        price.adders += std::max(0, sizeOf(node.terms) - 1);
    }
    for (const CarryChain& chain : graph.chains.chains) {
        price.luts += chain.luts;
        price.depth = std::max(price.depth, chain.depth);
    }
    return price;
}

AdderGraph makeAdderGraph(const AdderProblem& problem, AdderEffort effort, const Job& job) {
    adders::SumList digits = adders::signedDigits(problem);
    const adders::DepthLimit limit = adders::depthLimit(digits, problem.slack);
    const adders::SumList list = adders::shareSums(std::move(digits), limit, effort, job);
    adders::WordAdders words = adders::cutIntoAdders(list, job);
    AdderGraph graph{.nodes = std::move(words.nodes),
                     .outputs = std::move(words.outputs),
                     .chains = adders::layOutChains(list, words.ranges, job)};
    graph.price = priceOfGraph(graph);
    return graph;
}

adders::GraphCache& rememberedGraphs() {
    constexpr std::size_t mostBytes = std::size_t{256} << 20;
    static adders::GraphCache cache(mostBytes);
    return cache;
}

} // namespace

std::shared_ptr<const AdderGraph> buildAdderGraph(const AdderProblem& problem, AdderEffort effort, const Job& job) {
    std::shared_ptr<const AdderGraph> graph = findAdderGraph(problem, effort);
    if (!graph) {
        graph = std::make_shared<const AdderGraph>(makeAdderGraph(problem, effort, job));
        rememberedGraphs().keep(problem, effort, graph);
    }
    return graph;
}

std::shared_ptr<const AdderGraph> findAdderGraph(const AdderProblem& problem, AdderEffort effort) {
    return rememberedGraphs().find(problem, effort);
}

std::vector<Wide> evaluate(const AdderGraph& graph, std::span<const Wide> inputs) {
    std::vector<Wide> values(inputs.begin(), inputs.end());
    const auto valueOf = [&](const AdderTerm& term) {
        return shiftLeft(term.negative ? -values[term.node] : values[term.node], term.shift);
    };
    for (const AdderNode& node : std::span(graph.nodes).subspan(inputs.size())) {
        Wide sum = node.constant;
        for (const AdderTerm& term : node.terms) {
            sum += valueOf(term);
        }
        values.push_back(sum);
    }
    std::vector<Wide> codes(graph.outputs.size());
    std::ranges::transform(graph.outputs, codes.begin(), valueOf);
    return codes;
}

} // namespace lutra
