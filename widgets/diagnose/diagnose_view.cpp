#include "widgets/diagnose/diagnose_view.hpp"

#include "core/base/utility.hpp"
#include "core/explore/diagnosis/diagnosis.hpp"
#include "core/model/model.hpp"
#include "widgets/diagnose/range_chart.hpp"
#include "widgets/diagnose/sensitivity_view.hpp"
#include "widgets/diagnose/trace_views.hpp"
#include "widgets/plot/plot.hpp"
#include "widgets/plot/plot_export.hpp"
#include "widgets/plot/roc_plot.hpp"
#include "widgets/theme/empty_page.hpp"
#include "widgets/theme/labels.hpp"

#include <QBoxLayout>
#include <QCheckBox>
#include <QDoubleSpinBox>
#include <QEvent>
#include <QGraphicsOpacityEffect>
#include <QLabel>
#include <QMenu>
#include <QPushButton>
#include <QScrollArea>
#include <QSplitter>
#include <QStackedLayout>
#include <QTabWidget>
#include <QTimer>

namespace lutra {
namespace {

QSplitter* splitterOf(Qt::Orientation orientation, QWidget* first, QWidget* second) {
    auto* splitter = new QSplitter(orientation);
    splitter->addWidget(first);
    splitter->addWidget(second);
    splitter->setSizes({1100, 1000});
    return splitter;
}

QString summaryOf(const Diagnosis& diagnosis) {
    const Trace& trace = diagnosis.trace;
    const auto first = trace.firstDivergingLayer();
    const auto nameOf = [&](int layer) { return toQString(diagnosis.model->layers[layer].name); };
    return DiagnoseView::tr("On %1 samples the outputs differ from float by %2.")
               .arg(trace.samples)
               .arg(toQString(percentText(trace.outputError()))) +
           (first ? DiagnoseView::tr(" %1 does most harm; %2 diverges first.")
                        .arg(nameOf(diagnosis.mostHarmfulLayer()), nameOf(*first))
                  : DiagnoseView::tr(" No layer diverges."));
}

} // namespace

DiagnoseView::DiagnoseView(QWidget* parent)
    : QWidget(parent), summary_(plainLabel()), threshold_(new QDoubleSpinBox), reference_(new QPushButton),
      export_(new QPushButton(tr("Export"))), errors_(new Plot), scatter_(new Plot), roc_(new Plot),
      ranges_(new RangeChart), scroller_(new QScrollArea), selectedOnly_(new QCheckBox(tr("Selection only"))),
      errorRows_(new LayerRows(errorColumns())), typeRows_(new LayerRows(typeColumns())),
      sensitivity_(new SensitivityView), pages_(new QTabWidget), empty_(new EmptyPage("diagnose")),
      states_(new QStackedLayout(this)), finding_(plainLabel()), fix_(new QPushButton) {
    pages_->setDocumentMode(true);
    pages_->addTab(makePlots(), tr("Plots"));
    pages_->addTab(makeTables(), tr("Numbers"));
    pages_->addTab(sensitivity_, tr("Sensitivity"));
    auto* traced = new QWidget;
    auto* layout = new QVBoxLayout(traced);
    layout->setContentsMargins(6, 6, 6, 0);
    layout->setSpacing(2);
    layout->addLayout(makeBar());
    layout->addLayout(makeFindingLine());
    layout->addWidget(pages_, 1);
    connect(empty_, &EmptyPage::dataRequested, this, &DiagnoseView::dataRequested);
    states_->addWidget(empty_);
    states_->addWidget(traced);
    connect(sensitivity_, &SensitivityView::layerChosen, this, &DiagnoseView::layerChosen);
    setReferenceName({});
    clear({});
}

QLayout* DiagnoseView::makeBar() {
    summary_->setObjectName("diagnoseSummary");
    summary_->setWordWrap(true);
    threshold_->setPrefix(tr("Threshold "));
    threshold_->setAccessibleName(tr("Threshold"));
    threshold_->setToolTip(tr("Values that are off by more than this are counted"));
    threshold_->setDecimals(5);
    threshold_->setRange(0, 9999);
    threshold_->setStepType(QAbstractSpinBox::AdaptiveDecimalStepType);
    threshold_->setValue(TraceOptions().threshold);
    threshold_->setKeyboardTracking(false);
    auto* exports = new QMenu(export_);
    exports->addAction(tr("Every layer's outputs as .npz…"), this, &DiagnoseView::exportRequested);
    exports->addSeparator();
    addPlotActions(*exports->addMenu(tr("Error along the network")), *errors_);
    addPlotActions(*exports->addMenu(tr("Fixed point against float")), *scatter_);
    addPlotActions(*exports->addMenu(tr("Magnitudes and types")), *ranges_);
    addPlotActions(*exports->addMenu(tr("ROC curves")), *roc_);
    export_->setMenu(exports);
    reference_->setObjectName("reference");
    threshold_->setObjectName("threshold");
    connect(threshold_, &QDoubleSpinBox::valueChanged, this, &DiagnoseView::thresholdChanged);
    connect(reference_, &QPushButton::clicked, this,
            [this] { hasReference_ ? emit referenceDropped() : emit referenceRequested(); });
    auto* bar = new QHBoxLayout;
    bar->setSpacing(6);
    bar->addWidget(summary_, 1);
    bar->addWidget(threshold_);
    bar->addWidget(reference_);
    bar->addWidget(export_);
    return bar;
}

QLayout* DiagnoseView::makeFindingLine() {
    finding_->setObjectName("topFinding");
    finding_->setWordWrap(true);
    fix_->setObjectName("topFix");
    connect(fix_, &QPushButton::clicked, this, [this] { emit fixRequested(Finding(diagnosis_->findings.front())); });
    auto* line = new QHBoxLayout;
    line->addWidget(finding_, 1);
    line->addWidget(fix_);
    return line;
}

void DiagnoseView::showTopFinding() {
    const std::vector<Finding>& findings = diagnosis_->findings;
    const Finding* top =
        !findings.empty() && findings[0].severity != Finding::Severity::Note ? findings.data() : nullptr;
    finding_->setVisible(top != nullptr);
    fix_->setVisible(top != nullptr && top->fix);
    if (top != nullptr) {
        finding_->setText(
            toQString(fmt::format("⚠ {} · {}", diagnosis_->model->layers[top->layer].name, top->message)));
        fix_->setText(top->fix ? toQString(top->fix->label) : QString());
    }
}

QWidget* DiagnoseView::makePlots() {
    errors_->setObjectName("errorPlot");
    scatter_->setObjectName("scatterPlot");
    roc_->setObjectName("rocPlot");
    scroller_->setWidget(ranges_);
    scroller_->setWidgetResizable(true);
    scroller_->setFrameShape(QFrame::NoFrame);
    auto* ranges = new QWidget;
    auto* layout = new QVBoxLayout(ranges);
    layout->setContentsMargins(0, 0, 0, 2);
    layout->setSpacing(2);
    layout->addWidget(scroller_, 1);
    QLabel* key = hintLabel(tr("Blue: the type. Red overflows; amber is below its step."));
    key->setWordWrap(false);
    key->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    auto* foot = new QHBoxLayout;
    foot->setSpacing(12);
    foot->addWidget(selectedOnly_);
    foot->addWidget(key, 1);
    layout->addLayout(foot);
    connect(errors_, &Plot::pointClicked, this, [this](int /*series*/, int layer) { emit layerChosen(layer); });
    connect(ranges_, &RangeChart::layerChosen, this, &DiagnoseView::layerChosen);
    connect(selectedOnly_, &QCheckBox::toggled, this, &DiagnoseView::redrawSelection);
    return splitterOf(Qt::Horizontal, splitterOf(Qt::Vertical, errors_, ranges),
                      splitterOf(Qt::Vertical, scatter_, roc_));
}

QWidget* DiagnoseView::makeTables() {
    errorRows_->setObjectName("errorRows");
    typeRows_->setObjectName("typeRows");
    connect(errorRows_, &LayerRows::layerChosen, this, &DiagnoseView::layerChosen);
    connect(typeRows_, &LayerRows::layerChosen, this, &DiagnoseView::layerChosen);
    QSplitter* splitter = splitterOf(Qt::Vertical, errorRows_, typeRows_);
    splitter->setSizes({800, 1200});
    return splitter;
}

void DiagnoseView::setDiagnosis(std::shared_ptr<const Diagnosis> diagnosis) {
    diagnosis_ = std::move(diagnosis);
    summary_->setText(summaryOf(*diagnosis_));
    states_->setCurrentIndex(1);
    setCurrent(true);
    showTopFinding();
    redraw();
}

void DiagnoseView::setOutdated(const QString& reason) {
    summary_->setText(reason);
    empty_->setReason(reason);
    setCurrent(false);
}

void DiagnoseView::clear(const QString& reason, bool lacksData) {
    diagnosis_.reset();
    states_->setCurrentIndex(0);
    empty_->setLacksData(lacksData);
    setOutdated(reason);
}

void DiagnoseView::setCurrent(bool isCurrent) {
    export_->setEnabled(isCurrent);
    finding_->setEnabled(isCurrent);
    fix_->setEnabled(isCurrent);
    for (QWidget* page : {pages_->widget(0), pages_->widget(1)}) {
        auto* fade = isCurrent ? nullptr : new QGraphicsOpacityEffect;
        if (fade != nullptr) {
            fade->setOpacity(0.5);
        }
        page->setGraphicsEffect(fade);
    }
}

void DiagnoseView::setSelection(const std::vector<int>& layers) {
    selection_ = layers;
    errorRows_->setSelectedLayers(layers);
    typeRows_->setSelectedLayers(layers);
    sensitivity_->findChild<LayerRows*>()->setSelectedLayers(layers);
    isDrawn_ = isDrawn_ && isVisible();
    redrawSelection();
}

void DiagnoseView::setReferenceName(const QString& name) {
    hasReference_ = !name.isEmpty();
    reference_->setText(hasReference_ ? tr("Drop reference") : tr("Load reference…"));
    reference_->setToolTip(plainToolTip(
        hasReference_ ? tr("Compare with Lutra's float again, not with %1").arg(name)
                      : tr("Compare with your framework's own outputs: an .npz file with arrays named after layers")));
}

double DiagnoseView::threshold() const {
    return threshold_->value();
}

void DiagnoseView::redraw() {
    isDrawn_ = diagnosis_ && isVisible();
    if (isDrawn_) {
        roc_->setPlot(rocPlot(diagnosis_->floatCurves, diagnosis_->fixedCurves));
        errorRows_->setRows(errorRows(*diagnosis_));
        typeRows_->setRows(typeRows(*diagnosis_));
        redrawSelection();
    }
}

int DiagnoseView::scatteredLayer() const {
    if (!selection_.empty() && selection_.back() < sizeOf(diagnosis_->trace.layers)) {
        return selection_.back();
    }
    return diagnosis_->trace.firstDivergingLayer().value_or(diagnosis_->model->outputs.front().layer);
}

void DiagnoseView::redrawSelection() {
    if (diagnosis_ && isDrawn_) {
        errors_->setPlot(errorPlot(*diagnosis_, selection_));
        scatter_->setPlot(scatterPlot(*diagnosis_, scatteredLayer()));
        ranges_->setDiagnosis(diagnosis_, selectedOnly_->isChecked() ? selection_ : std::vector<int>());
        const auto diverging = diagnosis_->trace.firstDivergingLayer();
        const QRect rows = ranges_->highlight(selection_.empty() && diverging ? std::vector{*diverging} : selection_);
        if (!rows.isNull()) {
            // Later, when the chart has its new height.
            QTimer::singleShot(0, this,
                               [this, rows] { scroller_->ensureVisible(0, rows.center().y(), 0, rows.height() / 2); });
        }
    }
}

void DiagnoseView::showEvent(QShowEvent* event) {
    QWidget::showEvent(event);
    if (!isDrawn_) {
        redraw();
    }
}

void DiagnoseView::changeEvent(QEvent* event) {
    QWidget::changeEvent(event);
    if (event->type() == QEvent::PaletteChange) {
        redraw();
    }
}

} // namespace lutra
