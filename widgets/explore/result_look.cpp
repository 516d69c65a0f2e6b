#include "widgets/explore/result_look.hpp"

#include "core/explore/results/result_text.hpp"
#include "core/explore/results/result_view.hpp"
#include "widgets/theme/labels.hpp"
#include "widgets/theme/theme.hpp"

#include <QObject>

#include <algorithm>
#include <cmath>

namespace lutra {
namespace {

constexpr std::size_t mostCategories = 6;
constexpr int shades = 64;

} // namespace

QString columnTitle(const Column& column) {
    const QString label =
        column.id == "area" ? QObject::tr("Area: LUT share + DSP share") : toQString(headingOf(column));
    return column.kind == Column::Kind::Metric ? QObject::tr("%1 (emulated)").arg(label)
           : column.kind == Column::Kind::Cost ? QStringLiteral("%1 (%2)").arg(label, toQString(column.basis))
                                               : label;
}

QString tickText(const Column& column, double value) {
    return toQString(column.captions.empty() ? valueText(column, value)
                                             : column.captions[static_cast<std::size_t>(value)]);
}

QString describeRow(const ResultView& view, int row) {
    const ResultTable& table = view.table();
    QStringList lines{toQString(table.titleOf(row))};
    if (table.row(row).outcome.failed()) {
        return lines.join("") + '\n' + QObject::tr("Failed: %1").arg(toQString(table.row(row).outcome.error));
    }
    const std::vector<std::string> ids{
        view.results->metric, "loss", searchedLossId, heldOutLossId, "area", "latency", "ii", "lut", "dsp"};
    for (const Column* column : view.columns) {
        const bool wanted = std::count(ids.begin(), ids.end(), column->id) > 0 || column == view.x.column ||
                            column == view.y.column || column == view.colour.column;
        if (wanted && !std::isnan(column->values[row])) {
            lines.append(toQString(column->label + ": " + valueText(*column, column->values[row])));
        }
    }
    if (table.isOutdated(row)) {
        lines.append(QObject::tr("Outdated: made by another version of Lutra"));
    }
    if (table.isStale(row)) {
        lines.append(QObject::tr("Stale: measured on other data"));
    } else if (view.isOnFront[row]) {
        lines.append(QObject::tr("On the Pareto front"));
    }
    return lines.join('\n');
}

ColourKey::ColourKey(const ColumnScale& scale)
    : scale_(scale), isCategorical_(!scale.column->words.empty() && scale.column->words.size() <= mostCategories),
      unknown_(theme::mutedText()) {
    // One end of the shades would be lost against the background.
    const double first = theme::isDark() ? 0.25 : 0;
    const double last = theme::isDark() ? 1 : 0.9;
    for (int i = 0; i < (isCategorical_ ? int{mostCategories} : shades); ++i) {
        colours_.append(isCategorical_ ? theme::series(i)
                                       : theme::sequential(first + (last - first) * i / (shades - 1)));
    }
}

const QColor& ColourKey::colourOfRow(int row) const {
    return colourOf(scale_.column->values[row]);
}

const QColor& ColourKey::colourOf(double value) const {
    const double place = isCategorical_ ? value : scale_.shareOf(value) * (shades - 1);
    return std::isnan(place) ? unknown_ : colours_[static_cast<int>(std::clamp(place, 0.0, shades - 1.0))];
}

QList<std::pair<QString, QColor>> ColourKey::samples() const {
    const Column& column = *scale_.column;
    const int steps = isCategorical_ ? static_cast<int>(scale_.high - scale_.low) : 4;
    QList<std::pair<QString, QColor>> samples;
    for (int step = 0; step <= steps && scale_.low < scale_.high; ++step) {
        const double exact = scale_.valueAt(static_cast<double>(step) / steps);
        const double value = scale_.isWhole ? std::round(exact) : exact;
        const QString text =
            (column.words.empty() ? toQString(column.label) + ' ' : QString()) + tickText(column, value);
        if (samples.isEmpty() || samples.last().first != text) {
            samples.append({text, colourOf(value)});
        }
    }
    return samples;
}

} // namespace lutra
