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

LevelGraph::LevelGraph(int nodes, const std::vector<GraphEdge>& edges)
    : nodeCount(nodes), vertices(nodes), firstWaypoints_(nodes), longestSpan_(nodes) {
    assignRanks(edges);
    std::vector<int> lengths = trunkLengths(edges);
    while (std::accumulate(lengths.begin(), lengths.end(), 0LL) > mostWaypoints) {
        longestSpan_ = longestSpan_ * 3 / 4;
        lengths = trunkLengths(edges);
    }
    for (int node = 0; node < nodes; ++node) {
        firstWaypoints_[node] = sizeOf(vertices);
        for (int step = 1; step <= lengths[node]; ++step) {
            vertices.push_back({.rank = vertices[node].rank + step, .depth = vertices[node].depth});
        }
    }
    for (const GraphEdge& edge : edges) {
        if (isRouted(edge)) {
            link(trunkAt(edge.from, vertices[edge.to].rank - 1), edge.to);
        }
    }
    for (int node = 0; node < nodes; ++node) {
        const int rank = vertices[node].rank;
        for (int step = 0; step < lengths[node]; ++step) {
            link(trunkAt(node, rank + step), trunkAt(node, rank + step + 1));
        }
    }
    for (int vertex = 0; vertex < sizeOf(vertices); ++vertex) {
        rows.resize(std::max(sizeOf(rows), vertices[vertex].rank + 1));
        rows[vertices[vertex].rank].push_back(vertex);
    }
}

bool LevelGraph::isRouted(const GraphEdge& edge) const {
    return vertices[edge.to].rank - vertices[edge.from].rank <= longestSpan_;
}

int LevelGraph::trunkAt(int node, int rank) const {
    const int steps = rank - vertices[node].rank;
    return steps == 0 ? node : firstWaypoints_[node] + steps - 1;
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
    std::vector<std::vector<int>> readers(nodeCount);
    for (const GraphEdge& edge : edges) {
        readers[edge.from].push_back(edge.to);
    }
    for (int node = 0; node < nodeCount; ++node) {
        for (const int reader : readers[node]) {
            vertices[reader].depth = std::max(vertices[reader].depth, vertices[node].depth + 1);
        }
    }
    for (int node = nodeCount - 1; node >= 0; --node) {
        int rank = readers[node].empty() ? vertices[node].depth : nodeCount;
        for (const int reader : readers[node]) {
            rank = std::min(rank, vertices[reader].rank - 1);
        }
        vertices[node].rank = rank;
    }
}

std::vector<int> LevelGraph::trunkLengths(const std::vector<GraphEdge>& edges) const {
    std::vector<int> lengths(nodeCount);
    for (const GraphEdge& edge : edges) {
        if (isRouted(edge)) {
            lengths[edge.from] = std::max(lengths[edge.from], vertices[edge.to].rank - vertices[edge.from].rank - 1);
        }
    }
    return lengths;
}

void LevelGraph::link(int upper, int lower) {
    std::vector<int>& above = vertices[lower].above;
    if (std::find(above.begin(), above.end(), upper) == above.end()) {
        above.push_back(upper);
        vertices[upper].below.push_back(lower);
    }
}

} // namespace lutra::layout
