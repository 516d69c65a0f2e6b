#include "app/window/estimate_controller.hpp"

#include "app/window/commands.hpp"
#include "app/window/document.hpp"
#include "app/window/shell.hpp"
#include "core/workbench/reports.hpp"
#include "widgets/estimate/budget_dialog.hpp"
#include "widgets/estimate/estimate_panel.hpp"
#include "widgets/estimate/part_dialog.hpp"
#include "widgets/theme/labels.hpp"

namespace lutra {
namespace {

/// A dialog does not depend on the user's parts file being sound.
Target knownTarget(const Design& design) {
    try {
        return targetOf(design);
    } catch (const Error&) {
        return {};
    }
}

} // namespace

EstimateController::EstimateController(Shell& shell)
    : QObject(&shell), shell_(shell), document_(shell.document()), panel_(new EstimatePanel) {
    panel_->setWindowTitle(tr("Estimate"));
    shell.addPanel(panel_);

    shell.addCommand(makeCommand(this, "editBudget", tr("&Budget…"), [this] { editBudget(); }), Shell::Menu::Design);
    shell.addCommand(makeCommand(this, "addPart", tr("Add &Part…"), [this] { addPart(); }), Shell::Menu::Design);
    connect(panel_, &EstimatePanel::budgetRequested, this, &EstimateController::editBudget);
    connect(panel_, &EstimatePanel::newPartRequested, this, &EstimateController::addPart);
    connect(panel_, &EstimatePanel::selectionEdited, &document_, &Document::select);

    connect(&document_, &Document::changed, this, [this](const Document::Change& change) {
        if (change.project) {
            loading_.cancel();
            panel_->setComparisons({});
        }
        if (change.budget) {
            panel_->setBudget(document_.state().budget);
        }
        showEstimate();
    });
    connect(&document_, &Document::evaluated, this, &EstimateController::showEstimate);
    shell.watch(loading_, tr("Reading the reports"));
    connect(&loading_, &JobRunner::failed, &shell, &Shell::showError);
    connect(&document_, &Document::reportsChanged, this, &EstimateController::loadReports);
    connect(&document_, &Document::selectionChanged, this, [this] { panel_->setSelection(document_.selection()); });
    showEstimate();
}

void EstimateController::showEstimate() {
    panel_->setEnabled(document_.isOpen());
    panel_->setEstimate(document_.isOpen() ? document_.evaluator()->sharedModel() : nullptr,
                        document_.evaluation().estimate);
    panel_->setStale(!document_.isEstimateCurrent());
}

void EstimateController::loadReports() {
    if (document_.isOpen()) {
        loading_.start([bench = document_.bench()](const Job& job) { return reportComparisons(bench, job); },
                       [this](std::vector<Comparison> comparisons) {
                           panel_->setComparisons(comparisons);
                           document_.setComparisons(std::move(comparisons));
                       });
    }
}

void EstimateController::editBudget() {
    auto* dialog = new BudgetDialog(document_.state().budget, knownTarget(document_.design()), &shell_);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &QDialog::accepted, this, [this, dialog] { document_.setBudget(dialog->budget()); });
    dialog->open();
}

void EstimateController::addPart() {
    const Part current = knownTarget(document_.design()).part;
    auto* dialog = new PartDialog(current.hasCapacity() ? Part{} : current, saveUserPart, &shell_);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &QDialog::accepted, this, [this, dialog] {
        Design design = document_.design();
        design.set(Scope::model(), knobs::part, dialog->part().name);
        document_.setDesign(design, tr("Change Part"));
        // The design may have named this part already, while its size was not known.
        document_.evaluateAgain();
    });
    dialog->open();
}

} // namespace lutra
