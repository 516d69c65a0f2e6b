#pragma once

#include "widgets/graph/layout/layout.hpp"

#include <QPainterPath>

#include <array>
#include <set>

namespace lutra {

/// Gives the lines that edges add to a view. Stroking costs by length, so they are cut to the view, and of thousands
/// that run through the same pixels only the first is given.
class EdgeTracer {
public:
    /// Both are in the scene's units.
    EdgeTracer(const QRectF& area, double pixel) : area_(area), pixel_(pixel) {}

    /// The route stops `shortBy` above its node, where the arrow is.
    QPainterPath trace(const GraphLayout::Route& route, double shortBy);

private:
    /// A cubic Bézier curve, along which neither x nor y turns back.
    using Curve = std::array<QPointF, 4>;

    void add(const Curve& curve, QPainterPath& path);

    QRectF area_;
    double pixel_;
    std::set<std::array<long, 8>> given_;
};

} // namespace lutra
