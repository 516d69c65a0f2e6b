#pragma once

#include "app/window/file_role.hpp"
#include "app/window/job_runner.hpp"
#include "core/project/store/project.hpp"

#include <QObject>

class QMenu;

namespace lutra {

class CommandBars;
class ConfigController;
class ProjectOpener;
class ProjectSaver;
class Shell;
class StartPage;

/// The File menu and the start page, and where the files that the user hands to the window go.
class FileController : public QObject {
    Q_OBJECT

public:
    FileController(Shell& shell, CommandBars& bars, StartPage& startPage);

    /// Opens the model or project among them, and then gives it the data, configs and reports.
    void openFiles(const std::vector<std::filesystem::path>& files);
    void openExample(const QString& name);
    /// Asks about unsaved work. False if the project stays open.
    bool closeProject();

private:
    void addOpeningCommands(CommandBars& bars);
    void addProjectCommands(CommandBars& bars);
    void connectStartPage();
    void chooseFile();
    void openSorted(std::vector<SortedFile> files);
    void handOver(const std::vector<SortedFile>& files);
    void listRecoverable(std::vector<AbandonedWork> abandoned);
    void fillRecentMenu(QMenu& menu);
    void refreshStartPage();
    void discardWork(int index);

    Shell& shell_;
    StartPage& startPage_;
    ProjectSaver* saver_;
    ProjectOpener* opener_;
    ConfigController* configs_;
    /// What the start page lists.
    std::vector<std::filesystem::path> recent_;
    std::vector<AbandonedWork> abandoned_;
    JobRunner sorter_;
};

} // namespace lutra
