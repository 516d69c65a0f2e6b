#include "widgets/diagnose/sensitivity_view.hpp"

#include "core/explore/diagnosis/sensitivity.hpp"
#include "core/model/model.hpp"
#include "core/run/metrics/metrics.hpp"
#include "widgets/diagnose/layer_rows.hpp"
#include "widgets/plot/ticks.hpp"
#include "widgets/theme/labels.hpp"

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QPushButton>

namespace lutra {
namespace {

constexpr int costColumn = 3;

QList<LayerRows::Column> columns() {
    QList<LayerRows::Column> columns{
        {SensitivityView::tr("Layer")},
        {SensitivityView::tr("Of")},
        {SensitivityView::tr("One bit less")},
        {SensitivityView::tr("Cost"), SensitivityView::tr("How much worse the metric gets, emulated")}};
    for (const Figure figure : resourceFigures) {
        columns.append(
            {SensitivityView::tr("%1 saved").arg(toQString(labelOf(figure))),
             SensitivityView::tr("Estimated as the HLS report would give it, or under Verilog a quick count")});
    }
    return columns;
}

} // namespace

SensitivityView::SensitivityView(QWidget* parent)
    : QWidget(parent), metric_(new QComboBox), measure_(new QPushButton(tr("&Measure"))), status_(hintLabel()),
      rows_(new LayerRows(columns())) {
    metric_->setAccessibleName(tr("Metric"));
    metric_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    measure_->setObjectName("measureSensitivity");
    auto* bar = new QHBoxLayout;
    bar->addWidget(metric_);
    bar->addWidget(measure_);
    bar->addWidget(status_, 1);
    auto* layout = new QVBoxLayout(this);
    layout->addLayout(bar);
    layout->addWidget(rows_);
    connect(measure_, &QPushButton::clicked, this, &SensitivityView::measureRequested);
    connect(metric_, &QComboBox::activated, this, &SensitivityView::measureRequested);
    connect(rows_, &LayerRows::layerChosen, this, &SensitivityView::layerChosen);
}

void SensitivityView::setMetrics(const std::vector<const Metric*>& metrics, const Metric* chosen) {
    metric_->clear();
    for (const Metric* metric : metrics) {
        metric_->addItem(toQString(metric->label), toQString(metric->id));
        if (metric == chosen) {
            metric_->setCurrentIndex(metric_->count() - 1);
        }
    }
    measure_->setEnabled(!metrics.empty());
}

std::string SensitivityView::metric() const {
    return metric_->currentData().toString().toStdString();
}

void SensitivityView::setSensitivity(const Model& model, const Sensitivity& sensitivity) {
    QList<LayerRows::Row> rows;
    for (const TypeSensitivity& type : sensitivity.types) {
        rows.append({type.key.layer,
                     {{toQString(model.layers[type.key.layer].name)},
                      {toQString(knobLabel(type.key.knob))},
                      {toQString(toShortString(type.type) + " → " + toShortString(type.narrower))},
                      {shortNumber(type.cost, 2), type.cost}}});
        for (const Figure figure : resourceFigures) {
            rows.last().cells.append({QString::number(type.saved[figure]), static_cast<double>(type.saved[figure])});
        }
    }
    rows_->headerItem()->setText(costColumn, tr("Cost in %1").arg(toQString(metricOf(sensitivity.metric).label)));
    rows_->setRows(rows);
    status_->setText(tr("%1 is %2 now. Each row takes the lowest bit off one type; savings are estimates.")
                         .arg(toQString(metricOf(sensitivity.metric).label), shortNumber(sensitivity.score)));
}

void SensitivityView::setStatus(const QString& text) {
    rows_->setRows({});
    status_->setText(text);
}

} // namespace lutra
