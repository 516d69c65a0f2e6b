#include "app/window/main_window.hpp"

#include "app/window/command_bars.hpp"
#include "app/window/design_controller.hpp"
#include "app/window/document.hpp"
#include "app/window/file_controller.hpp"
#include "app/window/graph_controller.hpp"
#include "app/window/help_menu.hpp"
#include "app/window/job_runner.hpp"
#include "app/window/status_controller.hpp"
#include "app/window/view_controller.hpp"
#include "widgets/frame/banner_stack.hpp"
#include "widgets/frame/job_indicator.hpp"
#include "widgets/frame/start_page.hpp"
#include "widgets/frame/work_area.hpp"
#include "widgets/theme/icons.hpp"
#include "widgets/theme/labels.hpp"

#include <QBoxLayout>
#include <QDialog>
#include <QDropEvent>
#include <QMimeData>
#include <QScreen>
#include <QSettings>
#include <QStackedWidget>
#include <QStatusBar>
#include <QUndoStack>

#include <algorithm>

namespace lutra {
namespace {

constexpr const char* geometryKey = "layout/geometry";

std::vector<std::filesystem::path> localFiles(const QMimeData& dropped) {
    std::vector<std::filesystem::path> files;
    for (const QUrl& url : dropped.urls()) {
        if (url.isLocalFile()) {
            files.push_back(toPath(url.toLocalFile()));
        }
    }
    return files;
}

} // namespace

MainWindow::MainWindow(Prompts& prompts)
    : prompts_(prompts), document_(std::make_unique<Document>()), bars_(new CommandBars(*this)),
      pages_(new QStackedWidget), startPage_(new StartPage), workArea_(new WorkArea) {
    setCentralWidget(new QWidget);
    banners_ = new BannerStack(*centralWidget());
    setWindowIcon(icon("lutra"));
    setAcceptDrops(true);
    // First, so that outdated banners are gone before a controller posts about the change.
    connect(document_.get(), &Document::changed, this, [this](const Document::Change& change) {
        if (change.project) {
            followProject();
        } else if ((change.design && !change.settled) || change.data) {
            banners_->withdrawOffers();
        }
    });
    watch(document_->evaluationRunner(), tr("Evaluating"));
    watch(document_->estimateRunner(), tr("Building adder graphs"));
    connect(&document_->storeQueue(), &StoreQueue::failed, this, &Shell::showError);
    addUndoCommands();
    fillHelpMenu(bars_->helpMenu(), *this);

    const QObjectList furniture = children();
    files_ = new FileController(*this, *bars_, *startPage_);
    view_ = new ViewController(*this, *bars_, *workArea_);
    new StatusController(*this);
    graph_ = new GraphController(*this);
    design_ = new DesignController(*this);
    connect(graph_, &GraphController::editRequested, design_, &DesignController::editAt);
    installControllers(*this);
    for (QObject* child : children()) {
        if (!child->isWidgetType() && !furniture.contains(child)) {
            controllers_.emplace_back(child);
        }
    }

    arrange();
    followProject();
}

MainWindow::~MainWindow() {
    // Controllers hold threads and references, so they go while the document and the widgets are still there.
    while (!controllers_.empty()) {
        delete controllers_.back().data();
        controllers_.pop_back();
    }
    document_->disconnect();
    qDeleteAll(findChildren<QDialog*>(Qt::FindDirectChildrenOnly));
    delete takeCentralWidget();
}

void MainWindow::addUndoCommands() {
    const auto add = [this](QAction* action, const char* name, const QList<QKeySequence>& shortcuts) {
        action->setObjectName(name);
        action->setIcon(icon(name));
        action->setShortcuts(shortcuts);
        bars_->addAlwaysEnabled(action, Menu::Edit);
    };
    add(document_->undoStack().createUndoAction(this, tr("&Undo")), "undo", {tr("Ctrl+Z")});
    add(document_->undoStack().createRedoAction(this, tr("&Redo")), "redo", {tr("Ctrl+Shift+Z"), tr("Ctrl+Y")});
    bars_->addSeparator(Menu::Edit);
}

void MainWindow::arrange() {
    addTab(Tab::Design, graph_->page());
    workArea_->setSideBar(design_->inspector());
    bars_->addToToolBar(design_->targetBar(), ToolBar::Files);
    bars_->addToToolBar(design_->backendChoice(), ToolBar::Output);
    pages_->addWidget(startPage_);
    pages_->addWidget(workArea_);

    auto* column = new QVBoxLayout(centralWidget());
    column->setContentsMargins(0, 0, 0, 0);
    column->setSpacing(0);
    column->addWidget(design_->scoreboard());
    column->addWidget(pages_, 1);
    banners_->raise();

    const QSettings settings;
    if (!restoreGeometry(settings.value(geometryKey).toByteArray())) {
        resize(QSize(1440, 900).boundedTo(screen()->availableSize()));
    }
    workArea_->restoreLayout(settings);
}

void MainWindow::followProject() {
    const bool open = document_->isOpen();
    banners_->clear();
    bars_->setProjectOpen(open);
    design_->scoreboard()->setVisible(open);
    pages_->setCurrentIndex(open ? 1 : 0);
    (open ? graph_->page() : startPage_)->setFocus();
}

void MainWindow::openFiles(const std::vector<std::filesystem::path>& files) {
    files_->openFiles(files);
}

void MainWindow::openExample(const QString& name) {
    files_->openExample(name);
}

bool MainWindow::isBusy() const {
    return document_->storeQueue().isBusy() ||
           std::ranges::any_of(watched_, [](const QPointer<JobRunner>& runner) { return runner && runner->isBusy(); });
}

void MainWindow::addTab(Tab tab, QWidget* page) {
    workArea_->setPage(static_cast<int>(tab), page);
}

void MainWindow::showTab(Tab tab) {
    workArea_->showTab(static_cast<int>(tab));
}

void MainWindow::addPanel(QWidget* panel) {
    workArea_->addPanel(panel);
}

void MainWindow::showPanel(QWidget* panel) {
    workArea_->showPanel(panel);
}

void MainWindow::addCommand(QAction* action, Menu menu, ToolBar toolBar) {
    bars_->add(action, menu, toolBar);
}

void MainWindow::setColouring(const QString& name, const Colouring& colouring) {
    graph_->setColouring(name, colouring);
}

void MainWindow::showColouring(const QString& name) {
    graph_->showColouring(name);
}

void MainWindow::setBadges(const std::vector<Badge>& badges) {
    graph_->setBadges(badges);
}

void MainWindow::setTypeDecorator(TypeDecorator decorator) {
    design_->setTypeDecorator(std::move(decorator));
}

void MainWindow::watch(JobRunner& runner, const QString& label) {
    auto* indicator = new JobIndicator(label);
    statusBar()->addPermanentWidget(indicator);
    connect(&runner, &JobRunner::busyChanged, indicator, &JobIndicator::setBusy);
    connect(&runner, &JobRunner::progressed, indicator, &JobIndicator::setProgress);
    connect(indicator, &JobIndicator::cancelRequested, &runner, &JobRunner::cancel);
    watched_.emplace_back(&runner);
}

void MainWindow::showError(const QString& message) {
    banners_->post(BannerStack::Tone::Error, message);
}

void MainWindow::showNotices(const Notices& notices) {
    QStringList lines;
    for (const std::string& notice : notices) {
        lines << toQString(notice);
    }
    if (!lines.isEmpty()) {
        banners_->post(BannerStack::Tone::Notice, lines.join('\n'));
    }
}

void MainWindow::offer(const QString& message, const QString& button, std::function<void()> accept) {
    banners_->post(BannerStack::Tone::Offer, message, button, std::move(accept));
}

void MainWindow::closeEvent(QCloseEvent* event) {
    view_->keepView();
    if (!files_->closeProject()) {
        event->ignore();
        return;
    }
    QSettings settings;
    settings.setValue(geometryKey, saveGeometry());
    workArea_->saveLayout(settings);
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    if (!localFiles(*event->mimeData()).empty()) {
        event->acceptProposedAction();
    }
}

void MainWindow::dropEvent(QDropEvent* event) {
    event->acceptProposedAction();
    // Later, since a question asked during the drop would hold up the program that it came from.
    QMetaObject::invokeMethod(
        this, [this, files = localFiles(*event->mimeData())] { openFiles(files); }, Qt::QueuedConnection);
}

} // namespace lutra
