#pragma once

#include "core/explore/results/result_table.hpp"
#include "widgets/plot/plot_export.hpp"

#include <QWidget>

namespace lutra {

struct ResultView;

/// Parallel coordinates: an axis a column and a line a result. Dragging along an axis brushes a range of it, and a
/// click on the axis takes the brush away.
class ParallelPlot : public QWidget, public Pictured {
    Q_OBJECT

public:
    explicit ParallelPlot(QWidget* parent = nullptr);

    void setView(std::shared_ptr<const ResultView> view, const std::vector<int>& selected);
    void setBrushes(std::vector<RangeFilter> brushes);
    const std::vector<RangeFilter>& brushes() const { return brushes_; }
    /// Where a value of a column is drawn. The column must have an axis.
    QPoint positionOf(std::string_view column, double value) const;

    QSize sizeHint() const override { return {400, 280}; }
    std::unique_ptr<QWidget> picture() const override;

signals:
    void brushed();
    void rowClicked(int row);
    void rowDoubleClicked(int row);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;

private:
    struct Drag {
        std::string column;
        double from = 0;
        bool hasMoved = false;
    };

    QRectF area() const;
    double pitch() const;
    QPointF pointOf(int axis, double value) const;
    QList<QLineF> segmentsOf(int row) const;
    /// These three give -1 if there is none.
    int axisOf(std::string_view column) const;
    int axisAt(const QPointF& position) const;
    int rowAt(const QPointF& position) const;

    void dragTo(double y);
    bool removeBrush(const std::string& column);
    void paintLines(QPainter& painter) const;
    void paintAxis(QPainter& painter, int axis) const;

    std::shared_ptr<const ResultView> view_;
    std::vector<int> selected_;
    std::vector<RangeFilter> brushes_;
    std::optional<Drag> drag_;
    bool showsHints_ = true;
};

} // namespace lutra
