#include "app/window/command_bars.hpp"

#include <QActionGroup>
#include <QMenuBar>
#include <QToolBar>

namespace lutra {

CommandBars::CommandBars(QMainWindow& window)
    : QObject(&window), toolBar_(window.addToolBar(tr("Tool bar"))), needProject_(new QActionGroup(this)) {
    needProject_->setExclusionPolicy(QActionGroup::ExclusionPolicy::None);

    using Menu = Shell::Menu;
    const auto place = [this](Menu id, QMenu* menu) {
        menu->setToolTipsVisible(true);
        sections_[id] = {menu, menu->addSeparator()};
        return menu;
    };
    QMenuBar& bar = *window.menuBar();
    QMenu* file = place(Menu::Project, bar.addMenu(tr("&File")));
    place(Menu::Import, file->addMenu(tr("&Import")));
    place(Menu::Export, file->addMenu(tr("&Export")));
    file->addSeparator();
    place(Menu::Edit, bar.addMenu(tr("&Edit")));
    place(Menu::View, bar.addMenu(tr("&View")));
    place(Menu::Design, bar.addMenu(tr("&Design")));
    place(Menu::Explore, bar.addMenu(tr("E&xplore")));
    place(Menu::Firmware, bar.addMenu(tr("Firm&ware")));
    help_ = bar.addMenu(tr("&Help"));

    toolBar_->setObjectName("toolBar");
    toolBar_->setMovable(false);
    toolBar_->setIconSize({18, 18});
    toolBar_->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    toolBar_->toggleViewAction()->setVisible(false);
    toolBarEnds_[Shell::ToolBar::Files] = toolBar_->addSeparator();
    auto* gap = new QWidget;
    gap->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    toolBarEnds_[Shell::ToolBar::Work] = toolBar_->addWidget(gap);
    toolBarEnds_[Shell::ToolBar::Output] = nullptr;
}

void CommandBars::add(QAction* action, Shell::Menu menu, Shell::ToolBar toolBar) {
    // An action has one group at most, and its owner's comes first.
    if (!action->actionGroup()) {
        needProject_->addAction(action);
    }
    addAlwaysEnabled(action, menu, toolBar);
}

void CommandBars::addAlwaysEnabled(QAction* action, Shell::Menu menu, Shell::ToolBar toolBar) {
    const Section& section = sections_.at(menu);
    section.menu->insertAction(section.end, action);
    if (toolBar != Shell::ToolBar::None) {
        toolBar_->insertAction(toolBarEnds_.at(toolBar), action);
    }
}

void CommandBars::addLast(QAction* action, Shell::Menu menu) {
    sections_.at(menu).menu->addAction(action);
}

void CommandBars::addSeparator(Shell::Menu menu) {
    const Section& section = sections_.at(menu);
    section.menu->insertSeparator(section.end);
}

void CommandBars::addToToolBar(QWidget* widget, Shell::ToolBar toolBar) {
    QAction* end = toolBarEnds_.at(toolBar);
    toolBar_->insertSeparator(end);
    needProject_->addAction(toolBar_->insertWidget(end, widget));
}

void CommandBars::setProjectOpen(bool open) {
    needProject_->setEnabled(open);
}

} // namespace lutra
