#include "widgets/explore/compare_dialog.hpp"

#include "core/base/utility.hpp"
#include "core/explore/results/result_view.hpp"
#include "widgets/explore/result_look.hpp"
#include "widgets/plot/plot.hpp"
#include "widgets/plot/roc_plot.hpp"
#include "widgets/theme/labels.hpp"
#include "widgets/theme/theme.hpp"

#include <QComboBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QHeaderView>
#include <QPushButton>
#include <QSplitter>
#include <QTableWidget>

#include <algorithm>
#include <cmath>

namespace lutra {
namespace {

QString letterOf(std::size_t design) {
    return QChar(static_cast<int>('A' + design));
}

QPixmap swatchOf(const QColor& colour) {
    QPixmap swatch(10, 10);
    swatch.fill(colour);
    return swatch;
}

QFont boldFont() {
    QFont font;
    font.setBold(true);
    return font;
}

} // namespace

CompareDialog::CompareDialog(std::shared_ptr<const ResultView> view, std::vector<int> rows, DesignComparison comparison,
                             QWidget* parent)
    : QDialog(parent), view_(std::move(view)), rows_(std::move(rows)), comparison_(std::move(comparison)),
      table_(new QTableWidget(0, sizeOf(rows_) + 1)), signal_(new QComboBox), roc_(new Plot) {
    setWindowTitle(tr("Compare designs"));
    resize(1120, 620);
    table_->setEditTriggers(QAbstractItemView::NoEditTriggers);
    table_->setShowGrid(false);
    table_->setAlternatingRowColors(true);
    table_->verticalHeader()->hide();
    table_->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 6);
    table_->horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignTop);
    table_->horizontalHeader()->setHighlightSections(false);
    table_->setHorizontalHeaderItem(0, new QTableWidgetItem);
    for (int design = 0; design < sizeOf(rows_); ++design) {
        auto* heading = new QTableWidgetItem(letterOf(design) + ": " + titleOf(design).replace(", ", "\n"));
        heading->setData(Qt::DecorationRole, swatchOf(theme::series(design)));
        table_->setHorizontalHeaderItem(design + 1, heading);
    }
    addFigures();
    addDifferences();
    table_->resizeColumnsToContents();

    for (const RocCurve& curve : comparison_.floatCurves) {
        signal_->addItem(toQString(curve.name));
    }
    // The hardest class shows the most.
    const auto hardest = std::ranges::min_element(comparison_.floatCurves, {}, &RocCurve::auc);
    signal_->setCurrentIndex(static_cast<int>(hardest - comparison_.floatCurves.begin()));
    auto* curves = new QWidget;
    auto* curvesColumn = new QVBoxLayout(curves);
    curvesColumn->setContentsMargins(0, 0, 0, 0);
    auto* choice = new QFormLayout;
    choice->addRow(tr("&Signal class"), signal_);
    curvesColumn->addLayout(choice);
    curvesColumn->addWidget(roc_, 1);
    auto* halves = new QSplitter;
    halves->addWidget(table_);
    halves->addWidget(curves);
    halves->setSizes({5500, 4500});
    if (comparison_.floatCurves.empty()) {
        curves->hide();
    }
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    QPushButton* save = buttons->addButton(tr("Save as &CSV…"), QDialogButtonBox::ActionRole);
    save->setObjectName("saveComparison");
    auto* column = new QVBoxLayout(this);
    column->addWidget(halves, 1);
    column->addWidget(buttons);
    connect(save, &QPushButton::clicked, this, &CompareDialog::saveRequested);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(signal_, &QComboBox::currentIndexChanged, this, &CompareDialog::drawCurves);
    drawCurves();
}

std::string CompareDialog::csv() const {
    std::vector<ExtraColumn> settings;
    for (const SettingDifference& difference : comparison_.differences) {
        settings.emplace_back("setting " + difference.name(), difference.values);
    }
    return toCsv(view_->table(), rows_, settings);
}

