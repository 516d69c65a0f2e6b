#pragma once

#include <QRectF>

#include <vector>

namespace lutra {

/// Joins two nodes, given by index. `from` is the smaller, so that there is no cycle.
struct GraphEdge {
    int from = 0;
    int to = 0;
};

/// A drawing of a graph that flows downward, in rows.
struct GraphLayout {
    struct Route {
        /// Descending, from the bottom of one node to the top of the other. Whatever is drawn within the box of two
        /// consecutive points meets no node.
        std::vector<QPointF> points;
        /// The graph has too many long edges to route them all, and this one has only its two ends.
        bool isCut = false;
        /// It leads to another column, and runs sideways and upward on its way there.
        bool turnsBack = false;
    };

    std::vector<QRectF> nodes;
    /// The row of each node.
    std::vector<int> ranks;
    /// One for each edge. Long edges from the same node share a trunk, unless that makes more of them cross.
    std::vector<Route> routes;
    QRectF bounds;
};

/// Sugiyama's scheme: rows, then an order within them that has few crossings, then coordinates.
GraphLayout layOut(const std::vector<QSizeF>& nodes, const std::vector<GraphEdge>& edges);

} // namespace lutra
