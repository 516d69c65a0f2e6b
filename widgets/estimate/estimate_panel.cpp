#include "widgets/estimate/estimate_panel.hpp"

#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/hardware/estimate/summary.hpp"
#include "widgets/estimate/report_plot.hpp"
#include "widgets/plot/plot.hpp"
#include "widgets/theme/labels.hpp"
#include "widgets/theme/tables.hpp"
#include "widgets/theme/theme.hpp"

#include <QBoxLayout>
#include <QComboBox>
#include <QDialog>
#include <QEvent>
#include <QHeaderView>
#include <QLabel>
#include <QPushButton>
#include <QScrollArea>
#include <QSplitter>
#include <QTableWidget>

#include <algorithm>

namespace lutra {
namespace {

constexpr int layerRole = Qt::UserRole;
constexpr int addersColumn = 1 + sizeOf(allFigures);
/// How much of the accent colour lies behind a layer that takes the whole of a total.
constexpr double strongestTint = 0.45;

QTableWidget* makeTable(const char* name, const QStringList& headings) {
    auto* table = new QTableWidget(0, static_cast<int>(headings.size()));
    table->setObjectName(name);
    table->setHorizontalHeaderLabels(headings);
    table->setEditTriggers(QAbstractItemView::NoEditTriggers);
    table->setSelectionBehavior(QAbstractItemView::SelectRows);
    table->setShowGrid(false);
    table->setWordWrap(false);
    table->setTabKeyNavigation(false);
    table->verticalHeader()->hide();
    table->verticalHeader()->setMinimumSectionSize(1);
    table->verticalHeader()->setDefaultSectionSize(table->fontMetrics().height() + 4);
    table->horizontalHeader()->setHighlightSections(false);
    return table;
}

QStringList layerHeadings() {
    QStringList headings{QObject::tr("Layer")};
    for (const Figure figure : allFigures) {
        headings.append(toQString(labelOf(figure)));
    }
    headings.append(QObject::tr("Adders"));
    return headings;
}

QTableWidgetItem* putCell(QTableWidget* table, int row, int column, const QVariant& value,
                          Qt::Alignment alignment = Qt::AlignRight) {
    auto* item = new QTableWidgetItem;
    item->setData(Qt::DisplayRole, value);
    item->setTextAlignment(alignment | Qt::AlignVCenter);
    table->setItem(row, column, item);
    return item;
}

} // namespace

EstimatePanel::EstimatePanel(QWidget* parent)
    : QWidget(parent), stage_(new QComboBox), heading_(hintLabel()),
      totals_(makeTable("totals", {"", tr("Estimate"), tr("Likely range"), tr("Of part"), tr("Of budget"), ""})),
      layers_(makeTable("layers", layerHeadings())), notes_(plainLabel()), plot_(new Plot) {
    heading_->setObjectName("heading");
    notes_->setObjectName("notes");
    notes_->setWordWrap(true);

    totals_->setSelectionMode(QAbstractItemView::NoSelection);
    totals_->horizontalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
    totals_->setFixedHeight(totals_->horizontalHeader()->sizeHint().height() + 2 * totals_->frameWidth() +
                            sizeOf(allFigures) * totals_->verticalHeader()->defaultSectionSize());
    totals_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    // No column may stretch: the hint would follow it, and grow without end in the scroll area.
    totals_->setSizeAdjustPolicy(QAbstractScrollArea::AdjustToContents);
    totals_->setSizePolicy(QSizePolicy::Minimum, QSizePolicy::Fixed);

    layers_->horizontalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
    layers_->horizontalHeader()->setResizeContentsPrecision(-1);
    sortOnRequest(*layers_->horizontalHeader());
    connect(layers_, &QTableWidget::itemSelectionChanged, this, &EstimatePanel::readSelection);

    // The panel is a low strip at first: the totals fill it, and what explains them scrolls into view.
    auto* summary = new QWidget;
    auto* left = new QVBoxLayout(summary);
    left->setContentsMargins({});
    left->addWidget(totals_);
    for (QLabel* label : {heading_, notes_}) {
        label->setIndent(4);
        left->addWidget(label);
    }
    left->addStretch();
    auto* scroller = new QScrollArea;
    scroller->setWidget(summary);
    scroller->setWidgetResizable(true);
    scroller->setFrameShape(QFrame::NoFrame);
    auto* details = new QWidget;
    auto* right = new QHBoxLayout(details);
    right->setContentsMargins(0, 2, 2, 0);
    right->setSpacing(4);
    right->addWidget(layers_, 1);
    right->addLayout(makeTools());
    auto* splitter = new QSplitter;
    splitter->addWidget(scroller);
    splitter->addWidget(details);
    splitter->setSizes({5100, 4900});

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(splitter);
    setComparisons({});
    showTotals();
}

QLayout* EstimatePanel::makeTools() {
    stage_->setObjectName("stage");
    stage_->setAccessibleName(tr("Stage"));
    stage_->addItems({tr("HLS report"), tr("After synthesis")});
    connect(stage_, &QComboBox::currentIndexChanged, this, &EstimatePanel::showTotals);
    auto* budget = new QPushButton(tr("Budget…"));
    budget->setObjectName("budget");
    connect(budget, &QPushButton::clicked, this, &EstimatePanel::budgetRequested);
    auto* part = new QPushButton(tr("Add Part…"));
    part->setObjectName("addPart");
    connect(part, &QPushButton::clicked, this, &EstimatePanel::newPartRequested);

    auto* comparison = new QDialog(this);
    comparison->setWindowTitle(tr("Estimates and reports"));
    comparison->resize(620, 500);
    (new QVBoxLayout(comparison))->addWidget(plot_);
    auto* reports = new QPushButton(tr("Plot Reports…"));
    reports->setObjectName("compareReports");
    reports->setToolTip(tr("Plot the estimates against the reports that you have imported"));
    connect(reports, &QPushButton::clicked, comparison, [comparison] {
        comparison->show();
        comparison->raise();
    });

    auto* column = new QVBoxLayout;
    column->setSpacing(4);
    for (QWidget* tool : std::initializer_list<QWidget*>{stage_, budget, part, reports}) {
        column->addWidget(tool);
    }
    column->addStretch();
    return column;
}

void EstimatePanel::setEstimate(std::shared_ptr<const Model> model, std::shared_ptr<const Estimate> estimate) {
    if (model == model_ && estimate == estimate_) {
        return;
    }
    model_ = std::move(model);
    estimate_ = model_ ? std::move(estimate) : nullptr;
    showTotals();
    showLayers();
}

void EstimatePanel::setBudget(const Budget& budget) {
    budget_ = budget;
    showTotals();
}

void EstimatePanel::setComparisons(const std::vector<Comparison>& comparisons) {
    plot_->setPlot(reportPlot(comparisons));
}

void EstimatePanel::setStale(bool stale) {
    totals_->setEnabled(!stale);
    layers_->setEnabled(!stale);
    notes_->setEnabled(!stale);
}

void EstimatePanel::setSelection(const std::vector<LayerId>& layers) {
    if (layers != selection_) {
        selection_ = layers;
        showSelection();
    }
}

void EstimatePanel::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange) {
        showTotals();
        showLayers();
    }
    QWidget::changeEvent(event);
}

