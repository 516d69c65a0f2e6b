#pragma once

#include "app/window/shell.hpp"

#include <map>

class QActionGroup;

namespace lutra {

/// The menu bar and the tool bar, with a place in each for the commands that controllers add.
class CommandBars : public QObject {
    Q_OBJECT

public:
    explicit CommandBars(QMainWindow& window);

    /// Enabled only while a project is open.
    void add(QAction* action, Shell::Menu menu, Shell::ToolBar toolBar);
    void addAlwaysEnabled(QAction* action, Shell::Menu menu, Shell::ToolBar toolBar = Shell::ToolBar::None);
    /// After all that controllers add to the menu.
    void addLast(QAction* action, Shell::Menu menu);
    void addSeparator(Shell::Menu menu);
    void addToToolBar(QWidget* widget, Shell::ToolBar toolBar);
    QMenu& helpMenu() const { return *help_; }

    void setProjectOpen(bool open);

private:
    /// Commands go in before the separator that ends their section.
    struct Section {
        QMenu* menu = nullptr;
        QAction* end = nullptr;
    };

    std::map<Shell::Menu, Section> sections_;
    std::map<Shell::ToolBar, QAction*> toolBarEnds_;
    QToolBar* toolBar_;
    QMenu* help_ = nullptr;
    QActionGroup* needProject_;
};

} // namespace lutra
