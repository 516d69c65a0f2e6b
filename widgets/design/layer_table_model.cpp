#include "widgets/design/layer_table_model.hpp"

#include "core/base/utility.hpp"
#include "widgets/design/setting_words.hpp"
#include "widgets/theme/icons.hpp"
#include "widgets/theme/labels.hpp"
#include "widgets/theme/theme.hpp"

#include <QFont>

#include <algorithm>

namespace lutra {
namespace {

/// Hardware first, then what most layers have, then the rest part by part; within each, as declared.
std::vector<std::string> columnsOf(const SettingSheet& sheet) {
    std::vector<std::string> knobs = sheet.knobsOf(Subject::of(sheet.layersOf({})));
    std::erase_if(knobs, actsThroughOthers);
    const auto rank = [](const std::string& id) {
        const Knob& knob = knobOf(id);
        const bool isCommon = id == knobs::weight || id == knobs::bias || id == knobs::accum || id == knobs::result ||
                              id == "activation.result";
        return std::tuple(knob.affects != Knob::Affects::Hardware, !isCommon,
                          id.substr(0, id.size() - knob.name.size()), &knob);
    };
    std::sort(knobs.begin(), knobs.end(), [&](const auto& a, const auto& b) { return rank(a) < rank(b); });
    return knobs;
}

} // namespace

void LayerTableModel::setSheet(std::shared_ptr<const SettingSheet> sheet) {
    std::vector<std::string> knobs = sheet ? columnsOf(*sheet) : std::vector<std::string>();
    if (sheet && sheet_ && &sheet->model() == &sheet_->model() && knobs == knobs_) {
        sheet_ = std::move(sheet);
        if (!knobs_.empty()) {
            emit dataChanged(index(0, FirstKnob), index(rowCount() - 1, columnCount() - 1));
        }
        return;
    }
    beginResetModel();
    sheet_ = std::move(sheet);
    knobs_ = std::move(knobs);
    endResetModel();
}

int LayerTableModel::columnOf(const std::string& knob) const {
    const auto found = std::find(knobs_.begin(), knobs_.end(), knob);
    return found == knobs_.end() ? Name : FirstKnob + static_cast<int>(found - knobs_.begin());
}

int LayerTableModel::rowCount(const QModelIndex& parent) const {
    return sheet_ && !parent.isValid() ? sizeOf(sheet_->model().layers) : 0;
}

int LayerTableModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : FirstKnob + sizeOf(knobs_);
}

const LayerSetting* LayerTableModel::settingAt(const QModelIndex& index) const {
    return index.column() >= FirstKnob ? sheet_->find(index.row(), knobAt(index.column())) : nullptr;
}

QVariant LayerTableModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) {
        return {};
    }
    if (const LayerSetting* setting = settingAt(index)) {
        return settingData(*setting, role);
    }
    if (index.column() >= FirstKnob || (role != Qt::DisplayRole && role != Qt::ToolTipRole)) {
        return {};
    }
    const Layer& layer = sheet_->model().layers[index.row()];
    const QString text = toQString(index.column() == Name   ? layer.name
                                   : index.column() == Kind ? layer.kind
                                                            : toString(layer.outputShapes.front()));
    return role == Qt::DisplayRole ? text : plainToolTip(text);
}

QVariant LayerTableModel::settingData(const LayerSetting& setting, int role) const {
    switch (role) {
    case Qt::DisplayRole:
        return setting.dormant ? tr("no cast") : shortText(setting.value);
    case Qt::DecorationRole:
        return setting.lock ? QVariant(icon("locked")) : QVariant();
    case Qt::ForegroundRole:
        return setting.origin == Origin::Default || setting.outdated ? QVariant(theme::mutedText()) : QVariant();
    case Qt::FontRole: {
        QFont font;
        font.setBold(setting.origin == Origin::Layer);
        font.setItalic(setting.automatic);
        font.setStrikeOut(setting.mode == SettingMode::Unused);
        return font;
    }
    case Qt::ToolTipRole: {
        const Subject subject = Subject::of({setting.layer});
        const SettingSummary summary = sheet_->summarise(subject, setting.knob);
        QStringList lines{valueText(summary), originHelp(summary, subject),
                          setting.lock ? lockHelp(summary, subject) : QString(), caveatText(summary, subject)};
        lines.removeAll(QString());
        return plainToolTip(lines.join('\n'));
    }
    default:
        return {};
    }
}

QVariant LayerTableModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || section < 0 || section >= columnCount()) {
        return {};
    }
    if (role == Qt::DisplayRole) {
        return section < FirstKnob ? QStringList{tr("Layer"), tr("Kind"), tr("Output")}.at(section)
                                   : toQString(knobLabel(knobAt(section)));
    }
    return role == Qt::ToolTipRole && section >= FirstKnob ? plainToolTip(knobHelp(knobAt(section))) : QVariant();
}

Qt::ItemFlags LayerTableModel::flags(const QModelIndex& index) const {
    return QAbstractTableModel::flags(index).setFlag(Qt::ItemIsEditable, settingAt(index) != nullptr);
}

} // namespace lutra
