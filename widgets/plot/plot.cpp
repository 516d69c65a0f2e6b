#include "widgets/plot/plot.hpp"

#include "widgets/plot/chart_view.hpp"
#include "widgets/theme/labels.hpp"

#include <QContextMenuEvent>
#include <QMenu>
#include <QRubberBand>
#include <QToolTip>
#include <QVBoxLayout>

namespace lutra {
namespace {

constexpr int leastDrag = 8;

bool sameScale(const PlotAxis& a, const PlotAxis& b) {
    return a.title == b.title && a.logarithmic == b.logarithmic;
}

QString coordinateText(const PlotAxis& axis, double value) {
    const QString text = axis.categories.isEmpty() ? shortNumber(value) : axis.categories.value(qRound(value));
    return axis.title.isEmpty() ? text : axis.title + ": " + text;
}

QString describePoint(const PlotData& plot, const ChartView::Hit& hit) {
    const PlotSeries& series = plot.series[hit.series];
    if (series.describe) {
        return series.describe(hit.point);
    }
    const QPointF point = series.points[hit.point];
    return QStringList{series.name, coordinateText(plot.x, point.x()), coordinateText(plot.y, point.y())}
        .join('\n')
        .trimmed();
}

} // namespace

struct Plot::State {
    ChartView* view = nullptr;
    QRubberBand* band = nullptr;
    PlotData plot;
    std::optional<QRectF> zoom;
    std::optional<QPoint> pressed;

    void hover(const QMouseEvent& mouse) const {
        if (pressed) {
            band->setGeometry(QRect(*pressed, mouse.pos()).normalized());
            band->setVisible(band->width() >= leastDrag && band->height() >= leastDrag);
        } else if (const auto hit = view->hitAt(mouse.position())) {
            QToolTip::showText(mouse.globalPosition().toPoint(), plainToolTip(describePoint(plot, *hit)), view);
        } else {
            QToolTip::hideText();
        }
    }
};

Plot::Plot(QWidget* parent) : QWidget(parent), state_(std::make_unique<State>()) {
    state_->view = new ChartView(this);
    state_->band = new QRubberBand(QRubberBand::Rectangle, state_->view);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->addWidget(state_->view);
    setMinimumSize(200, 140);
    viewport()->setMouseTracking(true);
    viewport()->installEventFilter(this);
    redraw();
}

Plot::~Plot() {
    viewport()->removeEventFilter(this);
}

void Plot::setPlot(PlotData plot) {
    if (!sameScale(plot.x, state_->plot.x) || !sameScale(plot.y, state_->plot.y)) {
        state_->zoom.reset();
    }
    state_->plot = std::move(plot);
    setAccessibleName(state_->plot.title);
    redraw();
}

const PlotData& Plot::plot() const {
    return state_->plot;
}

void Plot::resetZoom() {
    state_->zoom.reset();
    redraw();
}

QPoint Plot::positionOf(const QPointF& point) const {
    const PlotScale& scale = state_->view->plotScale();
    return scale.toPixel(scale.toPlane(point).value_or(QPointF()), state_->view->chart()->plotArea()).toPoint();
}

QWidget* Plot::viewport() const {
    return state_->view->viewport();
}

std::unique_ptr<QWidget> Plot::picture() const {
    auto copy = std::make_unique<Plot>();
    copy->state_->plot = state_->plot;
    copy->state_->plot.series.removeIf([](const PlotSeries& series) { return series.onScreenOnly; });
    copy->state_->zoom = state_->zoom;
    QFont large = font();
    large.setPointSizeF(large.pointSizeF() * 1.2);
    copy->setFont(large);
    copy->redraw();
    return copy;
}

QSize Plot::sizeHint() const {
    return {420, 280};
}

void Plot::redraw() {
    state_->view->draw(state_->plot, state_->zoom);
}

void Plot::release(const QPoint& position) {
    const std::optional<QPoint> pressed = std::exchange(state_->pressed, std::nullopt);
    state_->band->hide();
    if (!pressed) {
        return;
    }
    const QPoint dragged = position - *pressed;
    if (std::abs(dragged.x()) >= leastDrag && std::abs(dragged.y()) >= leastDrag) {
        const PlotScale& scale = state_->view->plotScale();
        const QRectF area = state_->view->chart()->plotArea();
        state_->zoom = QRectF(scale.fromPixel(*pressed, area), scale.fromPixel(position, area)).normalized();
        redraw();
    } else if (const auto hit = state_->view->hitAt(position)) {
        emit pointClicked(hit->series, hit->point);
    }
}

bool Plot::eventFilter(QObject* watched, QEvent* event) {
    const auto* mouse = dynamic_cast<QMouseEvent*>(event);
    const bool left = mouse != nullptr && mouse->button() == Qt::LeftButton;
    if (event->type() == QEvent::MouseMove && mouse != nullptr) {
        state_->hover(*mouse);
    } else if (event->type() == QEvent::MouseButtonPress && left) {
        state_->pressed = mouse->pos();
    } else if (event->type() == QEvent::MouseButtonRelease && left) {
        release(mouse->pos());
    } else if (event->type() == QEvent::MouseButtonDblClick && left) {
        if (const auto hit = state_->view->hitAt(mouse->position())) {
            emit pointDoubleClicked(hit->series, hit->point);
        } else {
            resetZoom();
        }
    } else if (event->type() == QEvent::ContextMenu) {
        QMenu menu;
        menu.addAction(tr("Show all"), this, &Plot::resetZoom)->setEnabled(state_->zoom.has_value());
        addPlotActions(menu, *this);
        menu.exec(static_cast<QContextMenuEvent*>(event)->globalPos());
    } else {
        return QWidget::eventFilter(watched, event);
    }
    return true;
}

void Plot::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange && state_->view != nullptr) {
        redraw();
    }
    QWidget::changeEvent(event);
}

} // namespace lutra
