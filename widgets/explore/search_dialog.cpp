#include "widgets/explore/search_dialog.hpp"

#include "core/project/config/hls4ml_differences.hpp"
#include "core/workbench/exploring.hpp"
#include "widgets/estimate/budget_fields.hpp"
#include "widgets/explore/limit_list.hpp"
#include "widgets/theme/labels.hpp"

#include <QCheckBox>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLabel>
#include <QPushButton>
#include <QSpinBox>

#include <utility>

namespace lutra {
namespace {

enum Kind { OneDesign, WholeFront };

std::vector<std::string> checkedNames(const QList<QCheckBox*>& boxes) {
    std::vector<std::string> names;
    for (const QCheckBox* box : boxes) {
        if (box->isChecked()) {
            names.push_back(box->objectName().toStdString());
        }
    }
    return names;
}

} // namespace

SearchDialog::SearchDialog(std::vector<const Metric*> metrics, MetricValues floatScores, QWidget* parent)
    : QDialog(parent), kind_(new QComboBox),
      limits_(new LimitList(std::move(metrics), std::move(floatScores), usualLoss)), budget_(new BudgetFields),
      kept_(hintLabel()), problem_(plainLabel()) {
    setWindowTitle(tr("Search"));
    problem_->setObjectName("problem");
    problem_->setWordWrap(true);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    start_ = buttons->addButton(tr("&Search"), QDialogButtonBox::AcceptRole);
    start_->setObjectName("startSearch");
    auto* form = new QFormLayout;
    addGoalRows(*form);
    addMethodRows(*form);
    auto* column = new QVBoxLayout(this);
    column->addWidget(hintLabel(tr("Lutra varies folds, the softmax, and each layer's types, tables and strategy. It "
                                   "confirms what it finds on rows that it did not search on.")));
    column->addLayout(form);
    column->addStretch();
    column->addWidget(problem_);
    column->addWidget(buttons);
    start_->setDefault(true);

    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(kind_, &QComboBox::currentIndexChanged, this, &SearchDialog::check);
    connect(limits_, &LimitList::changed, this, &SearchDialog::check);
    connect(budget_, &BudgetFields::changed, this, &SearchDialog::check);
}

void SearchDialog::addGoalRows(QFormLayout& form) {
    kind_->setObjectName("kind");
    kind_->addItems({tr("the cheapest design"), tr("the whole Pareto front")});
    form.addRow(tr("&Find"), kind_);

    form.addRow(tr("Lose at most"), limits_);

    auto* objectiveRow = new QHBoxLayout;
    for (const std::string& objective : searchObjectives()) {
        const std::optional<Figure> figure = findFigure(objective);
        objectives_.append(
            addSwitch(*objectiveRow, toQString(objective), figure ? toQString(labelOf(*figure)) : tr("Area")));
    }
    objectives_.front()->setToolTip(tr("The share of the part's LUTs plus that of its DSPs"));
    objectives_.front()->setChecked(true);
    form.addRow(tr("Minimise"), objectiveRow);

    budget_->setToolTip(tr("It becomes the project's budget. A resource without a limit must fit the part."));
    form.addRow(tr("Within"), budget_);
}

void SearchDialog::addMethodRows(QFormLayout& form) {
    auto* matchRow = new QHBoxLayout;
    match_ = addSwitch(*matchRow, knobs::match, tr("Only designs that &hls4ml reproduces bit for bit"));
    form.addRow(QString(), matchRow);

    kept_->setObjectName("kept");
    form.addRow(QString(), kept_);

    auto* effortRow = new QHBoxLayout;
    const auto addCount = [&](const char* name, int usual) {
        auto* box = new QSpinBox;
        box->setObjectName(name);
        box->setRange(0, 999999);
        box->setValue(usual);
        effortRow->addWidget(box);
        return box;
    };
    effort_ = addCount("effort", SearchGoal().effort);
    effort_->setSuffix(tr(" designs"));
    effort_->setSingleStep(500);
    seed_ = addCount("seed", SearchGoal().seed);
    seed_->setPrefix(tr("seed "));
    seed_->setToolTip(tr("Decides which rows are held out"));
    effortRow->addStretch();
    form.addRow(tr("Refine for up to"), effortRow);
}

QCheckBox* SearchDialog::addSwitch(QLayout& row, const QString& name, const QString& text) {
    auto* box = new QCheckBox(text);
    box->setObjectName(name);
    connect(box, &QCheckBox::clicked, this, &SearchDialog::check);
    row.addWidget(box);
    return box;
}

void SearchDialog::setUsualGoal(const SearchGoal& usual) {
    const SearchGoal before = std::exchange(usual_, usual);
    if (before.limits != usual.limits) {
        limits_->setLimits(usual.limits);
    }
    if (before.budget != usual.budget) {
        budget_->setBudget(usual.budget);
    }
    if (isHeldToHls4ml(before.base) != isHeldToHls4ml(usual.base)) {
        match_->setChecked(isHeldToHls4ml(usual.base));
    }
    budget_->setTarget(targetOf(usual.base));
    check();
}

SearchGoal SearchDialog::goal() const {
    SearchGoal goal = usual_;
    goal.limits = limits_->limits();
    goal.objectives = checkedNames(objectives_);
    goal.budget = budget_->budget();
    if (match_->isChecked() != isHeldToHls4ml(goal.base)) {
        goal.base.set(Scope::model(), knobs::match, match_->isChecked() ? "hls4ml" : "none");
    }
    goal.wholeFront = kind_->currentIndex() == WholeFront;
    goal.seed = seed_->value();
    goal.effort = effort_->value();
    checkGoal(goal);
    return goal;
}

void SearchDialog::check() {
    problem_->clear();
    try {
        const SearchGoal wanted = goal();
        QString kept = wanted.holdsInterval()
                           ? tr("The II stays as it is, unless the design does not fit. A limit on the II frees it.")
                           : tr("The reuse factors are varied too.");
        for (const std::string& notice : lockNotices(wanted.base)) {
            kept += '\n' + tr("Note: %1.").arg(toQString(notice));
        }
        kept_->setText(kept);
    } catch (const Error& error) {
        problem_->setText(tr("Cannot start: %1").arg(toQString(error.what())));
    }
    start_->setEnabled(problem_->text().isEmpty());
}

} // namespace lutra
