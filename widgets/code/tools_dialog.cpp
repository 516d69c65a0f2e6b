#include "widgets/code/tools_dialog.hpp"

#include "widgets/theme/labels.hpp"

#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>

namespace lutra {

ToolsDialog::ToolsDialog(const ToolPaths& paths, Picker pickApTypes, Picker pickVitis, QWidget* parent)
    : QDialog(parent) {
    setWindowTitle(tr("Tools"));
    auto* form = new QFormLayout;
    apTypes_ = addPath(*form, tr("&Headers"),
                       tr("The folder of ap_fixed.h, for Verify: the include folder of Vitis, or "
                          "templates/vivado/ap_types in the package that \"pip install hls4ml\" gets."),
                       std::move(pickApTypes));
    apTypes_->setObjectName("apTypesPath");
    apTypes_->setText(paths.apTypes);
    vitis_ = addPath(*form, tr("&Vitis HLS"),
                     tr("The program vitis-run or vitis_hls, 2022.2 or later, for Synthesise."), std::move(pickVitis));
    vitis_->setObjectName("vitisPath");
    vitis_->setText(paths.vitis);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    auto* layout = new QVBoxLayout(this);
    layout->addLayout(form);
    layout->addStretch();
    layout->addWidget(buttons);
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    resize(660, 220);
}

ToolPaths ToolsDialog::paths() const {
    return {apTypes_->text().trimmed(), vitis_->text().trimmed()};
}

QLineEdit* ToolsDialog::addPath(QFormLayout& form, const QString& label, const QString& hint, Picker pick) {
    auto* edit = new QLineEdit;
    edit->setPlaceholderText(tr("Look for it automatically"));
    edit->setClearButtonEnabled(true);
    auto* browse = new QPushButton(tr("Browse…"));
    browse->setAutoDefault(false);
    connect(browse, &QPushButton::clicked, this, [edit, pick = std::move(pick)] {
        if (const QString path = pick(); !path.isEmpty()) {
            edit->setText(path);
        }
    });
    auto* row = new QHBoxLayout;
    row->addWidget(edit, 1);
    row->addWidget(browse);
    auto* caption = new QLabel(label);
    caption->setBuddy(edit);
    form.addRow(caption, row);
    form.addRow(QString(), hintLabel(hint));
    return edit;
}

} // namespace lutra
