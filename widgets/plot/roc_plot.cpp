#include "widgets/plot/roc_plot.hpp"

#include "core/run/metrics/metrics.hpp"
#include "widgets/plot/ticks.hpp"
#include "widgets/theme/theme.hpp"

#include <QObject>

namespace lutra {
namespace {

/// Beyond this many classes a legend would crowd the curves out; the tooltips still name them.
constexpr std::size_t mostNamedClasses = 12;

PlotSeries seriesOf(const RocCurve& curve, bool isFloat, int index) {
    PlotSeries series{.style = isFloat ? PlotSeries::Style::DashedLine : PlotSeries::Style::Line,
                      .color = theme::series(index)};
    for (const RocCurve::Point& point : curve.points) {
        series.points.append({point.signal, point.background});
    }
    const QString heading =
        QObject::tr("%1, %2: AUC %3")
            .arg(QString::fromStdString(curve.name), isFloat ? QObject::tr("float") : QObject::tr("fixed point"),
                 QString::number(curve.auc, 'f', 4));
    series.describe = [heading, points = series.points](int point) {
        return heading + QObject::tr("\nsignal %1 at background %2")
                             .arg(shortNumber(points[point].x(), 3), shortNumber(points[point].y(), 3));
    };
    return series;
}

} // namespace

PlotData rocPlot(const std::vector<RocCurve>& floatCurves, const std::vector<RocCurve>& fixedCurves) {
    PlotData plot{.title = QObject::tr("ROC and AUC; float is dashed"),
                  .x = {.title = QObject::tr("Signal efficiency"), .low = 0, .high = 1},
                  .y = {.title = QObject::tr("Background efficiency"), .logarithmic = true, .high = 1},
                  .placeholder = QObject::tr("ROC curves need data with class labels.")};
    for (std::size_t i = 0; i < floatCurves.size(); ++i) {
        plot.series.append(seriesOf(floatCurves[i], true, static_cast<int>(i)));
    }
    for (std::size_t i = 0; i < fixedCurves.size(); ++i) {
        plot.series.append(seriesOf(fixedCurves[i], false, static_cast<int>(i)));
        if (fixedCurves.size() <= mostNamedClasses) {
            plot.series.last().name = QString::fromStdString(fixedCurves[i].name) + QStringLiteral(": ") +
                                      QString::number(fixedCurves[i].auc, 'f', 4);
        }
    }
    return plot;
}

} // namespace lutra
