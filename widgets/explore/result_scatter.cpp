#include "widgets/explore/result_scatter.hpp"

#include "core/explore/results/result_view.hpp"
#include "widgets/explore/result_look.hpp"
#include "widgets/theme/labels.hpp"
#include "widgets/theme/theme.hpp"

#include <QObject>

#include <algorithm>
#include <cmath>

namespace lutra {
namespace {

using Style = PlotSeries::Style;

enum Cloud { DimmedCloud, BrightCloud };

/// Qt Charts makes an item of every ring.
constexpr std::size_t mostRings = 60;
constexpr std::size_t mostSteps = 400;
/// A line that is further off than this many spans of the results would squeeze them into a corner.
constexpr double furthestRule = 2;

/// A level of one axis: a limit of the budget, or the float model's score.
struct Rule {
    QString name;
    double level = 0;
    QColor colour;
};

std::optional<Rule> ruleOf(const Column& column, const ResultSet& results, const ScatterGuides& guides) {
    if (const std::optional<double> level = results.floatValue(column.id)) {
        return Rule{QObject::tr("Float %1").arg(valueText(column, *level)), *level, theme::floatColour()};
    }
    const bool inNanoseconds = column.id == "latency_ns";
    const std::optional<Figure> figure = inNanoseconds ? Figure::Latency : findFigure(column.id);
    const auto allowance = figure ? allowanceOf(guides.budget, *figure, guides.target) : std::nullopt;
    if (!allowance) {
        return std::nullopt;
    }
    const Limit& limit = *guides.budget[*figure];
    const double level = inNanoseconds && limit.unit == Limit::Unit::Nanoseconds
                             ? limit.amount
                             : static_cast<double>(*allowance) * (inNanoseconds ? guides.target.clockNs : 1);
    return Rule{QObject::tr("%1 budget %2").arg(toQString(labelOf(*figure)), valueText(column, level)), level,
                theme::danger()};
}

/// The ends are fixed here, so that brushing moves nothing and rules can reach from edge to edge.
PlotAxis axisOf(const ColumnScale& scale, std::initializer_list<double> alsoShown) {
    PlotAxis axis{.title = columnTitle(*scale.column), .logarithmic = scale.logarithmic};
    for (const std::string& word : scale.column->words) {
        axis.categories.append(toQString(word));
    }
    const auto inPlane = [&](double value) { return scale.logarithmic ? std::log10(value) : value; };
    double low = inPlane(scale.low);
    double high = inPlane(scale.high);
    const double reach = furthestRule * std::max(high - low, scale.logarithmic ? 1 : std::abs(high));
    for (const double value : alsoShown) {
        if (const double at = inPlane(value); at >= low - reach && at <= high + reach) {
            low = std::min(low, at);
            high = std::max(high, at);
        }
    }
    const double lone = scale.logarithmic || low == 0 ? 0.5 : std::abs(low) / 20;
    const double margin = !axis.categories.isEmpty() ? 0.5 : high > low ? (high - low) / 20 : lone;
    axis.low = scale.logarithmic ? std::pow(10, low - margin) : low - margin;
    axis.high = scale.logarithmic ? std::pow(10, high + margin) : high + margin;
    return axis;
}

/// At most `most` of the rows, evenly spread, with the first and the last.
QList<QPointF> pointsOf(const ResultView& view, const std::vector<int>& rows, std::size_t most = SIZE_MAX) {
    const std::size_t count = std::min(rows.size(), most);
    QList<QPointF> points(static_cast<qsizetype>(count));
    QPointF* point = points.data();
    for (std::size_t i = 0; i < count; ++i) {
        const int row = rows[count == rows.size() ? i : i * (rows.size() - 1) / (count - 1)];
        point[i] = {view.x.column->values[row], view.y.column->values[row]};
    }
    return points;
}

PlotSeries cloudOf(const std::shared_ptr<const ResultView>& view, Cloud cloud) {
    const QColor grey = theme::blend(theme::surface(), theme::text(), 0.2);
    // With colours of its own a series is painted in its order, however few its points.
    PlotSeries series{.style = Style::Points,
                      .color = grey,
                      .points = pointsOf(*view, cloud == BrightCloud ? view->bright : view->dimmed),
                      .pointColors = {grey}};
    series.describe = [view, cloud](int point) { return describeRow(*view, rowOfPoint(*view, cloud, point)); };
    return series;
}

double valueOf(const ResultTable& table, const Column& like) {
    const Column* column = table.find(like.id);
    return column != nullptr && column->words.empty() ? column->values.front() : NAN;
}

} // namespace

PlotData resultScatter(const std::shared_ptr<const ResultView>& view, const std::vector<int>& selected,
                       const ScatterGuides& guides) {
    if (view->x.column == nullptr) {
        return {};
    }
    const ResultSet& results = *view->results;
    QPointF current(NAN, NAN);
    if (guides.current) {
        const ResultTable table = results.tableOf(*guides.current);
        current = {valueOf(table, *view->x.column), valueOf(table, *view->y.column)};
    }
    const std::optional<Rule> xRule = ruleOf(*view->x.column, results, guides);
    const std::optional<Rule> yRule = ruleOf(*view->y.column, results, guides);
    PlotData plot{.x = axisOf(view->x, {current.x(), xRule ? xRule->level : NAN}),
                  .y = axisOf(view->y, {current.y(), yRule ? yRule->level : NAN}),
                  .series = {cloudOf(view, DimmedCloud), cloudOf(view, BrightCloud)}};

    const ColourKey key(view->colour);
    QList<QColor>& colours = plot.series[BrightCloud].pointColors;
    colours.resize(static_cast<qsizetype>(view->bright.size()));
    std::transform(view->bright.begin(), view->bright.end(), colours.begin(),
                   [&](int row) { return key.colourOfRow(row); });

    const auto add = [&](const QString& name, Style style, const QColor& colour, const QList<QPointF>& points) {
        if (!points.isEmpty() || style == Style::Points) {
            plot.series.append({.name = name, .style = style, .color = colour, .points = points, .interactive = false});
        }
    };
    const auto firstCounted =
        std::ranges::find_if(view->front, [&](int row) { return view->table().row(row).outcome.basis.isCounted; });
    add(QObject::tr("Pareto front"), Style::Steps, theme::text(),
        pointsOf(*view, {view->front.begin(), firstCounted}, mostSteps));
    add(QObject::tr("Pareto front of Verilog"), Style::Steps, theme::mutedText(),
        pointsOf(*view, {firstCounted, view->front.end()}, mostSteps));
    if (xRule) {
        add(xRule->name, Style::DashedLine, xRule->colour, {{xRule->level, *plot.y.low}, {xRule->level, *plot.y.high}});
    }
    if (yRule) {
        add(yRule->name, Style::DashedLine, yRule->colour, {{*plot.x.low, yRule->level}, {*plot.x.high, yRule->level}});
    }
    if (!std::isnan(current.x() + current.y())) {
        add(QObject::tr("Current design"), Style::Rings, theme::series(3), {current});
    }
    add(QObject::tr("Pinned"), Style::Rings, theme::warning(), pointsOf(*view, view->pinned, mostRings));
    add({}, Style::Rings, theme::text(), pointsOf(*view, selected, mostRings));
    for (const auto& [text, colour] : key.samples()) {
        add(text, Style::Points, colour, {});
    }
    return plot;
}

int rowOfPoint(const ResultView& view, int series, int point) {
    const std::vector<int>& rows = series == BrightCloud ? view.bright : view.dimmed;
    return series <= BrightCloud && static_cast<std::size_t>(point) < rows.size()
               ? bestAtPlaceOf(view, rows, rows[point])
               : -1;
}

} // namespace lutra
