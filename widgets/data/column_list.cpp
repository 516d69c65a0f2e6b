#include "widgets/data/column_list.hpp"

#include "core/base/utility.hpp"
#include "widgets/theme/labels.hpp"

#include <QBoxLayout>
#include <QLineEdit>
#include <QScopedValueRollback>
#include <QTreeWidget>

#include <algorithm>

namespace lutra {

ColumnList::ColumnList(QWidget* parent) : QWidget(parent), filter_(new QLineEdit), list_(new QTreeWidget) {
    filter_->setObjectName("columnFilter");
    filter_->setPlaceholderText(tr("Find a column"));
    filter_->setAccessibleName(filter_->placeholderText());
    filter_->setClearButtonEnabled(true);
    list_->setObjectName("columns");
    list_->setAccessibleName(tr("Columns in the file"));
    list_->setHeaderLabels({tr("Column"), tr("Type"), tr("First values")});
    list_->setRootIsDecorated(false);
    list_->setUniformRowHeights(true);
    list_->setSelectionMode(QAbstractItemView::ExtendedSelection);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(filter_);
    layout->addWidget(list_, 1);
    connect(filter_, &QLineEdit::textChanged, this, &ColumnList::applyFilter);
    connect(list_, &QTreeWidget::itemSelectionChanged, this, &ColumnList::pick);
}

void ColumnList::setPreview(const Preview& preview) {
    const QScopedValueRollback filling(filling_, true);
    // Filling again would lose the scroll position, and the anchor from which Shift extends a selection.
    if (preview.listed != columns_ || preview.headings != names_) {
        names_ = preview.headings;
        columns_ = preview.listed;
        fill();
    }
    chosen_ = preview.chosenColumns;
    for (int column = 0; column < list_->topLevelItemCount(); ++column) {
        list_->topLevelItem(column)->setSelected(std::ranges::count(chosen_, column) > 0);
    }
}

void ColumnList::fill() {
    list_->clear();
    for (int column = 0; column < sizeOf(columns_); ++column) {
        new QTreeWidgetItem(
            list_, {toQString(names_[column]), toQString(columns_[column].type), toQString(columns_[column].values)});
    }
    list_->resizeColumnToContents(0);
    list_->resizeColumnToContents(1);
    applyFilter();
}

void ColumnList::applyFilter() {
    for (int column = 0; column < list_->topLevelItemCount(); ++column) {
        QTreeWidgetItem* item = list_->topLevelItem(column);
        item->setHidden(!item->text(0).contains(filter_->text().trimmed(), Qt::CaseInsensitive));
    }
}

void ColumnList::pick() {
    if (filling_) {
        return;
    }
    std::erase_if(chosen_, [&](int column) { return !list_->topLevelItem(column)->isSelected(); });
    for (int column = 0; column < list_->topLevelItemCount(); ++column) {
        const QTreeWidgetItem* item = list_->topLevelItem(column);
        if (item->isSelected() && !item->isHidden() && std::ranges::count(chosen_, column) == 0) {
            chosen_.push_back(column);
        }
    }
    emit columnsPicked(chosen_);
}

} // namespace lutra
