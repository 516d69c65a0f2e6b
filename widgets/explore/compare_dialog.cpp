#include "widgets/explore/compare_dialog.hpp"

#include "core/base/utility.hpp"
#include "core/explore/results/result_text.hpp"
#include "widgets/explore/text_table_view.hpp"
#include "widgets/plot/plot.hpp"
#include "widgets/plot/roc_plot.hpp"
#include "widgets/theme/labels.hpp"
#include "widgets/theme/theme.hpp"

#include <QAction>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLabel>
#include <QPushButton>
#include <QScreen>
#include <QSplitter>

#include <algorithm>
#include <set>

namespace lutra {
namespace {

constexpr int usualCurvesWidth = 620;
constexpr int leastCurvesWidth = 420;

QPixmap swatchOf(const QColor& colour) {
    QPixmap swatch(10, 10);
    swatch.fill(colour);
    return swatch;
}

} // namespace

CompareDialog::CompareDialog(std::shared_ptr<const ResultSet> results, std::vector<int> rows,
                             DesignComparison comparison, QWidget* parent)
    : QDialog(parent), results_(std::move(results)), rows_(std::move(rows)), comparison_(std::move(comparison)),
      table_(new TextTableView), signal_(new QComboBox), roc_(new Plot) {
    setWindowTitle(tr("Compare designs"));
    table_->setTable(comparisonTable(*results_, rows_, comparison_));
    for (int design = 0; design < sizeOf(rows_); ++design) {
        table_->horizontalHeaderItem(table_->columnCount() - sizeOf(rows_) + design)
            ->setData(Qt::DecorationRole, swatchOf(theme::series(design)));
    }
    table_->resizeColumnsToContents();

    // Every design is in sight from the start, so the curves go under a table that leaves them no room.
    const QSize room = screen()->availableSize() * 0.94;
    const int tableWidth = table_->wholeWidth() + 30;
    const bool hasCurves = !comparison_.floatCurves.front().empty();
    const bool areBeside = hasCurves && tableWidth + leastCurvesWidth <= room.width();
    auto* halves = new QSplitter(areBeside ? Qt::Horizontal : Qt::Vertical);
    halves->addWidget(table_);
    halves->addWidget(makeCurves());
    halves->widget(1)->setHidden(!hasCurves);
    auto* column = new QVBoxLayout(this);
    column->addWidget(halves, 1);
    column->addWidget(hintLabel(toQString(table().note)));
    column->addWidget(makeButtons());
    resize(QSize(tableWidth + (areBeside ? usualCurvesWidth : 0), areBeside ? 720 : 900).boundedTo(room));
    halves->setSizes(areBeside ? QList{tableWidth, width() - tableWidth} : QList{6000, 4000});
    drawCurves();
}

const TextTable& CompareDialog::table() const {
    return table_->table();
}

std::string CompareDialog::csv() const {
    return comparisonCsv(results_->table, rows_, comparison_);
}

QWidget* CompareDialog::makeCurves() {
    const std::vector<RocCurve>& classes = comparison_.floatCurves.front();
    for (const RocCurve& curve : classes) {
        signal_->addItem(toQString(curve.name));
    }
    // The hardest class shows the most.
    signal_->setCurrentIndex(static_cast<int>(std::ranges::min_element(classes, {}, &RocCurve::auc) - classes.begin()));
    connect(signal_, &QComboBox::currentIndexChanged, this, &CompareDialog::drawCurves);
    auto* curves = new QWidget;
    auto* column = new QVBoxLayout(curves);
    column->setContentsMargins(0, 0, 0, 0);
    auto* choice = new QFormLayout;
    choice->addRow(tr("&Signal class"), signal_);
    column->addLayout(choice);
    column->addWidget(roc_, 1);
    return curves;
}

QWidget* CompareDialog::makeButtons() {
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    for (QAction* copy : table_->actions()) {
        connect(buttons->addButton(copy->text(), QDialogButtonBox::ActionRole), &QPushButton::clicked, copy,
                &QAction::trigger);
    }
    QPushButton* save = buttons->addButton(tr("Save &table…"), QDialogButtonBox::ActionRole);
    save->setObjectName("saveComparison");
    connect(save, &QPushButton::clicked, this, &CompareDialog::saveRequested);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    return buttons;
}

void CompareDialog::drawCurves() {
    const int chosen = signal_->currentIndex();
    if (chosen < 0) {
        return;
    }
    const ResultTable& results = results_->table;
    const std::vector<std::string> titles = titlesOf(results, rows_);
    std::vector<RocCurve> curves;
    std::vector<RocCurve> references;
    std::set<ModelNumber> models;
    for (std::size_t design = 0; design < rows_.size(); ++design) {
        curves.push_back(comparison_.curves[design].at(chosen));
        curves.back().name = titles[design];
        if (models.insert(results.row(rows_[design]).model).second) {
            references.push_back(comparison_.floatCurves[design].at(chosen));
            references.back().name =
                results.find("model") == nullptr ? "Float" : "Float, " + results.column("model").textAt(rows_[design]);
        }
    }
    PlotData plot = rocPlot(references, curves);
    plot.title = tr("ROC and AUC of class %1").arg(signal_->currentText());
    for (int i = 0; i < sizeOf(references); ++i) {
        plot.series[i].name = toQString(fmt::format("{}: {:.4f}", references[i].name, references[i].auc));
        plot.series[i].color = i == 0 ? theme::floatColour() : theme::text();
    }
    roc_->setPlot(std::move(plot));
}

} // namespace lutra
