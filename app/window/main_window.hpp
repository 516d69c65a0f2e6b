#pragma once

#include "app/window/shell.hpp"

#include <QPointer>

#include <memory>

class QStackedWidget;

namespace lutra {

class BannerStack;
class CommandBars;
class DesignController;
class FileController;
class GraphController;
class StartPage;
class ViewController;
class WorkArea;

/// Puts the window together. What it does is in the controllers.
class MainWindow final : public Shell {
    Q_OBJECT

public:
    explicit MainWindow(Prompts& prompts);
    ~MainWindow() override;

    /// A model or a project, and any data, configs and reports to go with it. They are read in the background.
    void openFiles(const std::vector<std::filesystem::path>& files);
    void openExample(const QString& name);
    /// Whether a file is being opened, or any job that the status bar watches is running.
    bool isBusy() const;

    Document& document() override { return *document_; }
    Prompts& prompts() override { return prompts_; }
    void addTab(Tab tab, QWidget* page) override;
    void showTab(Tab tab) override;
    void addPanel(QWidget* panel) override;
    void showPanel(QWidget* panel) override;
    void addCommand(QAction* action, Menu menu, ToolBar toolBar = ToolBar::None) override;
    void setColouring(const QString& name, const Colouring& colouring) override;
    void showColouring(const QString& name) override;
    void setBadges(const std::vector<Badge>& badges) override;
    void setTypeDecorator(TypeDecorator decorator) override;
    void watch(JobRunner& runner, const QString& label) override;
    void showError(const QString& message) override;
    void showNotices(const Notices& notices) override;
    void offer(const QString& message, const QString& button, std::function<void()> accept) override;

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void addUndoCommands();
    void arrange();
    void followProject();

    Prompts& prompts_;
    std::unique_ptr<Document> document_;
    CommandBars* bars_;
    BannerStack* banners_ = nullptr;
    QStackedWidget* pages_;
    StartPage* startPage_;
    WorkArea* workArea_;
    FileController* files_ = nullptr;
    ViewController* view_ = nullptr;
    GraphController* graph_ = nullptr;
    DesignController* design_ = nullptr;
    std::vector<QPointer<QObject>> controllers_;
    std::vector<QPointer<JobRunner>> watched_;
};

} // namespace lutra
