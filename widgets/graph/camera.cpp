#include "widgets/graph/camera.hpp"

#include <algorithm>

namespace lutra {
namespace {

/// In pixels.
constexpr double fitMargin = 20;
constexpr double slackAlong = 60;
/// Enough to bring any node out from under the overview map.
constexpr double slackAcross = 190;
constexpr double mostZoom = 3;

/// How far an interval has to move to contain another. The start wins if it cannot.
double shiftToContain(double start, double end, double innerStart, double innerEnd) {
    return std::min(innerStart - start, std::max(0.0, innerEnd - end));
}

/// Between two limits, in either order, give or take the slack.
double keptWithin(double value, double one, double other, double slack) {
    return std::clamp(value, std::min(one, other) - slack, std::max(one, other) + slack);
}

} // namespace

void Camera::open() {
    rule_ = Rule::Opening;
    followRule();
}

void Camera::setScene(const QRectF& bounds, double startX) {
    bounds_ = bounds;
    startX_ = startX;
    followRule();
}

QSizeF Camera::room() const {
    return (size_ - QSizeF(2 * fitMargin, 2 * fitMargin)).expandedTo({1, 1});
}

void Camera::resize(const QSizeF& size) {
    const double grown = size.width() - size_.width();
    size_ = size.expandedTo({1, 1});
    if (rule_ == Rule::None) {
        pan({grown / 2, 0});
    } else {
        followRule();
    }
}

void Camera::fit() {
    rule_ = Rule::Whole;
    followRule();
}

void Camera::zoomTo(double zoom, const QPointF& pivot) {
    const QPointF fixed = toScene(pivot);
    zoom_ = std::clamp(zoom, std::min(0.25, fittingZoom()), mostZoom);
    moveTo(fixed - pivot / zoom_);
}

void Camera::pan(const QPointF& pixels) {
    moveTo(origin_ - pixels / zoom_);
}

void Camera::centreOn(const QPointF& scenePoint) {
    moveTo(origin_ + scenePoint - visibleArea().center());
}

void Camera::reveal(const QRectF& area) {
    const QRectF visible = visibleArea();
    if (visible.contains(area)) {
        return;
    }
    const QRectF wanted = area + QMarginsF(fitMargin, fitMargin, fitMargin, fitMargin) / zoom_;
    moveTo(origin_ + QPointF(shiftToContain(visible.left(), visible.right(), wanted.left(), wanted.right()),
                             shiftToContain(visible.top(), visible.bottom(), wanted.top(), wanted.bottom())));
}

double Camera::fittingZoom() const {
    return bounds_.isEmpty() ? 1
                             : std::min({1.0, room().width() / bounds_.width(), room().height() / bounds_.height()});
}

void Camera::followRule() {
    zoom_ = fittingZoom();
    if (rule_ == Rule::Whole || zoom_ >= leastLegibleZoom) {
        origin_ += bounds_.center() - visibleArea().center();
        return;
    }
    zoom_ = std::clamp(room().width() / bounds_.width(), leastLegibleZoom, 1.0);
    // Centred on the start, but with no space wasted beside the scene.
    const double leeway = std::max(0.0, (bounds_.width() - room().width() / zoom_) / 2);
    const double middle = std::clamp(startX_, bounds_.center().x() - leeway, bounds_.center().x() + leeway);
    origin_ = {middle - size_.width() / zoom_ / 2, bounds_.top() - fitMargin / zoom_};
}

void Camera::moveTo(const QPointF& origin) {
    rule_ = Rule::None;
    const QSizeF seen = size_ / zoom_;
    origin_ = {keptWithin(origin.x(), bounds_.left(), bounds_.right() - seen.width(), slackAcross / zoom_),
               keptWithin(origin.y(), bounds_.top(), bounds_.bottom() - seen.height(), slackAlong / zoom_)};
}

} // namespace lutra
