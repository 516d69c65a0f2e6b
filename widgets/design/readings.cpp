#include "widgets/design/readings.hpp"

#include "core/explore/evaluation/evaluator.hpp"
#include "core/hardware/estimate/summary.hpp"
#include "core/workbench/evaluation_notices.hpp"
#include "widgets/theme/labels.hpp"

#include <algorithm>
#include <cmath>

namespace lutra {
namespace {

constexpr std::size_t mostClassesListed = 12;
constexpr const char* noFigure = "–";

QString escaped(std::string_view text) {
    return toQString(text).toHtmlEscaped();
}

QString paragraph(const QString& markup) {
    return "<p>" + markup + "</p>";
}

QString tableRow(const QStringList& cells, bool isBold = false) {
    QString row = "<tr>";
    for (qsizetype i = 0; i < cells.size(); ++i) {
        row += QString("<td style='white-space:pre; padding-right:10px' align='%1'>%2</td>")
                   .arg(i == 0 ? "left" : "right", isBold ? "<b>" + cells[i] + "</b>" : cells[i]);
    }
    return row + "</tr>";
}

QString table(const QString& rows) {
    return "<table cellspacing='0' cellpadding='1'>" + rows + "</table>";
}

/// Shares get four decimals; errors, which can be of any size, get three digits.
QString scoreText(const Metric& metric, double value) {
    if (std::isnan(value)) {
        return QObject::tr("undefined");
    }
    return metric.higherIsBetter ? QString::number(value, 'f', 4) : QString::number(value, 'g', 3);
}

QString lossText(const Metric& metric, const Loss& loss) {
    const QString value = scoreText(metric, loss.value);
    return loss.margin ? value + " ± " + scoreText(metric, *loss.margin) : value;
}

QString verdictOn(const Metric& metric, const Loss& loss) {
    QString text = QObject::tr("Loss against float: <b>%1</b>").arg(lossText(metric, loss));
    if (!loss.margin) {
        return text;
    }
    const QString meaning = loss.isSignificant()         ? QObject::tr("The loss is more than noise.")
                            : loss.value < -*loss.margin ? QObject::tr("Fixed point is better.")
                                                         : QObject::tr("These samples cannot tell it from no loss.");
    return text + QObject::tr(" (paired 95% confidence interval). ") + meaning;
}

QString metricTable(const Evaluation& evaluation) {
    QString rows = tableRow({"", QObject::tr("Fixed"), QObject::tr("Float"), QObject::tr("Loss")}, true);
    for (const Metric& metric : allMetrics()) {
        const auto loss = evaluation.losses.find(metric.id);
        if (loss == evaluation.losses.end()) {
            continue;
        }
        QStringList cells{escaped(metric.label), scoreText(metric, evaluation.fixedScores.at(metric.id).value)};
        if (!comparesWithFloat(metric)) {
            cells += {scoreText(metric, evaluation.floatScores.at(metric.id).value), lossText(metric, loss->second)};
        }
        rows += tableRow(cells, !comparesWithFloat(metric) && loss->second.isSignificant());
    }
    return table(rows);
}

/// Of many classes, those that lost most.
QString classTable(const Metric& metric, const Score& fixed, const Score& exact, const DataSet& data) {
    if (!data.labels || fixed.perClass.size() != data.labels->names.size()) {
        return {};
    }
    std::vector<std::pair<double, std::size_t>> classes;
    // The background of anomalies has no score of its own.
    const std::size_t first = data.labels->kind == Labels::Kind::Anomalies ? 1 : 0;
    for (std::size_t i = first; i < fixed.perClass.size(); ++i) {
        const double gain = fixed.perClass[i] - exact.perClass[i];
        classes.emplace_back(fixed.perClass.size() > mostClassesListed && !std::isnan(gain) ? gain : 0, i);
    }
    std::sort(classes.begin(), classes.end());
    classes.resize(std::min(classes.size(), mostClassesListed));
    const QString title =
        first + classes.size() < fixed.perClass.size() ? QObject::tr("Classes that lost most") : QObject::tr("Class");
    QString rows = tableRow({title, QObject::tr("Fixed"), QObject::tr("Float")}, true);
    for (const auto& [gain, i] : classes) {
        const QString name = escaped(data.labels->names[i]);
        rows += std::isnan(exact.perClass[i])
                    ? tableRow({name, QObject::tr("not in the labels")})
                    : tableRow({name, scoreText(metric, fixed.perClass[i]), scoreText(metric, exact.perClass[i])});
    }
    return "<br>" + table(rows);
}

/// "1712" is no longer than "1.7k".
QString count(std::int64_t number) {
    return number < 10000 ? QString::number(number) : compactNumber(static_cast<double>(number));
}

/// Its length is the part, or a little more than the budget if that is less.
std::optional<Reading::Bar> barOf(const Estimate& estimate, const Budget& budget, Figure figure) {
    const std::optional<std::int64_t> allowance = allowanceOf(budget, figure, estimate.target);
    const std::int64_t capacity = capacityOf(estimate.target.part, figure);
    if (capacity == 0 && !allowance) {
        return std::nullopt;
    }
    constexpr double roomBeyondBudget = 1.25;
    double length = allowance ? std::max(1.0, roomBeyondBudget * static_cast<double>(*allowance)) : INFINITY;
    length = capacity > 0 ? std::min(length, static_cast<double>(capacity)) : length;
    const auto share = [&](std::int64_t amount) { return static_cast<double>(amount) / length; };
    return Reading::Bar{share(estimate.hls.total[figure]), share(estimate.hls.high[figure]),
                        allowance ? std::optional(share(*allowance)) : std::nullopt};
}

QString figureToolTip(const FigureSummary& summary, const Estimate& estimate, const Model& model) {
    QString rows;
    const auto add = [&](const QString& label, const std::string& value) {
        rows += value.empty() ? QString() : tableRow({label, escaped(value)});
    };
    add(QObject::tr("Likely range"), summary.range);
    add(QObject::tr("Of the part"), summary.shareOfPart);
    add(QObject::tr("Of the budget"), summary.shareOfBudget);
    if (estimate.synthesis.total[summary.figure] != estimate.hls.total[summary.figure]) {
        add(escaped(describeStage(estimate, true)), std::to_string(estimate.synthesis.total[summary.figure]));
    }
    if (summary.figure == Figure::Ii && estimate.limitingLayer != noLayer) {
        add(QObject::tr("Set by"), model.layers[estimate.limitingLayer].name);
    }
    const std::string_view name = summary.figure == Figure::Ii ? "Initiation interval" : labelOf(summary.figure);
    const std::string extras = describeExtras(estimate);
    const std::string firstLine =
        fmt::format("{}: {}{}{}", name, summary.value, summary.verdict.empty() ? "" : "; ", summary.verdict);
    return paragraph("<b>" + escaped(firstLine) + "</b><br>" +
                     escaped(fmt::format("{} for {}", describeStage(estimate, false), describe(estimate.target)))) +
           table(rows) + (extras.empty() ? QString() : paragraph(escaped(extras))) +
           paragraph(escaped(estimateBasis(estimate.target)));
}

} // namespace

Reading metricReading(const Metric& metric, const Evaluation& evaluation, const DataSet& data,
                      std::optional<double> limit) {
    Reading reading{.caption = toQString(metric.label), .value = noFigure, .detail = QObject::tr("emulated")};
    reading.toolTip = paragraph("<b>" + escaped(metric.label) + "</b><br>" + escaped(metric.help));
    const auto loss = evaluation.losses.find(metric.id);
    if (loss == evaluation.losses.end()) {
        return reading;
    }
    const Score& fixed = evaluation.fixedScores.at(metric.id);
    const Score& exact = evaluation.floatScores.at(metric.id);
    reading.value = scoreText(metric, fixed.value);
    reading.toolTip += paragraph(QObject::tr("Emulated bit for bit on %1 samples.").arg(data.samples()));
    if (std::ranges::any_of(evaluation.losses, [](const auto& each) { return isEfficiency(metricOf(each.first)); })) {
        reading.toolTip +=
            paragraph(QObject::tr("Efficiencies are at a background rate of %1, which the Trigger tab sets.")
                          .arg(escaped(toString(data.workingPoint))));
    }
    if (isEfficiency(metric)) {
        reading.aside = QObject::tr("at %1").arg(toQString(data.workingPoint.rateText(data.workingPoint.share)));
    }
    if (comparesWithFloat(metric)) {
        reading.detail = QObject::tr("emulated, against float");
    } else {
        reading.detail = QObject::tr("emulated; float %1").arg(scoreText(metric, exact.value));
        reading.toolTip += paragraph(verdictOn(metric, loss->second));
        // A loss too small to show in the digits is no cause for alarm, however sure it is.
        if (loss->second.isSignificant() && reading.value != scoreText(metric, exact.value)) {
            reading.tone = Reading::Tone::Warning;
        }
    }
    if (limit) {
        const bool isKept = loss->second.value <= *limit;
        reading.tone = isKept ? Reading::Tone::Plain : Reading::Tone::Warning;
        reading.toolTip += paragraph(
            (isKept ? QObject::tr("That is within your limit of %1.") : QObject::tr("That is above your limit of %1."))
                .arg(*limit));
    }
    reading.toolTip += metricTable(evaluation) + classTable(metric, fixed, exact, data);
    return reading;
}

PerFigure<Reading> figureReadings(const Estimate* estimate, const Budget& budget, const Model& model) {
    PerFigure<Reading> readings;
    for (const Figure figure : allFigures) {
        readings[figure] = {
            .caption = toQString(labelOf(figure)), .value = noFigure, .detail = QObject::tr("estimated")};
    }
    if (estimate == nullptr) {
        return readings;
    }
    const StageEstimate& stage = estimate->hls;
    for (const FigureSummary& summary : summarise(stage, estimate->target, budget)) {
        const Figure figure = summary.figure;
        Reading& reading = readings[figure];
        reading.value = figure == Figure::Latency ? toQString(summary.value)
                        : figure == Figure::Ii    ? QString::number(stage.total.ii)
                                                  : count(stage.total[figure]);
        reading.aside = toQString(summary.shareOfPart);
        if (stage.isReported[figure]) {
            reading.detail = QObject::tr("reported");
        } else if (estimate->basis() != CostBasis{}) {
            const bool isExact = estimate->basis() == CostBasis{.isCounted = true} && figure <= Figure::Ii;
            reading.detail = isExact ? QObject::tr("exact") : toQString(nameOf(estimate->basis()));
        } else if (!summary.range.empty()) {
            reading.detail = QObject::tr("est. %1 to %2").arg(count(stage.low[figure]), count(stage.high[figure]));
        }
        reading.tone = summary.fit == FigureSummary::Fit::Fits    ? Reading::Tone::Plain
                       : summary.fit == FigureSummary::Fit::Tight ? Reading::Tone::Warning
                                                                  : Reading::Tone::Danger;
        reading.bar = barOf(*estimate, budget, figure);
        reading.toolTip = figureToolTip(summary, *estimate, model);
    }
    return readings;
}

} // namespace lutra
