#include "app/window/fit_controller.hpp"

#include "app/window/shell.hpp"
#include "core/explore/results/type_widths.hpp"
#include "core/workbench/diagnose.hpp"
#include "core/workbench/types.hpp"
#include "widgets/diagnose/fit_dialog.hpp"
#include "widgets/theme/icons.hpp"

#include <QAction>

namespace lutra {

FitController::FitController(Shell& shell) : QObject(&shell), shell_(shell), document_(shell.document()) {
    auto* action = new QAction(icon("fit"), tr("&Fit precision…"), this);
    action->setObjectName("fitPrecision");
    action->setIconText(tr("Fit precision"));
    action->setToolTip(tr("Choose every type's sign and integer bits from the data"));
    action->setShortcut(tr("Ctrl+Shift+F"));
    shell.addCommand(action, Shell::Menu::Design, Shell::ToolBar::Work);
    connect(action, &QAction::triggered, this, &FitController::openDialog);
    auto* settle = new QAction(tr("&Settle Types"), this);
    settle->setObjectName("settleTypes");
    settle->setToolTip(tr("Settle the types that you did not choose again, on the data that is attached now"));
    shell.addCommand(settle, Shell::Menu::Design);
    connect(settle, &QAction::triggered, this, &FitController::settleAgain);
    shell.watch(settler_, tr("Settling the types"));
    connect(&settler_, &JobRunner::failed, &shell, &Shell::showError);
    connect(&document_, &Document::settled, &shell, &Shell::showNotices);
    connect(&document_, &Document::changed, this, &FitController::follow);
}

void FitController::follow(const Document::Change& change) {
    if (change.design || change.data) {
        settler_.cancel();
        // Settling changes only what a fit replaces, so the dialog can stay.
        if (dialog_ && change.settled) {
            preview();
        } else if (dialog_) {
            dialog_->reject();
        }
    }
    const bool isFirstData = change.data && !change.project && document_.hasData() && !hadData_;
    hadData_ = document_.hasData();
    if (isFirstData && withoutPrecision(document_.design()).entries() == document_.design().entries()) {
        shell_.offer(tr("Each type's sign and integer bits can now be fitted to this data."), tr("Fit precision…"),
                     [this] { openDialog(); });
    }
}

bool FitController::hasDataOrAsks(const QString& message) {
    if (!document_.hasData()) {
        shell_.offer(message, tr("Attach data…"), [this] { emit shell_.dataRequested({}); });
    }
    return document_.hasData();
}

void FitController::settleAgain() {
    if (!hasDataOrAsks(tr("Settling the types needs input data."))) {
        return;
    }
    settler_.start(
        [bench = document_.bench()](const Job& job) {
            Workbench settled = bench;
            Notices notices = settleTypesAgain(settled, job);
            return std::pair(settled.design(), std::move(notices));
        },
        [this](const std::pair<Design, Notices>& result) {
            document_.setDesign(result.first, tr("Settle types"));
            shell_.showNotices(result.second);
        });
}

void FitController::openDialog() {
    if (!hasDataOrAsks(tr("Fitting the precision needs input data.")) || dialog_) {
        return;
    }
    ranges_.reset();
    const std::shared_ptr<const Plan>& plan = document_.evaluation().plan;
    dialog_ = new FitDialog(plan ? usualWidthsOf(*plan) : FitOptions(), &shell_);
    dialog_->setAttribute(Qt::WA_DeleteOnClose);
    connect(&runner_, &JobRunner::failed, dialog_, &FitDialog::setStatus);
    connect(dialog_, &FitDialog::optionsChanged, this, &FitController::preview);
    connect(dialog_, &QDialog::finished, this, [this](int result) {
        dialog_->disconnect(this);
        dialog_.clear();
        runner_.cancel();
        if (result == QDialog::Accepted) {
            document_.setDesign(fitted_, tr("Fit precision"));
        }
    });
    dialog_->open();
    preview();
}

void FitController::preview() {
    dialog_->setStatus(ranges_ ? tr("Fitting…") : tr("Measuring the ranges on the data…"));
    runner_.start([bench = document_.bench(), request = FitRequest{dialog_->options(), dialog_->declined(), ranges_}](
                      const Job& job) { return proposeAndScoreFit(bench, request, job); },
                  [this](const FitProposal& proposal) {
                      ranges_ = proposal.ranges;
                      fitted_ = proposal.preview.design;
                      dialog_->setProposal(document_.model(), proposal);
                  });
}

} // namespace lutra
