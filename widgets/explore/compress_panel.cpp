#include "widgets/explore/compress_panel.hpp"

#include "widgets/plot/plot.hpp"
#include "widgets/theme/labels.hpp"
#include "widgets/theme/theme.hpp"

#include <QBoxLayout>
#include <QLabel>
#include <QProgressBar>
#include <QPushButton>
#include <QScrollArea>

#include <algorithm>

namespace lutra {
namespace {

constexpr int progressSteps = 1000;

QPointF placeOf(const CompressedDesign& design) {
    return {static_cast<double>(design.logitLuts), design.losses.front().heldOut.value};
}

QString verdictOn(const CompressedDesign& design) {
    return design.meetsGoal()     ? CompressPanel::tr("This design meets the goal.")
           : design.keepsLimits() ? CompressPanel::tr("This design is over the budget.")
                                  : CompressPanel::tr("This design may lose more than the limit.");
}

QPushButton* namedButton(const char* name, const QString& text) {
    auto* button = new QPushButton(text);
    button->setObjectName(name);
    return button;
}

} // namespace

CompressPanel::CompressPanel(QWidget* parent)
    : QWidget(parent), plot_(new Plot), status_(hintLabel()), details_(plainLabel()), progress_(new QProgressBar),
      start_(namedButton("openCompression", tr("Compress…"))),
      stop_(namedButton("stopCompression", tr("Stop with the best so far"))),
      adopt_(namedButton("adoptCompressed", tr("Adopt"))) {
    setObjectName("compressPanel");
    setWindowTitle(tr("Compress"));
    status_->setObjectName("compressionStatus");
    details_->setObjectName("compressedDesign");
    details_->setWordWrap(true);
    details_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    progress_->setRange(0, progressSteps);
    progress_->setTextVisible(false);

    auto* texts = new QWidget;
    auto* paragraphs = new QVBoxLayout(texts);
    paragraphs->setContentsMargins(0, 0, 0, 0);
    paragraphs->addWidget(status_);
    paragraphs->addWidget(details_);
    paragraphs->addStretch();
    auto* scroller = new QScrollArea;
    scroller->setFrameShape(QFrame::NoFrame);
    scroller->setWidgetResizable(true);
    scroller->setWidget(texts);
    auto* buttons = new QHBoxLayout;
    buttons->addWidget(adopt_);
    buttons->addWidget(start_);
    buttons->addWidget(stop_);
    buttons->addWidget(progress_, 1);
    buttons->addStretch();
    auto* column = new QVBoxLayout;
    column->addLayout(buttons);
    column->addWidget(scroller);
    auto* row = new QHBoxLayout(this);
    row->addWidget(plot_, 2);
    row->addLayout(column, 3);

    const auto adopt = [this] { emit adoptRequested(designs_[*chosen_].design); };
    connect(start_, &QPushButton::clicked, this, &CompressPanel::startRequested);
    connect(stop_, &QPushButton::clicked, this, &CompressPanel::stopRequested);
    connect(adopt_, &QPushButton::clicked, this, adopt);
    connect(plot_, &Plot::pointClicked, this, [this](int, int point) { choose(point); });
    connect(plot_, &Plot::pointDoubleClicked, this, [this, adopt](int, int point) {
        choose(point);
        adopt();
    });
    reset();
}

void CompressPanel::reset() {
    designs_.clear();
    chosen_.reset();
    isUsersChoice_ = false;
    end(tr("Compress retrains a copy of the weights, so that the design needs far fewer LUTs."));
    redraw();
}

void CompressPanel::begin(const QString& status) {
    reset();
    setStatus(status);
    setProgress(0);
    setRunning(true);
}

void CompressPanel::end(const QString& status) {
    setStatus(status);
    setRunning(false);
}

void CompressPanel::setStatus(const QString& status) {
    status_->setText(status);
}

void CompressPanel::setProgress(double share) {
    progress_->setValue(static_cast<int>(share * progressSteps));
}

void CompressPanel::setRunning(bool running) {
    start_->setVisible(!running);
    stop_->setVisible(running);
    progress_->setVisible(running);
}

void CompressPanel::showDesign(const CompressedDesign& design) {
    if (const auto known = std::ranges::find(designs_, design.design, &CompressedDesign::design);
        known != designs_.end()) {
        *known = design;
    } else {
        designs_.push_back(design);
    }
    if (!isUsersChoice_) {
        chosen_ = smallestThatMeetsGoal(designs_);
    }
    redraw();
}

void CompressPanel::choose(int index) {
    chosen_ = index;
    isUsersChoice_ = true;
    redraw();
}

void CompressPanel::redraw() {
    using enum PlotSeries::Style;
    PlotData plot{.x = {tr("LUTs up to the logits"), true}, .placeholder = tr("Designs appear here.")};
    PlotSeries points{.style = Points};
    QStringList descriptions;
    for (const CompressedDesign& design : designs_) {
        points.points.append(placeOf(design));
        points.pointColors.append(design.meetsGoal() ? theme::accent() : theme::mutedText());
        descriptions.append(verdictOn(design) + ' ' + toQString(describe(design)));
    }
    points.describe = [descriptions](int index) { return descriptions[index]; };
    plot.series.append(points);
    if (!designs_.empty()) {
        const LossLimit& limit = designs_.front().losses.front().limit;
        plot.y = {.title = tr("%1 loss").arg(toQString(metricOf(limit.metric).label)), .low = 0};
        const auto [least, most] = std::ranges::minmax(points.points, {}, &QPointF::x);
        if (limit.loss) {
            plot.series.append({.style = DashedLine,
                                .color = theme::mutedText(),
                                .points = {{least.x() * 0.8, *limit.loss}, {most.x() * 1.25, *limit.loss}},
                                .interactive = false});
        }
    }
    if (chosen_) {
        plot.series.append({.style = Rings, .points = {points.points[*chosen_]}, .interactive = false});
    }
    plot_->setPlot(std::move(plot));
    details_->setText(chosen_ ? descriptions[*chosen_] + '\n' + toQString(describe(designs_[*chosen_].departures))
                              : QString());
    adopt_->setEnabled(chosen_.has_value());
}

} // namespace lutra
