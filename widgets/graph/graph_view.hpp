#pragma once

#include "widgets/graph/camera.hpp"
#include "widgets/graph/card_painter.hpp"
#include "widgets/graph/graph_scene.hpp"

#include <QWidget>

namespace lutra {

/// A model's graph, to pan, zoom and select in. Layers are given by their index in the model.
class GraphView : public QWidget {
    Q_OBJECT

public:
    explicit GraphView(QWidget* parent = nullptr);

    /// Lays the model out and shows its start. Null empties the view.
    void setModel(const Model* model);
    /// These leave the layout and the view as they are.
    void setCards(std::vector<NodeCard> cards);
    void setStale(bool isStale);
    void setColouring(const Colouring& colouring);
    void setBadges(const std::vector<Badge>& badges);
    /// Brings the selection into view if none of it is.
    void setSelection(std::vector<int> layers);

    const GraphScene& scene() const { return scene_; }
    const Camera& camera() const { return camera_; }
    /// Where a layer's node is, in the widget's coordinates.
    QRect areaOf(int layer) const;
    /// Plain text.
    QString toolTipOf(int layer) const;

    void zoomIn();
    void zoomOut();
    void resetZoom();
    void fit();
    void centreOn(const QPointF& scenePoint);
    /// Selects a layer as the user would, and shows it at a legible size.
    void goTo(int layer);
    /// Selects as the user would.
    void choose(std::vector<int> layers);
    void chooseAll();
    /// Emits editRequested for the current layer, if there is one.
    void editCurrent();

    QSize sizeHint() const override { return {640, 420}; }

signals:
    void selectionEdited(const std::vector<int>& layers);
    void editRequested(int layer, const QPoint& globalPosition);
    /// The layer is -1 on the background.
    void menuRequested(int layer, const QPoint& globalPosition);
    /// A padlock was clicked. Without a key it is that of all the layer's own settings.
    void unlockRequested(int layer, const std::optional<lutra::Design::Key>& key);
    void sceneChanged();
    void cameraMoved();

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    /// What the held mouse button does.
    struct Drag {
        bool selects = false;
        bool hasMoved = false;
        QPointF last;
        /// In the scene, so that a band keeps its corner while the wheel scrolls.
        QPointF start;
    };

    int layerAt(const QPointF& position) const;
    std::optional<Padlock> padlockAt(const QPointF& position) const;
    QRectF band() const;
    void click(int layer, bool toggles);
    void stepTo(int layer, bool extends);
    void step(GraphScene::Direction direction, Qt::KeyboardModifiers modifiers);
    void zoomBy(double factor, const QPointF& pivot);
    /// Breaks the drawing into columns that suit the view, unless the user has moved it.
    void arrange();
    void showScene();
    void showCamera();

    GraphScene scene_;
    /// The drawing in one column.
    GraphLayout tall_;
    Camera camera_;
    /// The layer that the keyboard acts on, or -1.
    int current_ = -1;
    std::optional<Drag> drag_;
};

} // namespace lutra
