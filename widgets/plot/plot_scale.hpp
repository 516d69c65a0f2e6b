#pragma once

#include "widgets/plot/plot_data.hpp"
#include "widgets/plot/ticks.hpp"

#include <QRectF>

namespace lutra {

/// Takes the data's points to the plane in which a plot is linear: a logarithmic axis holds exponents there.
class PlotScale {
public:
    PlotScale() = default;
    /// Shows all of the data, with a margin.
    explicit PlotScale(const PlotData& plot);

    /// Empty for a point that cannot be drawn.
    std::optional<QPointF> toPlane(const QPointF& point) const;
    QPointF fromPlane(const QPointF& at) const;
    /// Where a point of the plane lies, if `window` fills `area`; and back.
    QPointF toPixel(const QPointF& inPlane, const QRectF& area) const;
    QPointF fromPixel(const QPointF& pixel, const QRectF& area) const;

    /// The part of the plane that is shown. Its top is the least y.
    QRectF window{0, 0, 1, 1};

private:
    bool logarithmicX_ = false;
    bool logarithmicY_ = false;
};

/// At most about `most` ticks between two coordinates of the plane, and themselves in the plane.
QList<Tick> ticksInPlane(const PlotAxis& axis, double low, double high, int most);

} // namespace lutra
