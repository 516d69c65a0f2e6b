#pragma once

#include <cstdint>
#include <vector>

namespace lutra::netlisting {

/// The cheapest set of edges that parts a source from a sink, by Dinic's algorithm.
class MinCut {
public:
    static constexpr int source = 0;
    static constexpr int sink = 1;
    /// The capacity of an edge that must not be cut.
    static constexpr int unbounded = 1 << 30;

    int addNode();
    void addEdge(int from, int to, int capacity);
    /// The capacity of the cut.
    std::int64_t solve();
    /// After solve(). The source's side is the smallest that is possible.
    bool isWithSource(int node) const { return levels_[node] >= 0; }

private:
    /// Edges 2n and 2n + 1 are each other's reverse.
    struct Edge {
        int to = 0;
        int next = -1;
        int capacity = 0;
    };

    /// Whether the sink can still be reached.
    bool findLevels();
    std::int64_t pushBlockingFlow();

    std::vector<Edge> edges_;
    std::vector<int> firstEdges_{-1, -1};
    std::vector<int> levels_;
};

} // namespace lutra::netlisting
