#include "app/window/file_controller.hpp"

#include "app/window/command_bars.hpp"
#include "app/window/commands.hpp"
#include "app/window/config_controller.hpp"
#include "app/window/document.hpp"
#include "app/window/examples.hpp"
#include "app/window/file_role.hpp"
#include "app/window/model_controller.hpp"
#include "app/window/project_opener.hpp"
#include "app/window/project_saver.hpp"
#include "app/window/prompts.hpp"
#include "app/window/recent_files.hpp"
#include "widgets/frame/start_page.hpp"
#include "widgets/theme/icons.hpp"
#include "widgets/theme/labels.hpp"

#include <QMenu>

#include <algorithm>

namespace lutra {
namespace fs = std::filesystem;
namespace {

QAction* decorated(QAction* action, const char* iconName, const QString& toolTip) {
    action->setIcon(icon(iconName));
    action->setToolTip(toolTip);
    return action;
}

/// Takes the first file that has one of the roles out of the list.
fs::path takeFirst(std::vector<SortedFile>& files, std::initializer_list<FileRole> roles) {
    const auto found = std::ranges::find_first_of(files, roles, {}, &SortedFile::role);
    if (found == files.end()) {
        return {};
    }
    fs::path file = found->path;
    files.erase(found);
    return file;
}

} // namespace

FileController::FileController(Shell& shell, CommandBars& bars, StartPage& startPage)
    : QObject(&shell), shell_(shell), startPage_(startPage), saver_(new ProjectSaver(shell)),
      opener_(new ProjectOpener(shell, *saver_)), configs_(new ConfigController(shell)) {
    shell.watch(sorter_, tr("Opening"));
    connect(&sorter_, &JobRunner::failed, &shell, &Shell::showError);
    addOpeningCommands(bars);
    addProjectCommands(bars);
    new ModelController(shell);
    bars.addLast(
        makeCommand(this, "quit", tr("&Quit"), [this] { shell_.close(); }, tr("Ctrl+Q")), Shell::Menu::Project);
    connectStartPage();
    refreshStartPage();
}

void FileController::addOpeningCommands(CommandBars& bars) {
    QAction* open = makeCommand(this, "open", tr("&Open…"), [this] { chooseFile(); }, QKeySequence::Open);
    bars.addAlwaysEnabled(decorated(open, "open", tr("Open a Keras, QKeras or ONNX model, or a project")),
                          Shell::Menu::Project, Shell::ToolBar::Files);

    auto* recent = new QMenu(tr("Open &Recent"), &shell_);
    connect(recent, &QMenu::aboutToShow, this, [this, recent] { fillRecentMenu(*recent); });
    bars.addAlwaysEnabled(recent->menuAction(), Shell::Menu::Project);

    auto* bundled = new QMenu(tr("Open E&xample"), &shell_);
    for (const Example& example : examples()) {
        bundled->addAction(example.title, this, [this, name = example.name] { openExample(name); });
    }
    bars.addAlwaysEnabled(bundled->menuAction(), Shell::Menu::Project);
    bars.addSeparator(Shell::Menu::Project);
}

void FileController::addProjectCommands(CommandBars& bars) {
    constexpr auto menu = Shell::Menu::Project;
    QAction* save = makeCommand(this, "save", tr("&Save"), [this] { saver_->save(); }, QKeySequence::Save);
    shell_.addCommand(decorated(save, "save", tr("Save the project")), menu, Shell::ToolBar::Files);
    shell_.addCommand(
        makeCommand(this, "saveAs", tr("Save &As…"), [this] { saver_->saveAs(); }, tr("Ctrl+Shift+S")), menu);
    QAction* send =
        makeCommand(this, "saveCopyToSend", tr("Save a Copy &to Send…"), [this] { saver_->saveCopyToSend(); });
    send->setToolTip(tr("Write the project with its data embedded, and without the names of your folders"));
    shell_.addCommand(send, menu);
    shell_.addCommand(makeCommand(this, "close", tr("&Close"), [this] { closeProject(); }, tr("Ctrl+W")), menu);
    bars.addSeparator(menu);

    QAction* attach =
        makeCommand(this, "attachData", tr("Attach &Data…"), [this] { emit shell_.dataRequested({}); }, tr("Ctrl+D"));
    attach->setIconText(tr("Data"));
    shell_.addCommand(decorated(attach, "data", tr("Choose the inputs and labels that designs are scored on")), menu,
                      Shell::ToolBar::Files);

    Document& document = shell_.document();
    QAction* embed = makeCommand(this, "embedData", tr("E&mbed Data in the Project"),
                                 [&document] { document.setEmbedsData(!document.state().embedData); });
    embed->setCheckable(true);
    embed->setToolTip(tr("Save a copy of the data in the project file, in place of a link to it"));
    shell_.addCommand(embed, menu);
    connect(&document, &Document::changed, this, [embed, &document] {
        embed->setEnabled(document.hasData());
        embed->setChecked(document.state().embedData);
    });
}

void FileController::connectStartPage() {
    std::vector<StartPage::Entry> entries;
    for (const Example& example : examples()) {
        entries.push_back({example.title, example.description});
    }
    startPage_.setExamples(entries);
    connect(&startPage_, &StartPage::openRequested, this, &FileController::chooseFile);
    connect(&startPage_, &StartPage::exampleChosen, this,
            [this](int index) { openExample(examples().at(index).name); });
    connect(&startPage_, &StartPage::recentChosen, this, [this](int index) {
        opener_->open(recent_.at(index));
        refreshStartPage();
    });
    connect(&startPage_, &StartPage::recoveryChosen, this,
            [this](int index) { opener_->recover(abandoned_.at(index)); });
    connect(&startPage_, &StartPage::recoveryDiscarded, this, &FileController::discardWork);
}

void FileController::openFiles(const std::vector<fs::path>& files) {
    sorter_.start(
        [files](const Job&) {
            std::vector<SortedFile> sorted;
            for (const fs::path& file : files) {
                sorted.push_back({file, roleOf(file)});
            }
            return sorted;
        },
        [this](std::vector<SortedFile> sorted) { openSorted(std::move(sorted)); });
}

void FileController::openSorted(std::vector<SortedFile> files) {
    const fs::path main = takeFirst(files, {FileRole::Project, FileRole::Model});
    if (!main.empty()) {
        const bool takesWeights =
            std::ranges::count(files, FileRole::Weights, &SortedFile::role) > 0 && isKerasJson(main);
        const fs::path weights = takesWeights ? takeFirst(files, {FileRole::Weights}) : fs::path();
        opener_->open(main, weights, [this, files] { handOver(files); });
    } else if (shell_.document().isOpen()) {
        handOver(files);
    } else if (!files.empty()) {
        // The importer says what the file is, and what to open first.
        opener_->open(files.front().path);
    }
}

void FileController::handOver(const std::vector<SortedFile>& files) {
    std::vector<fs::path> data;
    for (const auto& [file, role] : files) {
        const QString name = pathToQString(file.filename());
        switch (role) {
        case FileRole::Data:
            data.push_back(file);
            break;
        case FileRole::Config:
            configs_->load(file);
            break;
        case FileRole::Report:
            emit shell_.reportDropped(file);
            break;
        case FileRole::Weights:
            shell_.showError(tr("%1 holds weights without a model. Open the model's JSON file.").arg(name));
            break;
        case FileRole::Project:
        case FileRole::Model:
            shell_.showError(tr("%1 was left alone: a window holds one model at a time.").arg(name));
            break;
        }
    }
    if (!data.empty()) {
        emit shell_.dataRequested(data);
    }
}

void FileController::openExample(const QString& name) {
    opener_->openExample(name);
}

bool FileController::closeProject() {
    opener_->stopWaitingForData();
    if (!saver_->confirmClosing()) {
        return false;
    }
    if (shell_.document().isOpen()) {
        shell_.document().open(nullptr, {}, {});
        refreshStartPage();
    }
    return true;
}

void FileController::chooseFile() {
    const fs::path file = shell_.prompts().fileToOpen(
        &shell_, tr("Open a Model or Project"),
        tr("Models and projects (*.lutra *.keras *.h5 *.hdf5 *.json *.onnx);;All files (*)"));
    if (!file.empty()) {
        opener_->open(file);
    }
}

void FileController::fillRecentMenu(QMenu& menu) {
    menu.clear();
    for (const fs::path& file : recentFiles()) {
        menu.addAction(pathToQString(file).replace('&', "&&"), this, [this, file] { opener_->open(file); });
    }
    if (menu.isEmpty()) {
        menu.addAction(tr("Nothing yet"))->setEnabled(false);
    }
}

void FileController::refreshStartPage() {
    recent_ = recentFiles();
    std::vector<StartPage::Entry> entries;
    for (const fs::path& file : recent_) {
        entries.push_back({pathToQString(file.filename()), pathToQString(file.parent_path())});
    }
    startPage_.setRecent(entries);
    shell_.document().storeQueue().post(
        [] { return abandonedWork(); },
        [this](std::vector<AbandonedWork> found) { listRecoverable(std::move(found)); });
}

void FileController::listRecoverable(std::vector<AbandonedWork> abandoned) {
    abandoned_ = std::move(abandoned);
    std::vector<StartPage::Entry> entries;
    for (const AbandonedWork& work : abandoned_) {
        entries.push_back(
            {toQString(work.title), work.isDraft ? tr("Never saved") : pathToQString(work.project.parent_path())});
    }
    startPage_.setRecoverable(entries);
}

void FileController::discardWork(int index) {
    const AbandonedWork work = abandoned_.at(index);
    const QString question = tr("Discard the unsaved work on “%1” for good?").arg(toQString(work.title));
    if (shell_.prompts().choose(&shell_, question, {tr("Discard")}) == 0) {
        shell_.document().storeQueue().post(
            [work] {
                discard(work);
                return abandonedWork();
            },
            [this](std::vector<AbandonedWork> left) { listRecoverable(std::move(left)); });
    }
}

} // namespace lutra
