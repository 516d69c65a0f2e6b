#include "app/window/export_controller.hpp"

#include "app/window/prompts.hpp"
#include "app/window/shell.hpp"
#include "core/workbench/firmware.hpp"
#include "core/workbench/types.hpp"
#include "widgets/code/export_options_dialog.hpp"
#include "widgets/code/warnings_dialog.hpp"
#include "widgets/theme/icons.hpp"
#include "widgets/theme/labels.hpp"

#include <QAction>
#include <QDesktopServices>
#include <QUrl>

#include <utility>

namespace lutra {

ExportController::ExportController(Shell& shell) : QObject(&shell), shell_(shell), document_(shell.document()) {
    auto* action = new QAction(icon("export"), tr("&Firmware Project…"), this);
    action->setObjectName("exportFirmware");
    action->setIconText(tr("Export"));
    action->setToolTip(
        tr("Write a Vitis HLS or Verilog project, as the back end says, with a self-checking test bench"));
    action->setShortcut(tr("Ctrl+E"));
    shell.addCommand(action, Shell::Menu::Export, Shell::ToolBar::Output);
    auto* inFirmwareMenu = new QAction(icon("export"), tr("&Export…"), this);
    shell.addCommand(inFirmwareMenu, Shell::Menu::Firmware);
    connect(inFirmwareMenu, &QAction::triggered, action, &QAction::trigger);
    connect(action, &QAction::triggered, this, [this] { exportDesign(document_.design()); });
    auto* options = new QAction(tr("Export &Options…"), this);
    options->setObjectName("editExportOptions");
    shell.addCommand(options, Shell::Menu::Firmware);
    connect(options, &QAction::triggered, this, &ExportController::editOptions);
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
        prepare(design, tr("Export"),
                [this](const Workbench& bench, const std::filesystem::path& folder) { write(bench, folder); });
    }
}

void ExportController::editOptions() {
    const auto topOf = [model = document_.evaluator()->sharedModel()](const std::string& name) {
        return exportNamesOf(*model, name).top;
    };
    auto* dialog = new ExportOptionsDialog(document_.state().exportOptions, topOf, &shell_);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &QDialog::accepted, this, [this, dialog] { document_.setExportOptions(dialog->options()); });
    dialog->open();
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
    checking_.start(
        [asked = document_.bench(), design = request_->design, isCurrent = request_->followsDocument](const Job& job) {
            Workbench bench = asked;
            bench.setDesign(design, job.quiet());
            // The document may still be settling the types on new data.
            if (isCurrent) {
                settleTypes(bench, job.quiet());
            }
            return std::pair(bench, exportWarnings(bench, job));
        },
        [this](const std::pair<Workbench, std::vector<ExportWarning>>& checked) {
            request_->design = checked.first.design();
            request_->checked = checked.first;
            review(checked.second);
        });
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
    const Workbench& bench = request.checked.value();
    const std::filesystem::path chosen =
        shell_.prompts().folder(&shell_, tr("Choose a folder for the exported project"));
    if (!chosen.empty()) {
        request.proceed(bench, exportFolderIn(bench, chosen));
    }
}

void ExportController::abandon() {
    request_.reset();
    checking_.cancel();
    if (dialog_) {
        dialog_->reject();
    }
}

void ExportController::write(const Workbench& bench, const std::filesystem::path& folder) {
    writing_.start([bench, folder](const Job& job) { return exportProject(bench, {.folder = folder}, job); },
                   [this, place = pathToQString(folder)](const Exported& exported) {
                       const QString score = exported.score.empty() ? QString() : toQString(' ' + exported.score + '.');
                       shell_.showNotices(exported.hls4ml);
                       shell_.offer(tr("Exported to %1.").arg(place) + score, tr("Open folder"),
                                    [place] { QDesktopServices::openUrl(QUrl::fromLocalFile(place)); });
                   });
}

} // namespace lutra