void EstimatePanel::showBasis() {
    const Target target = estimate_ ? estimate_->target : Target();
    const bool isCount = target.isVerilog() && (stage_->currentIndex() == 0 || estimate_->synthesis.reports == 0);
    const bool isQuick = estimate_ && estimate_->isQuick;
    const bool hasReported =
        estimate_ &&
        (stage_->currentIndex() == 0 ? estimate_->hls : estimate_->synthesis).isReported != PerFigure<bool>{};
    totals_->horizontalHeaderItem(1)->setText(hasReported ? tr("Figure")
                                              : isCount   ? (isQuick ? tr("Quick count") : tr("Count"))
                                                          : (isQuick ? tr("Quick estimate") : tr("Estimate")));
    totals_->setColumnHidden(2, target.isVerilog() && !hasReported);
    totals_->setToolTip(plainToolTip(toQString(estimateBasis(target))));
    layers_->setColumnHidden(addersColumn, !estimate_ || estimate_->adders == 0);
    layers_->setToolTip(target.isVerilog()
                            ? tr("As counted in the netlist")
                            : tr("As the HLS report would give them, with the FIFOs that each layer reads"));
    stage_->setItemText(0, target.isVerilog() ? tr("Netlist") : tr("HLS report"));
    stage_->setToolTip(target.isVerilog()
                           ? tr("The count, or the count as your synthesis reports correct it")
                           : tr("HLS reports usually give about twice the LUTs that remain after logic synthesis"));
}

