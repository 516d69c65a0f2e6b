#pragma once

#include <QWidget>

class QSettings;
class QSplitter;
class QTabWidget;

namespace lutra {

/// The arrangement of an open project: tabs, the panels under the first tab's page, and a side bar.
class Workspace : public QWidget {
    Q_OBJECT

public:
    explicit Workspace(QWidget* parent = nullptr);

    /// Tabs are numbered in the order of these calls.
    void addTab(const QString& title, bool hasSideBar);
    void setPage(int tab, QWidget* page);
    void showTab(int tab);
    int currentTab() const;

    /// Its tab follows its windowTitle.
    void addPanel(QWidget* panel);
    void showPanel(QWidget* panel);
    void setSideBar(QWidget* sideBar);

    /// Checkable, for a menu.
    QAction* panelsAction() const { return panelsAction_; }
    QAction* sideBarAction() const { return sideBarAction_; }

    void saveLayout(QSettings& settings) const;
    void restoreLayout(const QSettings& settings);

private:
    void updateSideBar();

    QSplitter* across_;
    QSplitter* down_;
    QTabWidget* tabs_;
    QTabWidget* panels_;
    QWidget* sideBar_ = nullptr;
    std::vector<bool> hasSideBar_;
    QAction* panelsAction_;
    QAction* sideBarAction_;
};

} // namespace lutra
