#pragma once

#include <QColor>
#include <QLineF>
#include <QList>
#include <QPointF>
#include <QStringList>

#include <functional>
#include <optional>

namespace lutra {

struct PlotAxis {
    QString title;
    /// Points that are not above zero are then left out.
    bool logarithmic = false;
    /// An end that is not given follows the data.
    std::optional<double> low;
    std::optional<double> high;
    /// Names for the positions 0, 1, 2, ..., shown in place of numbers.
    QStringList categories;
    /// Its values are counts, so no tick lies between two whole numbers.
    bool whole = false;
};

struct PlotSeries {
    enum class Style {
        Line,
        DashedLine,
        /// From each point along x to the next one's x, and then along y: a Pareto front.
        Steps,
        /// Any number of dots.
        Points,
        /// Hollow dots that mark points of another series, such as the pinned ones.
        Rings,
        /// Pale discs that are wider than rings, and hide nothing.
        Halos,
        /// Cells, shaded by the logarithm of the number of points in them.
        Density,
        /// From the foot of the plot up to each point.
        Bars,
    };

    /// For the legend, which leaves out a series without a name.
    QString name;
    Style style = Style::Line;
    /// If it is invalid, the theme's next series colour.
    QColor color;
    /// Points that are not finite are left out, and keep their indices.
    QList<QPointF> points;
    /// Optionally one for each point of Points and Bars.
    QList<QColor> pointColors;
    /// Plain text for the point under the mouse. Without it, the name and the coordinates are shown.
    std::function<QString(int)> describe;
    /// Whether its points can be hovered over and clicked.
    bool interactive = true;
    /// Optionally one for each point: a text beside it, and how far its error bar reaches each way. NaN draws none.
    QStringList labels;
    QList<QPointF> errors;
    /// Further error bars, in the data's units, which need not be centred on a point.
    QList<QLineF> bars;
    /// It marks the selection, and saved pictures leave it out.
    bool onScreenOnly = false;
};

/// A dashed line across the plot, such as a limit.
struct PlotRule {
    /// For the legend.
    QString name;
    /// A horizontal rule lies at a level of y.
    Qt::Orientation orientation = Qt::Horizontal;
    double level = 0;
    QColor color;
};

/// All that a Plot shows. Every text is plain.
struct PlotData {
    QString title;
    PlotAxis x;
    PlotAxis y;
    /// Later series are drawn over earlier ones.
    QList<PlotSeries> series;
    /// Draws the line y = x.
    bool diagonal = false;
    /// Shown while there are no points.
    QString placeholder;
    QList<PlotRule> rules;
};

} // namespace lutra
