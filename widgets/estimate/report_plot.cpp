#include "widgets/estimate/report_plot.hpp"

#include "widgets/theme/labels.hpp"
#include "widgets/theme/theme.hpp"

#include <QObject>

namespace lutra {

PlotData reportPlot(const std::vector<Comparison>& comparisons) {
    PlotData plot{.title = QObject::tr("Estimated against reported"),
                  .x = {.title = QObject::tr("Estimated, before correction"), .logarithmic = true},
                  .y = {.title = QObject::tr("Reported"), .logarithmic = true},
                  .diagonal = true,
                  .placeholder = QObject::tr("Import a report on the Code tab to compare and correct the estimates.")};
    for (const Figure figure : allFigures) {
        PlotSeries series{.name = toQString(labelOf(figure)),
                          .style = PlotSeries::Style::Points,
                          .color = theme::series(static_cast<int>(figure))};
        QStringList descriptions;
        for (const Comparison& comparison : comparisons) {
            if (const auto reported = comparison.reported[figure]) {
                series.points.append(
                    {static_cast<double>(comparison.estimated[figure]), static_cast<double>(*reported)});
                descriptions.append(toQString(fmt::format("{} ({})\n{}: estimated {}, reported {}", comparison.label,
                                                          labelOf(comparison.stage), labelOf(figure),
                                                          comparison.estimated[figure], *reported)));
            }
        }
        series.describe = [descriptions](int point) { return descriptions.value(point); };
        if (!series.points.isEmpty()) {
            plot.series.append(std::move(series));
        }
    }
    return plot;
}

} // namespace lutra