void EstimatePanel::showTotals() {
    showBasis();
    totals_->setRowCount(estimate_ ? sizeOf(allFigures) : 0);
    notes_->setText(estimate_ ? toQString(join(estimate_->notes, "\n")) : QString());
    notes_->setHidden(notes_->text().isEmpty());
    totals_->horizontalHeaderItem(totals_->columnCount() - 1)
        ->setText(notes_->isHidden() ? QString() : tr("⚠ Notes below"));
    totals_->horizontalHeaderItem(totals_->columnCount() - 1)->setToolTip(plainToolTip(notes_->text()));
    if (!estimate_) {
        heading_->setText(tr("No estimate"));
        return;
    }
    const bool afterSynthesis = stage_->currentIndex() == 1;
    const std::string extras = describeExtras(*estimate_);
    heading_->setText(toQString(fmt::format("{}: {}{}{}", describeStage(*estimate_, afterSynthesis),
                                            describe(estimate_->target), extras.empty() ? "" : ". ", extras)));
    int row = 0;
    for (const FigureSummary& summary :
         summarise(afterSynthesis ? estimate_->synthesis : estimate_->hls, estimate_->target, budget_)) {
        putCell(totals_, row, 0, toQString(labelOf(summary.figure)), Qt::AlignLeft);
        putCell(totals_, row, 1, toQString(summary.value));
        putCell(totals_, row, 2, toQString(summary.range))->setForeground(theme::mutedText());
        putCell(totals_, row, 3, toQString(summary.shareOfPart));
        putCell(totals_, row, 4, toQString(summary.shareOfBudget));
        QTableWidgetItem* verdict = putCell(totals_, row, 5, toQString(summary.verdict), Qt::AlignLeft);
        if (summary.fit != FigureSummary::Fit::Fits) {
            verdict->setForeground(summary.fit == FigureSummary::Fit::Over ? theme::danger() : theme::warning());
        } else if (summary.figure == Figure::Ii && estimate_->limitingLayer != noLayer) {
            verdict->setText(tr("set by %1").arg(toQString(model_->layers[estimate_->limitingLayer].name)));
        }
        ++row;
    }
}

void EstimatePanel::showLayers() {
    const QSignalBlocker quiet(layers_);
    layers_->setSortingEnabled(false);
    layers_->setRowCount(estimate_ ? sizeOf(estimate_->layers) : 0);
    for (int row = 0; row < layers_->rowCount(); ++row) {
        const LayerEstimate& layer = estimate_->layers[row];
        putCell(layers_, row, 0, toQString(model_->layers[layer.layer].name), Qt::AlignLeft)
            ->setData(layerRole, layer.layer);
        for (const Figure figure : allFigures) {
            QTableWidgetItem* item =
                putCell(layers_, row, 1 + static_cast<int>(figure), qlonglong{layer.figures[figure]});
            const auto total = static_cast<double>(std::max<std::int64_t>(1, estimate_->hls.total[figure]));
            double share = std::min(1.0, static_cast<double>(layer.figures[figure]) / total);
            if (figure == Figure::Ii) {
                share = layer.layer == estimate_->limitingLayer ? 1 : 0;
            }
            item->setBackground(theme::blend(palette().base().color(), theme::accent(), strongestTint * share));
        }
        putCell(layers_, row, addersColumn, qlonglong{layer.adders});
    }
    layers_->setSortingEnabled(true);
    showSelection();
}

void EstimatePanel::showSelection() {
    const QSignalBlocker quiet(layers_);
    QItemSelection rows;
    for (int row = 0; row < layers_->rowCount(); ++row) {
        const QModelIndex index = layers_->model()->index(row, 0);
        if (std::find(selection_.begin(), selection_.end(), index.data(layerRole).toInt()) != selection_.end()) {
            rows.select(index, index);
        }
    }
    layers_->selectionModel()->select(rows, QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
}

void EstimatePanel::readSelection() {
    selection_.clear();
    for (const QModelIndex& index : layers_->selectionModel()->selectedRows()) {
        selection_.push_back(index.data(layerRole).toInt());
    }
    emit selectionEdited(std::vector(selection_));
}

} // namespace lutra
