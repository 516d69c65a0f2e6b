#include "widgets/data/preview_view.hpp"

#include "core/base/utility.hpp"
#include "widgets/data/column_list.hpp"
#include "widgets/theme/labels.hpp"

#include <QBoxLayout>
#include <QHeaderView>
#include <QLabel>
#include <QListWidget>
#include <QScopedValueRollback>
#include <QTableWidget>

#include <algorithm>

namespace lutra {
namespace {

QStringList toQStrings(const std::vector<std::string>& texts) {
    QStringList list;
    for (const std::string& text : texts) {
        list.append(toQString(text));
    }
    return list;
}

} // namespace

PreviewView::PreviewView(QWidget* parent)
    : QWidget(parent), caption_(hintLabel()), arrays_(new QListWidget), table_(new QTableWidget),
      columns_(new ColumnList) {
    caption_->setObjectName("caption");
    arrays_->setAccessibleName(tr("Arrays in the file"));
    table_->setAccessibleName(tr("Preview"));
    table_->setEditTriggers(QAbstractItemView::NoEditTriggers);
    table_->setSelectionBehavior(QAbstractItemView::SelectColumns);
    table_->setTabKeyNavigation(false);
    table_->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 6);

    auto* views = new QHBoxLayout;
    views->addWidget(arrays_, 1);
    views->addWidget(table_, 3);
    views->addWidget(columns_, 3);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(caption_);
    layout->addLayout(views, 1);

    connect(arrays_, &QListWidget::itemSelectionChanged, this, [this] {
        if (!filling_ && !arrays_->selectedItems().isEmpty()) {
            emit selectorPicked(preview_.arrays[arrays_->row(arrays_->selectedItems().front())].name);
        }
    });
    connect(table_, &QTableWidget::itemSelectionChanged, this, &PreviewView::pickColumns);
    connect(columns_, &ColumnList::columnsPicked, this,
            [this](const std::vector<int>& columns) { emit selectorPicked(preview_.selectorFor(columns)); });
}

void PreviewView::setPreview(const QString& role, Preview preview) {
    const QScopedValueRollback filling(filling_, true);
    // Filling again would lose the scroll position, and the anchor from which Shift extends a selection.
    const bool sameCells = preview.cells == preview_.cells && preview.headings == preview_.headings &&
                           preview.rowHeadings == preview_.rowHeadings;
    preview_ = std::move(preview);
    fillArrays();
    const bool isListed = !preview_.listed.empty();
    table_->setVisible(!isListed);
    columns_->setVisible(isListed);
    if (isListed) {
        columns_->setPreview(preview_);
    } else {
        if (!sameCells) {
            fillTable();
        }
        selectChosenColumns();
    }
    const QString advice = isListed         ? tr("Select columns in the model's order, with Ctrl and Shift.")
                           : preview_.array ? tr("Select columns to take only those.")
                                            : tr("Pick one.");
    caption_->setText(tr("%1: %2. %3").arg(role, toQString(preview_.caption), advice));
}

void PreviewView::setMessage(const QString& message) {
    setPreview({}, {});
    caption_->setText(message);
}

void PreviewView::fillArrays() {
    arrays_->clear();
    for (const StoredArray& array : preview_.arrays) {
        arrays_->addItem(toQString(array.name + "  " + extentsText(array.shape)));
        if (array.name == preview_.array) {
            arrays_->setCurrentRow(arrays_->count() - 1);
        }
    }
    arrays_->setVisible(!preview_.arrays.empty());
}

void PreviewView::fillTable() {
    table_->clear();
    table_->setRowCount(sizeOf(preview_.cells));
    table_->setColumnCount(sizeOf(preview_.headings));
    table_->setHorizontalHeaderLabels(toQStrings(preview_.headings));
    table_->setVerticalHeaderLabels(toQStrings(preview_.rowHeadings));
    for (int row = 0; row < table_->rowCount(); ++row) {
        for (int column = 0; column < table_->columnCount(); ++column) {
            auto* item = new QTableWidgetItem(toQString(preview_.cells[row][column]));
            item->setTextAlignment(Qt::AlignRight | Qt::AlignVCenter);
            table_->setItem(row, column, item);
        }
    }
}

void PreviewView::selectChosenColumns() {
    const QAbstractItemModel& model = *table_->model();
    QItemSelection selection;
    for (const int column : preview_.chosenColumns) {
        selection.select(model.index(0, column), model.index(table_->rowCount() - 1, column));
    }
    table_->selectionModel()->select(selection, QItemSelectionModel::ClearAndSelect);
}

void PreviewView::pickColumns() {
    if (filling_) {
        return;
    }
    std::vector<int> columns;
    for (const QModelIndex& index : table_->selectionModel()->selectedColumns()) {
        columns.push_back(index.column());
    }
    std::ranges::sort(columns);
    emit selectorPicked(preview_.selectorFor(columns));
}

} // namespace lutra
