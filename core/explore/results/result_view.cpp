#include "core/explore/results/result_view.hpp"

#include "core/base/error.hpp"
#include "core/base/quantity.hpp"
#include "core/explore/results/pareto.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

namespace lutra {
namespace {

using enum Column::Kind;

constexpr std::size_t mostAxes = 8;
constexpr std::size_t mostKnobAxes = 5;
constexpr std::size_t mostBrightLines = 300;
constexpr std::size_t mostDimmedLines = 100;
constexpr std::size_t stretchesOfAnAxis = 24;
/// Values that span more than this factor are spread by their logarithm.
constexpr double wideSpan = 12;

ColumnScale scaleOf(const Column& column, const std::vector<int>& rows, bool onlyPositive = false) {
    ColumnScale scale{&column, HUGE_VAL, -HUGE_VAL, onlyPositive};
    for (const int row : rows) {
        if (const double value = column.values[row]; std::isfinite(value) && (value > 0 || !onlyPositive)) {
            scale.low = std::min(scale.low, value);
            scale.high = std::max(scale.high, value);
            scale.isWhole = scale.isWhole && value == std::floor(value) && column.kind != Metric;
        }
    }
    return scale.low <= scale.high ? scale : onlyPositive ? scaleOf(column, rows) : ColumnScale{&column};
}

ColumnScale naturalScaleOf(const Column& column, const std::vector<int>& rows) {
    ColumnScale scale = scaleOf(column, rows);
    scale.logarithmic = column.words.empty() && scale.low > 0 && scale.high > wideSpan * scale.low;
    return scale;
}

bool varies(const Column& column, const std::vector<int>& rows) {
    const ColumnScale scale = scaleOf(column, rows);
    return scale.low < scale.high;
}

const Column* firstOf(const ResultTable& table, const std::vector<std::string>& ids) {
    for (const std::string& id : ids) {
        if (const Column* column = table.find(id); column != nullptr && column->kind != Text) {
            return column;
        }
    }
    return nullptr;
}

std::string firstMetric(const ResultTable& table) {
    const auto found = std::find_if(table.columns().begin(), table.columns().end(),
                                    [](const Column& column) { return column.kind == Metric; });
    return found == table.columns().end() ? "" : found->id;
}

/// The first setting that varies, unless models or sweeps have to be told apart.
std::string usualColour(const ResultTable& table, const std::vector<int>& rows) {
    if (const Column* model = table.find("model"); model != nullptr && varies(*model, rows)) {
        return model->id;
    }
    for (const Column& column : table.columns()) {
        if (column.isSetting() && varies(column, rows) && !varies(table.column("sweep"), rows)) {
            return column.id;
        }
    }
    return "sweep";
}

std::vector<const Column*> columnsToList(const ResultSet& results, const std::vector<int>& rows) {
    std::vector<const Column*> columns;
    for (const Column& column : results.table.columns()) {
        const bool hasValue =
            std::any_of(rows.begin(), rows.end(), [&](int row) { return !std::isnan(column.values[row]); });
        const bool routine = column.id == "part" || column.id == "sweep" || column.id == "engine" ||
                             column.words == std::vector<std::string>{"ok"};
        if (column.id == "name" || rows.empty() || (hasValue && (!routine || varies(column, rows)))) {
            columns.push_back(&column);
        }
    }
    const auto rank = [&](const Column* column) {
        if (column->id == "name" || column->id == "status") {
            return 0;
        }
        if (column->id == results.metric || column->id == "loss") {
            return 2;
        }
        return column->isSetting() ? 1 : column->kind == Cost ? 3 : column->kind == Text ? 5 : 4;
    };
    std::stable_sort(columns.begin(), columns.end(),
                     [&](const Column* a, const Column* b) { return rank(a) < rank(b); });
    return columns;
}

/// Settings first and the metric last. An axis that has a brush stays, so that the brush can be taken away.
std::vector<ColumnScale> parallelAxes(const ResultView& view, const std::vector<int>& rows) {
    const ResultTable& table = view.table();
    std::vector<const Column*> chosen;
    const auto add = [&](const Column* column) {
        if (column != nullptr && std::find(chosen.begin(), chosen.end(), column) == chosen.end()) {
            chosen.push_back(column);
        }
    };
    for (const Column& column : table.columns()) {
        add(column.isSetting() && chosen.size() < mostKnobAxes && varies(column, rows) ? &column : nullptr);
    }
    add(view.x.column);
    add(view.y.column);
    for (const RangeFilter& brush : view.settings.filter.ranges) {
        add(table.find(brush.column));
    }
    for (const char* id : {"latency", "lut", "dsp", "ii", "ff", "bram18"}) {
        add(chosen.size() < mostAxes && varies(table.column(id), rows) ? table.find(id) : nullptr);
    }
    const auto rank = [](const Column* column) {
        return std::pair(column->kind == Metric ? 2 : column->kind == Cost ? 1 : 0, column);
    };
    std::sort(chosen.begin(), chosen.end(), [&](const Column* a, const Column* b) { return rank(a) < rank(b); });
    std::vector<ColumnScale> axes;
    for (const Column* column : chosen) {
        axes.push_back(naturalScaleOf(*column, rows));
    }
    return axes;
}

std::vector<int> linesOf(const std::vector<ColumnScale>& axes, const std::vector<int>& rows, std::size_t most) {
    if (rows.size() <= most) {
        return rows;
    }
    std::vector<int> lines;
    for (const ColumnScale& axis : axes) {
        std::array<bool, stretchesOfAnAxis + 1> met{};
        for (const int row : rows) {
            const double share = axis.shareOf(axis.column->values[row]);
            if (share >= 0 && share <= 1 &&
                !std::exchange(met[static_cast<std::size_t>(share * stretchesOfAnAxis)], true)) {
                lines.push_back(row);
            }
        }
    }
    // Steps of the golden ratio spread evenly, and never fall into step with a grid's period.
    constexpr double goldenStep = 0.6180339887498949;
    for (double place = 0; lines.size() < most; place = std::fmod(place + goldenStep, 1)) {
        lines.push_back(rows[static_cast<std::size_t>(place * static_cast<double>(rows.size()))]);
    }
    std::sort(lines.begin(), lines.end());
    lines.erase(std::unique(lines.begin(), lines.end()), lines.end());
    return lines;
}

void chooseScales(ResultView& view, const std::vector<int>& rows) {
    const ResultTable& table = view.table();
    const ViewSettings& settings = view.settings;
    const Column& x = *firstOf(table, {settings.x, "area"});
    const Column& y = *firstOf(table, {settings.y, view.results->metric, firstMetric(table), "latency"});
    view.x = scaleOf(x, rows, settings.logX && x.words.empty());
    view.y = scaleOf(y, rows, settings.logY && y.words.empty());
    view.colour = naturalScaleOf(*firstOf(table, {settings.colour, usualColour(table, rows)}), rows);
    view.axes = parallelAxes(view, rows);
}

void findFront(ResultView& view) {
    const Column& x = *view.x.column;
    const Column& y = *view.y.column;
    if (x.kind != Knob && y.kind != Knob) {
        view.front = view.table().frontOf({{x.values, x.higherIsBetter}, {y.values, y.higherIsBetter}}, view.bright);
    }
    for (const int row : view.front) {
        view.isOnFront[row] = true;
    }
    if (view.settings.frontOnly) {
        for (std::vector<int>* rows : {&view.listed, &view.bright}) {
            std::erase_if(*rows, [&](int row) { return !view.isOnFront[row]; });
        }
    }
}

MetricValues lossLimitsOf(const ResultSet& results, const ViewSettings& settings) {
    MetricValues limits = results.lossLimits;
    if (const std::optional<double> typed = parseShare(settings.limit)) {
        std::erase_if(limits, [&](const auto& limit) { return limit.first == results.metric; });
        limits.emplace_back(results.metric, *typed);
        std::ranges::sort(limits);
    }
    return limits;
}

} // namespace

std::string ResultView::metricBehind(const Column& column) const {
    return column.kind != Column::Kind::Metric ? "" : column.id == "loss" ? results->metric : column.id;
}

std::optional<double> ResultView::limitIn(const Column& column) const {
    const std::optional<double> limit = findValue(lossLimits, metricBehind(column));
    const std::optional<double> reference = results->floatValue(column.id);
    return limit && reference ? std::optional(*reference + (column.higherIsBetter ? -*limit : *limit)) : std::nullopt;
}

double ColumnScale::shareOf(double value) const {
    if (low == high) {
        return std::isnan(value) ? value : 0.5;
    }
    return logarithmic ? std::log(value / low) / std::log(high / low) : (value - low) / (high - low);
}

double ColumnScale::valueAt(double share) const {
    if (share <= 0 || share >= 1) {
        return share <= 0 ? low : high;
    }
    return logarithmic ? low * std::pow(high / low, share) : low + share * (high - low);
}

int bestAtPlaceOf(const ResultView& view, const std::vector<int>& rows, int row) {
    const auto placeOf = [&](int of) { return std::pair(view.x.column->values[of], view.y.column->values[of]); };
    const auto rankOf = [&](int of) {
        const ResultTable& table = view.table();
        return std::tuple(table.column("ii").values[of], table.column("latency").values[of],
                          table.column("area").values[of]);
    };
    for (const int other : rows) {
        row = placeOf(other) == placeOf(row) && rankOf(other) < rankOf(row) ? other : row;
    }
    return row;
}

ResultView viewOf(std::shared_ptr<const ResultSet> results, const ViewSettings& settings) {
    ResultView view{.results = std::move(results), .settings = settings};
    const ResultTable& table = view.table();
    if (table.rowCount() == 0) {
        return view;
    }
    RowFilter filter{.hiddenSweeps = settings.filter.hiddenSweeps, .query = settings.filter.query};
    std::vector<int> unbrushed;
    try {
        unbrushed = table.filtered(filter);
    } catch (const Error& error) {
        view.problem = error.what();
        filter.query.clear();
        unbrushed = table.filtered(filter);
    }
    filter.ranges = settings.filter.ranges;
    view.listed = filter.ranges.empty() ? unbrushed : table.filtered(filter);
    view.bright = table.comparable(view.listed);
    view.isOnFront.resize(table.rows().size());
    chooseScales(view, unbrushed);
    std::vector<std::string> figures = usualFigures(view.results->metric);
    figures.insert(figures.begin(), {view.y.column->id, view.x.column->id});
    view.influences = influencesIn(table, view.bright, figures);
    view.lossLimits = lossLimitsOf(*view.results, settings);
    findFront(view);
    for (const int row : view.listed) {
        view.stale += table.isStale(row) ? 1 : 0;
        view.outdated += !table.isStale(row) && table.isOutdated(row) ? 1 : 0;
    }
    std::set_difference(unbrushed.begin(), unbrushed.end(), view.bright.begin(), view.bright.end(),
                        std::back_inserter(view.dimmed));
    std::copy_if(view.listed.begin(), view.listed.end(), std::back_inserter(view.pinned),
                 [&](int row) { return table.row(row).pinned; });
    view.brightLines = linesOf(view.axes, view.bright, mostBrightLines);
    view.dimmedLines = linesOf(view.axes, view.dimmed, mostDimmedLines);

    view.columns = columnsToList(*view.results, table.filtered({.hiddenSweeps = filter.hiddenSweeps}));
    for (const Column* column : view.columns) {
        view.spans.push_back(scaleOf(*column, view.listed));
    }
    if (const Column* column = table.find(settings.sortBy)) {
        sortRows(view.listed, *column, settings.descending);
    }
    return view;
}

} // namespace lutra
