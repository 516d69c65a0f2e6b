#include "widgets/frame/work_area.hpp"

#include <QAction>
#include <QBoxLayout>
#include <QSettings>
#include <QSplitter>
#include <QTabWidget>

namespace lutra {
namespace {

constexpr const char* acrossKey = "layout/across";
constexpr const char* downKey = "layout/down";
constexpr const char* panelsKey = "layout/panels";
constexpr const char* sideBarKey = "layout/sideBar";

QLayout* tightLayout(QWidget* holder) {
    auto* layout = new QVBoxLayout(holder);
    layout->setContentsMargins(0, 0, 0, 0);
    return layout;
}

void divide(QSplitter& splitter, int first, int second) {
    splitter.setChildrenCollapsible(false);
    splitter.setSizes({first, second});
}

} // namespace

WorkArea::WorkArea(QWidget* parent)
    : QWidget(parent), across_(new QSplitter(Qt::Horizontal)), down_(new QSplitter(Qt::Vertical)),
      tabs_(new QTabWidget), panels_(new QTabWidget), panelsAction_(new QAction(tr("&Panels"), this)),
      sideBarAction_(new QAction(tr("&Inspector"), this)) {
    tabs_->setObjectName("tabs");
    tabs_->setAccessibleName(tr("Views"));
    tabs_->setDocumentMode(true);
    panels_->setObjectName("panels");
    panels_->setAccessibleName(tr("Panels"));
    panels_->setDocumentMode(true);
    // Otherwise the tallest page would keep its room while another is shown.
    panels_->setMinimumHeight(90);
    tabs_->setMinimumHeight(200);
    down_->addWidget(tabs_);
    down_->addWidget(panels_);
    // Both grow with the window.
    divide(*down_, 6800, 3200);
    across_->addWidget(down_);
    tightLayout(this)->addWidget(across_);

    for (QAction* action : {panelsAction_, sideBarAction_}) {
        action->setCheckable(true);
        action->setChecked(true);
    }
    panelsAction_->setShortcut(tr("Ctrl+J"));
    sideBarAction_->setShortcut(tr("Ctrl+I"));
    connect(panelsAction_, &QAction::toggled, this, &WorkArea::updateSurroundings);
    connect(sideBarAction_, &QAction::toggled, this, &WorkArea::updateSurroundings);
    connect(tabs_, &QTabWidget::currentChanged, this, &WorkArea::updateSurroundings);
}

void WorkArea::addTab(const QString& title, Surroundings surroundings) {
    surroundings_.push_back(surroundings);
    auto* holder = new QWidget;
    tightLayout(holder);
    tabs_->addTab(holder, title);
}

void WorkArea::setPage(int tab, QWidget* page) {
    tabs_->widget(tab)->layout()->addWidget(page);
}

void WorkArea::showTab(int tab) {
    tabs_->setCurrentIndex(tab);
}

int WorkArea::currentTab() const {
    return tabs_->currentIndex();
}

void WorkArea::addPanel(QWidget* panel) {
    panels_->addTab(panel, panel->windowTitle());
    connect(panel, &QWidget::windowTitleChanged, this,
            [this, panel](const QString& title) { panels_->setTabText(panels_->indexOf(panel), title); });
}

void WorkArea::showPanel(QWidget* panel) {
    if (!surroundings_.at(currentTab()).panels) {
        showTab(0);
    }
    panelsAction_->setChecked(true);
    panels_->setCurrentWidget(panel);
}

void WorkArea::setSideBar(QWidget* sideBar) {
    sideBar_ = sideBar;
    across_->addWidget(sideBar);
    across_->setStretchFactor(0, 1);
    divide(*across_, 1000, 350);
    updateSurroundings();
}

void WorkArea::updateSurroundings() {
    if (sideBar_ && currentTab() >= 0) {
        const Surroundings wanted = surroundings_.at(currentTab());
        panels_->setVisible(wanted.panels && panelsAction_->isChecked());
        sideBar_->setVisible(wanted.sideBar && sideBarAction_->isChecked());
    }
}

void WorkArea::saveLayout(QSettings& settings) const {
    settings.setValue(acrossKey, across_->saveState());
    settings.setValue(downKey, down_->saveState());
    settings.setValue(panelsKey, panelsAction_->isChecked());
    settings.setValue(sideBarKey, sideBarAction_->isChecked());
}

void WorkArea::restoreLayout(const QSettings& settings) {
    across_->restoreState(settings.value(acrossKey).toByteArray());
    down_->restoreState(settings.value(downKey).toByteArray());
    panelsAction_->setChecked(settings.value(panelsKey, true).toBool());
    sideBarAction_->setChecked(settings.value(sideBarKey, true).toBool());
}

} // namespace lutra
