#include "widgets/trigger/trigger_plots.hpp"

#include "core/base/utility.hpp"
#include "core/explore/trigger/turn_on.hpp"
#include "widgets/plot/ticks.hpp"
#include "widgets/theme/labels.hpp"
#include "widgets/theme/theme.hpp"

#include <QObject>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lutra {
namespace {

/// Beyond this many a legend would crowd the curves out; the tooltips still name them.
constexpr int mostNamedSignals = 12;

PlotAxis efficiencyAxis() {
    constexpr double roomAboveAll = 1.03;
    return {.title = QObject::tr("Signal efficiency"), .low = 0, .high = roomAboveAll};
}

PlotSeries rateSeries(const QString& heading, const std::vector<RocCurve::Point>& curve, const WorkingPoint& point) {
    PlotSeries series;
    for (const RocCurve::Point& each : curve) {
        series.points.append({each.background * point.eventRateHz.value_or(1), each.signal});
    }
    series.describe = [=](int index) {
        return QObject::tr("%1\nefficiency %2 at %3\nscores above %4")
            .arg(heading, shortNumber(curve[index].signal), toQString(point.rateText(curve[index].background)),
                 QString::number(curve[index].threshold, 'g', 7));
    };
    return series;
}

PlotSeries binSeries(const TurnOn& turnOn, const TurnOn::Curve& curve, bool isFloat) {
    PlotSeries series{.style = isFloat ? PlotSeries::Style::DashedLine : PlotSeries::Style::Points};
    QStringList descriptions;
    for (std::size_t bin = 0; bin < curve.bins.size(); ++bin) {
        const MeasuredShare& share = isFloat ? curve.bins[bin].inFloat : curve.bins[bin].inDesign;
        if (std::isnan(share.value)) {
            continue;
        }
        const double middle = std::midpoint(turnOn.edges[bin], turnOn.edges[bin + 1]);
        series.points.append({middle, share.value});
        if (!isFloat) {
            series.bars.append({middle, share.low, middle, share.high});
        }
        descriptions.append(
            toQString(fmt::format("{}, {}\n{} to {}: {} samples\nefficiency {:.3f} ({:.3f} to {:.3f})", curve.name,
                                  isFloat ? "float" : "design", turnOn.edges[bin], turnOn.edges[bin + 1],
                                  curve.bins[bin].samples, share.value, share.low, share.high)));
    }
    series.describe = [descriptions](int index) { return descriptions[index]; };
    return series;
}

} // namespace

PlotData ratePlot(const TriggerReport& report) {
    const WorkingPoint& point = report.workingPoint;
    const double all = point.eventRateHz.value_or(1);
    PlotData plot{
        .title = QObject::tr("Efficiency against rate; float is dashed"),
        .x = {.title = point.eventRateHz ? QObject::tr("Background rate, Hz") : QObject::tr("Share of the background"),
              .logarithmic = true,
              .high = all},
        .y = efficiencyAxis(),
        .rules = {{toQString(point.rateText(point.share)), Qt::Vertical, point.share * all, theme::mutedText()}}};
    double lowest = 1;
    for (int index = 0; index < sizeOf(report.signalReports); ++index) {
        const SignalReport& each = report.signalReports[index];
        const QString name = toQString(each.name);
        PlotSeries exact = rateSeries(QObject::tr("%1, float").arg(name), each.floatCurve, point);
        PlotSeries fixed = rateSeries(QObject::tr("%1, design").arg(name), each.fixedCurve, point);
        exact.style = PlotSeries::Style::DashedLine;
        // No threshold gives what lies between two points of tied scores.
        fixed.style = PlotSeries::Style::Steps;
        fixed.name = sizeOf(report.signalReports) <= mostNamedSignals ? name : QString();
        exact.color = fixed.color = theme::series(index);
        plot.series.append({exact, fixed});
        for (const RocCurve::Point& passing : each.floatCurve) {
            lowest = passing.background > 0 ? std::min(lowest, passing.background) : lowest;
        }
    }
    // Events of small weight reach down to rates that no trigger cares for.
    constexpr double reachBelow = 100;
    plot.x.low = all * (point.share > 0 ? std::clamp(lowest, point.share / reachBelow, point.share / 2) : lowest);
    return plot;
}

PlotData turnOnPlot(const TurnOn& turnOn) {
    PlotData plot{.title = QObject::tr("Turn-on, with 95% intervals; float is dashed"),
                  .x = {.title = toQString(turnOn.column), .low = turnOn.edges.front(), .high = turnOn.edges.back()},
                  .y = efficiencyAxis(),
                  .placeholder = QObject::tr("No sample of a signal lies in these bins.")};
    for (int index = 0; index < sizeOf(turnOn.curves); ++index) {
        PlotSeries exact = binSeries(turnOn, turnOn.curves[index], true);
        PlotSeries fixed = binSeries(turnOn, turnOn.curves[index], false);
        fixed.name = sizeOf(turnOn.curves) <= mostNamedSignals ? toQString(turnOn.curves[index].name) : QString();
        exact.color = fixed.color = theme::series(index);
        plot.series.append({exact, fixed});
    }
    return plot;
}

} // namespace lutra
