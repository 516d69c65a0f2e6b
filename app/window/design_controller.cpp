#include "app/window/design_controller.hpp"

#include "app/window/document.hpp"
#include "app/window/job_runner.hpp"
#include "app/window/shell.hpp"
#include "core/workbench/settings/copied_settings.hpp"
#include "core/workbench/settings/locks.hpp"
#include "core/workbench/widths.hpp"
#include "widgets/design/backend_choice.hpp"
#include "widgets/design/inspector.hpp"
#include "widgets/design/inspector_popup.hpp"
#include "widgets/design/layer_table.hpp"
#include "widgets/design/scoreboard.hpp"
#include "widgets/design/target_bar.hpp"
#include "widgets/theme/labels.hpp"

#include <QAction>
#include <QClipboard>
#include <QGuiApplication>
#include <QKeyEvent>
#include <QShortcut>
#include <QUndoStack>

#include <utility>

namespace lutra {

DesignController::DesignController(Shell& shell)
    : QObject(&shell), shell_(shell), document_(shell.document()), inspector_(new Inspector(&shell)),
      scoreboard_(new Scoreboard(&shell)), targetBar_(new TargetBar(&shell)), backendChoice_(new BackendChoice(&shell)),
      table_(new LayerTable), mapper_(new JobRunner(JobRunner::Priority::Background, this)) {
    shell.addPanel(table_);
    shell.installEventFilter(this);
    addCommands();
    connectEditors();

    connect(&document_, &Document::changed, this, [this](const Document::Change& change) {
        if (change.project || change.layers) {
            startProject();
        }
        showDesign();
        showScores();
    });
    connect(&document_, &Document::evaluated, this, [this] {
        showDesign();
        showScores();
    });
    connect(&document_, &Document::selectionChanged, this, &DesignController::showSelection);
    startProject();
    showDesign();
    showScores();
    showSelection();
}

QWidget* DesignController::inspector() const {
    return inspector_;
}

QWidget* DesignController::scoreboard() const {
    return scoreboard_;
}

QWidget* DesignController::backendChoice() const {
    return backendChoice_;
}

QWidget* DesignController::targetBar() const {
    return targetBar_;
}

void DesignController::addCommands() {
    const auto add = [this](const char* name, const QString& text, const QKeySequence& keys, auto run) {
        auto* action = new QAction(text, this);
        action->setObjectName(name);
        action->setShortcut(keys);
        connect(action, &QAction::triggered, this, run);
        shell_.addCommand(action, Shell::Menu::Edit);
        table_->addAction(action);
        return action;
    };
    copy_ = add("copySettings", tr("&Copy Settings"), tr("Ctrl+Shift+C"), &DesignController::copy);
    paste_ = add("pasteSettings", tr("&Paste Settings"), tr("Ctrl+Shift+V"), &DesignController::paste);
    reset_ = add("resetSettings", {}, {}, [this] {
        if (sheet_) {
            apply(resetSettings(*sheet_, document_.selection()));
        }
    });
    unlock_ = add("unlockSettings", tr("Un&lock Settings"), {},
                  [this] { apply(unlockLayers(document_.model(), document_.design(), document_.selection())); });
    unlockAll_ = add("unlockAll", tr("Unlock &All"), {},
                     [this] { apply(unlockLayers(document_.model(), document_.design(), {})); });
    table_->setContextMenuPolicy(Qt::ActionsContextMenu);
}

void DesignController::connectEditors() {
    connect(inspector_, &Inspector::edited, this, &DesignController::apply);
    connect(table_, &LayerTable::edited, this, &DesignController::apply);
    connect(table_, &LayerTable::selectionEdited, this,
            [this](const std::vector<LayerId>& layers) { document_.select(layers); });
    const auto editTarget = [this](const std::string& knob, const Setting& value) {
        if (sheet_) {
            apply(editKnob(*sheet_, {}, knob, value));
        }
    };
    connect(targetBar_, &TargetBar::edited, this, editTarget);
    connect(backendChoice_, &BackendChoice::edited, this, editTarget);
    connect(scoreboard_, &Scoreboard::metricChosen, this,
            [this](const std::string& id) { document_.setHeadlineMetric(id); });
    connect(scoreboard_, &Scoreboard::retryRequested, this, [this] { document_.evaluateAgain(); });
    connect(scoreboard_, &Scoreboard::dataRequested, this, [this] { emit shell_.dataRequested({}); });
}

void DesignController::setTypeDecorator(TypeDecorator decorator) {
    decorator_ = std::move(decorator);
    inspector_->setTypeDecorator(decorator_);
}

void DesignController::editAt(LayerId layer, const QPoint& globalPosition) {
    if (!sheet_) {
        return;
    }
    if (popup_) {
        popup_->close();
    }
    document_.select({layer});
    popup_ = new InspectorPopup(&shell_);
    Inspector& editor = popup_->inspector();
    editor.setTypeDecorator(decorator_);
    editor.setSheet(sheet_);
    editor.setSelection({layer});
    showIn(editor);
    connect(&editor, &Inspector::edited, this, &DesignController::apply);
    // A popup keeps the window's shortcuts from working.
    connect(new QShortcut(QKeySequence::Undo, popup_), &QShortcut::activated, &document_.undoStack(),
            &QUndoStack::undo);
    connect(new QShortcut(QKeySequence::Redo, popup_), &QShortcut::activated, &document_.undoStack(),
            &QUndoStack::redo);
    popup_->showAt(globalPosition);
}

bool DesignController::eventFilter(QObject* watched, QEvent* event) {
    if (event->type() == QEvent::KeyPress && inspector_->isVisible()) {
        const auto* key = static_cast<QKeyEvent*>(event);
        if (key->matches(QKeySequence::Copy) || key->matches(QKeySequence::Paste)) {
            (key->matches(QKeySequence::Copy) ? copy_ : paste_)->trigger();
            return true;
        }
    }
    return QObject::eventFilter(watched, event);
}

void DesignController::startProject() {
    sheet_.reset();
    sheetSchedule_.reset();
    inspector_->setSheet(nullptr);
    table_->setSheet(nullptr);
    if (popup_) {
        popup_->inspector().setSheet(nullptr);
        popup_->close();
        popup_.clear();
    }
    scoreboard_->clear();
    targetBar_->setEnabled(document_.isOpen());
    listParts();
}

void DesignController::showDesign() {
    if (!document_.isOpen()) {
        return;
    }
    const Design& design = document_.design();
    const Evaluation& evaluation = document_.evaluation();
    if (!sheet_ || sheet_->design() != design || sheetSchedule_ != evaluation.schedule) {
        // A part that the user has just added arrives as a change of the design.
        if (sheet_ && sheet_->design().resolve(knobs::part).value != design.resolve(knobs::part).value) {
            QMetaObject::invokeMethod(this, &DesignController::listParts, Qt::QueuedConnection);
        }
        sheet_ = std::make_shared<const SettingSheet>(document_.evaluator()->sharedModel(), design, evaluation);
        sheetSchedule_ = evaluation.schedule;
        inspector_->setSheet(sheet_);
        if (popup_) {
            popup_->inspector().setSheet(sheet_);
        }
        table_->setSheet(sheet_);
        targetBar_->setDesign(design);
        backendChoice_->setDesign(design);
    }
    showUnlockCommands();
    showIn(*inspector_);
    mapWidths();
    if (popup_) {
        showIn(popup_->inspector());
    }
}

void DesignController::showIn(Inspector& editor) const {
    editor.setEstimate(document_.evaluation().estimate, document_.isEstimateCurrent());
}

void DesignController::showScores() {
    if (!document_.isOpen()) {
        return;
    }
    const bool isCurrent = document_.freshness() == Document::Freshness::Current;
    QString problem;
    if (!document_.evaluationError().isEmpty()) {
        problem = tr("This design cannot be evaluated: %1").arg(document_.evaluationError());
    } else if (!document_.refusal().isEmpty()) {
        problem = tr("This design cannot be built: %1").arg(document_.refusal());
    } else if (!document_.evaluationRunner().isBusy() &&
               (!isCurrent || (!document_.isEstimateCurrent() && !document_.estimateRunner().isBusy()))) {
        problem = tr("The evaluation was cancelled, so not all figures are of this design.");
    } else if (const auto& estimate = document_.evaluation().estimate;
               document_.isEstimateCurrent() && estimate->isQuick && !document_.estimateRunner().isBusy()) {
        problem = tr("The search for smaller adder graphs was stopped, so the figures are quick ones.");
    }
    scoreboard_->setState({.model = document_.model(),
                           .evaluation = document_.evaluation(),
                           .budget = document_.state().budget,
                           .data = document_.hasData() ? &*document_.evaluator()->data() : nullptr,
                           .headline = document_.headlineMetric(),
                           .isEstimateCurrent = document_.isEstimateCurrent() || !document_.refusal().isEmpty(),
                           .areScoresCurrent = isCurrent,
                           .problem = problem,
                           .lossLimits = document_.lossLimits()});
}

void DesignController::showSelection() {
    const std::vector<LayerId>& layers = document_.selection();
    inspector_->setSelection(layers);
    table_->setSelection(layers);
    copy_->setEnabled(!layers.empty());
    paste_->setEnabled(!layers.empty());
    reset_->setText(layers.empty() ? tr("Reset All &Settings") : tr("Reset &Settings"));
    showUnlockCommands();
    mapWidths();
}

void DesignController::mapWidths() {
    const std::vector<LayerId>& layers = document_.selection();
    const std::pair wanted(document_.evaluation().plan, layers.size() == 1 ? layers.front() : noLayer);
    if (std::exchange(mapped_, wanted) == wanted) {
        return;
    }
    if (!wanted.first || wanted.second == noLayer) {
        mapper_->cancel();
        inspector_->setWidths(nullptr);
        return;
    }
    mapper_->start(
        [wanted, model = document_.evaluator()->sharedModel()](const Job& /*job*/) {
            const auto widths = std::make_shared<const PlanWidths>(wanted.first);
            LayerWidths mapped{wanted.second, widths, widths->mapsOf(wanted.second)};
            mapped.parameters = describeParameters(model->layers[mapped.layer], mapped.maps);
            return std::make_shared<const LayerWidths>(std::move(mapped));
        },
        [this](std::shared_ptr<const LayerWidths> widths) { inspector_->setWidths(std::move(widths)); });
}

void DesignController::showUnlockCommands() {
    const Design& design = document_.design();
    const std::vector<LayerId>& layers = document_.selection();
    unlock_->setEnabled(!layers.empty() && unlockLayers(document_.model(), design, layers).design != design);
    unlockAll_->setEnabled(!design.locks().empty());
}

void DesignController::listParts() {
    try {
        targetBar_->setParts(allParts());
    } catch (const Error&) {
        // The evaluation reads the same malformed parts file, and the scoreboard shows its error.
        targetBar_->setParts({});
    }
}

void DesignController::apply(const DesignEdit& edit) {
    document_.setDesign(edit.design, toQString(edit.text), toQString(edit.gesture));
}

void DesignController::copy() {
    if (sheet_ && !document_.selection().empty()) {
        QGuiApplication::clipboard()->setText(toQString(copySettings(*sheet_, document_.selection())));
    }
}

void DesignController::paste() {
    try {
        if (sheet_ && !document_.selection().empty()) {
            apply(pasteSettings(*sheet_, document_.selection(), QGuiApplication::clipboard()->text().toStdString()));
        }
    } catch (const Error& error) {
        shell_.showError(toQString(error.what()));
    }
}

} // namespace lutra
