#include "app/window/fit_controller.hpp"

#include "app/window/shell.hpp"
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
    connect(&document_, &Document::changed, this, &FitController::follow);
}

void FitController::follow(const Document::Change& change) {
    if (dialog_ && (change.design || change.data)) {
        dialog_->reject();
    }
    const bool isFirstData = change.data && !change.project && document_.hasData() && !hadData_;
    hadData_ = document_.hasData();
    if (isFirstData && withoutPrecision(document_.design()).entries() == document_.design().entries()) {
        shell_.offer(tr("Each type's sign and integer bits can now be fitted to this data."), tr("Fit precision…"),
                     [this] { openDialog(); });
    }
}

void FitController::openDialog() {
    if (!document_.hasData()) {
        shell_.offer(tr("Fitting the precision needs input data."), tr("Attach data…"),
                     [this] { emit shell_.dataRequested({}); });
        return;
    }
    if (dialog_) {
        return;
    }
    ranges_.reset();
    dialog_ = new FitDialog(options_, &shell_);
    dialog_->setAttribute(Qt::WA_DeleteOnClose);
    connect(&runner_, &JobRunner::failed, dialog_, &FitDialog::setStatus);
    connect(dialog_, &FitDialog::optionsChanged, this, &FitController::preview);
    connect(dialog_, &QDialog::finished, this, [this](int result) {
        options_ = result == QDialog::Accepted ? dialog_->options() : options_;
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
    runner_.start(
        [evaluator = document_.evaluator(), design = document_.design(), known = ranges_, options = dialog_->options(),
         declined = dialog_->declined(), metric = document_.headlineMetric(),
         comparisons = document_.comparisons()](const Job& job) {
            const Model& model = evaluator->model();
            const std::vector<Array>& inputs = evaluator->data()->inputs;
            const auto evaluate = [&](const Design& candidate) {
                Evaluation evaluation = evaluator->evaluate(candidate, job, {.metrics = {metric->id}});
                evaluation.estimate = std::make_shared<const Estimate>(corrected(*evaluation.estimate, comparisons));
                return evaluation;
            };
            FitProposal proposal{.metric = metric, .before = evaluate(design)};
            proposal.ranges = known ? known : std::make_shared<const Ranges>(measureRanges(model, design, inputs, job));
            proposal.preview =
                previewFit(model, design, fitDesign(model, design, *proposal.ranges, options), inputs, job, declined);
            proposal.after = evaluate(proposal.preview.design);
            return proposal;
        },
        [this](const FitProposal& proposal) {
            ranges_ = proposal.ranges;
            fitted_ = proposal.preview.design;
            dialog_->setProposal(document_.model(), proposal);
        });
}

} // namespace lutra
