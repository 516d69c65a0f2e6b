#pragma once

#include <QStyledItemDelegate>

class QHeaderView;

namespace lutra {

/// The order of people: numbers within the texts count by their value, so fc2 comes before fc10 and 9% before 10%.
bool readsBefore(const QString& first, const QString& second);

/// For a view that sorts: its rows keep their own order until a heading is clicked.
void sortOnRequest(QHeaderView& header);

/// A tree's cells have no room between them.
class RoomyCells : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override;

protected:
    void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override;
};

} // namespace lutra
