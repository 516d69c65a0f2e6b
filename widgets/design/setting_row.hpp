#pragma once

#include "core/workbench/settings/setting_edits.hpp"
#include "widgets/design/setting_words.hpp"

#include <QWidget>

class QComboBox;
class QLabel;
class QLineEdit;
class QToolButton;

namespace lutra {

class TypeFields;
class TypeList;

/// The editor of one knob, built from its declaration: the value in effect, its source, its lock and a reset button.
class SettingRow : public QWidget {
    Q_OBJECT

public:
    explicit SettingRow(std::string knob, QWidget* parent = nullptr);

    /// What is being typed stays, unless the subject changes.
    void setSummary(const SettingSummary& summary, const Subject& subject);
    /// Offers a type for each channel, if there are several.
    void setChannels(int channels);
    /// The one layer's list of types, or null.
    const ElementTypes* listedTypes() const;
    /// Null unless the knob is a type.
    TypeFields* fields() const { return fields_; }
    /// Whether a type's fields are shown.
    void setExpanded(bool expanded);
    bool isExpanded() const;

signals:
    void edited(const lutra::KnobEdit& edit);
    void expansionEdited(bool expanded);

protected:
    void keyPressEvent(QKeyEvent* event) override;
    void changeEvent(QEvent* event) override;

private:
    QWidget* makeEditor();
    QLayout* makeTypeLines(QWidget* editor);
    void makeListEditors();
    QLayout* makePlainLine(QWidget* editor);
    void readText();
    void dropTyping();
    void showValue();
    void showList();
    void showChoices();
    void showOrigin();
    void showLock();
    void showMessages();

    std::string knob_;
    SettingSummary summary_;
    Subject subject_;
    std::vector<SettingChoice> choices_;
    /// Why the typed text was refused.
    QLabel* refusal_;

    QLabel* origin_;
    QToolButton* padlock_;
    QToolButton* reset_;
    QLabel* caveat_;
    QToolButton* applyToAll_;
    /// One of these two is the editor.
    QLineEdit* text_ = nullptr;
    QComboBox* list_ = nullptr;
    QToolButton* expander_ = nullptr;
    QToolButton* automatic_ = nullptr;
    QToolButton* each_ = nullptr;
    TypeFields* fields_ = nullptr;
    TypeList* typeList_ = nullptr;
    int channels_ = 0;
};

} // namespace lutra
