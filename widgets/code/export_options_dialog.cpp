#include "widgets/code/export_options_dialog.hpp"

#include "core/base/error.hpp"
#include "widgets/theme/labels.hpp"

#include <QCheckBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>

namespace lutra {

ExportOptionsDialog::ExportOptionsDialog(const ExportOptions& options, TopNamer topOf, QWidget* parent)
    : QDialog(parent), name_(new QLineEdit(toQString(options.name))),
      cmsWrapper_(new QCheckBox(tr("Also write the wrapper for &CMS's loader"))) {
    setWindowTitle(tr("Export Options"));
    name_->setObjectName("exportName");
    name_->setPlaceholderText(tr("The model's name"));
    cmsWrapper_->setObjectName("cmsWrapper");
    cmsWrapper_->setChecked(options.hasCmsWrapper);
    QLabel* outcome = hintLabel({});
    outcome->setObjectName("exportNameOutcome");
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);

    auto* form = new QFormLayout;
    form->addRow(tr("&Name"), name_);
    form->addRow(QString(), outcome);
    form->addRow(QString(), cmsWrapper_);
    form->addRow(QString(),
                 hintLabel(tr("It goes around the library that \"make lib\" builds. It has not run in CMSSW.")));
    auto* layout = new QVBoxLayout(this);
    layout->addLayout(form);
    layout->addStretch();
    layout->addWidget(buttons);

    const auto check = [this, outcome, ok = buttons->button(QDialogButtonBox::Ok), topOf = std::move(topOf)] {
        try {
            outcome->setText(tr("The top is %1. The namespace, the modules and the library have the same stem.")
                                 .arg(toQString(topOf(this->options().name))));
            ok->setEnabled(true);
        } catch (const Error& error) {
            outcome->setText(tr("This will not do: %1.").arg(toQString(error.what())));
            ok->setEnabled(false);
        }
    };
    check();
    connect(name_, &QLineEdit::textChanged, this, check);
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    resize(520, 200);
}

ExportOptions ExportOptionsDialog::options() const {
    return {.name = name_->text().trimmed().toStdString(), .hasCmsWrapper = cmsWrapper_->isChecked()};
}

} // namespace lutra
