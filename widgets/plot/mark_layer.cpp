#include "widgets/plot/mark_layer.hpp"

#include <QChart>
#include <QPainter>

#include <algorithm>
#include <cmath>

namespace lutra {
namespace {

constexpr double markDepth = 5;
constexpr double capReach = 3;
/// Clear of a ring round the point.
constexpr double nearestLabel = 10;
constexpr double labelStep = 14;
constexpr int labelDistances = 12;
constexpr int widestLabel = 260;
constexpr qsizetype mostObstacles = 1000;

QList<QRectF> placesAround(const QPointF& point, const QSizeF& size) {
    QList<QRectF> places;
    for (int step = 0; step < labelDistances; ++step) {
        const double gap = nearestLabel + step * labelStep;
        for (const QPointF side : {QPointF(1, 1), {1, 0}, {1, -1}, {0, 1}, {0, -1}, {-1, 1}, {-1, 0}, {-1, -1}}) {
            QRectF& place = places.emplace_back(QPointF(), size);
            place.moveCenter(point + side * gap + QPointF(side.x() * size.width(), side.y() * size.height()) / 2);
        }
    }
    return places;
}

QPointF nearestIn(const QRectF& box, const QPointF& point) {
    return {std::clamp(point.x(), box.left(), box.right()), std::clamp(point.y(), box.top(), box.bottom())};
}

} // namespace

QList<QRectF> placeLabels(const QList<QPointF>& points, const QList<QSizeF>& sizes, const QList<QPointF>& obstacles,
                          const QRectF& area) {
    // In pixels of distance from the point.
    constexpr double obstacleCost = 60;
    constexpr double hiddenCost = 1e6;
    QList<QRectF> placed;
    for (qsizetype i = 0; i < points.size(); ++i) {
        const auto costOf = [&](const QRectF& place) {
            const QRectF reach = place.adjusted(-4, -4, 4, 4);
            const auto covered =
                std::ranges::count_if(obstacles, [&](const QPointF& at) { return reach.contains(at); });
            const bool isHidden = !area.contains(place) || std::ranges::any_of(placed, [&](const QRectF& other) {
                return other.intersects(place);
            });
            return QLineF(points[i], nearestIn(place, points[i])).length() +
                   obstacleCost * static_cast<double>(covered) + (isHidden ? hiddenCost : 0);
        };
        placed.append(std::ranges::min(placesAround(points[i], sizes[i]), {}, costOf));
    }
    return placed;
}

MarkLayer::MarkLayer(QChart& chart, const PlotData& plot, const PlotScale& scale)
    : QGraphicsItem(&chart), chart_(chart), plot_(plot), scale_(scale) {
    setZValue(markDepth);
    setAcceptedMouseButtons(Qt::NoButton);
}

void MarkLayer::refresh() {
    prepareGeometryChange();
    area_ = chart_.plotArea();
    update();
}

void MarkLayer::paint(QPainter* painter, const QStyleOptionGraphicsItem* /*option*/, QWidget* /*widget*/) {
    painter->save();
    painter->setClipRect(area_, Qt::IntersectClip);
    QList<QLineF> bars;
    for (const PlotSeries& series : plot_.series) {
        // Where every point has a bar, only the colour tells the series apart.
        painter->setPen(QPen(series.bars.isEmpty() ? chart_.titleBrush() : QBrush(series.color), 1));
        for (const QLineF& bar : errorBars(series)) {
            const QPointF cap = bar.dx() == 0 ? QPointF(capReach, 0) : QPointF(0, capReach);
            painter->drawLines({bar, {bar.p1() - cap, bar.p1() + cap}, {bar.p2() - cap, bar.p2() + cap}});
            bars.append(bar);
        }
    }
    painter->setPen(QPen(chart_.titleBrush(), 1));
    paintLabels(*painter, bars);
    painter->restore();
}

QList<QLineF> MarkLayer::errorBars(const PlotSeries& series) const {
    QList<QLineF> bars;
    for (const QLineF& bar : series.bars) {
        const auto from = scale_.toPlane(bar.p1());
        if (const auto to = scale_.toPlane(bar.p2()); from && to) {
            bars.append({scale_.toPixel(*from, area_), scale_.toPixel(*to, area_)});
        }
    }
    for (qsizetype i = 0; i < series.errors.size(); ++i) {
        const QPointF point = series.points[i];
        for (const QPointF reach : {QPointF(series.errors[i].x(), 0), QPointF(0, series.errors[i].y())}) {
            const auto high = scale_.toPlane(point + reach);
            if (high && reach.manhattanLength() > 0) {
                const QPointF edge =
                    reach.x() > 0 ? QPointF(scale_.window.left(), high->y()) : QPointF(high->x(), scale_.window.top());
                bars.append({scale_.toPixel(scale_.toPlane(point - reach).value_or(edge), area_),
                             scale_.toPixel(*high, area_)});
            }
        }
    }
    return bars;
}

QList<QPointF> MarkLayer::obstacles(const QList<QLineF>& bars) const {
    QList<QPointF> pixels;
    QList<QLineF> lines = bars;
    for (const PlotSeries& series : plot_.series) {
        for (qsizetype i = 0; i < series.points.size(); i += series.points.size() / mostObstacles + 1) {
            if (const auto at = scale_.toPlane(series.points[i])) {
                pixels.append(scale_.toPixel(*at, area_));
            }
        }
        if (series.style == PlotSeries::Style::DashedLine && series.points.size() == 2 && pixels.size() >= 2) {
            lines.append({pixels[pixels.size() - 2], pixels.back()});
        }
    }
    constexpr int stepsAlongALine = 30;
    for (const QLineF& line : std::as_const(lines)) {
        for (int step = 0; step <= stepsAlongALine; ++step) {
            pixels.append(line.pointAt(1.0 * step / stepsAlongALine));
        }
    }
    return pixels;
}

void MarkLayer::paintLabels(QPainter& painter, const QList<QLineF>& bars) const {
    const QFontMetricsF metrics(chart_.font());
    QStringList texts;
    QList<QPointF> points;
    QList<QSizeF> sizes;
    for (const PlotSeries& series : plot_.series) {
        for (qsizetype i = 0; i < series.labels.size(); ++i) {
            const auto at = scale_.toPlane(series.points[i]);
            if (at && !series.labels[i].isEmpty() && area_.contains(scale_.toPixel(*at, area_))) {
                texts.append(metrics.elidedText(series.labels[i].simplified(), Qt::ElideRight, widestLabel));
                points.append(scale_.toPixel(*at, area_));
                sizes.append({metrics.horizontalAdvance(texts.back()) + 4, metrics.height()});
            }
        }
    }
    if (texts.isEmpty()) {
        return;
    }
    const QList<QRectF> places = placeLabels(points, sizes, obstacles(bars), area_);
    QColor ink = chart_.titleBrush().color();
    ink.setAlpha(120);
    painter.setPen(QPen(ink, 0.8));
    for (qsizetype i = 0; i < places.size(); ++i) {
        painter.drawLine(points[i], nearestIn(places[i], points[i]));
    }
    QColor veil = chart_.backgroundBrush().color();
    veil.setAlpha(215);
    painter.setFont(chart_.font());
    painter.setPen(chart_.titleBrush().color());
    for (qsizetype i = 0; i < places.size(); ++i) {
        painter.fillRect(places[i], veil);
        painter.drawText(places[i], Qt::AlignCenter | Qt::TextDontClip, texts[i]);
    }
}

} // namespace lutra
