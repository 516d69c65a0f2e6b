#include "widgets/explore/compress_dialog.hpp"

#include "core/base/text.hpp"
#include "core/workbench/exploring.hpp"
#include "widgets/theme/labels.hpp"

#include <QComboBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QSpinBox>

#include <utility>

namespace lutra {

CompressDialog::CompressDialog(const std::vector<const Metric*>& metrics, MetricValues floatScores, QWidget* parent)
    : QDialog(parent), floatScores_(std::move(floatScores)), kind_(new QComboBox), budget_(new QLineEdit),
      effort_(new QDoubleSpinBox), seed_(new QSpinBox), minutes_(new QSpinBox), locks_(hintLabel()),
      problem_(plainLabel()) {
    setWindowTitle(tr("Compress"));
    setMinimumWidth(560);
    kind_->setObjectName("kind");
    kind_->addItems({tr("the smallest design"), tr("designs over a range of losses")});
    problem_->setObjectName("problem");
    problem_->setWordWrap(true);
    auto* form = new QFormLayout;
    form->addRow(tr("&Find"), kind_);
    limits_ = {addLimitRow(*form, tr("Lose at most"), "first", metrics),
               addLimitRow(*form, tr("and at most"), "second", metrics)};
    limits_[1].metric->setCurrentIndex(metrics.size() > 1 ? 1 : 0);
    addMethodRows(*form);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    start_ = buttons->addButton(tr("&Compress"), QDialogButtonBox::AcceptRole);
    start_->setObjectName("startCompression");
    auto* column = new QVBoxLayout(this);
    column->addWidget(hintLabel(tr("Lutra retrains a copy of the weights on half of your rows, so that it can prune "
                                   "most of them, and confirms the loss on the other half. Labels are not needed, and "
                                   "your model stays as it is.")));
    column->addLayout(form);
    column->addWidget(locks_);
    column->addWidget(problem_);
    column->addWidget(buttons);
    start_->setDefault(true);

    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(kind_, &QComboBox::currentIndexChanged, this, &CompressDialog::check);
    connect(limits_[0].metric, &QComboBox::currentIndexChanged, this, &CompressDialog::suggestLoss);
    connect(budget_, &QLineEdit::textChanged, this, &CompressDialog::check);
    suggestLoss();
}

CompressDialog::LimitFields CompressDialog::addLimitRow(QFormLayout& form, const QString& label, const QString& name,
                                                        const std::vector<const Metric*>& metrics) {
    const LimitFields fields{new QLineEdit, new QComboBox};
    fields.loss->setObjectName(name + "Loss");
    fields.loss->setAccessibleName(tr("Largest loss"));
    fields.loss->setPlaceholderText(tr("any"));
    fields.loss->setMaximumWidth(100);
    fields.metric->setObjectName(name + "Metric");
    fields.metric->setAccessibleName(tr("Metric"));
    for (const Metric* metric : metrics) {
        fields.metric->addItem(toQString(metric->label), toQString(metric->id));
        fields.metric->setItemData(fields.metric->count() - 1, plainToolTip(toQString(metric->help)), Qt::ToolTipRole);
    }
    auto* row = new QHBoxLayout;
    row->addWidget(fields.loss);
    row->addWidget(plainLabel(tr("of")));
    row->addWidget(fields.metric, 1);
    form.addRow(label, row);
    connect(fields.loss, &QLineEdit::textChanged, this, &CompressDialog::check);
    return fields;
}

void CompressDialog::addMethodRows(QFormLayout& form) {
    budget_->setObjectName("budget");
    budget_->setPlaceholderText(tr("the size of the part; or such as latency=50ns,lut=2k"));
    form.addRow(tr("&Within"), budget_);

    effort_->setObjectName("effort");
    effort_->setRange(0.01, 100);
    effort_->setValue(usual_.effort);
    effort_->setSuffix(tr(" × the usual work"));
    seed_->setObjectName("seed");
    seed_->setRange(0, 999999);
    seed_->setValue(usual_.seed);
    seed_->setPrefix(tr("seed "));
    minutes_->setObjectName("timeLimit");
    minutes_->setRange(0, 99999);
    minutes_->setPrefix(tr("stop after "));
    minutes_->setSuffix(tr(" min"));
    minutes_->setSpecialValueText(tr("no time limit"));
    auto* row = new QHBoxLayout;
    row->addWidget(effort_);
    row->addWidget(seed_);
    row->addWidget(minutes_);
    form.addRow(tr("Train with"), row);
}

void CompressDialog::setUsualGoal(const CompressionGoal& usual) {
    if (std::exchange(usual_, usual).budget != usual.budget) {
        budget_->setText(toQString(toString(usual.budget)));
    }
    const Notices locked = lockNotices(usual.base);
    locks_->setText(locked.empty() ? QString() : tr("Note: %1.").arg(toQString(join(locked, "; "))));
    locks_->setVisible(!locked.empty());
    check();
}

CompressionGoal CompressDialog::goal() const {
    CompressionGoal goal = usual_;
    for (const LimitFields& fields : limits_) {
        const std::string text = fields.loss->text().trimmed().toStdString();
        if (!text.empty() && !parseReal(text)) {
            fail("the loss '{}' is not a number such as 0.005", text);
        }
        if (!text.empty() || goal.limits.empty()) {
            goal.limits.push_back({fields.metric->currentData().toString().toStdString(), parseReal(text)});
        }
    }
    goal.wholeFront = kind_->currentIndex() == 1;
    goal.budget = parseBudget(budget_->text().toStdString());
    goal.effort = effort_->value();
    goal.seed = seed_->value();
    if (minutes_->value() > 0) {
        goal.timeLimit = std::chrono::minutes(minutes_->value());
    }
    checkGoal(goal);
    return goal;
}

void CompressDialog::suggestLoss() {
    const Metric& metric = metricOf(limits_[0].metric->currentData().toString().toStdString());
    const double loss = usualCompressionLoss(metric, findValue(floatScores_, metric.id).value_or(0));
    limits_[0].loss->setText(QString::number(loss, 'g', 2));
}

void CompressDialog::check() {
    problem_->clear();
    try {
        goal();
    } catch (const Error& error) {
        problem_->setText(tr("Cannot start: %1").arg(toQString(error.what())));
    }
    start_->setEnabled(problem_->text().isEmpty());
}

} // namespace lutra
