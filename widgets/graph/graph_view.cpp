#include "widgets/graph/graph_view.hpp"

#include "widgets/graph/layout/columns.hpp"
#include "widgets/graph/scene_painter.hpp"
#include "widgets/theme/labels.hpp"
#include "widgets/theme/theme.hpp"

#include <QApplication>
#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lutra {
namespace {

using Direction = GraphScene::Direction;

constexpr double zoomStep = 1.25;
constexpr double panStep = 80;
constexpr Qt::KeyboardModifiers selectingKeys = Qt::ControlModifier | Qt::ShiftModifier;

std::vector<int> joined(std::vector<int> layers, const std::vector<int>& more) {
    layers.insert(layers.end(), more.begin(), more.end());
    return layers;
}

std::vector<int> asSet(std::vector<int> layers, int count) {
    std::erase_if(layers, [count](int layer) { return layer < 0 || layer >= count; });
    std::sort(layers.begin(), layers.end());
    layers.erase(std::unique(layers.begin(), layers.end()), layers.end());
    return layers;
}

} // namespace

GraphView::GraphView(QWidget* parent) : QWidget(parent) {
    setFocusPolicy(Qt::StrongFocus);
    setAttribute(Qt::WA_OpaquePaintEvent);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    setMinimumSize(200, 120);
    setAccessibleDescription(tr("The arrow keys go from layer to layer, and Enter edits one."));
    showScene();
}

void GraphView::setModel(const Model* model) {
    GraphScene next = model != nullptr ? GraphScene(*model) : GraphScene();
    next.colouring = std::move(scene_.colouring);
    next.badges = std::move(scene_.badges);
    scene_ = std::move(next);
    current_ = -1;
    drag_.reset();
    tall_ = scene_.layout;
    camera_.open();
    arrange();
}

void GraphView::arrange() {
    if (camera_.followsRule()) {
        scene_.layout = inColumns(tall_, scene_.edges, camera_.room(), Camera::leastLegibleZoom);
        const std::vector<int>& ranks = scene_.layout.ranks;
        const auto top = std::min_element(ranks.begin(), ranks.end());
        camera_.setScene(scene_.layout.bounds,
                         top == ranks.end() ? 0 : scene_.layout.nodes[top - ranks.begin()].center().x());
        showScene();
    }
    showCamera();
}

void GraphView::setCards(std::vector<NodeCard> cards) {
    if (cards.size() == scene_.cards.size()) {
        scene_.cards = std::move(cards);
        showScene();
    }
}

void GraphView::setStale(bool isStale) {
    scene_.isStale = isStale;
    update();
}

void GraphView::setColouring(const Colouring& colouring) {
    scene_.colouring = colouring;
    showScene();
}

void GraphView::setBadges(const std::vector<Badge>& badges) {
    scene_.badges = badges;
    showScene();
}

void GraphView::setSelection(std::vector<int> layers) {
    layers = asSet(std::move(layers), scene_.layerCount());
    if (layers == scene_.selection) {
        return;
    }
    scene_.selection = std::move(layers);
    if (!scene_.selection.empty()) {
        const auto seen = std::find_if(scene_.selection.begin(), scene_.selection.end(),
                                       [this](int layer) { return rect().contains(areaOf(layer)); });
        current_ = seen != scene_.selection.end() ? *seen : scene_.selection.front();
        if (seen == scene_.selection.end()) {
            centreOn(scene_.layout.nodes[current_].center());
        }
    }
    showScene();
}

QRect GraphView::areaOf(int layer) const {
    const QRectF& node = scene_.layout.nodes[layer];
    return QRectF(camera_.toView(node.topLeft()), camera_.toView(node.bottomRight())).toAlignedRect();
}

QString GraphView::toolTipOf(int layer) const {
    QString text = scene_.cards[layer].details;
    if (const Colouring::Entry* entry = scene_.entryOf(layer)) {
        text += QStringLiteral("\n\n%1: %2").arg(scene_.colouring.caption, entry->text);
    }
    if (const Badge* badge = scene_.badgeOf(layer)) {
        text += "\n\n" + badge->toolTip;
    }
    return text;
}

