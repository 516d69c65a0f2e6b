#pragma once

#include <vector>

namespace lutra {
struct GraphEdge;
}

namespace lutra::layout {

/// A graph whose links join only adjacent rows. A node's long edges run through one trunk of waypoints.
struct LevelGraph {
    struct Vertex {
        int rank = 0;
        /// The number of nodes on the longest path that leads here. Waypoints do not count.
        int depth = 0;
        std::vector<int> above;
        /// Nodes come before the waypoint, if there is one.
        std::vector<int> below;
    };

    LevelGraph(int nodes, const std::vector<GraphEdge>& edges);

    bool isWaypoint(int vertex) const { return vertex >= nodeCount; }
    bool isRouted(const GraphEdge& edge) const;
    /// Where a node's edges are in a row: at the node itself, or at a waypoint of its trunk.
    int trunkAt(int node, int rank) const;
    /// For each vertex, its index in its row.
    std::vector<int> places() const;

    int nodeCount;
    /// The nodes, and then the waypoints.
    std::vector<Vertex> vertices;
    /// Each from left to right.
    std::vector<std::vector<int>> rows;

private:
    void assignRanks(const std::vector<GraphEdge>& edges);
    std::vector<int> trunkLengths(const std::vector<GraphEdge>& edges) const;
    void link(int upper, int lower);

    std::vector<int> firstWaypoints_;
    int longestSpan_;
};

} // namespace lutra::layout
