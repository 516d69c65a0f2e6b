#pragma once

#include "core/hardware/export/export_options.hpp"

#include <QDialog>

#include <functional>

class QCheckBox;
class QLineEdit;

namespace lutra {

class ExportOptionsDialog : public QDialog {
    Q_OBJECT

public:
    /// Gives the top that a name leads to, or throws the Error that says why it is refused.
    using TopNamer = std::function<std::string(const std::string& name)>;

    ExportOptionsDialog(const ExportOptions& options, TopNamer topOf, QWidget* parent = nullptr);

    ExportOptions options() const;

private:
    QLineEdit* name_;
    QCheckBox* cmsWrapper_;
};

} // namespace lutra
