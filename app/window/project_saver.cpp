#include "app/window/project_saver.hpp"

#include "app/window/document.hpp"
#include "app/window/prompts.hpp"
#include "app/window/recent_files.hpp"
#include "app/window/shell.hpp"
#include "core/workbench/projects.hpp"
#include "widgets/theme/labels.hpp"

#include <QEventLoop>
#include <QGuiApplication>
#include <QRegularExpression>

#include <thread>

namespace lutra {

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

ProjectSaver::ProjectSaver(Shell& shell) : QObject(&shell), shell_(shell) {}

bool ProjectSaver::save() {
    const Workbench bench = shell_.document().bench();
    return needsNewName(bench) ? saveAs() : write([&] { return saveProject(bench); });
}

bool ProjectSaver::saveAs() {
    const std::filesystem::path path = askForFile(tr("Save Project"));
    return !path.empty() && write([&, bench = shell_.document().bench()] { return saveProjectAs(bench, path); });
}

void ProjectSaver::saveCopyToSend() {
    const std::filesystem::path path = askForFile(tr("Save a Copy to Send"), tr("-to-send"));
    if (path.empty()) {
        return;
    }
    try {
        runWhileWaiting([&, bench = shell_.document().bench()] { packProject(bench, path); });
        shell_.showNotices({fmt::format("{} holds the whole project, and names none of your folders.", path.string())});
    } catch (const std::exception& error) {
        shell_.showError(tr("The copy was not saved. %1").arg(toQString(error.what())));
    }
}

std::filesystem::path ProjectSaver::askForFile(const QString& title, const QString& ending) {
    const QString name = projectTitle(shell_.document()).replace(QRegularExpression(R"([/\\:])"), "_");
    return shell_.prompts().fileToSave(&shell_, title, tr("Lutra projects (*.lutra)"),
                                       name + ending + toQString(projectSuffix));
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

bool ProjectSaver::write(const std::function<Notices()>& writing) {
    Notices notices;
    try {
        runWhileWaiting([&] { notices = writing(); });
    } catch (const SavedElsewhere& error) {
        return settleConflict(toQString(error.what()));
    } catch (const std::exception& error) {
        shell_.showError(tr("The project was not saved. %1").arg(toQString(error.what())));
        return false;
    }
    rememberRecent(shell_.document().project()->path());
    shell_.document().markSaved();
    shell_.showNotices(notices);
    return true;
}

bool ProjectSaver::settleConflict(const QString& message) {
    const int answer = shell_.prompts().choose(&shell_, message, {tr("Save As…"), tr("Overwrite")});
    if (answer == 1) {
        return write([bench = shell_.document().bench()] { return saveProject(bench, Project::Overwrite::Yes); });
    }
    return answer == 0 && saveAs();
}

QString projectTitle(const Document& document) {
    const Project& project = *document.project();
    return project.isDraft() ? toQString(document.model().name) : pathToQString(project.path().stem());
}

} // namespace lutra
