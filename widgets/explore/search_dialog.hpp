#pragma once

#include "core/explore/search/search.hpp"

#include <QDialog>

class QCheckBox;
class QComboBox;
class QFormLayout;
class QLabel;
class QSpinBox;

namespace lutra {

class BudgetFields;
class LimitList;

/// Asks for the goal of a search. It keeps its fields between one opening and the next.
class SearchDialog : public QDialog {
    Q_OBJECT

public:
    /// `metrics` are those that the data allows. `floatScores` may lack any of them.
    SearchDialog(std::vector<const Metric*> metrics, MetricValues floatScores, QWidget* parent = nullptr);

    /// The goal that the fields amend. The limits and the budget are replaced only if that goal's have changed.
    void setUsualGoal(const SearchGoal& usual);
    /// Throws an Error that says what is wrong; the dialog can be accepted only while it does not.
    SearchGoal goal() const;

private:
    void addGoalRows(QFormLayout& form);
    void addMethodRows(QFormLayout& form);
    QCheckBox* addSwitch(QLayout& row, const QString& name, const QString& text);
    void check();

    SearchGoal usual_;

    QComboBox* kind_;
    LimitList* limits_;
    BudgetFields* budget_;
    /// Each is named as the objective that it stands for.
    QList<QCheckBox*> objectives_;
    QCheckBox* match_ = nullptr;
    QLabel* kept_;
    QSpinBox* effort_ = nullptr;
    QSpinBox* seed_ = nullptr;
    QLabel* problem_;
    QPushButton* start_ = nullptr;
};

} // namespace lutra