void GraphView::zoomIn() {
    zoomBy(zoomStep, QRectF(rect()).center());
}

void GraphView::zoomOut() {
    zoomBy(1 / zoomStep, QRectF(rect()).center());
}

void GraphView::resetZoom() {
    zoomBy(1 / camera_.zoom(), QRectF(rect()).center());
}

void GraphView::fit() {
    camera_.fit();
    arrange();
}

void GraphView::centreOn(const QPointF& scenePoint) {
    camera_.centreOn(scenePoint);
    showCamera();
}

void GraphView::goTo(int layer) {
    if (camera_.zoom() < 0.6) {
        resetZoom();
    }
    centreOn(scene_.layout.nodes[layer].center());
    stepTo(layer, false);
}

void GraphView::choose(std::vector<int> layers) {
    layers = asSet(std::move(layers), scene_.layerCount());
    const bool differs = layers != scene_.selection;
    scene_.selection = layers;
    showScene();
    if (differs) {
        emit selectionEdited(layers);
    }
}

void GraphView::chooseAll() {
    std::vector<int> all(scene_.cards.size());
    std::iota(all.begin(), all.end(), 0);
    choose(std::move(all));
}

void GraphView::editCurrent() {
    if (!scene_.isSelected(current_) && !scene_.selection.empty()) {
        current_ = scene_.selection.front();
    }
    if (current_ >= 0) {
        stepTo(current_, true);
        emit editRequested(current_, mapToGlobal(areaOf(current_).center()));
    }
}

bool GraphView::event(QEvent* event) {
    if (event->type() == QEvent::ToolTip) {
        const auto* help = static_cast<QHelpEvent*>(event);
        if (const std::optional<Padlock> padlock = padlockAt(help->pos())) {
            const QString what = padlock->key ? toQString(toString(*padlock->key)) : tr("this layer's locked settings");
            QToolTip::showText(help->globalPos(),
                               plainToolTip(tr("Fit, Sweep and Search leave %1 alone. Click to unlock.").arg(what)),
                               this, {help->pos(), QSize(1, 1)});
        } else if (const int layer = layerAt(help->pos()); layer >= 0) {
            // Left to itself, Qt wraps a tooltip so narrowly that most settings take two lines.
            const QString text = toolTipOf(layer);
            const int width = std::min(480, fontMetrics().size(0, text).width() + 16);
            const QString tip =
                QStringLiteral("<table width=%1><tr><td>%2</td></tr></table>").arg(width).arg(plainToolTip(text));
            QToolTip::showText(help->globalPos(), tip, this, areaOf(layer).united({help->pos(), QSize(1, 1)}));
        } else {
            QToolTip::hideText();
        }
        return true;
    }
    if (event->type() == QEvent::NativeGesture) {
        const auto* gesture = static_cast<QNativeGestureEvent*>(event);
        if (gesture->gestureType() == Qt::ZoomNativeGesture) {
            zoomBy(1 + gesture->value(), gesture->position());
            return true;
        }
    }
    return QWidget::event(event);
}

void GraphView::paintEvent(QPaintEvent* event) {
    QPainter painter(this);
    painter.fillRect(event->rect(), palette().alternateBase());
    // On whole pixels, borders stay sharp.
    painter.translate(camera_.toView({}).toPoint());
    painter.scale(camera_.zoom(), camera_.zoom());
    const QRectF dirty = event->rect();
    paintScene(painter, scene_, {camera_.toScene(dirty.topLeft()), camera_.toScene(dirty.bottomRight())},
               camera_.zoom());
    if (hasFocus() && current_ >= 0 && scene_.selection.size() > 1) {
        painter.setPen(QPen(theme::accent(), 0, Qt::DashLine));
        painter.setBrush(Qt::NoBrush);
        painter.drawRoundedRect(scene_.layout.nodes[current_].adjusted(-5, -5, 5, 5), 10, 10);
    }
    if (drag_ && drag_->selects && drag_->hasMoved) {
        QColor tint = theme::accent();
        painter.setPen(QPen(tint, 0));
        tint.setAlpha(36);
        painter.setBrush(tint);
        painter.drawRect(band());
    }
    painter.resetTransform();
    painter.fillRect(0, 0, width(), 1, theme::line());
}

