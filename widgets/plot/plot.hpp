#pragma once

#include "widgets/plot/plot_data.hpp"
#include "widgets/plot/plot_export.hpp"

#include <QWidget>

#include <memory>

namespace lutra {

/// A chart with tooltips and a menu to save it. Dragging zooms in; a double click on empty space shows all again.
class Plot : public QWidget, public Pictured {
    Q_OBJECT

public:
    explicit Plot(QWidget* parent = nullptr);
    ~Plot() override;

    /// The zoom stays as long as the axes keep their titles and scales.
    void setPlot(PlotData plot);
    const PlotData& plot() const;
    void resetZoom();
    /// Where a point in the data's units is drawn, in this widget's coordinates.
    QPoint positionOf(const QPointF& point) const;
    /// The child that takes the mouse; it covers this widget.
    QWidget* viewport() const;

    std::unique_ptr<QWidget> picture() const override;
    QSize sizeHint() const override;

signals:
    /// Both are indices: into PlotData::series, and into that series' points.
    void pointClicked(int series, int point);
    void pointDoubleClicked(int series, int point);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void changeEvent(QEvent* event) override;

private:
    struct State;

    void redraw();
    void release(const QPoint& position);

    std::unique_ptr<State> state_;
};

} // namespace lutra
