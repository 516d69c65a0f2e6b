#include "widgets/diagnose/range_chart.hpp"

#include "core/explore/diagnosis/diagnosis.hpp"
#include "core/model/model.hpp"
#include "widgets/plot/plot_export.hpp"
#include "widgets/theme/labels.hpp"
#include "widgets/theme/theme.hpp"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

#include <algorithm>

namespace lutra {

RangeChart::RangeChart(QWidget* parent) : QWidget(parent) {
    setAccessibleName(tr("Magnitudes of weights and values"));
    addPlotMenu(*this);
}

void RangeChart::setDiagnosis(std::shared_ptr<const Diagnosis> diagnosis, const std::vector<int>& layers) {
    diagnosis_ = std::move(diagnosis);
    rows_.clear();
    widestName_ = fontMetrics().horizontalAdvance(tr("Magnitude"));
    for (std::size_t i = 0; diagnosis_ && i < diagnosis_->trace.types.size(); ++i) {
        const TypeTrace& type = diagnosis_->trace.types[i];
        if (layers.empty() || std::ranges::count(layers, type.key.layer) > 0) {
            const OctaveStrip strip = OctaveStrip::around(type, type.type);
            strip_ = rows_.empty() ? strip : strip_.unitedWith(strip);
            rows_.push_back(&type);
            widestName_ = std::max(widestName_, fontMetrics().horizontalAdvance(nameOfRow(type)));
        }
    }
    // A lossless accumulator reaches far below any value, and would squeeze the other rows.
    strip_.least = std::max(strip_.least, strip_.most - 40);
    setMinimumHeight(rowHeight() * (rowCount() + 1));
    update();
}

QRect RangeChart::highlight(const std::vector<int>& layers) {
    highlighted_ = layers;
    update();
    QRect first;
    for (int row = 0; row < rowCount(); ++row) {
        if (!layers.empty() && rows_[row]->key.layer == layers.front()) {
            // With the row above, which the axis may cover.
            first |= QRect(0, row * rowHeight(), 1, 2 * rowHeight());
        }
    }
    return first;
}

int RangeChart::rowHeight() const {
    return fontMetrics().height() + 5;
}

const TypeTrace* RangeChart::rowAt(int y) const {
    const int row = y / rowHeight() - 1;
    return row >= 0 && y + pos().y() >= rowHeight() && row < rowCount() ? rows_[row] : nullptr;
}

QString RangeChart::nameOfRow(const TypeTrace& row) const {
    return toQString(diagnosis_->model->layers[row.key.layer].name + " · " + knobLabel(row.key.knob));
}

void RangeChart::paintEvent(QPaintEvent* event) {
    QPainter painter(this);
    painter.fillRect(rect(), theme::surface());
    if (rows_.empty()) {
        painter.setPen(theme::mutedText());
        painter.drawText(rect(), Qt::AlignCenter, diagnosis_ ? tr("The selected layers have no types.") : QString());
        return;
    }
    const int pitch = rowHeight();
    const int nameWidth = std::min(width() * 2 / 5, widestName_ + 12);
    const int typeWidth = fontMetrics().horizontalAdvance("u<00,-00>") + 8;
    const auto stripAt = [&](int line) {
        return QRectF(nameWidth, line * pitch, width() - nameWidth - typeWidth, pitch);
    };
    for (int row = 0; row < rowCount(); ++row) {
        const TypeTrace& type = *rows_[row];
        const QRectF area = stripAt(row + 1);
        if (area.bottom() < event->rect().top() || area.top() > event->rect().bottom()) {
            continue;
        }
        if (std::ranges::count(highlighted_, type.key.layer) > 0) {
            painter.fillRect(QRectF(0, area.top(), nameWidth, pitch),
                             theme::blend(theme::surface(), theme::accent(), 0.25));
        }
        if (row == 0 || rows_[row - 1]->key.layer != type.key.layer) {
            painter.fillRect(QRectF(0, area.top(), width(), 1), theme::line());
        }
        strip_.paint(painter, area.adjusted(0, 2, 0, -1), type, type.type);
        painter.setPen(theme::text());
        painter.drawText(QRectF(6, area.top(), nameWidth, pitch), Qt::AlignVCenter,
                         fontMetrics().elidedText(nameOfRow(type), Qt::ElideMiddle, nameWidth - 10));
        painter.setPen(type.counts.overflowed > 0 ? theme::danger() : theme::mutedText());
        painter.drawText(QRectF(area.right(), area.top(), typeWidth - 4, pitch), Qt::AlignVCenter | Qt::AlignRight,
                         toQString(toShortString(type.type)));
    }
    // The axis stays in view while the rows scroll. A saved picture, which is painted whole, has it at the top.
    const int top = event->rect() == rect() ? 0 : std::max(0, -y());
    painter.fillRect(QRect(0, top, width(), pitch), theme::surface());
    strip_.paintLabels(painter, stripAt(0).translated(0, top));
    painter.drawText(QRect(6, top, nameWidth, pitch), Qt::AlignVCenter, tr("Magnitude"));
}

void RangeChart::moveEvent(QMoveEvent* /*event*/) {
    update();
}

void RangeChart::mouseReleaseEvent(QMouseEvent* event) {
    if (const TypeTrace* row = rowAt(event->pos().y()); row != nullptr && event->button() == Qt::LeftButton) {
        emit layerChosen(row->key.layer);
    }
}

bool RangeChart::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip) {
        return QWidget::event(event);
    }
    const auto* help = static_cast<QHelpEvent*>(event);
    const TypeTrace* row = rowAt(help->y());
    QToolTip::showText(help->globalPos(),
                       row != nullptr ? plainToolTip(nameOfRow(*row) + '\n' + describeType(*row)) : QString(), this);
    return true;
}

} // namespace lutra
