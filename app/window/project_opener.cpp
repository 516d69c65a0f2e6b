#include "app/window/project_opener.hpp"

#include "app/window/document.hpp"
#include "app/window/examples.hpp"
#include "app/window/file_role.hpp"
#include "app/window/project_saver.hpp"
#include "app/window/prompts.hpp"
#include "app/window/recent_files.hpp"
#include "app/window/shell.hpp"
#include "core/project/store/project.hpp"
#include "core/run/metrics/label_matching.hpp"
#include "widgets/theme/labels.hpp"

#include <utility>

namespace lutra {
namespace fs = std::filesystem;
namespace {

/// Nothing for a JSON model whose weights are not beside it.
std::optional<ModelSource> readIfWhole(const fs::path& file, const fs::path& weights) {
    try {
        return readModelSource(file, weights);
    } catch (const Error&) {
        if (weights.empty() && isKerasJson(file)) {
            return std::nullopt;
        }
        throw;
    }
}

struct ReadData {
    std::optional<DataSet> data;
    Hash hash = 0;
    fs::path missing;
};

} // namespace

ProjectOpener::ProjectOpener(Shell& shell, ProjectSaver& saver)
    : QObject(&shell), shell_(shell), saver_(saver), queue_(shell.document().storeQueue()) {
    shell.watch(reader_, tr("Opening"));
    shell.watch(dataReader_, tr("Reading the data"));
    connect(&reader_, &JobRunner::failed, &shell, &Shell::showError);
    connect(&dataReader_, &JobRunner::failed, this,
            [this](const QString& message) { finishWithoutData(message.toStdString()); });
    connect(&dataReader_, &JobRunner::cancelled, this, [this] { finishWithoutData("reading it was cancelled"); });
}

void ProjectOpener::open(const fs::path& file, const fs::path& weights, std::function<void()> then) {
    const auto remember = [file, then = std::move(then)] {
        rememberRecent(file);
        if (then) {
            then();
        }
    };
    if (!begin(remember)) {
        return;
    }
    if (std::error_code error; !fs::exists(file, error)) {
        forgetRecent(file);
        shell_.showError(tr("%1: there is no such file").arg(pathToQString(file)));
    } else {
        reader_.start([file, &queue = queue_](
                          const Job&) { return namesProject(file) ? queue.closingHere(Project::open(file)) : nullptr; },
                      [this, file, weights](std::shared_ptr<Project> project) {
                          project ? adopt(std::move(project)) : readModel(file, weights);
                      });
    }
}

void ProjectOpener::openExample(const QString& name) {
    if (!begin()) {
        return;
    }
    reader_.start(
        [name, &queue = queue_](const Job& job) {
            const ExampleFiles files = unpackExample(name);
            const ModelSource source = readModelSource(files.model);
            const auto model = std::make_shared<const Model>(importModel(source));
            DataSet data = loadDataSet(files.data, *model, job);
            const ProjectState state{.data = files.data, .dataHash = data.hash(), .embedData = true};
            return Opening{queue.closingHere(Project::createDraft(source, model, state)), state, std::move(data)};
        },
        [this](Opening opening) {
            opening_ = std::move(opening);
            finish();
        });
}

void ProjectOpener::recover(const AbandonedWork& work) {
    if (!begin()) {
        return;
    }
    reader_.start([work, &queue = queue_](const Job&) { return queue.closingHere(Project::open(work.project)); },
                  [this](std::shared_ptr<Project> project) { adopt(std::move(project)); });
}

void ProjectOpener::stopWaitingForData() {
    if (dataReader_.isBusy()) {
        dataReader_.cancel();
    }
}

bool ProjectOpener::begin(std::function<void()> then) {
    stopWaitingForData();
    reader_.cancel();
    if (!saver_.confirmClosing()) {
        return false;
    }
    givenUp_ = shell_.document().state();
    then_ = std::move(then);
    return true;
}

void ProjectOpener::readModel(const fs::path& file, const fs::path& weights) {
    reader_.start(
        [file, weights, &queue = queue_](const Job&) -> std::shared_ptr<Project> {
            const std::optional<ModelSource> source = readIfWhole(file, weights);
            return source ? queue.closingHere(
                                Project::createDraft(*source, std::make_shared<const Model>(importModel(*source))))
                          : nullptr;
        },
        [this, file](std::shared_ptr<Project> project) {
            if (project) {
                opening_ = {.project = std::move(project)};
                finish();
                return;
            }
            const QString name = pathToQString(file.filename());
            const fs::path chosen = shell_.prompts().fileToOpen(&shell_, tr("Choose the Weights of %1").arg(name),
                                                                tr("Keras weights (*.h5 *.hdf5);;All files (*)"));
            if (chosen.empty()) {
                shell_.showError(
                    tr("%1 holds a model's layers without their weights, and none were chosen.").arg(name));
            } else {
                readModel(file, chosen);
            }
        });
}

void ProjectOpener::adopt(std::shared_ptr<Project> project) {
    std::optional<ProjectState> unsaved;
    // Not as a job, for cancelling that would close the project, and so drop the edits that it has taken over.
    runWhileWaiting([&] {
        unsaved = project->recoverUnsaved();
        if (unsaved && unsaved->model != project->modelNumber()) {
            project = queue_.closingHere(project->withModel(unsaved->model));
        }
    });
    opening_ = {.project = std::move(project)};
    opening_.state = opening_.project->savedState();
    if (unsaved) {
        opening_.state = std::move(*unsaved);
        opening_.notices.emplace_back("Lutra ended before this work was saved, and has recovered it. Save to keep it.");
    }
    if (opening_.project->isReadOnly()) {
        opening_.notices.emplace_back(
            "The project is read-only. Save it under another name to keep edits and results.");
    }
    if (opening_.state.data) {
        readData();
    } else {
        finish();
    }
}

void ProjectOpener::readData() {
    dataReader_.start(
        [project = opening_.project, state = opening_.state](const Job& job) {
            try {
                DataSet data = project->loadData(state, job);
                const Hash hash = data.hash();
                return ReadData{std::move(data), hash};
            } catch (const MissingData& error) {
                return ReadData{.missing = error.file()};
            }
        },
        [this](ReadData read) {
            if (!read.data) {
                askForData(read.missing);
                return;
            }
            if (std::exchange(opening_.state.dataHash, read.hash) != read.hash) {
                opening_.notices.emplace_back("The data have changed since the project was saved. Results on the "
                                              "earlier data are marked as stale.");
            }
            opening_.data = std::move(read.data);
            finish();
        });
}

void ProjectOpener::askForData(const fs::path& missing) {
    const QString question = tr("The project's data file is no longer at\n%1").arg(pathToQString(missing));
    fs::path found;
    if (shell_.prompts().choose(&shell_, question, {tr("Locate…"), tr("Open Without Data")}) == 0) {
        found = shell_.prompts().fileToOpen(&shell_, tr("Locate %1").arg(pathToQString(missing.filename())), {});
    }
    if (found.empty()) {
        finishWithoutData(missing.string() + " is missing");
        return;
    }
    opening_.state.data = relocated(*opening_.state.data, missing, found);
    readData();
}

void ProjectOpener::finishWithoutData(const std::string& cause) {
    if (opening_.project) {
        opening_.notices.push_back("The project is open without its data: " + cause);
        finish();
    }
}

void ProjectOpener::finish() {
    Opening opening = std::exchange(opening_, {});
    Document& document = shell_.document();
    // The user may have gone on editing while the file was read.
    if (document.state() != givenUp_ && !saver_.confirmClosing()) {
        return;
    }
    const Notices& ofModel = opening.project->model()->notices;
    opening.notices.insert(opening.notices.end(), ofModel.begin(), ofModel.end());
    document.open(std::move(opening.project), opening.state, std::move(opening.data));
    shell_.showNotices(opening.notices);
    if (const std::function<void()> then = std::exchange(then_, {})) {
        then();
    }
}

} // namespace lutra
