#include "widgets/code/reports_panel.hpp"

#include "widgets/theme/icons.hpp"
#include "widgets/theme/labels.hpp"
#include "widgets/theme/tables.hpp"

#include <QBoxLayout>
#include <QHeaderView>
#include <QLabel>
#include <QPushButton>
#include <QTreeWidget>

#include <algorithm>

namespace lutra {
namespace {

enum Column { NameColumn, StageColumn, DesignColumn, FirstFigureColumn };

/// Of a report's item, in the column of its design: its index in the list.
constexpr int reportRole = Qt::UserRole;

class ReportItem : public QTreeWidgetItem {
public:
    using QTreeWidgetItem::QTreeWidgetItem;

    bool operator<(const QTreeWidgetItem& other) const override {
        return readsBefore(text(treeWidget()->sortColumn()), other.text(treeWidget()->sortColumn()));
    }
};

void putFigures(QTreeWidgetItem& item, const ReportedFigures& reported, const Figures* estimated) {
    int column = FirstFigureColumn;
    for (const Figure figure : allFigures) {
        QString text = reported[figure] ? QString::number(*reported[figure]) : QStringLiteral("–");
        if (reported[figure] && estimated != nullptr) {
            text += QStringLiteral(" (%1)").arg((*estimated)[figure]);
        }
        item.setText(column, text);
        item.setTextAlignment(column++, Qt::AlignRight | Qt::AlignVCenter);
    }
}

QTreeWidgetItem* makeItem(const ListedReport& report) {
    const Comparison& total = report.total;
    const QString stage = toQString(labelOf(total.stage));
    auto* item = new ReportItem(QStringList{
        toQString(total.label), report.corrects ? stage : ReportsPanel::tr("%1; corrects nothing").arg(stage)});
    putFigures(*item, total.reported, &total.estimated);
    for (const ComparedLayer& layer : report.layers) {
        auto* child = new ReportItem(item, QStringList{toQString(layer.name)});
        child->setData(NameColumn, Qt::UserRole, layer.layer);
        // Layers are estimated for the HLS report only.
        putFigures(*child, layer.reported, total.stage == ReportStage::Hls ? &layer.estimated : nullptr);
    }
    return item;
}

} // namespace

ReportsPanel::ReportsPanel(QWidget* parent)
    : QWidget(parent), hint_(hintLabel()), adopt_(new QPushButton(tr("Use its design"))),
      remove_(new QPushButton(tr("Remove…"))), tree_(new QTreeWidget) {
    QStringList headings{tr("Report"), tr("Stage"), tr("Design")};
    for (const Figure figure : allFigures) {
        tree_->headerItem()->setTextAlignment(static_cast<int>(headings.size()), Qt::AlignRight | Qt::AlignVCenter);
        headings.append(toQString(labelOf(figure)));
    }
    tree_->setAccessibleName(tr("Reports"));
    tree_->setHeaderLabels(headings);
    tree_->setItemDelegate(new RoomyCells(tree_));
    tree_->setUniformRowHeights(true);
    tree_->setAlternatingRowColors(true);
    tree_->setMinimumHeight(1);
    tree_->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    tree_->header()->setStretchLastSection(false);
    sortOnRequest(*tree_->header());
    tree_->setSortingEnabled(true);
    adopt_->setObjectName("adoptReportDesign");
    remove_->setObjectName("removeReport");
    auto* importButton = new QPushButton(icon("import"), tr("Import…"));
    auto* row = new QHBoxLayout;
    row->addWidget(hint_, 1);
    for (QPushButton* button : {adopt_, remove_, importButton}) {
        row->addWidget(button, 0, Qt::AlignTop);
    }
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(6, 6, 6, 6);
    layout->addLayout(row);
    layout->addWidget(tree_, 1);

    connect(importButton, &QPushButton::clicked, this, &ReportsPanel::importRequested);
    // Both pass a copy, since the list may be replaced while they are served.
    connect(adopt_, &QPushButton::clicked, this, [this] { emit designRequested(Design(chosenReport()->design)); });
    connect(remove_, &QPushButton::clicked, this, [this] { emit removalRequested(ListedReport(*chosenReport())); });
    connect(tree_, &QTreeWidget::currentItemChanged, this, [this](const QTreeWidgetItem* item) {
        showDesigns();
        if (item != nullptr && item->parent() != nullptr) {
            emit layerChosen(item->data(NameColumn, Qt::UserRole).toInt());
        }
    });
    setReports({});
}

void ReportsPanel::setReports(std::vector<ListedReport> reports) {
    const QSignalBlocker blocker(tree_);
    tree_->clear();
    reports_ = std::move(reports);
    std::reverse(reports_.begin(), reports_.end());
    for (const ListedReport& report : reports_) {
        QTreeWidgetItem* item = makeItem(report);
        item->setData(DesignColumn, reportRole, tree_->topLevelItemCount());
        tree_->addTopLevelItem(item);
    }
    if (!reports_.empty()) {
        tree_->setCurrentItem(tree_->topLevelItem(0));
        tree_->topLevelItem(0)->setExpanded(true);
    }
    hint_->setText(reports_.empty()
                       ? tr("Import or drop a report of C synthesis, co-simulation, Vivado's utilisation or Yosys.")
                       : tr("As reported, with the uncorrected estimate in brackets."));
    setWindowTitle(reports_.empty() ? tr("Reports") : tr("Reports (%1)").arg(reports_.size()));
    showDesigns();
}

void ReportsPanel::setCurrentDesign(const Design& design) {
    design_ = design;
    showDesigns();
}

const ListedReport* ReportsPanel::chosenReport() const {
    QTreeWidgetItem* item = tree_->currentItem();
    if (item == nullptr) {
        return nullptr;
    }
    return &reports_[(item->parent() != nullptr ? item->parent() : item)->data(DesignColumn, reportRole).toInt()];
}

void ReportsPanel::showDesigns() {
    // A new text may move its item, so they are gathered first.
    for (QTreeWidgetItem* item : tree_->findItems({}, Qt::MatchContains)) {
        const bool isCurrent = reports_[item->data(DesignColumn, reportRole).toInt()].design == design_;
        item->setText(DesignColumn, isCurrent ? tr("current") : tr("other"));
    }
    const ListedReport* chosen = chosenReport();
    adopt_->setEnabled(chosen != nullptr && chosen->design != design_);
    remove_->setEnabled(chosen != nullptr);
}

} // namespace lutra
