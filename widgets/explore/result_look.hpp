#pragma once

#include <QColor>
#include <QList>
#include <QString>

namespace lutra {

struct Column;
struct ColumnScale;
struct ResultView;

/// The column's label, with its unit and with what kind of figure it is: "Latency, cycles (estimated)".
QString columnTitle(const Column& column);
/// A value as an axis or a legend has room for.
QString tickText(const Column& column, double value);
/// A few lines of plain text about a row, for a tooltip.
QString describeRow(const ResultView& view, int row);

/// The colour of each value of a column, in the present theme.
class ColourKey {
public:
    explicit ColourKey(const ColumnScale& scale);

    const QColor& colourOfRow(int row) const;
    /// A few values with their colours, for a legend.
    QList<std::pair<QString, QColor>> samples() const;

private:
    const QColor& colourOf(double value) const;

    const ColumnScale& scale_;
    /// Few words each get a colour of their own, and all else a shade.
    bool isCategorical_;
    QList<QColor> colours_;
    QColor unknown_;
};

} // namespace lutra
