#pragma once

#include "core/workbench/settings/setting_sheet.hpp"

#include <QAbstractTableModel>

namespace lutra {

/// One row a layer: its name, kind and shape, and then a column for each knob that any layer has.
class LayerTableModel : public QAbstractTableModel {
    Q_OBJECT

public:
    enum Column { Name, Kind, Output, FirstKnob };

    using QAbstractTableModel::QAbstractTableModel;

    /// Null empties it. The model is reset only if its rows or columns change.
    void setSheet(std::shared_ptr<const SettingSheet> sheet);
    const std::shared_ptr<const SettingSheet>& sheet() const { return sheet_; }
    /// Of a column from FirstKnob on.
    const std::string& knobAt(int column) const { return knobs_.at(column - FirstKnob); }

    /// Name if no layer has the knob.
    int columnOf(const std::string& knob) const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    Qt::ItemFlags flags(const QModelIndex& index) const override;

private:
    const LayerSetting* settingAt(const QModelIndex& index) const;
    QVariant settingData(const LayerSetting& setting, int role) const;

    std::shared_ptr<const SettingSheet> sheet_;
    std::vector<std::string> knobs_;
};

} // namespace lutra
