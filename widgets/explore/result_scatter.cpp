#include "widgets/explore/result_scatter.hpp"

#include "core/explore/results/result_text.hpp"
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

constexpr std::size_t mostLabels = 10;

std::optional<PlotRule> budgetRule(const Column& column, Qt::Orientation orientation, const ScatterGuides& guides) {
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
    return PlotRule{QObject::tr("%1 budget %2").arg(toQString(labelOf(*figure)), toQString(valueText(column, level))),
                    orientation, level, theme::danger()};
}

/// The float models' scores and the limit of the loss, or the budget.
QList<PlotRule> rulesOf(const ResultView& view, const Column& column, Qt::Orientation orientation,
                        const ScatterGuides& guides) {
    QList<PlotRule> rules;
    const std::vector<FloatModel> models =
        column.id == "loss" ? std::vector{FloatModel{.title = "Float"}} : floatModelsOf(view.table(), view.listed);
    for (const FloatModel& model : models) {
        if (const std::optional<double> level = view.results->floatValue(column.id, model.number)) {
            const QColor colour =
                models.size() > 1 ? theme::series(static_cast<int>(model.number - firstModel)) : theme::floatColour();
            rules.append({toQString(model.title + (column.id == "loss" ? "" : ": " + valueText(column, *level, 4))),
                          orientation, *level, colour});
        }
    }
    if (const std::optional<double> level = view.limitIn(column)) {
        const double loss = *findValue(view.lossLimits, view.metricBehind(column));
        rules.append({QObject::tr("Limit: loss of %1").arg(loss), orientation, *level, theme::danger()});
    }
    if (const std::optional<PlotRule> budget = budgetRule(column, orientation, guides)) {
        rules.append(*budget);
    }
    return rules;
}

/// The ends are fixed here, so that brushing moves nothing.
PlotAxis axisOf(const ColumnScale& scale, const std::vector<double>& alsoShown) {
    PlotAxis axis{.title = columnTitle(*scale.column), .logarithmic = scale.logarithmic, .whole = scale.isWhole};
    for (std::size_t word = 0; word < scale.column->words.size(); ++word) {
        axis.categories.append(tickText(*scale.column, static_cast<double>(word)));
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
    const double margin = !axis.categories.isEmpty() ? 0.5 : high > low ? (high - low) / 14 : lone;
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

/// It draws no points of its own.
PlotSeries labelsOf(const ResultView& view, const std::vector<int>& rows, const ScatterGuides& guides) {
    PlotSeries series{
        .style = Style::Points, .color = Qt::transparent, .points = pointsOf(view, rows), .interactive = false};
    const std::vector<std::string> titles = titlesOf(view.table(), rows);
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const auto known = guides.margins.find(view.table().row(rows[i]).id);
        const auto marginIn = [&](const Column& column) {
            const std::string metric = view.metricBehind(column);
            return known != guides.margins.end() && known->second.contains(metric) ? known->second.at(metric) : 0;
        };
        series.labels.append(toQString(titles[i]));
        series.errors.append({marginIn(*view.x.column), marginIn(*view.y.column)});
    }
    return series;
}

/// All that an axis should reach beside the results.
std::vector<double> levelsAlong(Qt::Orientation axis, const PlotSeries& labelled, const QPointF& current,
                                const QList<PlotRule>& rules) {
    const auto along = [&](const QPointF& point) { return axis == Qt::Horizontal ? point.x() : point.y(); };
    std::vector<double> levels{along(current)};
    for (qsizetype i = 0; i < labelled.points.size(); ++i) {
        levels.insert(levels.end(),
                      {along(labelled.points[i] - labelled.errors[i]), along(labelled.points[i] + labelled.errors[i])});
    }
    for (const PlotRule& rule : rules) {
        levels.push_back(rule.orientation != axis ? rule.level : NAN);
    }
    return levels;
}

} // namespace

std::vector<int> labelledRows(const ResultView& view, const std::vector<int>& selected) {
    std::vector<int> rows = selected.size() <= mostLabels ? selected : std::vector<int>();
    for (const int row : view.pinned) {
        if (rows.size() < mostLabels && std::ranges::count(rows, row) == 0 && !view.table().isStale(row)) {
            rows.push_back(row);
        }
    }
    return rows;
}

QString usualTitle(const ResultView& view, const ScatterGuides& guides) {
    if (view.x.column == nullptr) {
        return {};
    }
    const QString what =
        QObject::tr("%1 against %2").arg(toQString(view.y.column->label), toQString(view.x.column->label));
    return guides.modelName.empty() || view.table().find("model") != nullptr
               ? what
               : toQString(guides.modelName) + ": " + what;
}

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
    const QList<PlotRule> rules =
        rulesOf(*view, *view->y.column, Qt::Horizontal, guides) + rulesOf(*view, *view->x.column, Qt::Vertical, guides);
    const PlotSeries labelled = labelsOf(*view, labelledRows(*view, selected), guides);
    PlotData plot{.title = view->settings.title.empty() ? usualTitle(*view, guides) : toQString(view->settings.title),
                  .x = axisOf(view->x, levelsAlong(Qt::Horizontal, labelled, current, rules)),
                  .y = axisOf(view->y, levelsAlong(Qt::Vertical, labelled, current, rules)),
                  .series = {cloudOf(view, DimmedCloud), cloudOf(view, BrightCloud)},
                  .rules = rules};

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
    add(QObject::tr("Pareto front"), Style::Steps, theme::blend(theme::surface(), theme::text(), 0.45),
        pointsOf(*view, {view->front.begin(), firstCounted}, mostSteps));
    add(QObject::tr("Pareto front of Verilog"), Style::Steps, theme::series(5),
        pointsOf(*view, {firstCounted, view->front.end()}, mostSteps));
    // The selection lies under the other rings, and is wider.
    plot.series.append({.style = Style::Halos,
                        .color = theme::accent(),
                        .points = pointsOf(*view, selected, mostRings),
                        .interactive = false,
                        .onScreenOnly = true});
    if (!std::isnan(current.x() + current.y())) {
        add(QObject::tr("Current design"), Style::Rings, theme::series(3), {current});
    }
    add(QObject::tr("Pinned"), Style::Rings, theme::warning(), pointsOf(*view, view->pinned, mostRings));
    plot.series.append(labelled);
    for (const auto& [text, colour] : key.samples()) {
        add(text, Style::Points, colour, {});
    }
    if (std::ranges::any_of(labelled.errors, [](const QPointF& error) { return !error.isNull(); })) {
        plot.series.append({.name = QObject::tr("Paired 95% interval"), .color = theme::text()});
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
