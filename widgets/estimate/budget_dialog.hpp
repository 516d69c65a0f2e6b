#pragma once

#include "core/hardware/estimate/budget.hpp"

#include <QDialog>

class QLabel;
class QLineEdit;

namespace lutra {

/// Edits a budget, and shows what each limit comes to on the target.
class BudgetDialog : public QDialog {
    Q_OBJECT

public:
    BudgetDialog(const Budget& budget, Target target, QWidget* parent = nullptr);

    /// The limits that are valid; the dialog can be accepted only when all are.
    const Budget& budget() const { return budget_; }

private:
    void setLimit(Figure figure, const std::optional<Limit>& limit);
    void readFields();

    Budget budget_;
    Target target_;
    PerFigure<QLineEdit*> fields_;
    PerFigure<QLabel*> meanings_;
    QLabel* problem_ = nullptr;
    QPushButton* ok_ = nullptr;
};

} // namespace lutra
