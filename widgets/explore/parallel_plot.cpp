#include "widgets/explore/parallel_plot.hpp"

#include "core/base/utility.hpp"
#include "core/explore/results/result_view.hpp"
#include "widgets/explore/result_look.hpp"
#include "widgets/plot/ticks.hpp"
#include "widgets/theme/labels.hpp"
#include "widgets/theme/theme.hpp"

#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>

#include <algorithm>
#include <cmath>
#include <utility>

namespace lutra {
namespace {

constexpr double axisReach = 12;
constexpr double lineReach = 4;
constexpr double leastDrag = 3;
constexpr double brushWidth = 12;
constexpr int mostSelectedLines = 100;
constexpr std::size_t mostThickLines = 8;

QList<Tick> ticksOf(const ColumnScale& scale, int most) {
    const Column& column = *scale.column;
    if (scale.low == scale.high) {
        return {{scale.low, column.words.empty() ? shortNumber(scale.low) : tickText(column, scale.low)}};
    }
    if (column.words.empty()) {
        return (scale.logarithmic ? logarithmicTicks : linearTicks)(scale.low, scale.high, most, scale.isWhole ? 1 : 0);
    }
    QList<Tick> ticks;
    const int last = static_cast<int>(scale.high);
    for (int word = static_cast<int>(scale.low); word <= last; word += last / most + 1) {
        ticks.append({static_cast<double>(word), tickText(column, word)});
    }
    return ticks;
}

} // namespace

ParallelPlot::ParallelPlot(QWidget* parent) : QWidget(parent), view_(std::make_shared<const ResultView>()) {
    setMinimumSize(200, 140);
    setMouseTracking(true);
    setAccessibleName(tr("Parallel coordinates"));
    addPlotMenu(*this);
}

void ParallelPlot::setView(std::shared_ptr<const ResultView> view, const std::vector<int>& selected) {
    view_ = std::move(view);
    selected_.assign(selected.begin(), selected.begin() + std::min(sizeOf(selected), mostSelectedLines));
    update();
}

void ParallelPlot::setBrushes(std::vector<RangeFilter> brushes) {
    brushes_ = std::move(brushes);
    update();
}

std::unique_ptr<QWidget> ParallelPlot::picture() const {
    auto copy = std::make_unique<ParallelPlot>();
    copy->setView(view_, {});
    copy->setBrushes(brushes_);
    copy->showsHints_ = false;
    return copy;
}

QPoint ParallelPlot::positionOf(std::string_view column, double value) const {
    return pointOf(axisOf(column), value).toPoint();
}

QRectF ParallelPlot::area() const {
    const double line = fontMetrics().height();
    return QRectF(rect()).adjusted(4, 2.2 * line, -4, -2 * line);
}

double ParallelPlot::pitch() const {
    return area().width() / std::max(sizeOf(view_->axes), 1);
}

QPointF ParallelPlot::pointOf(int axis, double value) const {
    const QRectF frame = area();
    const ColumnScale& scale = view_->axes.at(axis);
    return {frame.left() + (axis + 0.5) * pitch(),
            frame.bottom() - scale.shareOf(std::clamp(value, scale.low, scale.high)) * frame.height()};
}

QList<QLineF> ParallelPlot::segmentsOf(int row) const {
    QList<QLineF> segments;
    QPointF from(0, NAN);
    for (int axis = 0; axis < sizeOf(view_->axes); ++axis) {
        const QPointF to = pointOf(axis, view_->axes[axis].column->values[row]);
        if (!std::isnan(from.y() + to.y())) {
            segments.append({from, to});
        }
        from = to;
    }
    return segments;
}

int ParallelPlot::axisOf(std::string_view column) const {
    const auto found = std::find_if(view_->axes.begin(), view_->axes.end(),
                                    [&](const ColumnScale& axis) { return axis.column->id == column; });
    return found == view_->axes.end() ? -1 : static_cast<int>(found - view_->axes.begin());
}

int ParallelPlot::axisAt(const QPointF& position) const {
    for (int axis = 0; axis < sizeOf(view_->axes); ++axis) {
        if (std::abs(pointOf(axis, 0).x() - position.x()) <= axisReach) {
            return axis;
        }
    }
    return -1;
}

int ParallelPlot::rowAt(const QPointF& position) const {
    int found = -1;
    double nearest = lineReach;
    for (const int row : view_->brightLines) {
        for (const QLineF& segment : segmentsOf(row)) {
            const double along = (position.x() - segment.x1()) / segment.dx();
            const double distance =
                std::abs(segment.pointAt(along).y() - position.y()) * segment.dx() / segment.length();
            if (along >= 0 && along <= 1 && distance <= nearest) {
                nearest = distance;
                found = row;
            }
        }
    }
    return found;
}

void ParallelPlot::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(rect(), theme::surface());
    if (view_->axes.empty()) {
        return;
    }
    painter.setRenderHint(QPainter::Antialiasing);
    paintLines(painter);
    QFont small = font();
    small.setPointSizeF(small.pointSizeF() * 0.85);
    painter.setFont(small);
    for (int axis = 0; axis < sizeOf(view_->axes); ++axis) {
        paintAxis(painter, axis);
    }
    const bool isSample = view_->brightLines.size() < view_->bright.size();
    painter.setPen(theme::mutedText());
    painter.drawText(rect().adjusted(0, 0, 0, -3), Qt::AlignBottom | Qt::AlignHCenter,
                     isSample
                         ? tr("Lines for %L1 of %L2 results").arg(view_->brightLines.size()).arg(view_->bright.size())
                     : !showsHints_     ? QString()
                     : brushes_.empty() ? tr("Drag along an axis to keep a range")
                                        : tr("Click an axis to free it"));
}

