#pragma once

#include <QDialog>

#include <functional>

class QFormLayout;
class QLineEdit;

namespace lutra {

/// Where AMD's tools are. An empty path means that Lutra looks for itself.
struct ToolPaths {
    QString apTypes;
    QString vitis;
};

class ToolsDialog : public QDialog {
    Q_OBJECT

public:
    /// Asks for a path, and gives nothing if the user cancels.
    using Picker = std::function<QString()>;

    ToolsDialog(const ToolPaths& paths, Picker pickApTypes, Picker pickVitis, QWidget* parent = nullptr);

    ToolPaths paths() const;

private:
    QLineEdit* addPath(QFormLayout& form, const QString& label, const QString& hint, Picker pick);

    QLineEdit* apTypes_;
    QLineEdit* vitis_;
};

} // namespace lutra