void GraphView::resizeEvent(QResizeEvent*) {
    camera_.resize(size());
    arrange();
}

void GraphView::mousePressEvent(QMouseEvent* event) {
    if (event->button() == Qt::LeftButton || event->button() == Qt::MiddleButton) {
        drag_ = Drag{.selects = event->button() == Qt::LeftButton && event->modifiers().testAnyFlags(selectingKeys),
                     .last = event->position(),
                     .start = camera_.toScene(event->position())};
    }
}

void GraphView::mouseMoveEvent(QMouseEvent* event) {
    if (!drag_) {
        return;
    }
    const QPointF moved = event->position() - drag_->last;
    if (!drag_->hasMoved && moved.manhattanLength() < QApplication::startDragDistance()) {
        return;
    }
    drag_->hasMoved = true;
    drag_->last = event->position();
    setCursor(drag_->selects ? Qt::CrossCursor : Qt::ClosedHandCursor);
    if (drag_->selects) {
        camera_.reveal({camera_.toScene(drag_->last), QSizeF(1, 1)});
    } else {
        camera_.pan(moved);
    }
    showCamera();
}

void GraphView::mouseReleaseEvent(QMouseEvent* event) {
    if (!drag_) {
        return;
    }
    if (drag_->hasMoved && drag_->selects) {
        const bool adds = event->modifiers().testFlag(Qt::ControlModifier);
        choose(joined(scene_.layersIn(band()), adds ? scene_.selection : std::vector<int>()));
    } else if (!drag_->hasMoved && event->button() == Qt::LeftButton) {
        if (const std::optional<Padlock> padlock = padlockAt(event->position()); padlock && !drag_->selects) {
            emit unlockRequested(layerAt(event->position()), padlock->key);
        } else {
            click(layerAt(event->position()), drag_->selects);
        }
    }
    drag_.reset();
    unsetCursor();
    update();
}

void GraphView::mouseDoubleClickEvent(QMouseEvent* event) {
    const int layer = layerAt(event->position());
    if (layer < 0 || event->button() != Qt::LeftButton || event->modifiers().testAnyFlags(selectingKeys)) {
        mousePressEvent(event);
        return;
    }
    drag_.reset();
    click(layer, false);
    emit editRequested(layer, event->globalPosition().toPoint());
}

void GraphView::wheelEvent(QWheelEvent* event) {
    constexpr double notch = 120;
    if (event->modifiers().testFlag(Qt::ControlModifier)) {
        zoomBy(std::pow(zoomStep, event->angleDelta().y() / notch), event->position());
        return;
    }
    const QPointF pixels =
        event->pixelDelta().isNull() ? QPointF(event->angleDelta()) * panStep / notch : QPointF(event->pixelDelta());
    const bool sideways = event->modifiers().testFlag(Qt::ShiftModifier) && pixels.x() == 0 && !drag_;
    camera_.pan(sideways ? pixels.transposed() : pixels);
    showCamera();
}

void GraphView::keyPressEvent(QKeyEvent* event) {
    if (event->matches(QKeySequence::SelectAll)) {
        chooseAll();
        return;
    }
    switch (event->key()) {
    case Qt::Key_Up:
        return step(Direction::Up, event->modifiers());
    case Qt::Key_Down:
        return step(Direction::Down, event->modifiers());
    case Qt::Key_Left:
        return step(Direction::Left, event->modifiers());
    case Qt::Key_Right:
        return step(Direction::Right, event->modifiers());
    case Qt::Key_Home:
        return stepTo(scene_.cards.empty() ? -1 : 0, false);
    case Qt::Key_End:
        return stepTo(scene_.layerCount() - 1, false);
    case Qt::Key_PageUp:
    case Qt::Key_PageDown:
        camera_.pan({0, (event->key() == Qt::Key_PageUp ? 0.9 : -0.9) * height()});
        return showCamera();
    case Qt::Key_Return:
    case Qt::Key_Enter:
    case Qt::Key_F2:
        return editCurrent();
    case Qt::Key_Escape:
        drag_.reset();
        unsetCursor();
        return choose({});
    case Qt::Key_Plus:
    case Qt::Key_Equal:
        return zoomIn();
    case Qt::Key_Minus:
        return zoomOut();
    default:
        QWidget::keyPressEvent(event);
    }
}

