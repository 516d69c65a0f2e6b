#include "widgets/graph/layout/layout.hpp"

#include "core/base/utility.hpp"
#include "widgets/graph/layout/level_graph.hpp"
#include "widgets/graph/layout/ordering.hpp"
#include "widgets/graph/layout/placement.hpp"

#include <algorithm>
#include <cmath>

namespace lutra {
namespace {

using layout::LevelGraph;

constexpr double nodeGap = 32;
constexpr double trunkGap = 16;
constexpr double leastRowGap = 26;
constexpr double mostRowGap = 160;
constexpr double portGap = 18;

/// Shared trunks save lines, but their branches leave in the order of the rows, which can force crossings.
LevelGraph orderedGraph(int nodes, const std::vector<GraphEdge>& edges) {
    constexpr long long mostSeparateLinks = 20000;
    LevelGraph shared(nodes, edges, LevelGraph::Trunks::Shared);
    const long long crossings = layout::orderRows(shared);
    long long links = 0;
    for (const GraphEdge& edge : edges) {
        links += shared.spanOf(edge);
    }
    if (crossings > 0 && links <= mostSeparateLinks) {
        LevelGraph separate(nodes, edges, LevelGraph::Trunks::Separate);
        if (layout::orderRows(separate) < crossings) {
            return separate;
        }
    }
    return shared;
}

/// The heights between which a row's nodes lie. Edges are vertical within a band and bend only between bands.
struct Band {
    double top = 0;
    double bottom = 0;
};

std::vector<Band> bandsOf(const LevelGraph& graph, const std::vector<QSizeF>& nodes, const std::vector<double>& xs) {
    std::vector<Band> bands;
    double top = 0;
    for (const std::vector<int>& row : graph.rows) {
        double height = 0;
        double farthest = 0;
        for (const int vertex : row) {
            height = std::max(height, graph.isWaypoint(vertex) ? 0 : nodes[vertex].height());
            for (const int lower : graph.vertices[vertex].below) {
                farthest = std::max(farthest, std::abs(xs[lower] - xs[vertex]));
            }
        }
        bands.push_back({top, top + height});
        // An edge that goes far sideways needs more room to be told from its neighbours.
        top += height + std::min(mostRowGap, leastRowGap + std::round(farthest / 12));
    }
    return bands;
}

/// For each edge, the x at which it enters its node. Edges enter side by side, in the order in which they arrive.
std::vector<double> portsOf(const LevelGraph& graph, const std::vector<QSizeF>& nodes,
                            const std::vector<GraphEdge>& edges, const std::vector<double>& xs) {
    std::vector<std::vector<std::pair<double, int>>> arrivals(nodes.size());
    for (int index = 0; index < sizeOf(edges); ++index) {
        const GraphEdge& edge = edges[index];
        const int last = graph.isRouted(edge) ? graph.vertexOf(index, graph.spanOf(edge) - 1) : edge.from;
        arrivals[edge.to].emplace_back(xs[last], index);
    }
    std::vector<double> ports(edges.size());
    for (int node = 0; node < sizeOf(nodes); ++node) {
        std::vector<std::pair<double, int>>& arriving = arrivals[node];
        std::sort(arriving.begin(), arriving.end());
        const int count = sizeOf(arriving);
        double middle = (count - 1) / 2.0;
        for (int i = 0; i < count; ++i) {
            middle = arriving[i].first == xs[node] ? i : middle;
        }
        const double gap = std::min(portGap, 0.45 * nodes[node].width() / std::max({1.0, middle, count - 1 - middle}));
        for (int i = 0; i < count; ++i) {
            ports[arriving[i].second] = xs[node] + (i - middle) * gap;
        }
    }
    return ports;
}

/// Adds a point, and drops the one before if that lies on a straight run.
void extend(std::vector<QPointF>& points, const QPointF& point) {
    const std::size_t count = points.size();
    if (count >= 2 && points[count - 1].x() == point.x() && points[count - 2].x() == point.x()) {
        points.back() = point;
    } else if (count == 0 || points.back() != point) {
        points.push_back(point);
    }
}

} // namespace

GraphLayout layOut(const std::vector<QSizeF>& nodes, const std::vector<GraphEdge>& edges) {
    const LevelGraph graph = orderedGraph(sizeOf(nodes), edges);
    std::vector<double> widths(graph.vertices.size(), trunkGap);
    for (int node = 0; node < sizeOf(nodes); ++node) {
        widths[node] = nodes[node].width() + nodeGap;
    }
    const std::vector<double> xs = layout::placeAcross(graph, widths);
    const std::vector<Band> bands = bandsOf(graph, nodes, xs);
    const std::vector<double> ports = portsOf(graph, nodes, edges, xs);

    GraphLayout result;
    for (int node = 0; node < sizeOf(nodes); ++node) {
        const int rank = graph.vertices[node].rank;
        result.ranks.push_back(rank);
        result.nodes.emplace_back(QPointF(xs[node] - nodes[node].width() / 2, bands[rank].top), nodes[node]);
        result.bounds |= result.nodes.back();
    }
    for (int vertex = sizeOf(nodes); vertex < sizeOf(xs); ++vertex) {
        result.bounds.setLeft(std::min(result.bounds.left(), xs[vertex]));
        result.bounds.setRight(std::max(result.bounds.right(), xs[vertex]));
    }
    for (int index = 0; index < sizeOf(edges); ++index) {
        const GraphEdge& edge = edges[index];
        GraphLayout::Route route{.points = {{xs[edge.from], result.nodes[edge.from].bottom()}},
                                 .isCut = !graph.isRouted(edge)};
        const int first = result.ranks[edge.from];
        for (int rank = first; !route.isCut && rank < result.ranks[edge.to]; ++rank) {
            const double x = xs[graph.vertexOf(index, rank - first)];
            if (rank > first) {
                extend(route.points, {x, bands[rank].top});
            }
            extend(route.points, {x, bands[rank].bottom});
        }
        extend(route.points, {ports[index], result.nodes[edge.to].top()});
        result.routes.push_back(std::move(route));
    }
    return result;
}

} // namespace lutra
