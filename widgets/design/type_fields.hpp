#pragma once

#include "core/workbench/settings/setting_edits.hpp"

#include <QWidget>

class QComboBox;
class QLabel;
class QVBoxLayout;

namespace lutra {

/// A type taken apart: sign, width, integer bits, rounding and overflow, with its range and step.
class TypeFields : public QWidget {
    Q_OBJECT

public:
    /// `label` names the type to a screen reader.
    explicit TypeFields(const QString& label, QWidget* parent = nullptr);

    /// A field on which the types differ says "mixed". With no type, the fields are the default type's.
    void setTypes(const std::vector<Setting>& values);
    void dropTyping();
    /// Shows the widget, which may be null, in place of the one before, and owns it.
    void setDecoration(QWidget* decoration);

signals:
    void edited(const lutra::FieldEdit& edit);

private:
    class BitsBox;

    BitsBox* makeBits(FieldEdit::Field field, int least, int most);
    QComboBox* makeList(FieldEdit::Field field);

    QComboBox* sign_;
    BitsBox* width_;
    BitsBox* integer_;
    QComboBox* rounding_;
    QComboBox* overflow_;
    QLabel* range_;
    QVBoxLayout* layout_;
    QWidget* decoration_ = nullptr;
};

} // namespace lutra
