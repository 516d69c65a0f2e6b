#include "widgets/plot/dense_layer.hpp"

#include <QChart>
#include <QPaintEngine>
#include <QPainter>

#include <algorithm>
#include <cmath>
#include <vector>

namespace lutra {
namespace {

/// Qt Charts makes an item of every point, which takes a tenth of a millisecond.
constexpr int mostChartPoints = 400;
constexpr int mostRoundPoints = 1500;
constexpr int mostLargeSquares = 20000;
constexpr double densityCell = 3;
/// Qt Charts has its axes at 3 and its series at 4.
constexpr double depth = 3.5;

QColor colorOf(const PlotSeries& series, qsizetype point) {
    return series.pointColors.value(point, series.color);
}

} // namespace

DenseLayer::DenseLayer(QChart& chart, const PlotData& plot, const PlotScale& scale)
    : QGraphicsItem(&chart), chart_(chart), plot_(plot), scale_(scale) {
    setZValue(depth);
    setAcceptedMouseButtons(Qt::NoButton);
}

bool DenseLayer::draws(const PlotSeries& series) {
    using enum PlotSeries::Style;
    return series.style == Density || series.style == Bars ||
           (series.style == Points && (series.points.size() > mostChartPoints || !series.pointColors.isEmpty()));
}

double DenseLayer::barWidth() const {
    return std::clamp(0.7 * area_.width() / scale_.window.width(), 1.0, 36.0);
}

void DenseLayer::refresh() {
    prepareGeometryChange();
    area_ = chart_.plotArea();
    update();
}

void DenseLayer::paint(QPainter* painter, const QStyleOptionGraphicsItem* /*option*/, QWidget* /*widget*/) {
    if (area_.isEmpty()) {
        return;
    }
    painter->save();
    painter->setClipRect(area_, Qt::IntersectClip);
    painter->setPen(Qt::NoPen);
    for (const PlotSeries& series : plot_.series) {
        if (series.style == PlotSeries::Style::Density) {
            paintDensity(*painter, series);
        } else if (series.style == PlotSeries::Style::Bars) {
            paintBars(*painter, series);
        } else if (draws(series) && series.points.size() > mostRoundPoints) {
            paintCloud(*painter, series);
        } else if (draws(series)) {
            paintPoints(*painter, series);
        }
    }
    if (plot_.diagonal) {
        paintDiagonal(*painter);
    }
    if (std::ranges::all_of(plot_.series, [](const PlotSeries& series) { return series.points.isEmpty(); })) {
        painter->setPen(chart_.titleBrush().color());
        painter->drawText(area_, Qt::AlignCenter | Qt::TextWordWrap, plot_.placeholder);
    }
    painter->restore();
}

std::optional<QPointF> DenseLayer::pixelOf(const QPointF& point) const {
    const auto inPlane = scale_.toPlane(point);
    return inPlane ? std::optional(scale_.toPixel(*inPlane, area_)) : std::nullopt;
}

void DenseLayer::paintPoints(QPainter& painter, const PlotSeries& series) const {
    const double radius = series.points.size() <= mostChartPoints ? 4 : 2.5;
    for (qsizetype i = 0; i < series.points.size(); ++i) {
        if (const auto at = pixelOf(series.points[i]); at && area_.contains(*at)) {
            painter.setBrush(colorOf(series, i));
            painter.drawEllipse(*at, radius, radius);
        }
    }
}

/// Squares written straight into an image: many times quicker than a call of the painter each, and small in a file.
void DenseLayer::paintCloud(QPainter& painter, const PlotSeries& series) const {
    const bool isVector = painter.paintEngine()->type() != QPaintEngine::Raster;
    const double zoom = isVector ? 3 : painter.device()->devicePixelRatio();
    const QRect frame = area_.toAlignedRect();
    const int side = qRound((series.points.size() <= mostLargeSquares ? 4 : 2) * zoom);
    const int width = qRound(frame.width() * zoom);
    const int height = qRound(frame.height() * zoom);
    QImage image(width, height, QImage::Format_ARGB32_Premultiplied);
    if (image.isNull()) {
        return;
    }
    image.fill(Qt::transparent);
    auto* pixels = reinterpret_cast<QRgb*>(image.bits());
    const QRectF target((area_.topLeft() - frame.topLeft()) * zoom, area_.size() * zoom);
    const QPointF origin = scale_.toPixel({0, 0}, target);
    const double perX = target.width() / scale_.window.width();
    const double perY = -target.height() / scale_.window.height();
    const qsizetype colored = series.pointColors.size();
    for (qsizetype i = 0; i < series.points.size(); ++i) {
        const auto at = scale_.toPlane(series.points[i]);
        const double x = at ? origin.x() + at->x() * perX : -1;
        const double y = at ? origin.y() + at->y() * perY : -1;
        if (x < 0 || x >= width || y < 0 || y >= height) {
            continue;
        }
        const QRgb color = qPremultiply((i < colored ? series.pointColors[i] : series.color).rgba());
        const int left = static_cast<int>(x) - side / 2;
        const int top = static_cast<int>(y) - side / 2;
        const int right = std::min(left + side, width);
        const int bottom = std::min(top + side, height);
        for (int row = std::max(top, 0); row < bottom; ++row) {
            for (int column = std::max(left, 0); column < right; ++column) {
                pixels[row * width + column] = color;
            }
        }
    }
    painter.drawImage(frame, image);
}

void DenseLayer::paintBars(QPainter& painter, const PlotSeries& series) const {
    const double width = barWidth();
    for (qsizetype i = 0; i < series.points.size(); ++i) {
        if (const auto at = pixelOf(series.points[i]); at && at->y() < area_.bottom()) {
            const double top = std::max(at->y(), area_.top());
            painter.fillRect(QRectF(at->x() - width / 2, top, width, area_.bottom() - top), colorOf(series, i));
        }
    }
}

void DenseLayer::paintDensity(QPainter& painter, const PlotSeries& series) const {
    const int columns = static_cast<int>(area_.width() / densityCell) + 1;
    const int rows = static_cast<int>(area_.height() / densityCell) + 1;
    std::vector<int> counts(static_cast<std::size_t>(columns) * rows);
    int fullest = 1;
    for (const QPointF& point : series.points) {
        if (const auto at = pixelOf(point); at && area_.contains(*at)) {
            const QPointF cell = (*at - area_.topLeft()) / densityCell;
            fullest = std::max(fullest, ++counts[static_cast<int>(cell.y()) * columns + static_cast<int>(cell.x())]);
        }
    }
    QColor color = series.color;
    for (int cell = 0; cell < columns * rows; ++cell) {
        if (counts[cell] > 0) {
            // A lone point stays plain to see: it may be the one value that wrapped.
            color.setAlphaF(static_cast<float>(0.4 + 0.6 * std::log(counts[cell]) / std::log(fullest + 1)));
            const QPointF corner = area_.topLeft() + QPointF(QPoint(cell % columns, cell / columns)) * densityCell;
            painter.fillRect(QRectF(corner, QSizeF(densityCell, densityCell)), color);
        }
    }
}

void DenseLayer::paintDiagonal(QPainter& painter) const {
    const double low = std::max(scale_.window.left(), scale_.window.top());
    const double high = std::min(scale_.window.right(), scale_.window.bottom());
    if (low < high) {
        painter.setPen(QPen(chart_.titleBrush(), 0.7, Qt::DashLine));
        painter.drawLine(scale_.toPixel({low, low}, area_), scale_.toPixel({high, high}, area_));
    }
}

} // namespace lutra
