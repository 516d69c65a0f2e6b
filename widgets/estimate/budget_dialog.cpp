#include "widgets/estimate/budget_dialog.hpp"

#include "widgets/estimate/budget_fields.hpp"
#include "widgets/theme/labels.hpp"

#include <QBoxLayout>
#include <QDialogButtonBox>
#include <QLabel>
#include <QPushButton>

namespace lutra {
namespace {

/// The shares of a chip within which designs usually meet timing, as AMD's FINN assumes them.
constexpr std::string_view usualBudget = "lut=70%,ff=50%,dsp=80%,bram18=80%";

} // namespace

BudgetDialog::BudgetDialog(const Budget& budget, Target target, QWidget* parent)
    : QDialog(parent), fields_(new BudgetFields) {
    setWindowTitle(tr("Budget"));
    auto* column = new QVBoxLayout(this);
    column->addWidget(hintLabel(tr("The most that the network may take. An empty field sets no limit.")));
    column->addWidget(fields_);
    fields_->setTarget(std::move(target));
    fields_->setBudget(budget);
    connect(fields_, &BudgetFields::changed, this, &BudgetDialog::readFields);

    problem_ = plainLabel();
    problem_->setObjectName("problem");
    problem_->setWordWrap(true);
    column->addWidget(problem_);

    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    ok_ = buttons->button(QDialogButtonBox::Ok);
    QPushButton* usual = buttons->addButton(tr("&Usual Shares"), QDialogButtonBox::ResetRole);
    usual->setObjectName("usual");
    usual->setToolTip(tr("The shares of a chip within which designs usually meet timing"));
    connect(usual, &QPushButton::clicked, this, [this] {
        for (const Figure figure : resourceFigures) {
            fields_->setLimit(figure, parseBudget(usualBudget)[figure]);
        }
    });
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    column->addWidget(buttons);
    readFields();
}

void BudgetDialog::readFields() {
    problem_->clear();
    try {
        budget_ = fields_->budget();
    } catch (const Error& error) {
        problem_->setText(toQString(error.what()));
    }
    ok_->setEnabled(problem_->text().isEmpty());
}

} // namespace lutra
