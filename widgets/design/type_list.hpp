#pragma once

#include "core/workbench/settings/setting_edits.hpp"

#include <QAbstractTableModel>
#include <QTableView>

namespace lutra {

/// A list of types, one a row, with the values that each holds. It changes only through setTypes.
class TypeListModel : public QAbstractTableModel {
    Q_OBJECT

public:
    enum Column { Type, Holds, Columns };

    using QAbstractTableModel::QAbstractTableModel;

    void setTypes(const ElementTypes& types);
    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    Qt::ItemFlags flags(const QModelIndex& index) const override;
    bool setData(const QModelIndex& index, const QVariant& value, int role) override;

signals:
    void typed(int row, const QString& text);

private:
    std::optional<ElementTypes> types_;
};

/// Edits a list of types. What is typed goes to every selected row, and Delete takes their bits away.
class TypeList : public QTableView {
    Q_OBJECT

public:
    /// `label` names the list to a screen reader.
    explicit TypeList(const QString& label, QWidget* parent = nullptr);

    void setTypes(const ElementTypes& types);

signals:
    void edited(const lutra::EntriesEdit& edit);
    void refused(const QString& reason);

protected:
    void keyPressEvent(QKeyEvent* event) override;
    void closeEditor(QWidget* editor, QAbstractItemDelegate::EndEditHint hint) override;

private:
    void setRows(int row, const QString& text);

    TypeListModel* model_;
    std::optional<ElementTypes> types_;
};

} // namespace lutra
