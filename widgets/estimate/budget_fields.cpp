#include "widgets/estimate/budget_fields.hpp"

#include "widgets/theme/labels.hpp"

#include <QGridLayout>
#include <QLabel>
#include <QLineEdit>

namespace lutra {
namespace {

bool isInCycles(Figure figure) {
    return figure == Figure::Latency || figure == Figure::Ii;
}

} // namespace

BudgetFields::BudgetFields(QWidget* parent) : QWidget(parent) {
    constexpr int cellsOfAField = 3;
    const int letter = fontMetrics().averageCharWidth();
    auto* grid = new QGridLayout(this);
    grid->setContentsMargins({});
    for (const Figure figure : allFigures) {
        const int row = static_cast<int>(figure) / 2;
        const int column = static_cast<int>(figure) % 2 * cellsOfAField;
        QLineEdit* field = fields_[figure] = new QLineEdit;
        field->setObjectName(toQString(nameOf(figure)));
        field->setPlaceholderText(isInCycles(figure) ? tr("cycles, or 75 ns") : tr("a count, or 30%"));
        field->setFixedWidth(19 * letter);
        QLabel* label = plainLabel(toQString(labelOf(figure)));
        label->setBuddy(field);
        meanings_[figure] = hintLabel();
        meanings_[figure]->setMinimumWidth(18 * letter);
        grid->addWidget(label, row, column);
        grid->addWidget(field, row, column + 1);
        grid->addWidget(meanings_[figure], row, column + 2);
        connect(field, &QLineEdit::textChanged, this, [this, figure] {
            meanings_[figure]->setText(meaningOf(figure));
            emit changed();
        });
    }
}

void BudgetFields::setTarget(Target target) {
    target_ = std::move(target);
    for (const Figure figure : allFigures) {
        meanings_[figure]->setText(meaningOf(figure));
    }
}

void BudgetFields::setLimit(Figure figure, const std::optional<Limit>& limit) {
    fields_[figure]->setText(limit ? toQString(toString(*limit)) : QString());
}

void BudgetFields::setBudget(const Budget& budget) {
    for (const Figure figure : allFigures) {
        setLimit(figure, budget[figure]);
    }
}

Budget BudgetFields::budget() const {
    Budget budget;
    for (const Figure figure : allFigures) {
        budget[figure] = limitOf(figure);
    }
    return budget;
}

std::optional<Limit> BudgetFields::limitOf(Figure figure) const {
    const QString text = fields_[figure]->text().trimmed();
    return text.isEmpty() ? std::nullopt : std::optional(parseLimit(figure, text.toStdString()));
}

QString BudgetFields::meaningOf(Figure figure) const {
    Budget budget;
    try {
        budget[figure] = limitOf(figure);
    } catch (const Error&) {
        // The dialog says what is wrong, where there is room for it.
        return {};
    }
    if (const std::optional<std::int64_t> allowance = allowanceOf(budget, figure, target_)) {
        return isInCycles(figure) ? tr("%1 cycles of %2 ns").arg(*allowance).arg(target_.clockNs)
                                  : QString::number(*allowance);
    }
    return budget[figure] ? tr("the part's size is not known") : QString();
}

} // namespace lutra
