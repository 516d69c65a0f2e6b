#include "widgets/code/warnings_dialog.hpp"

#include "core/hardware/export/warnings.hpp"
#include "widgets/theme/labels.hpp"
#include "widgets/theme/theme.hpp"

#include <QBoxLayout>
#include <QDialogButtonBox>
#include <QLabel>
#include <QPushButton>
#include <QScrollArea>

namespace lutra {

WarningsDialog::WarningsDialog(const QString& verb, bool editsCopy, QWidget* parent)
    : QDialog(parent), verb_(verb), heading_(headingLabel({}, 1)), list_(new QScrollArea) {
    setWindowTitle(verb);
    resize(780, 360);
    list_->setWidgetResizable(true);
    list_->setBackgroundRole(QPalette::Base);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    proceed_ = buttons->addButton(verb, QDialogButtonBox::AcceptRole);
    proceed_->setObjectName("proceed");
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(heading_);
    layout->addWidget(list_, 1);
    layout->addWidget(hintLabel(tr("A fix changes latency and resources, and never a bit of the outputs.") + ' ' +
                                (editsCopy ? tr("It applies to this export only.") : tr("Undo takes it back."))));
    layout->addWidget(buttons);
    // A button becomes the default only once it is in the dialog.
    proceed_->setDefault(true);
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
}

void WarningsDialog::setWarnings(const std::vector<ExportWarning>& warnings) {
    auto* rows = new QWidget;
    auto* layout = new QVBoxLayout(rows);
    for (const ExportWarning& warning : warnings) {
        layout->addWidget(makeRow(warning));
    }
    layout->addStretch();
    list_->setWidget(rows);
    list_->setEnabled(true);
    heading_->setText(warnings.empty() ? tr("No warnings are left.") : tr("This design may not work as it is."));
    proceed_->setText((warnings.empty() ? tr("%1…") : tr("%1 anyway…")).arg(verb_));
    proceed_->setEnabled(true);
    proceed_->setFocus();
}

void WarningsDialog::setChecking() {
    heading_->setText(tr("Checking the design…"));
    list_->setEnabled(false);
    proceed_->setEnabled(false);
}

QWidget* WarningsDialog::makeRow(const ExportWarning& warning) {
    QLabel* sign = plainLabel(QStringLiteral("⚠"));
    QPalette colours = sign->palette();
    colours.setColor(QPalette::WindowText, theme::warning());
    sign->setPalette(colours);
    sign->setForegroundRole(QPalette::WindowText);
    QLabel* message = plainLabel(toQString(warning.message) + '.');
    message->setObjectName("warning");
    message->setWordWrap(true);
    message->setTextInteractionFlags(Qt::TextSelectableByMouse);
    auto* row = new QWidget;
    auto* layout = new QHBoxLayout(row);
    layout->setContentsMargins(0, 4, 0, 4);
    layout->addWidget(sign);
    layout->addWidget(message, 1);
    if (warning.remedy) {
        auto* button = new QPushButton(toQString(warning.remedy->label));
        button->setObjectName("remedy");
        button->setAutoDefault(false);
        connect(button, &QPushButton::clicked, this, [this, remedy = *warning.remedy] { emit remedyChosen(remedy); });
        layout->addWidget(button);
    }
    return row;
}

} // namespace lutra
