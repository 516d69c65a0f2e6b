#pragma once

#include <QRectF>

namespace lutra {

/// Which part of a scene a view shows. It never loses sight of the scene's bounds.
class Camera {
public:
    static constexpr double leastLegibleZoom = 0.75;

    /// Shows the whole scene if that is legible, and else its top. Until it is moved, the camera keeps to that rule at
    /// every size.
    void open();
    void resize(const QSizeF& size);
    /// Until it is moved, the camera keeps the whole scene in view.
    void fit();
    /// `pivot` is the point of the view that stays in place.
    void zoomTo(double zoom, const QPointF& pivot);
    /// Moves the picture by this many pixels.
    void pan(const QPointF& pixels);
    void centreOn(const QPointF& scenePoint);
    /// Moves no further than it takes to show the area.
    void reveal(const QRectF& area);

    /// It has not been moved since it was opened or fitted.
    bool followsRule() const { return rule_ != Rule::None; }
    /// Takes a new drawing, whose top is at `startX`, and shows it by the rule.
    void setScene(const QRectF& bounds, double startX);
    /// The pixels that a scene may take up, if all of it is to be shown.
    QSizeF room() const;

    double zoom() const { return zoom_; }
    QRectF visibleArea() const { return {origin_, size_ / zoom_}; }
    QPointF toScene(const QPointF& viewPoint) const { return origin_ + viewPoint / zoom_; }
    QPointF toView(const QPointF& scenePoint) const { return (scenePoint - origin_) * zoom_; }

private:
    enum class Rule { Opening, Whole, None };

    double fittingZoom() const;
    void followRule();
    void moveTo(const QPointF& origin);

    QRectF bounds_;
    double startX_ = 0;
    QSizeF size_{1, 1};
    /// The point of the scene at the view's top left corner.
    QPointF origin_;
    double zoom_ = 1;
    Rule rule_ = Rule::Opening;
};

} // namespace lutra