void ParallelPlot::paintLines(QPainter& painter) const {
    // Qt draws lines several times as fast with a hairline pen inside a clip rectangle.
    painter.setClipRect(rect());
    painter.setPen(QPen(theme::blend(theme::surface(), theme::text(), 0.1), 0));
    for (const int row : view_->dimmedLines) {
        painter.drawLines(segmentsOf(row));
    }
    const ColourKey key(view_->colour);
    const double opacity = std::clamp(6 / std::sqrt(sizeOf(view_->brightLines) + 1.0), 0.3, 1.0);
    for (const int row : view_->brightLines) {
        QColor colour = key.colourOfRow(row);
        colour.setAlphaF(static_cast<float>(selected_.empty() ? opacity : opacity / 2));
        painter.setPen(QPen(colour, 0));
        painter.drawLines(segmentsOf(row));
    }
    painter.setPen(QPen(theme::text(), selected_.size() <= mostThickLines ? 2 : 0, Qt::SolidLine, Qt::RoundCap));
    for (const int row : selected_) {
        painter.drawLines(segmentsOf(row));
    }
}

void ParallelPlot::paintAxis(QPainter& painter, int axis) const {
    const ColumnScale& scale = view_->axes[axis];
    const QRectF frame = area();
    const double x = pointOf(axis, 0).x();
    const QFontMetricsF metrics(painter.font());
    const auto label = [&](const QString& text, double y, const QColor& colour) {
        const QString fitting = metrics.elidedText(text, Qt::ElideMiddle, pitch() - 2);
        QRectF box(0, 0, metrics.horizontalAdvance(fitting) + 4, metrics.height() - 2);
        box.moveCenter({x, y});
        QColor veil = theme::surface();
        veil.setAlpha(210);
        painter.fillRect(box, veil);
        painter.setPen(colour);
        painter.drawText(box, Qt::AlignCenter | Qt::TextDontClip, fitting);
    };
    painter.setPen(QPen(theme::mutedText(), 1));
    painter.drawLine(QPointF(x, frame.top()), QPointF(x, frame.bottom()));
    label(toQString(scale.column->label), frame.top() / 2 - 4, theme::text());
    for (const Tick& tick : ticksOf(scale, std::max(2, static_cast<int>(frame.height() / metrics.height() / 3)))) {
        label(tick.label, pointOf(axis, tick.value).y(), theme::mutedText());
    }
    for (const RangeFilter& brush : brushes_) {
        if (brush.column == scale.column->id) {
            QColor fill = theme::accent();
            painter.setPen(fill);
            fill.setAlpha(60);
            painter.setBrush(fill);
            painter.drawRect(QRectF(pointOf(axis, brush.high) - QPointF(brushWidth / 2, 1),
                                    pointOf(axis, brush.low) + QPointF(brushWidth / 2, 1)));
        }
    }
}

void ParallelPlot::mousePressEvent(QMouseEvent* event) {
    if (const int axis = axisAt(event->position()); axis >= 0 && event->button() == Qt::LeftButton) {
        drag_ = Drag{view_->axes[axis].column->id, event->position().y()};
    }
}

void ParallelPlot::mouseMoveEvent(QMouseEvent* event) {
    if (drag_) {
        dragTo(event->position().y());
        return;
    }
    const int axis = axisAt(event->position());
    const int row = axis < 0 ? rowAt(event->position()) : -1;
    setCursor(axis < 0 ? Qt::ArrowCursor : Qt::SizeVerCursor);
    const bool onTitle = axis >= 0 && event->position().y() < area().top();
    const QString tip = row >= 0  ? describeRow(*view_, row)
                        : onTitle ? columnTitle(*view_->axes[axis].column)
                                  : QString();
    QToolTip::showText(event->globalPosition().toPoint(), plainToolTip(tip), this);
}

void ParallelPlot::mouseReleaseEvent(QMouseEvent* event) {
    if (event->button() != Qt::LeftButton) {
        return;
    }
    if (drag_) {
        dragTo(event->position().y());
    }
    const std::optional<Drag> drag = std::exchange(drag_, std::nullopt);
    if (drag && !drag->hasMoved && removeBrush(drag->column)) {
        emit brushed();
    } else if (const int row = drag ? -1 : rowAt(event->position()); row >= 0) {
        emit rowClicked(row);
    }
}

void ParallelPlot::mouseDoubleClickEvent(QMouseEvent* event) {
    if (const int row = axisAt(event->position()) < 0 ? rowAt(event->position()) : -1; row >= 0) {
        emit rowDoubleClicked(row);
    }
}

void ParallelPlot::dragTo(double y) {
    const int axis = axisOf(drag_->column);
    drag_->hasMoved = drag_->hasMoved || std::abs(y - drag_->from) >= leastDrag;
    if (axis < 0 || !drag_->hasMoved) {
        return;
    }
    const ColumnScale& scale = view_->axes[axis];
    const double low = (area().bottom() - std::max(y, drag_->from)) / area().height();
    const double high = (area().bottom() - std::min(y, drag_->from)) / area().height();
    removeBrush(drag_->column);
    // A brush that reaches an end is open there, for the results that are still to come.
    brushes_.push_back(
        {drag_->column, low <= 0 ? -HUGE_VAL : scale.valueAt(low), high >= 1 ? HUGE_VAL : scale.valueAt(high)});
    emit brushed();
}

bool ParallelPlot::removeBrush(const std::string& column) {
    update();
    return std::erase_if(brushes_, [&](const RangeFilter& brush) { return brush.column == column; }) > 0;
}

} // namespace lutra
