#include "widgets/diagnose/type_histogram.hpp"

#include "core/explore/diagnosis/trace.hpp"
#include "widgets/theme/labels.hpp"
#include "widgets/theme/theme.hpp"

#include <QMouseEvent>
#include <QPainter>

#include <algorithm>

namespace lutra {
namespace {

constexpr int barHeight = 28;
constexpr double gripWidth = 6;

} // namespace

TypeHistogram::TypeHistogram(QWidget* parent) : QWidget(parent) {
    QFont smaller = font();
    smaller.setPointSizeF(smaller.pointSizeF() * 0.85);
    setFont(smaller);
    setFixedHeight(0);
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    setAccessibleName(tr("Magnitudes under the type's window"));
}

void TypeHistogram::setTrace(std::shared_ptr<const TypeTrace> trace) {
    trace_ = std::move(trace);
    // Showing and hiding is left to the parent, which there may not be yet.
    setFixedHeight(trace_ ? barHeight + fontMetrics().height() + 5 : 0);
    setEnabled(trace_ != nullptr);
    if (trace_) {
        setToolTip(plainToolTip(describeType(*trace_) + tr("\nDrag the window or its ends to change the type.")));
    }
    refresh();
}

void TypeHistogram::setType(const FixedType& type) {
    if (!drag_) {
        type_ = type;
        refresh();
    }
}

void TypeHistogram::refresh() {
    if (trace_ && !drag_) {
        strip_ = OctaveStrip::around(*trace_, type_);
    }
    update();
}

QRectF TypeHistogram::barArea() const {
    return {1, 1, width() - 2.0, barHeight};
}

QPoint TypeHistogram::positionOf(double exponent) const {
    return QPointF(strip_.xOf(exponent, barArea()), barArea().center().y()).toPoint();
}

void TypeHistogram::paintEvent(QPaintEvent* /*event*/) {
    if (!trace_) {
        return;
    }
    QPainter painter(this);
    painter.fillRect(barArea(), theme::surface());
    strip_.paint(painter, barArea(), *trace_, type_);
    painter.setPen(hasFocus() ? theme::accent() : theme::line());
    painter.drawRect(barArea().adjusted(-1, -1, 0, 0));
    const QRectF foot(barArea().bottomLeft() + QPointF(0, 3), QPointF(barArea().right(), height()));
    if (drag_) {
        painter.setPen(theme::text());
        painter.drawText(foot, Qt::AlignCenter, toQString(toString(type_)));
    } else {
        strip_.paintLabels(painter, foot);
    }
}

TypeHistogram::Grip TypeHistogram::gripAt(double x) const {
    if (x >= positionOf(limitExponent(type_)).x() - gripWidth) {
        return Grip::Limit;
    }
    return x <= positionOf(stepExponent(type_)).x() + gripWidth ? Grip::Step : Grip::Whole;
}

FixedType TypeHistogram::moved(FixedType type, Grip grip, int octaves) {
    if (grip != Grip::Whole) {
        const int width = std::clamp(type.width + (grip == Grip::Limit ? octaves : -octaves), 1, maxWidth);
        octaves = grip == Grip::Limit ? width - type.width : 0;
        type.width = width;
    }
    type.integer = std::clamp(type.integer + octaves, -maxIntegerBits, maxIntegerBits);
    return type;
}

void TypeHistogram::mousePressEvent(QMouseEvent* event) {
    if (event->button() == Qt::LeftButton) {
        drag_ = Drag{gripAt(event->position().x()), event->position().x(), type_};
        update();
    }
}

void TypeHistogram::mouseMoveEvent(QMouseEvent* event) {
    if (!drag_) {
        setCursor(gripAt(event->position().x()) == Grip::Whole ? Qt::OpenHandCursor : Qt::SizeHorCursor);
        return;
    }
    const double octaves = (event->position().x() - drag_->from) / barArea().width() * (strip_.most - strip_.least);
    type_ = moved(drag_->original, drag_->grip, qRound(octaves));
    update();
}

void TypeHistogram::mouseReleaseEvent(QMouseEvent* event) {
    if (!drag_ || event->button() != Qt::LeftButton) {
        return;
    }
    mouseMoveEvent(event);
    const FixedType edited = type_;
    const bool changed = edited != drag_->original;
    drag_.reset();
    refresh();
    if (changed) {
        emit typeEdited(edited);
    }
}

void TypeHistogram::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Escape && drag_) {
        type_ = drag_->original;
        drag_.reset();
        refresh();
    } else if ((event->key() == Qt::Key_Left || event->key() == Qt::Key_Right) && !drag_) {
        const Grip grip = event->modifiers().testFlag(Qt::ShiftModifier)     ? Grip::Limit
                          : event->modifiers().testFlag(Qt::ControlModifier) ? Grip::Step
                                                                             : Grip::Whole;
        const FixedType edited = moved(type_, grip, event->key() == Qt::Key_Left ? -1 : 1);
        setType(edited);
        emit typeEdited(edited);
    } else {
        QWidget::keyPressEvent(event);
    }
}

} // namespace lutra
