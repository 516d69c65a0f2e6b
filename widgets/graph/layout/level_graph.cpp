#include "widgets/graph/layout/level_graph.hpp"

#include "core/base/utility.hpp"
#include "widgets/graph/layout/layout.hpp"

#include <algorithm>
#include <numeric>

namespace lutra::layout {
namespace {

/// Waypoints can grow with the square of the nodes. This many bound the time and the memory of a layout.
constexpr long long mostWaypoints = 100000;

} // namespace

LevelGraph::LevelGraph(int nodes, const std::vector<GraphEdge>& edges, Trunks trunks)
    : vertices(nodes), nodeCount_(nodes), longestSpan_(nodes) {
    assignRanks(edges);
    while (planTrunks(edges, trunks) > mostWaypoints) {
        longestSpan_ = longestSpan_ * 3 / 4;
    }
    for (Trunk& trunk : trunks_) {
        trunk.firstWaypoint = sizeOf(vertices);
        for (int step = 1; step <= trunk.length; ++step) {
            vertices.push_back({.rank = vertices[trunk.source].rank + step, .depth = vertices[trunk.source].depth});
        }
    }
    for (int edge = 0; edge < sizeOf(edges); ++edge) {
        if (isRouted(edges[edge])) {
            link(vertexOf(edge, spanOf(edges[edge]) - 1), edges[edge].to);
        }
    }
    for (const Trunk& trunk : trunks_) {
        for (int step = 0; step < trunk.length; ++step) {
            link(trunk.vertexAt(step), trunk.vertexAt(step + 1));
        }
    }
    for (int vertex = 0; vertex < sizeOf(vertices); ++vertex) {
        rows.resize(std::max(sizeOf(rows), vertices[vertex].rank + 1));
        rows[vertices[vertex].rank].push_back(vertex);
    }
}

int LevelGraph::spanOf(const GraphEdge& edge) const {
    return vertices[edge.to].rank - vertices[edge.from].rank;
}

std::vector<int> LevelGraph::places() const {
    std::vector<int> result(vertices.size());
    for (const std::vector<int>& row : rows) {
        for (int place = 0; place < sizeOf(row); ++place) {
            result[row[place]] = place;
        }
    }
    return result;
}

/// Each node goes just above its first reader, so that side branches hang from one trunk and the drawing stays narrow.
void LevelGraph::assignRanks(const std::vector<GraphEdge>& edges) {
    std::vector<std::vector<int>> readers(nodeCount_);
    for (const GraphEdge& edge : edges) {
        readers[edge.from].push_back(edge.to);
    }
    for (int node = 0; node < nodeCount_; ++node) {
        for (const int reader : readers[node]) {
            vertices[reader].depth = std::max(vertices[reader].depth, vertices[node].depth + 1);
        }
    }
    for (int node = nodeCount_ - 1; node >= 0; --node) {
        int rank = readers[node].empty() ? vertices[node].depth : nodeCount_;
        for (const int reader : readers[node]) {
            rank = std::min(rank, vertices[reader].rank - 1);
        }
        vertices[node].rank = rank;
    }
}

long long LevelGraph::planTrunks(const std::vector<GraphEdge>& edges, Trunks trunks) {
    trunks_.assign(trunks == Trunks::Shared ? nodeCount_ : sizeOf(edges), {});
    trunkOf_.clear();
    for (const GraphEdge& edge : edges) {
        trunkOf_.push_back(trunks == Trunks::Shared ? edge.from : sizeOf(trunkOf_));
        Trunk& trunk = trunks_[trunkOf_.back()];
        trunk.source = edge.from;
        trunk.length = std::max(trunk.length, isRouted(edge) ? spanOf(edge) - 1 : 0);
    }
    return std::accumulate(trunks_.begin(), trunks_.end(), 0LL,
                           [](long long sum, const Trunk& trunk) { return sum + trunk.length; });
}

void LevelGraph::link(int upper, int lower) {
    std::vector<int>& above = vertices[lower].above;
    std::vector<int>& below = vertices[upper].below;
    // Where thousands of branches fork or join, one of the two lists is short.
    if ((above.size() < below.size() ? std::ranges::count(above, upper) : std::ranges::count(below, lower)) == 0) {
        above.push_back(upper);
        below.push_back(lower);
    }
}

} // namespace lutra::layout
