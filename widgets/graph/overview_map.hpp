#pragma once

#include <QPixmap>
#include <QWidget>

namespace lutra {

class GraphView;

/// The whole graph in a corner of its view, with a frame to drag. It hides while the view shows everything.
class OverviewMap : public QWidget {
public:
    explicit OverviewMap(GraphView& view);

    void setWanted(bool isWanted);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void changeEvent(QEvent* event) override;

private:
    void follow();
    /// From the scene to the map. A long chain is squeezed more along than across.
    QTransform mapping() const;
    QPixmap drawGraph() const;

    GraphView& view_;
    bool isWanted_ = true;
    /// Null when it is out of date.
    QPixmap picture_;
};

} // namespace lutra
