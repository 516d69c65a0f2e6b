#include "app/window/project_saver.hpp"

#include "app/window/document.hpp"
#include "app/window/prompts.hpp"
#include "app/window/recent_files.hpp"
#include "app/window/shell.hpp"
#include "core/project/store/project.hpp"
#include "widgets/theme/labels.hpp"

#include <QEventLoop>
#include <QGuiApplication>
#include <QRegularExpression>

#include <thread>

namespace lutra {
namespace {

/// Keeps the window painted, but takes no input, while a large or slow file is written.
void runWhileWaiting(const std::function<void()>& work) {
    QEventLoop loop;
    std::exception_ptr failure;
    QGuiApplication::setOverrideCursor(Qt::WaitCursor);
    std::thread writer([&] {
        try {
            work();
        } catch (...) {
            failure = std::current_exception();
        }
        QMetaObject::invokeMethod(&loop, &QEventLoop::quit, Qt::QueuedConnection);
    });
    loop.exec(QEventLoop::ExcludeUserInputEvents);
    writer.join();
    QGuiApplication::restoreOverrideCursor();
    if (failure) {
        std::rethrow_exception(failure);
    }
}

} // namespace

ProjectSaver::ProjectSaver(Shell& shell) : QObject(&shell), shell_(shell) {}

bool ProjectSaver::save() {
    const std::shared_ptr<Project> project = shell_.document().project();
    if (project->isDraft() || project->isReadOnly()) {
        return saveAs();
    }
    return write([project, state = shell_.document().state()] { project->save(state); });
}

bool ProjectSaver::saveAs() {
    const Document& document = shell_.document();
    const QString name =
        projectTitle(document).replace(QRegularExpression(R"([/\\:])"), "_") + toQString(projectSuffix);
    const std::filesystem::path path =
        shell_.prompts().fileToSave(&shell_, tr("Save Project"), tr("Lutra projects (*.lutra)"), name);
    return !path.empty() &&
           write([project = document.project(), path, state = document.state()] { project->saveAs(path, state); });
}

bool ProjectSaver::confirmClosing() {
    if (!shell_.document().isModified()) {
        return true;
    }
    const int answer = shell_.prompts().choose(
        &shell_, tr("“%1” has changes that are not saved.").arg(projectTitle(shell_.document())),
        {tr("Save"), tr("Discard")});
    return answer == 0 ? save() : answer == 1;
}

bool ProjectSaver::write(const std::function<void()>& writing) {
    try {
        runWhileWaiting(writing);
    } catch (const SavedElsewhere& error) {
        return settleConflict(toQString(error.what()));
    } catch (const std::exception& error) {
        shell_.showError(tr("The project was not saved. %1").arg(toQString(error.what())));
        return false;
    }
    rememberRecent(shell_.document().project()->path());
    shell_.document().markSaved();
    return true;
}

bool ProjectSaver::settleConflict(const QString& message) {
    const int answer = shell_.prompts().choose(&shell_, message, {tr("Save As…"), tr("Overwrite")});
    if (answer == 1) {
        return write([project = shell_.document().project(), state = shell_.document().state()] {
            project->save(state, Project::Overwrite::Yes);
        });
    }
    return answer == 0 && saveAs();
}

QString projectTitle(const Document& document) {
    const Project& project = *document.project();
    return project.isDraft() ? toQString(document.model().name) : pathToQString(project.path().stem());
}

} // namespace lutra
