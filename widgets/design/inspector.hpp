#pragma once

#include "core/workbench/settings/setting_edits.hpp"
#include "widgets/design/type_decorator.hpp"

#include <QWidget>

class QComboBox;
class QLabel;
class QScrollArea;
class QVBoxLayout;

namespace lutra {

class SettingRow;
class WidthMaps;
struct Estimate;
struct LayerWidths;

/// Every setting of the selected layers, of a kind of layer or of the whole model, with their estimate.
class Inspector : public QWidget {
    Q_OBJECT

public:
    explicit Inspector(QWidget* parent = nullptr);

    /// Null empties it. The sheet of another model also clears the selection.
    void setSheet(std::shared_ptr<const SettingSheet> sheet);
    /// No layers stand for the whole model.
    void setSelection(const std::vector<LayerId>& layers);
    void setEstimate(std::shared_ptr<const Estimate> estimate, bool isCurrent);
    /// They are shown while their layer alone is edited.
    void setWidths(std::shared_ptr<const LayerWidths> widths);
    void setTypeDecorator(TypeDecorator decorator);
    const Subject& subject() const { return subject_; }

    /// Tall enough for all its rows.
    QSize sizeHint() const override;

signals:
    void edited(const lutra::DesignEdit& edit);

private:
    void listSubjects();
    void setSubject(const Subject& subject);
    void showHeading();
    void showEstimate();
    void showWidths();
    void showRows();
    void arrangeRows(const std::vector<std::string>& knobs);
    SettingRow* makeRow(const std::string& knob);
    void expandAndDecorate(const std::string& knob, SettingRow& row);
    void edit(const std::string& knob, const KnobEdit& edit);

    std::shared_ptr<const SettingSheet> sheet_;
    std::shared_ptr<const Estimate> estimate_;
    bool isEstimateCurrent_ = false;
    std::shared_ptr<const LayerWidths> widths_;
    TypeDecorator decorator_;
    std::vector<LayerId> selection_;
    /// What the user can choose to edit, given the selection.
    std::vector<Subject> subjects_;
    Subject subject_;

    std::vector<std::string> knobs_;
    std::map<std::string, SettingRow*> rows_;
    /// The layer for which a row's decoration was made.
    std::map<std::string, LayerId> decorated_;
    /// By whether the subject is the model, and by knob.
    std::map<std::pair<bool, std::string>, bool> expanded_;

    QLabel* title_;
    QLabel* subtitle_;
    QLabel* parameters_;
    QComboBox* subjectList_;
    QLabel* figures_;
    QScrollArea* scroller_;
    QVBoxLayout* column_;
    WidthMaps* maps_;
    std::vector<QLabel*> sectionTitles_;
};

} // namespace lutra
