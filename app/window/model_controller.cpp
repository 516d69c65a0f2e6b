#include "app/window/model_controller.hpp"

#include "app/window/commands.hpp"
#include "app/window/document.hpp"
#include "app/window/prompts.hpp"
#include "app/window/shell.hpp"
#include "core/project/store/project.hpp"
#include "core/workbench/replacement_table.hpp"
#include "widgets/data/replacement_dialog.hpp"
#include "widgets/theme/labels.hpp"

#include <QMenu>

namespace lutra {

ModelController::ModelController(Shell& shell)
    : QObject(&shell), shell_(shell), document_(shell.document()),
      earlier_(new QMenu(tr("&Bring Back a Model"), &shell)) {
    QAction* replace = makeCommand(this, "replaceModel", tr("Rep&lace Model…"), [this] { chooseFile(); });
    replace->setToolTip(tr("Put a retrained model into this project, and keep the data, designs and results"));
    shell.addCommand(replace, Shell::Menu::Project);
    earlier_->setObjectName("earlierModels");
    shell.addCommand(earlier_->menuAction(), Shell::Menu::Project);

    shell.watch(runner_, tr("Replacing the model"));
    connect(&runner_, &JobRunner::failed, &shell, &Shell::showError);
    connect(&document_, &Document::changed, this, [this](const Document::Change& change) {
        if (change.project) {
            runner_.cancel();
            if (dialog_) {
                dialog_->reject();
            }
            listModels();
        }
    });
}

void ModelController::chooseFile() {
    const std::filesystem::path file = shell_.prompts().fileToOpen(
        &shell_, tr("Replace the Model"), tr("Models (*.keras *.h5 *.hdf5 *.json *.onnx);;All files (*)"));
    if (!file.empty()) {
        replace([file](const Project&) { return readModelSource(file); });
    }
}

void ModelController::bringBack(ModelNumber number) {
    replace([number](const Project& project) { return project.withModel(number)->modelSource(); });
}

void ModelController::replace(const Fetch& fetch, bool withoutData) {
    using Answer = std::variant<Replacement, DataMisfit>;
    runner_.start(
        [fetch, withoutData, bench = document_.bench()](const Job& job) -> Answer {
            try {
                return replaceModel(bench, fetch(*bench.project()), {.withoutData = withoutData}, job);
            } catch (const DataMisfit& misfit) {
                return misfit;
            }
        },
        [this, fetch, withoutData, asked = document_.state()](const Answer& answer) {
            if (const auto* misfit = std::get_if<DataMisfit>(&answer)) {
                offerWithoutData(fetch, *misfit);
            } else if (document_.state() != asked) {
                // The user has gone on editing, and those edits must follow too.
                replace(fetch, withoutData);
            } else {
                show(std::get<Replacement>(answer));
            }
        });
}

void ModelController::offerWithoutData(const Fetch& fetch, const DataMisfit& misfit) {
    const QString question = tr("Replace the model anyway, and attach other data then? As it is, %1.");
    if (shell_.prompts().choose(&shell_, question.arg(toQString(misfit.what())), {tr("Replace Without Data")}) == 0) {
        replace(fetch, true);
    }
}

void ModelController::show(const Replacement& done) {
    document_.replaceModel(done.bench);
    auto* dialog = new ReplacementDialog({tr("Model %1 has replaced model %2")
                                              .arg(toQString(done.to.title()), toQString(done.from.title()))
                                              .toStdString(),
                                          beforeAndAfter(done), captionOf(done), done.notices},
                                         &shell_);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &ReplacementDialog::bringBackRequested, this, [this, from = done.from.number] { bringBack(from); });
    dialog_ = dialog;
    dialog->show();
}

void ModelController::listModels() {
    earlier_->clear();
    document_.store([](const Project& project) { return project.models(); },
                    [this](const std::vector<StoredModel>& models) {
                        for (const StoredModel& model : models) {
                            QAction* action = earlier_->addAction(toQString(model.title()).replace('&', "&&"), this,
                                                                  [this, number = model.number] { bringBack(number); });
                            action->setEnabled(model.number != document_.state().model);
                        }
                    });
}

} // namespace lutra
