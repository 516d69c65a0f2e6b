#pragma once

#include "core/workbench/settings/setting_edits.hpp"

#include <QWidget>

class QLabel;
class QLineEdit;
class QSortFilterProxyModel;
class QTableView;

namespace lutra {

class LayerTableModel;

/// The settings of all layers at a glance. An edit of one cell applies to every selected row.
class LayerTable : public QWidget {
    Q_OBJECT

public:
    explicit LayerTable(QWidget* parent = nullptr);

    void setSheet(std::shared_ptr<const SettingSheet> sheet);
    void setSelection(const std::vector<LayerId>& layers);

signals:
    void edited(const lutra::DesignEdit& edit);
    void selectionEdited(const std::vector<lutra::LayerId>& layers);

private:
    class CellEditors;
    class View;

    std::vector<LayerId> selectedLayers() const;
    /// The selected rows if the cell is in one of them, and else its own.
    Subject subjectAt(const QModelIndex& cell) const;
    void edit(const QModelIndex& cell, const KnobEdit& edit);
    void showSelection();
    void showRefusal(const QString& refusal);
    void fitColumns();

    LayerTableModel* model_;
    QSortFilterProxyModel* filtered_;
    QLineEdit* filter_;
    QLabel* hint_;
    QTableView* view_;
    std::vector<LayerId> selection_;
    /// While it is set, the view's selection is not the user's doing.
    bool isUpdating_ = false;
};

} // namespace lutra
