#include "widgets/graph/overview_map.hpp"

#include "widgets/graph/card_painter.hpp"
#include "widgets/graph/graph_view.hpp"
#include "widgets/theme/theme.hpp"

#include <QMouseEvent>
#include <QPainter>

#include <algorithm>

namespace lutra {
namespace {

constexpr int inset = 8;
constexpr double mostScale = 0.14;
constexpr double leastScaleForEdges = 0.03;

} // namespace

OverviewMap::OverviewMap(GraphView& view) : QWidget(&view), view_(view) {
    setObjectName("overviewMap");
    setAccessibleName(GraphView::tr("Overview map"));
    setToolTip(GraphView::tr("Click or drag to move the view"));
    setCursor(Qt::PointingHandCursor);
    connect(&view, &GraphView::cameraMoved, this, &OverviewMap::follow);
    connect(&view, &GraphView::sceneChanged, this, [this] {
        picture_ = {};
        update();
    });
    follow();
}

void OverviewMap::setWanted(bool isWanted) {
    isWanted_ = isWanted;
    follow();
}

void OverviewMap::follow() {
    const QRectF& bounds = view_.scene().layout.bounds;
    const QSize most(std::min(160, view_.width() / 5), std::min(420, view_.height() - 4 * inset));
    const QSize size = (bounds.size() * mostScale).toSize().boundedTo(most) + QSize(2 * inset, 2 * inset);
    if (size != this->size()) {
        picture_ = {};
    }
    setGeometry({QPoint(view_.width() - size.width() - inset, inset), size});
    setVisible(isWanted_ && !bounds.isEmpty() && !view_.camera().visibleArea().contains(bounds));
    update();
}

QTransform OverviewMap::mapping() const {
    const QRectF& bounds = view_.scene().layout.bounds;
    return QTransform::fromTranslate(inset, inset)
        .scale((width() - 2 * inset) / bounds.width(), (height() - 2 * inset) / bounds.height())
        .translate(-bounds.left(), -bounds.top());
}

QPixmap OverviewMap::drawGraph() const {
    QPixmap picture(size() * devicePixelRatio());
    picture.setDevicePixelRatio(devicePixelRatio());
    picture.fill(Qt::transparent);
    QPainter painter(&picture);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(theme::line());
    painter.setBrush(theme::surface());
    painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 5, 5);

    const GraphScene& scene = view_.scene();
    const QTransform toMap = mapping();
    painter.setTransform(toMap);
    painter.setPen(QPen(theme::blend(theme::surface(), theme::text(), 0.3), 0));
    for (const GraphLayout::Route& route : scene.layout.routes) {
        if (!route.isCut && toMap.m22() >= leastScaleForEdges) {
            painter.drawPolyline(route.points.data(), static_cast<int>(route.points.size()));
        }
    }
    for (int layer = 0; layer < scene.layerCount(); ++layer) {
        painter.fillRect(scene.layout.nodes[layer], layerColour(scene, layer));
    }
    painter.resetTransform();
    for (const int layer : scene.selection) {
        const QRectF node = toMap.mapRect(scene.layout.nodes[layer]);
        painter.fillRect(QRectF(2, node.top(), 3, std::max(2.0, node.height())), theme::accent());
    }
    painter.setPen(Qt::NoPen);
    for (const Badge& badge : scene.badges) {
        if (scene.hasLayer(badge.layer)) {
            painter.setBrush(badge.critical ? theme::danger() : theme::warning());
            painter.drawEllipse(toMap.map(scene.layout.nodes[badge.layer].topRight()), 3, 3);
        }
    }
    return picture;
}

void OverviewMap::paintEvent(QPaintEvent*) {
    if (picture_.isNull() || picture_.devicePixelRatio() != devicePixelRatio()) {
        picture_ = drawGraph();
    }
    QPainter painter(this);
    painter.drawPixmap(0, 0, picture_);
    const QRectF seen = mapping().mapRect(view_.camera().visibleArea()).adjusted(-1, -1, 1, 1);
    QColor tint = theme::accent();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(tint, 1.5));
    tint.setAlpha(30);
    painter.setBrush(tint);
    painter.drawRoundedRect(seen & QRectF(rect()).adjusted(1, 1, -1, -1), 3, 3);
}

void OverviewMap::mousePressEvent(QMouseEvent* event) {
    mouseMoveEvent(event);
}

void OverviewMap::mouseMoveEvent(QMouseEvent* event) {
    if (event->buttons().testFlag(Qt::LeftButton)) {
        const QRectF& bounds = view_.scene().layout.bounds;
        QPointF target = mapping().inverted().map(event->position());
        if (view_.camera().visibleArea().width() > bounds.width()) {
            target.setX(bounds.center().x());
        }
        view_.centreOn(target);
    }
}

void OverviewMap::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange) {
        picture_ = {};
    }
}

} // namespace lutra
