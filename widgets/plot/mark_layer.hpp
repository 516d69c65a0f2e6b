#pragma once

#include "widgets/plot/plot_scale.hpp"

#include <QGraphicsItem>

class QChart;

namespace lutra {

/// A place within `area` for each label, near its point. It keeps clear of the other labels, and as far as it can of
/// the obstacles.
QList<QRectF> placeLabels(const QList<QPointF>& points, const QList<QSizeF>& sizes, const QList<QPointF>& obstacles,
                          const QRectF& area);

/// Paints the error bars and the labels of points, above all else.
class MarkLayer : public QGraphicsItem {
public:
    /// The chart owns the layer, and both of the others outlive it.
    MarkLayer(QChart& chart, const PlotData& plot, const PlotScale& scale);

    /// To be called when the data, the scale or the chart's size has changed.
    void refresh();

    QRectF boundingRect() const override { return area_; }
    void paint(QPainter* painter, const QStyleOptionGraphicsItem* option, QWidget* widget) override;

private:
    /// Ends that a logarithmic axis cannot show lie on the plot's edge.
    QList<QLineF> errorBars(const PlotSeries& series) const;
    QList<QPointF> obstacles(const QList<QLineF>& bars) const;
    void paintLabels(QPainter& painter, const QList<QLineF>& bars) const;

    QChart& chart_;
    const PlotData& plot_;
    const PlotScale& scale_;
    QRectF area_;
};

} // namespace lutra
