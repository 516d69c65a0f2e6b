#pragma once

#include "core/hardware/estimate/budget.hpp"

#include <QDialog>

class QLabel;

namespace lutra {

class BudgetFields;

/// Edits a budget, and shows what each limit comes to on the target.
class BudgetDialog : public QDialog {
    Q_OBJECT

public:
    BudgetDialog(const Budget& budget, Target target, QWidget* parent = nullptr);

    /// As it last made sense; the dialog can be accepted only while it does.
    const Budget& budget() const { return budget_; }

private:
    void readFields();

    Budget budget_;
    BudgetFields* fields_;
    QLabel* problem_ = nullptr;
    QPushButton* ok_ = nullptr;
};

} // namespace lutra
