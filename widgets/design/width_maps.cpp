#include "widgets/design/width_maps.hpp"

#include "core/base/utility.hpp"
#include "widgets/theme/labels.hpp"
#include "widgets/theme/theme.hpp"

#include <QBoxLayout>
#include <QHelpEvent>
#include <QLabel>
#include <QPainter>
#include <QToolTip>

#include <algorithm>
#include <cmath>

namespace lutra {
namespace {

constexpr double largestCell = 18;
constexpr double tallestGrid = 170;
/// Smaller cells get no gaps, and then no digits.
constexpr double leastCellWithGap = 4;
constexpr double leastCellWithDigits = 15;
/// A vector is wrapped into rows of this length, or of a multiple if it is very long.
constexpr int wrappedColumns = 16;
/// Fills the last row of a wrapped vector.
constexpr int noElement = 255;
constexpr int legendGap = 4;

int columnsFor(const WidthMap& map) {
    const int size = sizeOf(map.bits);
    if (map.columns() != size && map.columns() != 1) {
        return map.columns();
    }
    return std::min(size, wrappedColumns * std::max(1, static_cast<int>(std::sqrt(size) / 8)));
}

} // namespace

WidthGrid::WidthGrid(QWidget* parent) : QWidget(parent) {
    QSizePolicy policy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    policy.setHeightForWidth(true);
    setSizePolicy(policy);
    QFont small = font();
    small.setPointSizeF(0.85 * small.pointSizeF());
    setFont(small);
}

void WidthGrid::setMap(std::shared_ptr<const LayerWidths> widths, int index) {
    widths_ = std::move(widths);
    index_ = index;
    const int columns = columnsFor(map());
    const int size = sizeOf(map().bits);
    cells_ = QImage(columns, ceilDivide(size, columns), QImage::Format_Indexed8);
    cells_.fill(noElement);
    for (int first = 0; first < size; first += columns) {
        std::copy_n(&map().bits[first], std::min(columns, size - first), cells_.scanLine(first / columns));
    }
    setAccessibleName(tr("Bits of each element of %1").arg(toQString(map().label)));
    setAccessibleDescription(toQString(map().summary()));
    updateGeometry();
    update();
}

QSizeF WidthGrid::cellSize(int width) const {
    const double across = std::min(largestCell, static_cast<double>(width) / cells_.width());
    return {across, std::min(std::max(across, leastCellWithGap), tallestGrid / cells_.height())};
}

int WidthGrid::heightForWidth(int width) const {
    return cells_.isNull() ? 0 : qCeil(cellSize(width).height() * cells_.height()) + legendGap + fontMetrics().height();
}

QSize WidthGrid::sizeHint() const {
    const int usual = qCeil(wrappedColumns * largestCell);
    return {usual, heightForWidth(usual)};
}

QString WidthGrid::textAt(const QPoint& point) const {
    if (cells_.isNull()) {
        return {};
    }
    const QSizeF cell = cellSize(width());
    const QPoint place(qFloor(point.x() / cell.width()), qFloor(point.y() / cell.height()));
    return cells_.valid(place) && cells_.constScanLine(place.y())[place.x()] != noElement
               ? toQString(widths_->widths->describe(map(), place.y() * cells_.width() + place.x()))
               : QString();
}

bool WidthGrid::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip) {
        return QWidget::event(event);
    }
    const auto* help = static_cast<QHelpEvent*>(event);
    QToolTip::showText(help->globalPos(), textAt(help->pos()), this, {help->pos(), QSize(1, 1)});
    return true;
}

QColor WidthGrid::colourOf(int bits) const {
    return bits == 0 ? theme::blend(theme::surface(), theme::line(), 0.6)
                     : theme::sequential(map().mostBits > 1 ? (bits - 1.0) / (map().mostBits - 1) : 0.5);
}