QString CompareDialog::titleOf(std::size_t design) const {
    const int row = rows_[design];
    return toQString(view_->table().titleOf(row)) + (view_->table().isStale(row) ? tr(", stale") : QString());
}

void CompareDialog::addHeading(const QString& text) {
    addLine(text, {});
    table_->item(table_->rowCount() - 1, 0)->setFont(boldFont());
}

void CompareDialog::addLine(const QString& label, const QStringList& cells, const QList<bool>& stressed) {
    const int line = table_->rowCount();
    table_->insertRow(line);
    table_->setItem(line, 0, new QTableWidgetItem(label));
    for (int design = 0; design < cells.size(); ++design) {
        auto* cell = new QTableWidgetItem(cells[design].isEmpty() ? QStringLiteral("–") : cells[design]);
        if (stressed.value(design)) {
            cell->setFont(boldFont());
        }
        table_->setItem(line, design + 1, cell);
    }
}

void CompareDialog::addFigures() {
    QStringList bases;
    std::size_t counted = 0;
    bool isAnyQuick = false;
    for (const int row : rows_) {
        const CostBasis basis = view_->table().row(row).outcome.basis;
        bases.append(toQString(nameOf(basis)));
        counted += basis.isCounted ? 1 : 0;
        isAnyQuick = isAnyQuick || basis.isQuick;
    }
    for (const Column::Kind kind : {Column::Kind::Metric, Column::Kind::Cost}) {
        const bool isCost = kind == Column::Kind::Cost;
        // A count and an estimate of the HLS report measure different things, so neither beats the other.
        const bool isRanked = !isCost || counted == 0 || counted == rows_.size();
        addHeading(!isCost        ? tr("Emulated")
                   : counted == 0 ? tr("Estimated")
                   : isRanked     ? tr("Counted")
                                  : tr("Estimated and counted"));
        if (isCost && (!isRanked || isAnyQuick)) {
            addLine(tr("Basis"), bases);
        }
        for (const Column* column : view_->columns) {
            if (column->kind != kind) {
                continue;
            }
            std::vector<int> ranked = rows_;
            sortRows(ranked, *column, column->higherIsBetter);
            const double best = column->values[ranked.front()];
            QStringList cells;
            QList<bool> isBest;
            for (const int row : rows_) {
                cells.append(valueText(*column, column->values[row]));
                isBest.append(isRanked && column->values[row] == best && column->values[ranked.back()] != best);
            }
            addLine(toQString(column->label), cells, isBest);
        }
    }
}

void CompareDialog::addDifferences() {
    addHeading(comparison_.differences.empty() ? tr("No setting differs") : tr("Settings that differ"));
    for (const SettingDifference& difference : comparison_.differences) {
        QStringList cells;
        for (const std::string& value : difference.values) {
            cells.append(toQString(value).replace("ap_ufixed<", "u<").replace("ap_fixed<", "<").remove("AP_"));
        }
        const QString knob = toQString(knobLabel(difference.knob));
        addLine(difference.layer.empty() ? knob : toQString(difference.layer) + " · " + knob, cells);
    }
}

void CompareDialog::drawCurves() {
    const int chosen = signal_->currentIndex();
    if (chosen < 0) {
        return;
    }
    std::vector<RocCurve> curves;
    for (std::size_t design = 0; design < rows_.size(); ++design) {
        curves.push_back(comparison_.curves[design][chosen]);
        curves.back().name = letterOf(design).toStdString();
    }
    const RocCurve& reference = comparison_.floatCurves[chosen];
    PlotData plot = rocPlot({reference}, curves);
    plot.title = tr("ROC of class %1").arg(toQString(reference.name));
    plot.series.front().name = tr("Float  %1").arg(reference.auc, 0, 'f', 4);
    plot.series.front().color = theme::floatColour();
    roc_->setPlot(std::move(plot));
}

} // namespace lutra
