#include "widgets/design/type_list.hpp"

#include "core/workbench/settings/type_lists.hpp"
#include "widgets/design/setting_words.hpp"
#include "widgets/theme/labels.hpp"
#include "widgets/theme/theme.hpp"

#include <QHeaderView>
#include <QKeyEvent>

#include <algorithm>

namespace lutra {

void TypeListModel::setTypes(const ElementTypes& types) {
    if (types_ && types_->size() == types.size()) {
        types_ = types;
        emit dataChanged(index(0, 0), index(types.size() - 1, Columns - 1));
        return;
    }
    beginResetModel();
    types_ = types;
    endResetModel();
}

int TypeListModel::rowCount(const QModelIndex& parent) const {
    return types_ && !parent.isValid() ? types_->size() : 0;
}

int TypeListModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : Columns;
}

QVariant TypeListModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) {
        return {};
    }
    const FixedType& type = (*types_)[index.row()];
    const bool hasBits = type != noBits;
    const QString holds = hasBits ? rangeText(type) : tr("always 0");
    switch (role) {
    case Qt::DisplayRole:
        return index.column() == Holds ? holds : hasBits ? shortText(type) : toQString(elementTypeText(type));
    case Qt::EditRole:
        return toQString(elementTypeText(type));
    case Qt::ToolTipRole:
        return plainToolTip(toQString(elementTypeText(type)) + ": " + holds);
    case Qt::ForegroundRole:
        return hasBits && index.column() == Type ? theme::text() : theme::mutedText();
    default:
        return {};
    }
}

QVariant TypeListModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (role != Qt::DisplayRole) {
        return {};
    }
    return orientation == Qt::Vertical ? QString::number(section) : section == Type ? tr("Type") : tr("Holds");
}

Qt::ItemFlags TypeListModel::flags(const QModelIndex& index) const {
    return QAbstractTableModel::flags(index).setFlag(Qt::ItemIsEditable, index.isValid());
}

bool TypeListModel::setData(const QModelIndex& index, const QVariant& value, int /*role*/) {
    emit typed(index.row(), value.toString());
    return true;
}

TypeList::TypeList(const QString& label, QWidget* parent) : QTableView(parent), model_(new TypeListModel(this)) {
    setObjectName("list");
    setAccessibleName(tr("%1, a type for each").arg(label));
    setModel(model_);
    setSelectionBehavior(SelectRows);
    setEditTriggers(DoubleClicked | EditKeyPressed | AnyKeyPressed);
    setTabKeyNavigation(false);
    setWordWrap(false);
    setCornerButtonEnabled(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
    horizontalHeader()->setHighlightSections(false);
    verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 6);
    connect(model_, &TypeListModel::typed, this, &TypeList::setRows);
}

void TypeList::setTypes(const ElementTypes& types) {
    constexpr int mostRowsShown = 8;
    if (types_ != types) {
        types_ = types;
        model_->setTypes(types);
        setFixedHeight(std::min(types.size(), mostRowsShown) * verticalHeader()->defaultSectionSize() +
                       horizontalHeader()->sizeHint().height() + 2 * frameWidth());
    }
}

void TypeList::keyPressEvent(QKeyEvent* event) {
    const bool isIdle = state() != EditingState && currentIndex().isValid();
    if (isIdle && event->matches(QKeySequence::Delete)) {
        setRows(currentIndex().row(), toQString(elementTypeText(noBits)));
    } else if (isIdle && (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)) {
        edit(currentIndex());
    } else {
        QTableView::keyPressEvent(event);
    }
}

/// Enter goes on to the next row, so that one type after the other can be typed.
void TypeList::closeEditor(QWidget* editor, QAbstractItemDelegate::EndEditHint hint) {
    QTableView::closeEditor(editor, hint);
    const QModelIndex next = currentIndex().siblingAtRow(currentIndex().row() + 1);
    if (hint == QAbstractItemDelegate::SubmitModelCache && next.isValid() &&
        selectionModel()->selectedRows().size() <= 1) {
        setCurrentIndex(next);
    }
}

void TypeList::setRows(int row, const QString& text) {
    EntriesEdit change{{row}};
    for (const QModelIndex& selected : selectionModel()->selectedRows()) {
        if (selected.row() != row && selectionModel()->isRowSelected(row)) {
            change.entries.push_back(selected.row());
        }
    }
    try {
        change.type = parseElementType(text.toStdString());
        if (withEntries(*types_, change.entries, change.type) == Setting(*types_)) {
            return;
        }
    } catch (const Error& error) {
        emit refused(toQString(error.what()));
        return;
    }
    emit edited(change);
}

} // namespace lutra
