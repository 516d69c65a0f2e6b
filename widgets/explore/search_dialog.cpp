#include "widgets/explore/search_dialog.hpp"

#include "core/base/text.hpp"
#include "core/workbench/exploring.hpp"
#include "widgets/theme/labels.hpp"

#include <QCheckBox>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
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

SearchDialog::SearchDialog(const std::vector<const Metric*>& metrics, const Metric& headline, MetricValues floatScores,
                           QWidget* parent)
    : QDialog(parent), floatScores_(std::move(floatScores)), kind_(new QComboBox), metric_(new QComboBox),
      loss_(new QLineEdit), lossMeaning_(hintLabel()), budget_(new QLineEdit), kept_(hintLabel()),
      problem_(plainLabel()) {
    setWindowTitle(tr("Search"));
    setMinimumWidth(620);
    for (const Metric* metric : metrics) {
        metric_->addItem(toQString(metric->label), toQString(metric->id));
    }
    metric_->setCurrentIndex(metric_->findData(toQString(headline.id)));
    problem_->setObjectName("problem");
    problem_->setWordWrap(true);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    start_ = buttons->addButton(tr("&Search"), QDialogButtonBox::AcceptRole);
    start_->setObjectName("startSearch");
    auto* form = new QFormLayout;
    addGoalRows(*form);
    addMethodRows(*form);
    auto* column = new QVBoxLayout(this);
    column->addWidget(hintLabel(tr("Lutra varies each layer's widths, integer bits, rounding, tables and strategy, "
                                   "and confirms what it finds on rows that it did not search on.")));
    column->addLayout(form);
    column->addWidget(problem_);
    column->addWidget(buttons);
    start_->setDefault(true);

    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(kind_, &QComboBox::currentIndexChanged, this, &SearchDialog::check);
    connect(metric_, &QComboBox::currentIndexChanged, this, &SearchDialog::suggestLoss);
    connect(loss_, &QLineEdit::textChanged, this, &SearchDialog::check);
    connect(budget_, &QLineEdit::textChanged, this, &SearchDialog::check);
    suggestLoss();
}

void SearchDialog::addGoalRows(QFormLayout& form) {
    kind_->setObjectName("kind");
    kind_->addItems({tr("the cheapest design"), tr("the whole Pareto front")});
    form.addRow(tr("&Find"), kind_);

    metric_->setObjectName("metric");
    metric_->setAccessibleName(tr("Metric"));
    loss_->setObjectName("maxLoss");
    loss_->setAccessibleName(tr("Largest loss"));
    loss_->setPlaceholderText(tr("any"));
    loss_->setMaximumWidth(100);
    auto* lossRow = new QHBoxLayout;
    lossRow->addWidget(loss_);
    lossRow->addWidget(plainLabel(tr("of")));
    lossRow->addWidget(metric_);
    lossRow->addWidget(lossMeaning_, 1);
    form.addRow(tr("Lose at most"), lossRow);

    auto* objectiveRow = new QHBoxLayout;
    for (const std::string& objective : searchObjectives()) {
        const std::optional<Figure> figure = findFigure(objective);
        objectives_.append(
            addSwitch(*objectiveRow, toQString(objective), figure ? toQString(labelOf(*figure)) : tr("Area")));
    }
    objectives_.front()->setToolTip(tr("The share of the part's LUTs plus that of its DSPs"));
    objectives_.front()->setChecked(true);
    form.addRow(tr("Minimise"), objectiveRow);

    budget_->setObjectName("budget");
    budget_->setPlaceholderText(tr("the size of the part; or such as latency=100ns,ii=1,lut=30%"));
    form.addRow(tr("&Within"), budget_);
}

void SearchDialog::addMethodRows(QFormLayout& form) {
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
    if (std::exchange(usual_, usual).budget != usual.budget) {
        budget_->setText(toQString(toString(usual.budget)));
    }
    check();
}

SearchGoal SearchDialog::goal() const {
    SearchGoal goal = usual_;
    goal.metric = chosenMetric().id;
    goal.maxLoss = parseReal(loss_->text().toStdString());
    goal.objectives = checkedNames(objectives_);
    goal.budget = parseBudget(budget_->text().toStdString());
    goal.wholeFront = kind_->currentIndex() == WholeFront;
    goal.seed = seed_->value();
    goal.effort = effort_->value();
    if (!goal.maxLoss && !loss_->text().trimmed().isEmpty()) {
        fail("the loss '{}' is not a number such as 0.002", loss_->text().toStdString());
    }
    checkGoal(goal);
    return goal;
}

const Metric& SearchDialog::chosenMetric() const {
    return metricOf(metric_->currentData().toString().toStdString());
}

void SearchDialog::suggestLoss() {
    const double loss = usualLoss(chosenMetric(), findValue(floatScores_, chosenMetric().id).value_or(0));
    metric_->setToolTip(plainToolTip(toQString(chosenMetric().help)));
    loss_->setText(QString::number(loss, 'g', 2));
    check();
}

void SearchDialog::check() {
    lossMeaning_->clear();
    problem_->clear();
    try {
        const SearchGoal wanted = goal();
        QString kept = wanted.holdsInterval()
                           ? tr("The II stays as it is, unless the design does not fit. A limit such as ii=8 frees it.")
                           : tr("The reuse factors are varied too.");
        for (const std::string& notice : lockNotices(wanted.base)) {
            kept += '\n' + tr("Note: %1.").arg(toQString(notice));
        }
        kept_->setText(kept);
        const std::optional<double> loss = wanted.maxLoss;
        if (const std::optional<double> score = findValue(floatScores_, chosenMetric().id); score && loss) {
            const bool higher = chosenMetric().higherIsBetter;
            lossMeaning_->setText((higher ? tr("at least %1; float has %2") : tr("at most %1; float has %2"))
                                      .arg(higher ? *score - *loss : *score + *loss, 0, 'g', 4)
                                      .arg(*score, 0, 'g', 4));
        }
    } catch (const Error& error) {
        problem_->setText(tr("Cannot start: %1").arg(toQString(error.what())));
    }
    start_->setEnabled(problem_->text().isEmpty());
}

} // namespace lutra
