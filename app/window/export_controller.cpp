#include "app/window/export_controller.hpp"

#include "app/window/prompts.hpp"
#include "app/window/shell.hpp"
#include "core/hardware/hls/project_folder.hpp"
#include "core/hardware/hls/warnings.hpp"
#include "core/project/exported_project.hpp"
#include "widgets/code/warnings_dialog.hpp"
#include "widgets/theme/icons.hpp"
#include "widgets/theme/labels.hpp"

#include <QAction>
#include <QDesktopServices>
#include <QUrl>

#include <utility>

namespace lutra {

Notices ExportOrder::write(const Job& job) const {
    TestInputs inputs;
    if (evaluator->data()) {
        inputs.arrays = evaluator->data()->inputs;
    }
    HlsProject project = generateProject(evaluator->model(), design, *evaluator->plan(design), inputs, job);
    job.throwIfStopped();
    writeProject(project, folder);
    return std::move(project.hls4mlWarnings);
}

ExportController::ExportController(Shell& shell) : QObject(&shell), shell_(shell), document_(shell.document()) {
    auto* action = new QAction(icon("export"), tr("&HLS Project…"), this);
    action->setObjectName("exportHls");
    action->setIconText(tr("Export HLS"));
    action->setToolTip(tr("Write a Vitis HLS project with a self-checking test bench"));
    action->setShortcut(tr("Ctrl+E"));
    shell.addCommand(action, Shell::Menu::Export, Shell::ToolBar::Output);
    connect(action, &QAction::triggered, this, [this] { exportDesign(document_.design()); });
    connect(&shell, &Shell::exportRequested, this, &ExportController::exportDesign);
    connect(&document_, &Document::changed, this, &ExportController::follow);

    shell.watch(checking_, tr("Checking the design"));
    shell.watch(writing_, tr("Exporting"));
    connect(&checking_, &JobRunner::cancelled, this, &ExportController::abandon);
    connect(&checking_, &JobRunner::failed, this, &ExportController::abandon);
    connect(&checking_, &JobRunner::failed, &shell, &Shell::showError);
    connect(&writing_, &JobRunner::failed, &shell, &Shell::showError);
}

void ExportController::exportDesign(const Design& design) {
    if (writing_.isBusy()) {
        shell_.showError(tr("The last export is still being written."));
    } else {
        prepare(design, tr("Export"), [this](const ExportOrder& order) { write(order); });
    }
}

void ExportController::prepare(const Design& design, const QString& verb, Proceed proceed) {
    abandon();
    if (document_.isOpen()) {
        request_ = Request{design, design == document_.design(), verb, std::move(proceed)};
        check();
    }
}

void ExportController::follow(const Document::Change& change) {
    if (change.project) {
        abandon();
    } else if (change.design && request_ && request_->followsDocument) {
        request_->design = document_.design();
        check();
    }
}

void ExportController::check() {
    if (dialog_) {
        dialog_->setChecking();
    }
    checking_.start([evaluator = document_.evaluator(), design = request_->design](
                        const Job&) { return exportWarnings(evaluator->model(), *evaluator->plan(design), design); },
                    [this](const std::vector<ExportWarning>& warnings) { review(warnings); });
}

void ExportController::review(const std::vector<ExportWarning>& warnings) {
    if (dialog_) {
        dialog_->setWarnings(warnings);
    } else if (warnings.empty()) {
        askForFolder();
    } else {
        dialog_ = new WarningsDialog(request_->verb, !request_->followsDocument, &shell_);
        dialog_->setAttribute(Qt::WA_DeleteOnClose);
        dialog_->setWarnings(warnings);
        connect(dialog_, &WarningsDialog::remedyChosen, this, &ExportController::apply);
        connect(dialog_, &QDialog::finished, this, [this](int result) {
            dialog_.clear();
            if (result == QDialog::Accepted) {
                askForFolder();
            } else {
                abandon();
            }
        });
        dialog_->open();
    }
}

void ExportController::apply(const Remedy& remedy) {
    if (request_->followsDocument) {
        document_.setDesign(remedy.appliedTo(document_.design()), toQString(remedy.label));
    } else {
        request_->design = remedy.appliedTo(request_->design);
        check();
    }
}

void ExportController::askForFolder() {
    const Request request = *std::exchange(request_, std::nullopt);
    checking_.cancel();
    ExportOrder order{.evaluator = document_.evaluator(), .design = request.design};
    const std::filesystem::path chosen = shell_.prompts().folder(&shell_, tr("Choose a folder for the HLS project"));
    if (!chosen.empty()) {
        order.folder = exportFolderIn(chosen, order.evaluator->model());
        request.proceed(order);
    }
}

void ExportController::abandon() {
    request_.reset();
    checking_.cancel();
    if (dialog_) {
        dialog_->reject();
    }
}

void ExportController::write(const ExportOrder& order) {
    writing_.start([order](const Job& job) { return order.write(job); },
                   [this, folder = pathToQString(order.folder)](const Notices& hls4mlWarnings) {
                       QString message = tr("Exported to %1.").arg(folder);
                       if (!hls4mlWarnings.empty()) {
                           message += tr(" hls4ml may refuse its hls4ml_config.json or give other bits with it; "
                                         "README.md says why.");
                       }
                       shell_.offer(message, tr("Open folder"),
                                    [folder] { QDesktopServices::openUrl(QUrl::fromLocalFile(folder)); });
                   });
}

} // namespace lutra
