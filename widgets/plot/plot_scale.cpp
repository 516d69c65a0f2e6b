#include "widgets/plot/plot_scale.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace lutra {
namespace {

struct Span {
    double low = std::numeric_limits<double>::infinity();
    double high = -std::numeric_limits<double>::infinity();

    void add(double value) {
        if (std::isfinite(value)) {
            low = std::min(low, value);
            high = std::max(high, value);
        }
    }
};

double inPlane(double value, bool logarithmic) {
    return logarithmic ? std::log10(value) : value;
}

Span shownSpan(const PlotAxis& axis, Span data) {
    if (!axis.categories.isEmpty()) {
        return {-0.5, static_cast<double>(axis.categories.size()) - 0.5};
    }
    if (data.low > data.high) {
        data = {0, 1};
    }
    const double lone = axis.logarithmic || data.low == 0 ? 0.5 : std::abs(data.low) / 20;
    const double margin = data.high > data.low ? (data.high - data.low) / 20 : lone;
    Span shown{axis.low ? inPlane(*axis.low, axis.logarithmic) : data.low - margin,
               axis.high ? inPlane(*axis.high, axis.logarithmic) : data.high + margin};
    if (!std::isfinite(shown.high - shown.low)) {
        return {0, 1};
    }
    if (shown.high <= shown.low) {
        shown = axis.low ? Span{shown.low, shown.low + 1} : Span{shown.high - 1, shown.high};
    }
    return shown;
}

QList<Tick> categoryTicks(const QStringList& categories, double low, double high, int most) {
    const int first = std::max(0, static_cast<int>(std::ceil(low)));
    const int last = std::min(static_cast<int>(categories.size()) - 1, static_cast<int>(std::floor(high)));
    QList<Tick> ticks;
    for (int i = first; i <= last; i += (last - first) / std::max(most, 1) + 1) {
        ticks.append({static_cast<double>(i), categories[i]});
    }
    return ticks;
}

} // namespace

PlotScale::PlotScale(const PlotData& plot) : logarithmicX_(plot.x.logarithmic), logarithmicY_(plot.y.logarithmic) {
    Span x;
    Span y;
    for (const PlotSeries& series : plot.series) {
        for (const QPointF& point : series.points) {
            if (const auto at = toPlane(point)) {
                x.add(at->x());
                y.add(at->y());
                if (series.style == PlotSeries::Style::Bars) {
                    y.add(logarithmicY_ ? at->y() - 0.3 : 0);
                }
            }
        }
        for (qsizetype i = 0; i < series.errors.size(); ++i) {
            for (const QPointF& end : {series.points[i] - series.errors[i], series.points[i] + series.errors[i]}) {
                x.add(inPlane(end.x(), logarithmicX_));
                y.add(inPlane(end.y(), logarithmicY_));
            }
        }
    }
    for (const PlotRule& rule : plot.rules) {
        const bool isOfY = rule.orientation == Qt::Horizontal;
        (isOfY ? y : x).add(inPlane(rule.level, isOfY ? logarithmicY_ : logarithmicX_));
    }
    x = shownSpan(plot.x, x);
    y = shownSpan(plot.y, y);
    window = QRectF(QPointF(x.low, y.low), QPointF(x.high, y.high));
}

std::optional<QPointF> PlotScale::toPlane(const QPointF& point) const {
    const QPointF at(inPlane(point.x(), logarithmicX_), inPlane(point.y(), logarithmicY_));
    return std::isfinite(at.x()) && std::isfinite(at.y()) ? std::optional(at) : std::nullopt;
}

QPointF PlotScale::fromPlane(const QPointF& at) const {
    return {logarithmicX_ ? std::pow(10.0, at.x()) : at.x(), logarithmicY_ ? std::pow(10.0, at.y()) : at.y()};
}

QPointF PlotScale::toPixel(const QPointF& inPlane, const QRectF& area) const {
    return {area.left() + (inPlane.x() - window.left()) / window.width() * area.width(),
            area.bottom() - (inPlane.y() - window.top()) / window.height() * area.height()};
}

QPointF PlotScale::fromPixel(const QPointF& pixel, const QRectF& area) const {
    return {window.left() + (pixel.x() - area.left()) / area.width() * window.width(),
            window.top() + (area.bottom() - pixel.y()) / area.height() * window.height()};
}

QList<Tick> ticksInPlane(const PlotAxis& axis, double low, double high, int most) {
    if (!axis.categories.isEmpty()) {
        return categoryTicks(axis.categories, low, high, most);
    }
    const double leastStep = axis.whole ? 1 : 0;
    if (!axis.logarithmic) {
        return linearTicks(low, high, most, leastStep);
    }
    QList<Tick> ticks = logarithmicTicks(std::pow(10.0, low), std::pow(10.0, high), most, leastStep);
    for (Tick& tick : ticks) {
        tick.value = std::log10(tick.value);
    }
    return ticks;
}

} // namespace lutra
