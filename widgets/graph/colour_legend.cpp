#include "widgets/graph/colour_legend.hpp"

#include "widgets/theme/labels.hpp"
#include "widgets/theme/theme.hpp"

#include <QPainter>

#include <cmath>

namespace lutra {
namespace {

constexpr int barWidth = 72;
constexpr int barHeight = 10;
constexpr int gap = 6;

} // namespace

ColourLegend::ColourLegend(QWidget* parent) : QWidget(parent) {
    setObjectName("colourLegend");
    setAccessibleName(tr("Legend"));
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
}

void ColourLegend::setColouring(const Colouring& colouring) {
    lowest_.reset();
    highest_.reset();
    for (const std::optional<Colouring::Entry>& entry : colouring.layers) {
        if (entry && (!lowest_ || entry->share < lowest_->share)) {
            lowest_ = entry;
        }
        if (entry && (!highest_ || entry->share > highest_->share)) {
            highest_ = entry;
        }
    }
    caption_ = colouring.caption;
    setToolTip(plainToolTip(caption_));
    setAccessibleDescription(lowest_ ? tr("%1, from %2 to %3").arg(caption_, lowest_->text, highest_->text) : caption_);
    update();
}

QSize ColourLegend::sizeHint() const {
    const int scale = lowest_ ? fontMetrics().horizontalAdvance(lowest_->text + highest_->text) + barWidth : 0;
    return {scale + fontMetrics().horizontalAdvance(caption_) + 5 * gap, fontMetrics().height() + gap};
}

void ColourLegend::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    QRect room = rect();
    const auto write = [&](const QString& text, const QColor& colour) {
        painter.setPen(colour);
        painter.drawText(room, Qt::AlignVCenter, fontMetrics().elidedText(text, Qt::ElideRight, room.width()));
        room.adjust(fontMetrics().horizontalAdvance(text) + gap, 0, 0, 0);
    };
    if (lowest_) {
        const bool isRange = lowest_->share < highest_->share;
        if (isRange) {
            write(lowest_->text, theme::text());
        }
        const QRect bar(room.left(), (height() - barHeight) / 2, isRange ? barWidth : barHeight, barHeight);
        QLinearGradient gradient(bar.topLeft(), bar.topRight());
        constexpr int stops = 16;
        for (int stop = 0; stop <= stops; ++stop) {
            const double along = static_cast<double>(stop) / stops;
            gradient.setColorAt(along, theme::sequential(std::lerp(lowest_->share, highest_->share, along)));
        }
        painter.fillRect(bar, gradient);
        room.adjust(bar.width() + gap, 0, 0, 0);
        write(highest_->text, theme::text());
        room.adjust(gap, 0, 0, 0);
    }
    write(caption_, theme::mutedText());
}

} // namespace lutra
