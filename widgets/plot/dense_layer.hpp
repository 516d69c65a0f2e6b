#pragma once

#include "widgets/plot/plot_scale.hpp"

#include <QGraphicsItem>

class QChart;

namespace lutra {

/// Paints the series that Qt Charts is too slow for or cannot draw, above the grid and below its own series.
class DenseLayer : public QGraphicsItem {
public:
    /// The chart owns the layer, and both of the others outlive it.
    DenseLayer(QChart& chart, const PlotData& plot, const PlotScale& scale);

    /// Whether a series is drawn here rather than by Qt Charts.
    static bool draws(const PlotSeries& series);
    /// The width of a bar in pixels.
    double barWidth() const;
    /// To be called when the data, the scale or the chart's size has changed.
    void refresh();

    QRectF boundingRect() const override { return area_; }
    void paint(QPainter* painter, const QStyleOptionGraphicsItem* option, QWidget* widget) override;

private:
    void paintPoints(QPainter& painter, const PlotSeries& series) const;
    void paintCloud(QPainter& painter, const PlotSeries& series) const;
    void paintBars(QPainter& painter, const PlotSeries& series) const;
    void paintDensity(QPainter& painter, const PlotSeries& series) const;
    void paintDiagonal(QPainter& painter) const;
    /// Empty for a point that cannot be drawn.
    std::optional<QPointF> pixelOf(const QPointF& point) const;

    QChart& chart_;
    const PlotData& plot_;
    const PlotScale& scale_;
    QRectF area_;
};

} // namespace lutra
