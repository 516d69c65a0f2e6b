#include "app/window/score_controller.hpp"

#include "app/window/shell.hpp"
#include "core/model/anomaly_score.hpp"
#include "core/workbench/trigger.hpp"
#include "widgets/theme/labels.hpp"

#include <QMenu>

namespace lutra {

ScoreController::ScoreController(Shell& shell) : QObject(&shell), shell_(shell), document_(shell.document()) {
    auto* menu = new QMenu(tr("&Anomaly Score"), &shell);
    addForm(*menu, "none", tr("&None"));
    addForm(*menu, "mse", tr("Mean &Squared Error"));
    addForm(*menu, "mae", tr("Mean &Absolute Error"));
    addForm(*menu, "squares", tr("Sum of S&quares of the Selected Layer"));
    menu->addSeparator();
    menu->addAction(tr("&Cut at the Working Point"), this, &ScoreController::cutAtWorkingPoint)
        ->setObjectName("setCut");
    removeCut_ = menu->addAction(tr("&Remove the Cut"), this, [this] { setCut("none", tr("Remove the cut")); });
    removeCut_->setObjectName("removeCut");
    shell.addCommand(menu->menuAction(), Shell::Menu::Design);

    shell.watch(cutter_, tr("Finding the threshold"));
    shell.watch(document_.scoreChanger(), tr("Changing the anomaly score"));
    connect(&cutter_, &JobRunner::failed, &shell, &Shell::showError);
    connect(&document_.scoreChanger(), &JobRunner::failed, &shell, &Shell::showError);
    connect(menu, &QMenu::aboutToShow, this, &ScoreController::showChoice);
    connect(&document_, &Document::changed, &cutter_, [this](const Document::Change& change) {
        if (change.design || change.data) {
            cutter_.cancel();
        }
    });
}

void ScoreController::addForm(QMenu& menu, const char* form, const QString& text) {
    QAction* action = menu.addAction(text, this, [this, form] { chooseForm(form); });
    action->setObjectName(QString("score_") + form);
    action->setData(form);
    action->setCheckable(true);
    forms_.append(action);
}

void ScoreController::chooseForm(const std::string& form) {
    const std::vector<LayerId>& selected = document_.selection();
    const Layer* layer =
        form == "squares" && selected.size() == 1 ? &document_.model().layers[selected.front()] : nullptr;
    document_.setDesign(
        scoredBy(document_.design(), form, layer != nullptr && !isScoreLayer(*layer) ? layer->name : ""),
        tr("Choose the anomaly score"));
}

void ScoreController::cutAtWorkingPoint() {
    cutter_.start([bench = document_.bench()](const Job& job) { return lutra::cutAtWorkingPoint(bench, job); },
                  [this](double cut) { setCut(cut, tr("Cut at the working point")); });
}

void ScoreController::setCut(const Setting& cut, const QString& undoText) {
    Design design = document_.design();
    design.set(Scope::model(), knobs::cut, cut);
    document_.setDesign(design, undoText);
}

void ScoreController::showChoice() {
    const Design& design = document_.design();
    for (QAction* action : forms_) {
        action->setChecked(design.resolve(knobs::score).value == Setting(action->data().toString().toStdString()));
    }
    removeCut_->setEnabled(design.resolve(knobs::cut).value != Setting("none"));
}

} // namespace lutra
