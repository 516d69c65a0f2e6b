#include "widgets/design/scoreboard.hpp"

#include "core/explore/evaluation/evaluator.hpp"
#include "core/workbench/evaluation_notices.hpp"
#include "widgets/design/input_manners.hpp"
#include "widgets/design/readings.hpp"
#include "widgets/theme/icons.hpp"
#include "widgets/theme/labels.hpp"

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QPushButton>
#include <QToolButton>
#include <QToolTip>

#include <algorithm>

namespace lutra {
namespace {

constexpr qsizetype mostNoticesListed = 12;

/// Accuracy where the data allows it and it is not the headline; otherwise the next best.
const Metric* companionOf(const Metric* headline, std::vector<const Metric*> metrics) {
    std::erase(metrics, headline);
    const auto accuracy = std::find_if(metrics.begin(), metrics.end(),
                                       [](const Metric* metric) { return metric->id.ends_with("accuracy"); });
    if (accuracy != metrics.end()) {
        return *accuracy;
    }
    return metrics.empty() ? nullptr : metrics.front();
}

void display(ScoreCell& cell, Reading reading, bool hasValue, bool isCurrent) {
    reading.isStale = hasValue && !isCurrent;
    cell.setReading(reading);
}

} // namespace

Scoreboard::Scoreboard(QWidget* parent)
    : QWidget(parent), metricList_(new QComboBox), headline_(new ScoreCell), companion_(new ScoreCell),
      notices_(new QToolButton), problem_(plainLabel()), dataHint_(makeDataHint()), problemLine_(makeProblemLine()) {
    setObjectName("scoreboard");
    setAccessibleName(tr("Scoreboard"));
    headline_->setObjectName("headline");
    companion_->setObjectName("companion");
    metricList_->setObjectName("metric");
    metricList_->setAccessibleName(tr("Headline metric"));
    metricList_->setToolTip(tr("The metric by which to judge the design"));
    metricList_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    mindManners(metricList_);
    connect(metricList_, &QComboBox::currentIndexChanged, this,
            [this](int index) { emit metricChosen(metrics_.at(index)->id); });

    notices_->setObjectName("notices");
    notices_->setAccessibleName(tr("Notices about this design"));
    notices_->setIcon(icon("warning"));
    notices_->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    notices_->setAutoRaise(true);
    QSizePolicy keepsRoom = notices_->sizePolicy();
    keepsRoom.setRetainSizeWhenHidden(true);
    notices_->setSizePolicy(keepsRoom);
    connect(notices_, &QToolButton::clicked, this, [this] {
        QToolTip::showText(notices_->mapToGlobal(notices_->rect().bottomLeft()), notices_->toolTip(), notices_);
    });

    auto* divider = new QFrame;
    divider->setFrameStyle(QFrame::VLine | QFrame::Plain);
    divider->setForegroundRole(QPalette::PlaceholderText);
    auto* strip = new QHBoxLayout;
    strip->setSpacing(12);
    strip->addWidget(metricList_);
    strip->addWidget(headline_);
    strip->addWidget(companion_);
    strip->addWidget(dataHint_);
    strip->addWidget(divider);
    for (const Figure figure : allFigures) {
        figures_[figure] = new ScoreCell;
        figures_[figure]->setObjectName(toQString(nameOf(figure)));
        strip->addWidget(figures_[figure], figure >= Figure::Lut ? 1 : 0);
    }
    strip->addWidget(notices_);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(8, 4, 4, 2);
    layout->setSpacing(2);
    layout->addLayout(strip);
    layout->addWidget(problemLine_);
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
    clear();
}

QWidget* Scoreboard::makeDataHint() {
    auto* hint = new QWidget;
    auto* button = new QPushButton(icon("data"), tr("Attach Data…"));
    button->setObjectName("attachData");
    connect(button, &QPushButton::clicked, this, &Scoreboard::dataRequested);
    auto* line = new QHBoxLayout(hint);
    line->setContentsMargins({});
    line->addWidget(button);
    QLabel* label = plainLabel(tr("to see what fixed point\ncosts in accuracy"));
    label->setForegroundRole(QPalette::PlaceholderText);
    line->addWidget(label, 1);
    return hint;
}

QWidget* Scoreboard::makeProblemLine() {
    auto* widget = new QWidget;
    problem_->setObjectName("problem");
    problem_->setWordWrap(true);
    problem_->setMinimumWidth(1);
    problem_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    auto* retry = new QPushButton(icon("run"), tr("Evaluate Again"));
    retry->setObjectName("retry");
    connect(retry, &QPushButton::clicked, this, &Scoreboard::retryRequested);
    auto* line = new QHBoxLayout(widget);
    line->setContentsMargins({});
    line->addWidget(retry);
    line->addWidget(problem_, 1);
    return widget;
}

void Scoreboard::clear() {
    for (ScoreCell* cell : findChildren<ScoreCell*>()) {
        cell->forgetWidth();
    }
    setState({.model = Model(), .evaluation = Evaluation()});
    setEnabled(false);
}

void Scoreboard::setState(const State& state) {
    setEnabled(true);
    showScores(state);
    const Estimate* estimate = state.evaluation.estimate.get();
    const PerFigure<Reading> readings = figureReadings(estimate, state.budget, state.model);
    for (const Figure figure : allFigures) {
        display(*figures_[figure], readings[figure], estimate != nullptr, state.isEstimateCurrent);
    }
    showNotices(state);
    problem_->setText(state.problem);
    problemLine_->setHidden(state.problem.isEmpty());
}

void Scoreboard::showScores(const State& state) {
    const bool hasData = state.data != nullptr;
    const QSignalBlocker quiet(metricList_);
    if (auto metrics = hasData ? metricsFor(*state.data) : std::vector<const Metric*>(); metrics != metrics_) {
        metrics_ = std::move(metrics);
        metricList_->clear();
        for (const Metric* metric : metrics_) {
            metricList_->addItem(toQString(metric->label));
            metricList_->setItemData(metricList_->count() - 1, plainToolTip(toQString(metric->help)), Qt::ToolTipRole);
        }
    }
    const Metric* companion = companionOf(state.headline, metrics_);
    dataHint_->setHidden(hasData);
    metricList_->setHidden(!hasData);
    headline_->setHidden(!hasData);
    companion_->setHidden(companion == nullptr);
    if (!hasData) {
        return;
    }
    metricList_->setCurrentText(toQString(state.headline->label));
    const bool hasScores = !state.evaluation.losses.empty();
    const auto readingOf = [&](const Metric& metric) {
        return metricReading(metric, state.evaluation, *state.data, limitOn(state.lossLimits, metric.id));
    };
    Reading headline = readingOf(*state.headline);
    // The list beside it is its caption.
    headline.caption.clear();
    display(*headline_, headline, hasScores, state.areScoresCurrent);
    if (companion != nullptr) {
        display(*companion_, readingOf(*companion), hasScores, state.areScoresCurrent);
    }
}

void Scoreboard::showNotices(const State& state) {
    QStringList notices;
    for (const std::string& notice : noticesBeside(state.evaluation)) {
        notices += toQString(notice);
    }
    notices_->setText(QString::number(notices.size()));
    notices_->setHidden(notices.isEmpty());
    notices_->setEnabled(state.isEstimateCurrent && state.areScoresCurrent);
    if (const qsizetype more = notices.size() - mostNoticesListed; more > 1) {
        notices.resize(mostNoticesListed);
        notices += tr("and %1 more").arg(more);
    }
    notices_->setToolTip(plainToolTip(notices.join("\n\n")));
}

} // namespace lutra
