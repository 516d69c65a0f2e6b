#include "widgets/estimate/budget_dialog.hpp"

#include "widgets/theme/labels.hpp"

#include <QDialogButtonBox>
#include <QGridLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>

namespace lutra {
namespace {

/// The shares of a chip within which designs usually meet timing, as AMD's FINN assumes them.
constexpr std::string_view usualBudget = "lut=70%,ff=50%,dsp=80%,bram18=80%";

} // namespace

BudgetDialog::BudgetDialog(const Budget& budget, Target target, QWidget* parent)
    : QDialog(parent), target_(std::move(target)) {
    setWindowTitle(tr("Budget"));
    auto* grid = new QGridLayout(this);
    grid->addWidget(hintLabel(tr("The most that the network may take. An empty field sets no limit.")), 0, 0, 1, 3);
    for (const Figure figure : allFigures) {
        const int row = grid->rowCount();
        QLineEdit* field = fields_[figure] = new QLineEdit;
        field->setObjectName(toQString(nameOf(figure)));
        field->setPlaceholderText(figure == Figure::Latency || figure == Figure::Ii ? tr("cycles, or 100ns")
                                                                                    : tr("a count, or 30%"));
        QLabel* label = plainLabel(toQString(labelOf(figure)));
        label->setBuddy(field);
        meanings_[figure] = hintLabel();
        grid->addWidget(label, row, 0);
        grid->addWidget(field, row, 1);
        grid->addWidget(meanings_[figure], row, 2);
        setLimit(figure, budget[figure]);
        connect(field, &QLineEdit::textChanged, this, &BudgetDialog::readFields);
    }
    grid->setColumnMinimumWidth(2, fontMetrics().averageCharWidth() * 28);

    problem_ = plainLabel();
    problem_->setObjectName("problem");
    problem_->setWordWrap(true);
    grid->addWidget(problem_, grid->rowCount(), 0, 1, 3);

    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    ok_ = buttons->button(QDialogButtonBox::Ok);
    QPushButton* usual = buttons->addButton(tr("&Usual Shares"), QDialogButtonBox::ResetRole);
    usual->setObjectName("usual");
    usual->setToolTip(tr("The shares of a chip within which designs usually meet timing"));
    connect(usual, &QPushButton::clicked, this, [this] {
        for (const Figure figure : resourceFigures) {
            setLimit(figure, parseBudget(usualBudget)[figure]);
        }
    });
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    grid->addWidget(buttons, grid->rowCount(), 0, 1, 3);
    readFields();
}

void BudgetDialog::setLimit(Figure figure, const std::optional<Limit>& limit) {
    fields_[figure]->setText(limit ? toQString(toString(*limit)) : QString());
}

void BudgetDialog::readFields() {
    budget_ = {};
    problem_->clear();
    for (const Figure figure : allFigures) {
        try {
            if (const QString text = fields_[figure]->text().trimmed(); !text.isEmpty()) {
                budget_[figure] = parseLimit(figure, text.toStdString());
            }
        } catch (const Error& error) {
            problem_->setText(toQString(error.what()));
        }
        QString meaning;
        if (const auto allowance = allowanceOf(budget_, figure, target_)) {
            const bool isTime = figure == Figure::Latency || figure == Figure::Ii;
            meaning =
                isTime ? tr("%1 cycles of %2 ns").arg(*allowance).arg(target_.clockNs) : QString::number(*allowance);
        } else if (budget_[figure]) {
            meaning = tr("the part's size is not known");
        }
        meanings_[figure]->setText(meaning);
    }
    ok_->setEnabled(problem_->text().isEmpty());
}

} // namespace lutra