void WidthGrid::paintEvent(QPaintEvent* /*event*/) {
    if (cells_.isNull()) {
        return;
    }
    QPainter painter(this);
    const QSizeF cell = cellSize(width());
    if (std::min(cell.width(), cell.height()) >= leastCellWithGap) {
        paintCells(painter, cell);
    } else {
        QList<QRgb> colours(noElement + 1, qRgba(0, 0, 0, 0));
        for (int bits = 0; bits <= map().mostBits; ++bits) {
            colours[bits] = colourOf(bits).rgba();
        }
        cells_.setColorTable(colours);
        const QSize size = QSizeF(cell.width() * cells_.width(), cell.height() * cells_.height()).toSize();
        painter.drawImage(0, 0, cells_.scaled(size));
    }
    paintLegend(painter);
}

void WidthGrid::paintCells(QPainter& painter, const QSizeF& cell) const {
    const auto corner = [&](int column, int row) {
        return QPointF(column * cell.width(), row * cell.height()).toPoint();
    };
    for (int element = 0; element < sizeOf(map().bits); ++element) {
        const int column = element % cells_.width();
        const int row = element / cells_.width();
        const int bits = map().bits[element];
        const QRect box(corner(column, row), corner(column + 1, row + 1) - QPoint(2, 2));
        painter.fillRect(box, colourOf(bits));
        if (bits > 0 && std::min(cell.width(), cell.height()) >= leastCellWithDigits) {
            painter.setPen(theme::textOn(colourOf(bits)));
            painter.drawText(box, Qt::AlignCenter, QString::number(bits));
        }
    }
}

void WidthGrid::paintLegend(QPainter& painter) const {
    constexpr int widestRamp = 110;
    const int line = fontMetrics().height();
    const int top = heightForWidth(width()) - line;
    const int swatch = line - 4;
    int x = 0;
    const auto write = [&](const QString& text) {
        painter.drawText(x + legendGap, top + fontMetrics().ascent(), text);
        x += fontMetrics().horizontalAdvance(text) + 2 * legendGap;
    };
    painter.setPen(theme::mutedText());
    painter.fillRect(x, top + 2, swatch, swatch, colourOf(0));
    x += swatch;
    write(tr("none"));
    if (const int most = map().mostBits; most > 0) {
        x += swatch;
        write(most > 1 ? "1" : "");
        const int step = std::clamp(widestRamp / most, 1, swatch);
        for (int bits = 1; bits <= most; ++bits, x += step) {
            painter.fillRect(x, top + 2, step, swatch, colourOf(bits));
        }
        write(most > 1 ? tr("%1 bits").arg(most) : tr("1 bit"));
    }
}

WidthMaps::WidthMaps(QWidget* parent) : QWidget(parent), column_(new QVBoxLayout(this)) {
    setObjectName("widths");
    column_->setContentsMargins(0, 6, 0, 0);
    column_->setSpacing(3);
    QLabel* heading = headingLabel(tr("Bits of each element"), 1);
    heading->setToolTip(
        plainToolTip(tr("A weight's bits run from its highest one to its lowest. A value has as many as "
                        "its proven range needs, and none if it is constant or nothing needs it.")));
    column_->addWidget(heading);
    hide();
}

void WidthMaps::setWidths(const std::shared_ptr<const LayerWidths>& widths) {
    const int count = widths ? sizeOf(widths->maps) : 0;
    while (sizeOf(maps_) < count) {
        const auto [label, grid] = maps_.emplace_back(plainLabel(), new WidthGrid);
        label->setWordWrap(true);
        label->setMinimumWidth(1);
        label->setContentsMargins(0, 3, 0, 0);
        column_->addWidget(label);
        column_->addWidget(grid);
    }
    for (int i = 0; i < sizeOf(maps_); ++i) {
        const auto [label, grid] = maps_[i];
        if (i < count) {
            const WidthMap& map = widths->maps[i];
            label->setText(toQString(fmt::format("{} {}: {}", map.label, toString(map.port.shape), map.summary())));
            grid->setMap(widths, i);
        }
        label->setVisible(i < count);
        grid->setVisible(i < count);
    }
    setVisible(count > 0);
}

} // namespace lutra
