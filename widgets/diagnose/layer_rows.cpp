#include "widgets/diagnose/layer_rows.hpp"

#include <QHeaderView>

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
        return mine.isValid() ? mine.toDouble() < theirs.toDouble() : text(column) < other.text(column);
    }
};

} // namespace

LayerRows::LayerRows(const QList<Column>& columns, QWidget* parent) : QTreeWidget(parent) {
    setColumnCount(static_cast<int>(columns.size()));
    for (int i = 0; i < columns.size(); ++i) {
        headerItem()->setText(i, columns[i].title);
        headerItem()->setToolTip(i, columns[i].help);
    }
    setRootIsDecorated(false);
    setUniformRowHeights(true);
    setAlternatingRowColors(true);
    setSortingEnabled(true);
    sortByColumn(0, Qt::AscendingOrder);
    header()->setStretchLastSection(false);
    header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    const auto choose = [this](const QTreeWidgetItem* item) { emit layerChosen(item->data(0, layerRole).toInt()); };
    connect(this, &QTreeWidget::itemClicked, this, choose);
    connect(this, &QTreeWidget::itemActivated, this, choose);
}

void LayerRows::setRows(const QList<Row>& rows) {
    QList<QTreeWidgetItem*> items;
    for (const Row& row : rows) {
        auto* item = new SortedItem;
        item->setData(0, layerRole, row.layer);
        item->setData(0, sortRole, static_cast<double>(items.size()));
        for (int i = 0; i < row.cells.size(); ++i) {
            const Cell& cell = row.cells[i];
            item->setText(i, cell.text);
            if (cell.number) {
                item->setData(i, sortRole, *cell.number);
                item->setData(i, Qt::TextAlignmentRole, static_cast<int>(Qt::AlignRight | Qt::AlignVCenter));
            }
            if (cell.color.isValid()) {
                item->setForeground(i, cell.color);
            }
        }
        items.append(item);
    }
    clear();
    addTopLevelItems(items);
}

} // namespace lutra
