#include "widgets/graph/scene_painter.hpp"

#include "core/base/utility.hpp"
#include "widgets/graph/card_painter.hpp"
#include "widgets/graph/edge_tracer.hpp"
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
constexpr double leastZoomForArrows = 0.25;

void paintEdges(QPainter& painter, const GraphScene& scene, const QRectF& area, double zoom, bool ofSelection) {
    const QColor ink = ofSelection ? theme::accent() : theme::blend(theme::surface(), theme::text(), 0.48);
    const bool hasArrows = zoom >= leastZoomForArrows;
    // Lines of one pixel take Qt's fast path, which matters when thousands are in view.
    const QPen pen(ink, zoom < 0.75 ? 0 : ofSelection ? 1.8 : 1.3);
    EdgeTracer tracer(area, 1 / zoom);
    for (int index = 0; index < sizeOf(scene.edges); ++index) {
        const GraphEdge& edge = scene.edges[index];
        const GraphLayout::Route& route = scene.layout.routes[index];
        const QPointF tip = route.points.back();
        const bool isOutOfSight =
            !route.turnsBack && (tip.y() < area.top() || route.points.front().y() > area.bottom());
        if (isOutOfSight || (scene.isSelected(edge.from) || scene.isSelected(edge.to)) != ofSelection) {
            continue;
        }
        painter.strokePath(tracer.trace(route, hasArrows ? arrowLength : 0), pen);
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
