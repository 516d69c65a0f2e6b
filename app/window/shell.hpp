#pragma once

#include "core/base/error.hpp"
#include "core/model/design/design.hpp"
#include "widgets/design/type_decorator.hpp"
#include "widgets/graph/overlay.hpp"

#include <QMainWindow>

#include <filesystem>

namespace lutra {

class Document;
class JobRunner;
class Prompts;

/// What a controller sees of the main window. A controller joins one feature's widgets to the Document: it is a
/// QObject made with `new NameController(shell)` in controllers.cpp, as a child of the shell, and it is destroyed
/// before the Document and the widgets are.
class Shell : public QMainWindow {
    Q_OBJECT

public:
    enum class Tab { Design, Diagnose, Explore, Code, Trigger };
    /// Actions are listed in the order in which they are added.
    enum class Menu { Project, Import, Export, Edit, View, Design, Explore, Firmware };
    enum class ToolBar { None, Files, Work, Output };

    using QMainWindow::QMainWindow;

    virtual Document& document() = 0;
    virtual Prompts& prompts() = 0;

    virtual void addTab(Tab tab, QWidget* page) = 0;
    virtual void showTab(Tab tab) = 0;
    /// A page of the strip under the graph. Its tab shows, and follows, the panel's windowTitle.
    virtual void addPanel(QWidget* panel) = 0;
    virtual void showPanel(QWidget* panel) = 0;
    /// The action is enabled only while a project is open, on top of what its owner sets. The tool bar shows its
    /// iconText.
    virtual void addCommand(QAction* action, Menu menu, ToolBar toolBar = ToolBar::None) = 0;

    /// Adds a choice to "Colour by", or brings one up to date.
    virtual void setColouring(const QString& name, const Colouring& colouring) = 0;
    virtual void showColouring(const QString& name) = 0;
    virtual void setBadges(const std::vector<Badge>& badges) = 0;
    virtual void setTypeDecorator(TypeDecorator decorator) = 0;

    /// Shows the runner's progress in the status bar, with a button that cancels it.
    virtual void watch(JobRunner& runner, const QString& label) = 0;
    /// These show plain text in a banner, without blocking.
    virtual void showError(const QString& message) = 0;
    virtual void showNotices(const Notices& notices) = 0;
    /// A banner with one button.
    virtual void offer(const QString& message, const QString& button, std::function<void()> accept) = 0;

signals:
    /// Emit it to have any design exported.
    void exportRequested(const lutra::Design& design);
    /// The user asks to attach data: these files if they were dropped on the window, or else any.
    void dataRequested(const std::vector<std::filesystem::path>& files);
    /// A vendor's report was dropped on the window.
    void reportDropped(const std::filesystem::path& file);
};

/// Makes the controller of every feature.
void installControllers(Shell& shell);

} // namespace lutra
