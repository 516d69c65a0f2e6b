#pragma once

#include <vector>

namespace lutra {
struct GraphEdge;
}

namespace lutra::layout {

/// A graph whose links join only adjacent rows. A long edge runs along a trunk, which has a waypoint in each row.
class LevelGraph {
public:
    /// Whether the edges from one node share a trunk.
    enum class Trunks { Shared, Separate };
    struct Vertex {
        int rank = 0;
        /// The number of nodes on the longest path that leads here. Waypoints do not count.
        int depth = 0;
        std::vector<int> above;
        /// Nodes come before waypoints.
        std::vector<int> below;
    };

    LevelGraph(int nodes, const std::vector<GraphEdge>& edges, Trunks trunks);

    bool isWaypoint(int vertex) const { return vertex >= nodeCount_; }
    int spanOf(const GraphEdge& edge) const;
    bool isRouted(const GraphEdge& edge) const { return spanOf(edge) <= longestSpan_; }
    /// Where the edge of this index is, some rows below its start: at its source, or at a waypoint.
    int vertexOf(int edge, int steps) const { return trunks_[trunkOf_[edge]].vertexAt(steps); }
    /// For each vertex, its index in its row.
    std::vector<int> places() const;

    /// The nodes, and then the waypoints.
    std::vector<Vertex> vertices;
    /// Each from left to right.
    std::vector<std::vector<int>> rows;

private:
    struct Trunk {
        int source = 0;
        int length = 0;
        int firstWaypoint = 0;

        int vertexAt(int steps) const { return steps == 0 ? source : firstWaypoint + steps - 1; }
    };

    void assignRanks(const std::vector<GraphEdge>& edges);
    /// Returns the number of waypoints that they need.
    long long planTrunks(const std::vector<GraphEdge>& edges, Trunks trunks);
    void link(int upper, int lower);

    int nodeCount_;
    int longestSpan_;
    std::vector<Trunk> trunks_;
    std::vector<int> trunkOf_;
};

} // namespace lutra::layout
