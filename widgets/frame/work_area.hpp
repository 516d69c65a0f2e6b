#pragma once

#include <QWidget>

class QSettings;
class QSplitter;
class QTabWidget;

namespace lutra {

/// The arrangement of an open project: tabs, a strip of panels under them, and a side bar.
class WorkArea : public QWidget {
    Q_OBJECT

public:
    /// What is shown round a tab, unless the user hides it.
    struct Surroundings {
        bool panels = false;
        bool sideBar = false;
    };

    explicit WorkArea(QWidget* parent = nullptr);

    /// Tabs are numbered in the order of these calls.
    void addTab(const QString& title, Surroundings surroundings);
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
    void updateSurroundings();

    QSplitter* across_;
    QSplitter* down_;
    QTabWidget* tabs_;
    QTabWidget* panels_;
    QWidget* sideBar_ = nullptr;
    std::vector<Surroundings> surroundings_;
    QAction* panelsAction_;
    QAction* sideBarAction_;
};

} // namespace lutra
