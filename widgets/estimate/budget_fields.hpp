#pragma once

#include "core/hardware/estimate/budget.hpp"

#include <QWidget>

class QLabel;
class QLineEdit;

namespace lutra {

/// A field for each limit of a budget, with what it comes to on the target.
class BudgetFields : public QWidget {
    Q_OBJECT

public:
    explicit BudgetFields(QWidget* parent = nullptr);

    void setTarget(Target target);
    void setLimit(Figure figure, const std::optional<Limit>& limit);
    void setBudget(const Budget& budget);
    /// Throws an Error for the first field that makes no sense.
    Budget budget() const;

signals:
    void changed();

private:
    std::optional<Limit> limitOf(Figure figure) const;
    QString meaningOf(Figure figure) const;

    Target target_;
    PerFigure<QLineEdit*> fields_;
    PerFigure<QLabel*> meanings_;
};

} // namespace lutra
