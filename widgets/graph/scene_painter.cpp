#include "widgets/graph/scene_painter.hpp"

#include "core/base/utility.hpp"
#include "widgets/graph/card_painter.hpp"
#include "widgets/graph/graph_scene.hpp"
#include "widgets/theme/theme.hpp"

#include <QObject>
#include <QPainter>
#include <QPainterPath>

#include <algorithm>
#include <array>

namespace lutra {
namespace {

constexpr double arrowLength = 7;
constexpr double stubLength = 16;
constexpr double leastZoomForArrows = 0.25;

/// The part of a route that can be seen in the area. It stops short of its node, where the arrow is.
QPainterPath pathOf(const GraphLayout::Route& route, const QRectF& area, double shortBy) {
    QPainterPath path;
    for (std::size_t i = 1; i < route.points.size() && route.points[i - 1].y() <= area.bottom(); ++i) {
        const QPointF from = route.points[i - 1];
        const QPointF to = route.points[i] - QPointF(0, i + 1 == route.points.size() ? shortBy : 0);
        if (to.y() < area.top() || std::max(from.x(), to.x()) < area.left() ||
            std::min(from.x(), to.x()) > area.right()) {
            continue;
        }
        if (path.isEmpty() || path.currentPosition() != from) {
            path.moveTo(from);
        }
        if (route.isCut) {
            path.lineTo(from + QPointF(0, stubLength));
            path.moveTo(to - QPointF(0, stubLength - shortBy));
            path.lineTo(to);
        } else if (from.x() == to.x()) {
            path.lineTo(to);
        } else {
            const QPointF pull(0, (to.y() - from.y()) * 0.8);
            path.cubicTo(from + pull, to - pull, to);
        }
    }
    return path;
}

void paintEdges(QPainter& painter, const GraphScene& scene, const QRectF& area, double zoom, bool ofSelection) {
    const QColor ink = ofSelection ? theme::accent() : theme::blend(theme::surface(), theme::text(), 0.48);
    const bool hasArrows = zoom >= leastZoomForArrows;
    // Lines of one pixel take Qt's fast path, which matters when thousands are in view.
    const QPen pen(ink, zoom < 0.75 ? 0 : ofSelection ? 1.8 : 1.3);
    for (int index = 0; index < sizeOf(scene.edges); ++index) {
        const GraphEdge& edge = scene.edges[index];
        const GraphLayout::Route& route = scene.layout.routes[index];
        const QPointF tip = route.points.back();
        if (tip.y() < area.top() || route.points.front().y() > area.bottom() ||
            (scene.isSelected(edge.from) || scene.isSelected(edge.to)) != ofSelection) {
            continue;
        }
        painter.strokePath(pathOf(route, area, hasArrows ? arrowLength : 0), pen);
        if (hasArrows && area.contains(tip)) {
            const std::array arrow{tip, tip + QPointF(-3.8, -arrowLength), tip + QPointF(3.8, -arrowLength)};
            painter.setPen(Qt::NoPen);
            painter.setBrush(ink);
            painter.drawConvexPolygon(arrow.data(), sizeOf(arrow));
        }
    }
}

} // namespace

void paintScene(QPainter& painter, const GraphScene& scene, const QRectF& area, double zoom) {
    // Arrows, rings and badges reach beyond their nodes.
    const double margin = 20 + 6 / zoom;
    const QRectF reach = area.adjusted(-margin, -margin, margin, margin);
    const std::vector<QRectF>& nodes = scene.layout.nodes;
    painter.setRenderHint(QPainter::Antialiasing);
    paintEdges(painter, scene, reach, zoom, false);
    paintEdges(painter, scene, reach, zoom, true);
    for (const int layer : scene.layersIn(reach)) {
        paintCard(painter, scene, layer, zoom);
        if (scene.isSelected(layer)) {
            painter.setPen(QPen(theme::accent(), std::max(2.5, 2 / zoom)));
            painter.setBrush(Qt::NoBrush);
            painter.drawRoundedRect(nodes[layer].adjusted(-0.75, -0.75, 0.75, 0.75), 7, 7);
        }
    }
    const int outputs = sizeOf(nodes) - scene.layerCount();
    for (int output = 0; output < outputs; ++output) {
        if (const QRectF& tag = nodes[scene.layerCount() + output]; tag.intersects(reach)) {
            paintOutputTag(painter, tag,
                           outputs == 1 ? QObject::tr("output") : QObject::tr("output %1").arg(output + 1), zoom);
        }
    }
    for (const Badge& badge : scene.badges) {
        if (scene.hasLayer(badge.layer) && nodes[badge.layer].intersects(reach)) {
            paintBadge(painter, nodes[badge.layer], badge, zoom);
        }
    }
}

} // namespace lutra