void GraphView::contextMenuEvent(QContextMenuEvent* event) {
    const bool byMouse = event->reason() == QContextMenuEvent::Mouse;
    const int layer = byMouse ? layerAt(event->pos()) : scene_.isSelected(current_) ? current_ : -1;
    if (layer >= 0) {
        stepTo(layer, scene_.isSelected(layer));
    }
    emit menuRequested(layer, byMouse || layer < 0 ? event->globalPos() : mapToGlobal(areaOf(layer).center()));
}

int GraphView::layerAt(const QPointF& position) const {
    return scene_.layerAt(camera_.toScene(position));
}

std::optional<Padlock> GraphView::padlockAt(const QPointF& position) const {
    if (const int layer = layerAt(position); layer >= 0) {
        for (const Padlock& padlock : padlocksOf(scene_, layer, camera_.zoom())) {
            if (padlock.area.adjusted(-2, 0, 2, 0).contains(camera_.toScene(position))) {
                return padlock;
            }
        }
    }
    return std::nullopt;
}

QRectF GraphView::band() const {
    // A band without width would touch nothing.
    return QRectF(drag_->start, camera_.toScene(drag_->last)).normalized().adjusted(0, 0, 0.1, 0.1);
}

void GraphView::click(int layer, bool toggles) {
    current_ = layer >= 0 ? layer : current_;
    std::vector<int> layers = toggles ? scene_.selection : std::vector<int>();
    if (std::erase(layers, layer) == 0) {
        layers.push_back(layer);
    }
    choose(std::move(layers));
}

void GraphView::stepTo(int layer, bool extends) {
    if (layer >= 0) {
        current_ = layer;
        camera_.reveal(scene_.layout.nodes[layer]);
        showCamera();
        choose(joined({layer}, extends ? scene_.selection : std::vector<int>()));
    }
}

void GraphView::step(Direction direction, Qt::KeyboardModifiers modifiers) {
    if (modifiers.testFlag(Qt::ControlModifier)) {
        const double distance = direction == Direction::Up || direction == Direction::Left ? panStep : -panStep;
        const bool isVertical = direction == Direction::Up || direction == Direction::Down;
        camera_.pan(isVertical ? QPointF(0, distance) : QPointF(distance, 0));
        showCamera();
    } else if (current_ >= 0 && !scene_.selection.empty()) {
        stepTo(scene_.neighbour(current_, direction), modifiers.testFlag(Qt::ShiftModifier));
    } else if (!scene_.cards.empty()) {
        const std::vector<int> seen = scene_.layersIn(camera_.visibleArea());
        const bool resumes = std::binary_search(seen.begin(), seen.end(), current_);
        stepTo(resumes ? current_ : seen.empty() ? 0 : seen.front(), false);
    }
}

void GraphView::zoomBy(double factor, const QPointF& pivot) {
    camera_.zoomTo(camera_.zoom() * factor, pivot);
    showCamera();
}

void GraphView::showScene() {
    // A screen reader speaks the name of the focused widget whenever it changes.
    QString name = tr("Model graph");
    if (scene_.isSelected(current_)) {
        const Badge* badge = scene_.badgeOf(current_);
        name += ": " + scene_.cards[current_].spoken() + (badge != nullptr ? ". " + badge->toolTip : QString());
    }
    if (name != accessibleName()) {
        setAccessibleName(name);
    }
    update();
    emit sceneChanged();
}

void GraphView::showCamera() {
    update();
    emit cameraMoved();
}

} // namespace lutra
