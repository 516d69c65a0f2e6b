#pragma once

#include "widgets/plot/plot_scale.hpp"

#include <QChartView>

class QCategoryAxis;

namespace lutra {

class DenseLayer;
class MarkLayer;

/// Draws a plot's data through Qt Charts. It knows nothing of the mouse.
class ChartView : public QChartView {
public:
    struct Hit {
        int series = 0;
        int point = 0;
    };

    explicit ChartView(QWidget* parent);

    /// Shows the given window of the plane, or else all of the data.
    void draw(const PlotData& plot, const std::optional<QRectF>& window);
    const PlotScale& plotScale() const { return scale_; }
    /// The point of an interactive series at or near a pixel.
    std::optional<Hit> hitAt(const QPointF& pixel) const;

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void applyTheme();
    void addSeries(const PlotSeries& series);
    void labelAxes();

    /// With every colour filled in, and the rules among the series.
    PlotData plot_;
    PlotScale scale_;
    QCategoryAxis* x_;
    QCategoryAxis* y_;
    DenseLayer* dense_;
    MarkLayer* marks_;
};

} // namespace lutra
