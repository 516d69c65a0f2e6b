#include "widgets/design/score_cell.hpp"

#include "widgets/theme/icons.hpp"
#include "widgets/theme/theme.hpp"

#include <QPainter>

#include <algorithm>

namespace lutra {
namespace {

constexpr int gap = 5;
constexpr int barHeight = 4;
constexpr int barRoom = barHeight + 4;
constexpr int markSize = 13;

QString staleText() {
    return ScoreCell::tr("out of date");
}

} // namespace

ScoreCell::ScoreCell(QWidget* parent) : QWidget(parent) {
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
}

void ScoreCell::setReading(const Reading& reading) {
    reading_ = reading;
    setToolTip(reading.isStale ? tr("<qt><p><b>This is of an earlier design.</b></p>%1</qt>").arg(reading.toolTip)
                               : "<qt>" + reading.toolTip + "</qt>");
    setAccessibleName(QStringList{reading.caption, reading.value, reading.aside}.join(' ').simplified());
    setAccessibleDescription(reading.isStale ? staleText() : reading.detail);

    const auto span = [](const QFont& font, const QString& text) {
        return text.isEmpty() ? 0 : QFontMetrics(font).horizontalAdvance(text) + gap;
    };
    const int first = span(font(), reading.caption) + span(valueFont(), reading.value) + span(font(), reading.aside);
    const int mark = reading.tone != Reading::Tone::Plain ? markSize + 2 : 0;
    const int second = std::max(span(detailFont(), reading.detail) + mark, span(detailFont(), staleText()));
    if (std::max(first, second) > width_) {
        width_ = std::max(first, second);
        updateGeometry();
    }
    update();
}

void ScoreCell::forgetWidth() {
    width_ = 0;
    updateGeometry();
}

QSize ScoreCell::sizeHint() const {
    return {width_, QFontMetrics(valueFont()).height() + QFontMetrics(detailFont()).height() + barRoom};
}

QSize ScoreCell::minimumSizeHint() const {
    return {std::min(width_, 8 * fontMetrics().averageCharWidth()), sizeHint().height()};
}

QFont ScoreCell::valueFont() const {
    QFont bold = font();
    bold.setBold(true);
    return bold;
}

QFont ScoreCell::detailFont() const {
    QFont smaller = font();
    smaller.setPointSizeF(smaller.pointSizeF() * 0.88);
    return smaller;
}

QColor ScoreCell::inkOf(const QColor& plain) const {
    if (reading_.isStale) {
        return palette().color(QPalette::Disabled, QPalette::WindowText);
    }
    return reading_.tone == Reading::Tone::Plain     ? plain
           : reading_.tone == Reading::Tone::Warning ? theme::warning()
                                                     : theme::danger();
}

void ScoreCell::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    const QColor muted = reading_.isStale ? inkOf({}) : palette().color(QPalette::PlaceholderText);
    QRect line(0, 0, width(), QFontMetrics(valueFont()).height());
    const auto write = [&](const QString& text, const QFont& face, const QColor& ink) {
        if (!text.isEmpty() && line.width() > 0) {
            painter.setFont(face);
            painter.setPen(ink);
            painter.drawText(line, Qt::AlignVCenter,
                             painter.fontMetrics().elidedText(text, Qt::ElideRight, line.width()));
            line.setLeft(line.left() + painter.fontMetrics().horizontalAdvance(text) + gap);
        }
    };
    write(reading_.caption, font(), muted);
    write(reading_.value, valueFont(), inkOf(theme::text()));
    write(reading_.aside, font(), inkOf(muted));

    line = QRect(0, line.bottom() + 1, width(), QFontMetrics(detailFont()).height());
    // The mark says what the colour says, to those who cannot tell the colours apart.
    if (reading_.tone != Reading::Tone::Plain && !reading_.isStale) {
        icon("warning").paint(&painter, {0, line.center().y() - markSize / 2, markSize, markSize});
        line.setLeft(markSize + 2);
    }
    write(accessibleDescription(), detailFont(), muted);
    if (reading_.bar) {
        paintBar(painter, QRectF(0, height() - barHeight - 2, width(), barHeight));
    }
}

void ScoreCell::paintBar(QPainter& painter, const QRectF& track) const {
    const Reading::Bar& bar = *reading_.bar;
    const auto lengthOf = [&](double share) {
        return share > 0 ? std::clamp(share * track.width(), 2.0, std::max(2.0, track.width())) : 0;
    };
    const QColor ground = theme::blend(palette().window().color(), theme::text(), 0.14);
    const QColor ink = inkOf(theme::accent());
    painter.fillRect(track, ground);
    painter.fillRect(QRectF(track.topLeft(), QSizeF(lengthOf(bar.high), barHeight)), theme::blend(ground, ink, 0.35));
    painter.fillRect(QRectF(track.topLeft(), QSizeF(lengthOf(bar.value), barHeight)), ink);
    if (bar.budget) {
        painter.fillRect(QRectF(std::max(0.0, lengthOf(*bar.budget) - 2), track.top() - 2, 2, barHeight + 4),
                         theme::text());
    }
}

} // namespace lutra
