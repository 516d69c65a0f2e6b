#include "widgets/diagnose/layer_rows.hpp"

#include "widgets/theme/tables.hpp"

#include <QAction>
#include <QClipboard>
#include <QGuiApplication>
#include <QHeaderView>
#include <QScrollBar>

#include <algorithm>

namespace lutra {
namespace {

constexpr int layerRole = Qt::UserRole;
constexpr int sortRole = Qt::UserRole + 1;

class SortedItem : public QTreeWidgetItem {
public:
    bool operator<(const QTreeWidgetItem& other) const override {
        const int column = treeWidget()->sortColumn();
        const QVariant mine = data(column, sortRole);
        const QVariant theirs = other.data(column, sortRole);
        if (mine.isValid() != theirs.isValid()) {
            return theirs.isValid();
        }
        return mine.isValid() ? mine.toDouble() < theirs.toDouble() : readsBefore(text(column), other.text(column));
    }
};

/// A spreadsheet would run a name that begins like a formula.
QString cellText(const QTreeWidgetItem& item, int column) {
    const QString text = item.text(column).simplified();
    const bool isNumber = column > 0 && item.data(column, sortRole).isValid();
    return !isNumber && !text.isEmpty() && QStringLiteral("=+-@\"").contains(text.front()) ? '\'' + text : text;
}

} // namespace

LayerRows::LayerRows(const QList<Column>& columns, QWidget* parent) : QTreeWidget(parent) {
    setColumnCount(static_cast<int>(columns.size()));
    for (int i = 0; i < columns.size(); ++i) {
        headerItem()->setText(i, columns[i].title);
        headerItem()->setToolTip(i, columns[i].help);
    }
    setItemDelegate(new RoomyCells(this));
    setRootIsDecorated(false);
    setUniformRowHeights(true);
    setAlternatingRowColors(true);
    setSortingEnabled(true);
    sortByColumn(0, Qt::AscendingOrder);
    // The indicator takes room in every heading, so it appears only once the user sorts.
    header()->setSortIndicatorShown(false);
    connect(header(), &QHeaderView::sectionClicked, this, [this] { header()->setSortIndicatorShown(true); });
    header()->setStretchLastSection(false);
    header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    const auto choose = [this](const QTreeWidgetItem* item) { emit layerChosen(item->data(0, layerRole).toInt()); };
    connect(this, &QTreeWidget::itemClicked, this, choose);
    connect(this, &QTreeWidget::itemActivated, this, choose);
    connect(this, &QTreeWidget::itemChanged, this, [this](const QTreeWidgetItem* item) {
        emit rowChecked(item->data(0, sortRole).toInt(), item->checkState(columnCount() - 1) == Qt::Checked);
    });
    auto* copy = new QAction(tr("Copy table"), this);
    copy->setShortcut(QKeySequence::Copy);
    copy->setShortcutContext(Qt::WidgetShortcut);
    connect(copy, &QAction::triggered, this, [this] { QGuiApplication::clipboard()->setText(toText()); });
    addAction(copy);
    setContextMenuPolicy(Qt::ActionsContextMenu);
}

void LayerRows::setRows(const QList<Row>& rows) {
    QList<QTreeWidgetItem*> items;
    for (const Row& row : rows) {
        auto* item = new SortedItem;
        item->setData(0, layerRole, row.layer);
        item->setData(0, sortRole, static_cast<double>(items.size()));
        if (row.checked) {
            item->setCheckState(columnCount() - 1, *row.checked ? Qt::Checked : Qt::Unchecked);
        }
        for (int i = 0; i < row.cells.size(); ++i) {
            const Cell& cell = row.cells[i];
            item->setText(i, cell.text);
            if (cell.number) {
                item->setData(i, sortRole, *cell.number);
                item->setData(i, Qt::TextAlignmentRole, static_cast<int>(Qt::AlignRight | Qt::AlignVCenter));
                headerItem()->setData(i, Qt::TextAlignmentRole, item->data(i, Qt::TextAlignmentRole));
            }
            if (cell.color.isValid()) {
                item->setForeground(i, cell.color);
            }
        }
        items.append(item);
    }
    const int current = indexOfTopLevelItem(currentItem());
    const int scrolled = verticalScrollBar()->value();
    clear();
    addTopLevelItems(items);
    setCurrentItem(topLevelItem(current), 0, QItemSelectionModel::NoUpdate);
    doItemsLayout();
    verticalScrollBar()->setValue(scrolled);
    showSelectedLayers();
}

void LayerRows::setSelectedLayers(const std::vector<int>& layers) {
    selectedLayers_ = layers;
    showSelectedLayers();
}

void LayerRows::showSelectedLayers() {
    QItemSelection rows;
    for (int row = 0; row < topLevelItemCount(); ++row) {
        if (const QModelIndex index = model()->index(row, 0);
            std::ranges::count(selectedLayers_, index.data(layerRole).toInt()) > 0) {
            rows.select(index, index);
        }
    }
    selectionModel()->select(rows, QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
}

QString LayerRows::toText() const {
    QString text;
    for (int row = -1; row < topLevelItemCount(); ++row) {
        for (int column = 0; column < columnCount(); ++column) {
            text += cellText(row < 0 ? *headerItem() : *topLevelItem(row), column);
            text += column + 1 < columnCount() ? '\t' : '\n';
        }
    }
    return text;
}

} // namespace lutra
