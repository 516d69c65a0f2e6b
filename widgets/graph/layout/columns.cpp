#include "widgets/graph/layout/columns.hpp"

#include "core/base/utility.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

namespace lutra {
namespace {

constexpr int mostCrossingEdges = 4;
constexpr double columnGutter = 40;
/// From a column's end to the first edge that leaves it, and between such edges.
constexpr double turnReach = 20;
constexpr double turnPitch = 9;
/// The zoom that is given up to break where one edge fewer crosses.
constexpr double crossingPenalty = 0.08;

/// One row of the tall drawing, or several.
struct Stretch {
    /// Of its nodes, and of the edges that pass.
    QRectF box;
    int lastRank = 0;
    /// The edges that go on below it.
    std::vector<int> leaving;
};

std::vector<Stretch> rowsOf(const GraphLayout& tall, const std::vector<GraphEdge>& edges) {
    std::vector<Stretch> rows(std::ranges::max(tall.ranks) + 1);
    for (int node = 0; node < sizeOf(tall.nodes); ++node) {
        rows[tall.ranks[node]].box |= tall.nodes[node];
        rows[tall.ranks[node]].lastRank = tall.ranks[node];
    }
    for (int edge = 0; edge < sizeOf(edges); ++edge) {
        const auto [left, right] = std::ranges::minmax(tall.routes[edge].points, {}, &QPointF::x);
        for (int rank = tall.ranks[edges[edge].from]; rank < tall.ranks[edges[edge].to]; ++rank) {
            QRectF& box = rows[rank].box;
            box.setCoords(std::min(box.left(), left.x()), box.top(), std::max(box.right(), right.x()), box.bottom());
            rows[rank].leaving.push_back(edge);
        }
    }
    return rows;
}

/// Each column is filled up to `height`, as far as it can end where no more than `mostCrossing` edges go on.
std::vector<Stretch> filledColumns(const std::vector<Stretch>& rows, double height, int mostCrossing) {
    std::vector<Stretch> columns;
    QRectF pending;
    for (const Stretch& row : rows) {
        pending |= row.box;
        // The last row has the outputs' tags, which stay with their layers.
        if (sizeOf(row.leaving) > mostCrossing || row.lastRank == sizeOf(rows) - 2) {
            continue;
        }
        if (columns.empty() || (columns.back().box | pending).height() > height) {
            columns.emplace_back();
        }
        columns.back() = {columns.back().box | pending, row.lastRank, row.leaving};
        pending = {};
    }
    return columns;
}

double gutterAfter(const Stretch& column) {
    return column.leaving.empty() ? 0 : columnGutter + turnPitch * (sizeOf(column.leaving) - 1);
}

/// With room for the edges that pass above and below the columns.
QRectF boundsOf(const std::vector<Stretch>& columns) {
    QRectF bounds;
    double reach = 0;
    for (const Stretch& column : columns) {
        bounds.setSize({bounds.width() + column.box.width() + gutterAfter(column),
                        std::max(bounds.height(), column.box.height())});
        reach = std::max(reach, column.leaving.empty() ? 0 : turnReach + turnPitch * (sizeOf(column.leaving) - 1));
    }
    return bounds.adjusted(0, -reach, 0, reach);
}

double zoomToFit(const QRectF& bounds, const QSizeF& room) {
    return std::min({1.0, room.width() / bounds.width(), room.height() / bounds.height()});
}

/// Empty if no columns do better than the drawing as it is.
std::vector<Stretch> bestColumns(const std::vector<Stretch>& rows, const QRectF& tall, const QSizeF& room,
                                 double leastZoom) {
    // A drawing that nearly fits is best left whole.
    constexpr double breakPenalty = 0.05;
    constexpr double heightStep = 16;
    const double zoomAsItIs = zoomToFit(tall, room);
    double bestScore = zoomAsItIs >= leastZoom ? zoomAsItIs + breakPenalty : 0;
    std::vector<Stretch> best;
    for (int crossing = 1; crossing <= mostCrossingEdges; ++crossing) {
        for (int step = static_cast<int>(room.height() / leastZoom / heightStep); step > 0; --step) {
            std::vector<Stretch> columns = filledColumns(rows, step * heightStep, crossing);
            const double zoom = zoomToFit(boundsOf(columns), room);
            const double score = zoom - crossingPenalty * (crossing - 1) - 0.01 * (sizeOf(columns) - 2);
            // Of equals the last wins, whose columns are the most even.
            if (columns.size() > 1 && zoom >= leastZoom && score >= bestScore) {
                bestScore = score;
                best = std::move(columns);
            }
        }
    }
    return best;
}

/// Where a route is at the top or the bottom of a row.
double crossingOf(const GraphLayout::Route& route, double y) {
    return std::ranges::find_if(route.points, [&](const QPointF& point) { return point.y() >= y; })->x();
}

/// The corners that take an edge from the end of a column to the start of the next. Edges turn round each other.
std::vector<QPointF> turnOf(const GraphLayout& tall, int edge, const Stretch& column, const QPointF& shift,
                            const Stretch& next, const QPointF& nextShift) {
    const auto exitOf = [&](int of) {
        return std::pair(crossingOf(tall.routes[of], column.box.bottom()), crossingOf(tall.routes[of], next.box.top()));
    };
    const auto [from, to] = exitOf(edge);
    const auto lane = static_cast<double>(
        std::ranges::count_if(column.leaving, [&](int other) { return exitOf(other) > exitOf(edge); }));
    const QPointF exit = QPointF(from, column.box.bottom()) + shift;
    const QPointF entry = QPointF(to, next.box.top()) + nextShift;
    const double below = exit.y() + turnReach + turnPitch * lane;
    const double across = column.box.right() + shift.x() + columnGutter / 2 + turnPitch * lane;
    const double above = entry.y() - turnReach - turnPitch * (sizeOf(column.leaving) - 1 - lane);
    return {exit, {exit.x(), below}, {across, below}, {across, above}, {entry.x(), above}, entry};
}

} // namespace

GraphLayout inColumns(const GraphLayout& tall, const std::vector<GraphEdge>& edges, const QSizeF& room,
                      double leastZoom) {
    double nodeArea = 0;
    for (const QRectF& node : tall.nodes) {
        nodeArea += node.width() * node.height() * leastZoom * leastZoom;
    }
    if (tall.nodes.empty() || room.isEmpty() || nodeArea > room.width() * room.height()) {
        return tall;
    }
    const std::vector<Stretch> columns = bestColumns(rowsOf(tall, edges), tall.bounds, room, leastZoom);
    if (columns.empty()) {
        return tall;
    }
    std::vector<QPointF> shifts;
    double left = 0;
    for (const Stretch& column : columns) {
        shifts.push_back(QPointF(left, 0) - column.box.topLeft());
        left += std::round(column.box.width() + gutterAfter(column));
    }
    const auto columnOf = [&](int node) {
        return std::ranges::lower_bound(columns, tall.ranks[node], {}, &Stretch::lastRank) - columns.begin();
    };
    GraphLayout layout{.bounds = boundsOf(columns)};
    for (int node = 0; node < sizeOf(tall.nodes); ++node) {
        const auto column = columnOf(node);
        layout.nodes.push_back(tall.nodes[node].translated(shifts[column]));
        layout.ranks.push_back(tall.ranks[node] - (column == 0 ? 0 : columns[column - 1].lastRank + 1));
    }
    for (int edge = 0; edge < sizeOf(edges); ++edge) {
        auto column = columnOf(edges[edge].from);
        GraphLayout::Route& route = layout.routes.emplace_back();
        route.turnsBack = column != columnOf(edges[edge].to);
        for (const QPointF& point : tall.routes[edge].points) {
            for (; point.y() > columns[column].box.bottom(); ++column) {
                std::ranges::copy(
                    turnOf(tall, edge, columns[column], shifts[column], columns[column + 1], shifts[column + 1]),
                    std::back_inserter(route.points));
            }
            route.points.push_back(point + shifts[column]);
        }
        route.points.erase(std::unique(route.points.begin(), route.points.end()), route.points.end());
    }
    return layout;
}

} // namespace lutra
