#pragma once

#include "core/workbench/widths.hpp"

#include <QImage>
#include <QWidget>

class QLabel;
class QVBoxLayout;

namespace lutra {

/// One tensor as a grid of cells, coloured by their bits, above a legend. A tooltip describes each cell.
class WidthGrid : public QWidget {
    Q_OBJECT

public:
    explicit WidthGrid(QWidget* parent = nullptr);

    void setMap(std::shared_ptr<const LayerWidths> widths, int index);
    /// What the tooltip says at a point; empty outside the cells.
    QString textAt(const QPoint& point) const;
    int heightForWidth(int width) const override;
    QSize sizeHint() const override;

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    const WidthMap& map() const { return widths_->maps[index_]; }
    QSizeF cellSize(int width) const;
    QColor colourOf(int bits) const;
    void paintCells(QPainter& painter, const QSizeF& cell) const;
    void paintLegend(QPainter& painter) const;

    std::shared_ptr<const LayerWidths> widths_;
    int index_ = 0;
    /// One pixel an element, whose index is its bits.
    QImage cells_;
};

/// The maps of one layer's weights and values, each under its summary.
class WidthMaps : public QWidget {
    Q_OBJECT

public:
    explicit WidthMaps(QWidget* parent = nullptr);

    /// Null hides it.
    void setWidths(const std::shared_ptr<const LayerWidths>& widths);

private:
    QVBoxLayout* column_;
    std::vector<std::pair<QLabel*, WidthGrid*>> maps_;
};

} // namespace lutra
