#include "widgets/explore/slurm_form.hpp"

#include "core/base/error.hpp"
#include "core/hardware/export/process.hpp"
#include "widgets/theme/labels.hpp"

#include <QCoreApplication>
#include <QDialogButtonBox>
#include <QGridLayout>
#include <QLabel>
#include <QLineEdit>
#include <QProcess>
#include <QPushButton>
#include <QSettings>
#include <QSpinBox>

namespace lutra {
namespace {

/// The one beside this program, or else the one that the nodes find on their PATH.
QString usualProgram() {
    const QString beside = QCoreApplication::applicationDirPath() + "/lutra-cli";
    return findProgram(beside.toStdString()) ? beside : "lutra-cli";
}

std::string textOf(const QLineEdit* field) {
    return field == nullptr ? "" : field->text().trimmed().toStdString();
}

} // namespace

SlurmForm::SlurmForm(Purpose purpose, QWidget* parent) : QWidget(parent), purpose_(purpose) {
    auto* grid = new QGridLayout(this);
    grid->setContentsMargins(0, 0, 0, 0);
    const auto place = [grid](QWidget* field, const char* name, const QString& label) {
        const int slot = grid->count();
        QLabel* caption = plainLabel(label);
        caption->setBuddy(field);
        field->setObjectName(name);
        grid->addWidget(caption, slot / 4, slot % 4);
        grid->addWidget(field, slot / 4, slot % 4 + 1);
    };
    const QSettings stored;
    const auto addText = [&](const char* name, const QString& label, const QString& hint, const char* usual = "") {
        auto* field = new QLineEdit;
        place(field, name, label);
        field->setPlaceholderText(hint);
        field->setText(stored.value(keyOf(*field), usual).toString());
        connect(field, &QLineEdit::textChanged, this, &SlurmForm::edited);
        return field;
    };
    const auto addCount = [&](const char* name, const QString& label, int usual, int most, int least = 1) {
        auto* field = new QSpinBox;
        place(field, name, label);
        field->setRange(least, most);
        field->setValue(stored.value(keyOf(*field), usual).toInt());
        return field;
    };
    const bool isSweep = purpose == Purpose::Sweep;
    const QString unset = tr("the cluster's default");
    partition_ = addText("partition", tr("Partition"), unset);
    options_ = addText("options", tr("More options"), "--account=NAME");
    time_ = addText("time", tr("Time of a task"), unset, isSweep ? "" : synthesisTime);
    memory_ = addText("memory", tr("Memory of a task"), unset, isSweep ? "" : synthesisMemory);
    cpus_ = addCount("cpus", tr("CPUs of a task"), SlurmRequest().cpus, 4096);
    if (isSweep) {
        tasks_ = addCount("tasks", tr("Most tasks"), ClusterSettings().tasks, 100000);
    } else {
        tool_ = addText("tool", tr("Vitis HLS"), tr("on the nodes' PATH"));
    }
    atOnce_ = addCount("atOnce", tr("Tasks at once"), 0, 100000, 0);
    atOnce_->setSpecialValueText(tr("no limit"));
    program_ = addText("program", tr("lutra-cli on the nodes"), usualProgram());
}

ClusterSettings SlurmForm::settings() const {
    ClusterSettings settings{.request = {textOf(partition_), textOf(time_), textOf(memory_), cpus_->value()},
                             .program = textOf(program_).empty() ? usualProgram().toStdString() : textOf(program_),
                             .tool = textOf(tool_)};
    settings.request.atOnce = atOnce_->value();
    settings.tasks = tasks_ != nullptr ? tasks_->value() : settings.tasks;
    for (const QString& option : QProcess::splitCommand(options_->text())) {
        settings.request.options.push_back(option.toStdString());
    }
    checkRequest(settings.request);
    return settings;
}

void SlurmForm::remember() const {
    QSettings stored;
    for (const QLineEdit* field : findChildren<QLineEdit*>(Qt::FindDirectChildrenOnly)) {
        stored.setValue(keyOf(*field), field->text());
    }
    for (const QSpinBox* field : findChildren<QSpinBox*>()) {
        stored.setValue(keyOf(*field), field->value());
    }
}

QString SlurmForm::keyOf(const QWidget& field) const {
    return (purpose_ == Purpose::Sweep ? "slurm/sweep/" : "slurm/synthesis/") + field.objectName();
}

SynthesisDialog::SynthesisDialog(int designs, QWidget* parent)
    : QDialog(parent), form_(new SlurmForm(SlurmForm::Purpose::Synthesis)) {
    setWindowTitle(designs == 1 ? tr("Synthesise one design on Slurm")
                                : tr("Synthesise %1 designs on Slurm").arg(designs));
    setMinimumWidth(620);
    QLabel* problem = plainLabel();
    problem->setObjectName("problem");
    problem->setWordWrap(true);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    QPushButton* submit = buttons->addButton(tr("&Submit"), QDialogButtonBox::AcceptRole);
    submit->setObjectName("submitSynthesis");
    auto* column = new QVBoxLayout(this);
    column->addWidget(
        hintLabel(tr("Each design is one task that runs Vitis HLS. The job goes on if you close Lutra, and "
                     "its reports come into the project.")));
    column->addWidget(form_);
    column->addWidget(problem);
    column->addWidget(buttons);
    submit->setDefault(true);
    const auto check = [this, problem, submit] {
        try {
            form_->settings();
            problem->clear();
        } catch (const Error& error) {
            problem->setText(toQString(error.what()));
        }
        submit->setEnabled(problem->text().isEmpty());
    };
    connect(form_, &SlurmForm::edited, this, check);
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(this, &QDialog::accepted, form_, &SlurmForm::remember);
    check();
}

} // namespace lutra
