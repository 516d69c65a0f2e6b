#include "widgets/plot/chart_view.hpp"

#include "widgets/plot/dense_layer.hpp"
#include "widgets/plot/mark_layer.hpp"
#include "widgets/theme/theme.hpp"

#include <QCategoryAxis>
#include <QGraphicsLayout>
#include <QLegendMarker>
#include <QLineSeries>
#include <QScatterSeries>

#include <algorithm>

namespace lutra {
namespace {

using Style = PlotSeries::Style;

constexpr double hitRadius = 9;
constexpr int widestCategory = 84;

bool isLine(Style style) {
    return style == Style::Line || style == Style::DashedLine || style == Style::Steps;
}

QXYSeries* makeChartSeries(const PlotSeries& series) {
    if (isLine(series.style)) {
        auto* line = new QLineSeries;
        line->setPen(QPen(series.color, 1.6, series.style == Style::DashedLine ? Qt::DashLine : Qt::SolidLine));
        return line;
    }
    const bool rings = series.style == Style::Rings;
    auto* scatter = new QScatterSeries;
    scatter->setMarkerShape(series.style == Style::Bars ? QScatterSeries::MarkerShapeRectangle
                                                        : QScatterSeries::MarkerShapeCircle);
    scatter->setMarkerSize(rings ? 15 : 8);
    scatter->setBrush(rings ? QColor(Qt::transparent) : series.color);
    scatter->setPen(rings ? QPen(series.color, 2) : QPen(Qt::transparent));
    if (series.style == Style::Halos) {
        QColor pale = series.color;
        pale.setAlpha(60);
        scatter->setMarkerSize(23);
        scatter->setBrush(pale);
    }
    return scatter;
}

QList<QPointF> pointsInPlane(const PlotSeries& series, const PlotScale& scale) {
    QList<QPointF> points;
    for (const QPointF& point : series.points) {
        if (const auto at = scale.toPlane(point)) {
            if (series.style == Style::Steps && !points.isEmpty()) {
                points.append(QPointF(at->x(), points.last().y()));
            }
            points.append(*at);
        }
    }
    return points;
}

PlotSeries seriesOf(const PlotRule& rule, const PlotScale& scale) {
    QList<QPointF> ends{scale.fromPlane(scale.window.topLeft()), scale.fromPlane(scale.window.bottomRight())};
    for (QPointF& end : ends) {
        (rule.orientation == Qt::Horizontal ? end.ry() : end.rx()) = rule.level;
    }
    return {.name = rule.name, .style = Style::DashedLine, .color = rule.color, .points = ends, .interactive = false};
}

/// As many ticks as have room for their labels on an axis of this many pixels.
QList<Tick> fittingTicks(const PlotAxis& axis, const QCategoryAxis& shown, double pixels,
                         const std::function<int(const QString&)>& roomFor) {
    const auto collide = [&](const Tick& a, const Tick& b) {
        return 2 * (b.value - a.value) / (shown.max() - shown.min()) * pixels < roomFor(a.label) + roomFor(b.label);
    };
    for (int most = static_cast<int>(pixels) / roomFor(axis.categories.isEmpty() ? "0.00" : "");; --most) {
        QList<Tick> ticks = ticksInPlane(axis, shown.min(), shown.max(), most);
        if (most <= 1 || std::ranges::adjacent_find(ticks, collide) == ticks.end()) {
            return ticks;
        }
    }
}

void setTicks(QCategoryAxis& axis, const QList<Tick>& ticks, const QFontMetrics& metrics) {
    for (const QString& label : axis.categoriesLabels()) {
        axis.remove(label);
    }
    axis.setStartValue(axis.min() - (axis.max() - axis.min()));
    for (const Tick& tick : ticks) {
        QString label = metrics.elidedText(tick.label, Qt::ElideMiddle, widestCategory).toHtmlEscaped();
        // The axis drops a label that it has already, so zero-width spaces tell them apart.
        while (axis.categoriesLabels().contains(label)) {
            label += QChar(0x200b);
        }
        axis.append(label, tick.value);
    }
}

} // namespace

ChartView::ChartView(QWidget* parent)
    : QChartView(parent), x_(new QCategoryAxis), y_(new QCategoryAxis), dense_(new DenseLayer(*chart(), plot_, scale_)),
      marks_(new MarkLayer(*chart(), plot_, scale_)) {
    setRenderHint(QPainter::Antialiasing);
    setFrameShape(QFrame::NoFrame);
    setInteractive(false);
    chart()->setBackgroundRoundness(0);
    chart()->setMargins({4, 2, 10, 2});
    chart()->layout()->setContentsMargins(0, 0, 0, 0);
    chart()->legend()->layout()->setContentsMargins(0, 0, 0, 0);
    chart()->legend()->setMarkerShape(QLegend::MarkerShapeFromSeries);
    chart()->addAxis(x_, Qt::AlignBottom);
    chart()->addAxis(y_, Qt::AlignLeft);
    for (QCategoryAxis* axis : {x_, y_}) {
        axis->setLabelsPosition(QCategoryAxis::AxisLabelsPositionOnValue);
        axis->setTruncateLabels(false);
    }
    connect(chart(), &QChart::plotAreaChanged, this, [this] {
        dense_->refresh();
        marks_->refresh();
    });
}

void ChartView::draw(const PlotData& plot, const std::optional<QRectF>& window) {
    plot_ = plot;
    scale_ = PlotScale(plot_);
    scale_.window = window.value_or(scale_.window);
    for (const PlotRule& rule : plot.rules) {
        plot_.series.append(seriesOf(rule, scale_));
    }
    chart()->removeAllSeries();
    int colors = 0;
    for (PlotSeries& series : plot_.series) {
        series.color = series.color.isValid() ? series.color : theme::series(colors++);
        addSeries(series);
    }
    const auto named = std::ranges::count_if(plot_.series, [](const PlotSeries& s) { return !s.name.isEmpty(); });
    chart()->legend()->setVisible(named > 0);
    chart()->legend()->setAlignment(named > 3 ? Qt::AlignRight : Qt::AlignTop);
    // Qt Charts reads every text as HTML.
    chart()->setTitle(plot_.title.toHtmlEscaped());
    x_->setTitleText(plot_.x.title.toHtmlEscaped());
    y_->setTitleText(plot_.y.title.toHtmlEscaped());
    x_->setRange(scale_.window.left(), scale_.window.right());
    y_->setRange(scale_.window.top(), scale_.window.bottom());
    applyTheme();
    labelAxes();
}

void ChartView::addSeries(const PlotSeries& series) {
    // A series that is painted elsewhere still needs an empty one here, for the legend.
    QXYSeries* drawn = makeChartSeries(series);
    drawn->setName(series.name.toHtmlEscaped());
    if (!DenseLayer::draws(series)) {
        drawn->replace(pointsInPlane(series, scale_));
    }
    chart()->addSeries(drawn);
    drawn->attachAxis(x_);
    drawn->attachAxis(y_);
    for (QLegendMarker* marker : chart()->legend()->markers(drawn)) {
        marker->setVisible(!series.name.isEmpty());
    }
}

void ChartView::applyTheme() {
    QFont bold = font();
    bold.setBold(true);
    setBackgroundBrush(theme::surface());
    chart()->setBackgroundBrush(theme::surface());
    chart()->setFont(font());
    chart()->setTitleBrush(theme::text());
    chart()->setTitleFont(bold);
    chart()->legend()->setLabelColor(theme::text());
    chart()->legend()->setFont(font());
    for (QCategoryAxis* axis : {x_, y_}) {
        axis->setLabelsColor(theme::mutedText());
        axis->setLabelsFont(font());
        axis->setTitleBrush(theme::mutedText());
        axis->setTitleFont(font());
        axis->setLinePenColor(theme::line());
        axis->setGridLineColor(theme::blend(theme::surface(), theme::line(), 0.5));
    }
}

void ChartView::labelAxes() {
    const QFontMetrics metrics = fontMetrics();
    int widest = 0;
    for (const QString& category : std::as_const(plot_.x.categories)) {
        widest = std::max(widest, std::min(metrics.horizontalAdvance(category), widestCategory));
    }
    x_->setGridLineVisible(plot_.x.categories.isEmpty());
    // The labels of one axis take room from the other, so the second round knows the plot's real size.
    for (int round = 0; round < 2; ++round) {
        const QSizeF room = round == 0 ? QSizeF(size()) : chart()->plotArea().size();
        const bool slanted = static_cast<double>((widest + 8) * plot_.x.categories.size()) > room.width();
        const auto roomAbove = [&](const QString&) { return 2 * metrics.height(); };
        const auto roomBeside = [&](const QString& label) {
            return slanted ? roomAbove(label)
                           : std::min(metrics.horizontalAdvance(label), widestCategory) + (widest > 0 ? 8 : 20);
        };
        x_->setLabelsAngle(slanted ? -40 : 0);
        setTicks(*x_, fittingTicks(plot_.x, *x_, room.width(), roomBeside), metrics);
        setTicks(*y_, fittingTicks(plot_.y, *y_, room.height(), roomAbove), metrics);
        chart()->layout()->invalidate();
        chart()->layout()->activate();
    }
    dense_->refresh();
    marks_->refresh();
}

void ChartView::resizeEvent(QResizeEvent* event) {
    QChartView::resizeEvent(event);
    labelAxes();
}

std::optional<ChartView::Hit> ChartView::hitAt(const QPointF& pixel) const {
    const QRectF area = chart()->plotArea();
    std::optional<Hit> hit;
    double nearest = hitRadius;
    for (int s = 0; s < plot_.series.size(); ++s) {
        const PlotSeries& series = plot_.series[s];
        for (int p = 0; series.interactive && p < series.points.size(); ++p) {
            const auto inPlane = scale_.toPlane(series.points[p]);
            const QPointF at = inPlane ? scale_.toPixel(*inPlane, area) : QPointF();
            if (!inPlane || !area.adjusted(-1, -1, 1, 1).contains(at)) {
                continue;
            }
            const bool onBar = series.style == Style::Bars && pixel.y() >= at.y() && pixel.y() <= area.bottom() &&
                               std::abs(pixel.x() - at.x()) <= dense_->barWidth() / 2;
            // A dot wins over a line or a ring that passes through it.
            const double handicap = series.style == Style::Points ? 0 : 0.5;
            const double distance = onBar ? hitRadius - 1 : QLineF(at, pixel).length() + handicap;
            if (distance <= nearest) {
                nearest = distance;
                hit = Hit{s, p};
            }
        }
    }
    return hit;
}

} // namespace lutra
