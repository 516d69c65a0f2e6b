#include "app/window/graph_controller.hpp"

#include "app/window/commands.hpp"
#include "app/window/document.hpp"
#include "app/window/output_prompt.hpp"
#include "app/window/shell.hpp"
#include "core/workbench/settings/locks.hpp"
#include "widgets/graph/design_colourings.hpp"
#include "widgets/graph/graph_page.hpp"
#include "widgets/graph/graph_picture.hpp"
#include "widgets/graph/graph_view.hpp"
#include "widgets/theme/icons.hpp"
#include "widgets/theme/labels.hpp"

#include <QClipboard>
#include <QGuiApplication>
#include <QMenu>
#include <QSettings>
#include <QTimer>

namespace lutra {
namespace {

constexpr const char* overviewKey = "graph/overview";

std::vector<LayerId> layersOfKind(const Model& model, const std::string& kind) {
    std::vector<LayerId> found;
    for (std::size_t id = 0; id < model.layers.size(); ++id) {
        if (model.layers[id].kind == kind) {
            found.push_back(static_cast<LayerId>(id));
        }
    }
    return found;
}

} // namespace

GraphController::GraphController(Shell& shell)
    : QObject(&shell), shell_(shell), page_(new GraphPage), staleTimer_(new QTimer(this)) {
    Document* document = &shell.document();
    GraphView* view = &page_->view();
    constexpr int noticeableMilliseconds = 250;
    staleTimer_->setSingleShot(true);
    staleTimer_->setInterval(noticeableMilliseconds);
    connect(staleTimer_, &QTimer::timeout, view, [view] { view->setStale(true); });

    connect(view, &GraphView::selectionEdited, this,
            [document](const std::vector<LayerId>& layers) { document->select(layers); });
    connect(view, &GraphView::editRequested, this, &GraphController::editRequested);
    connect(view, &GraphView::menuRequested, this, &GraphController::showMenu);
    connect(view, &GraphView::unlockRequested, this, [document](LayerId layer, const std::optional<Design::Key>& key) {
        const DesignEdit edit =
            key ? unlockEntry(document->design(), *key) : unlockLayers(document->model(), document->design(), {layer});
        document->setDesign(edit.design, toQString(edit.text));
    });
    connect(document, &Document::changed, this, [this](const Document::Change& change) {
        if (change.project || change.layers) {
            showModel();
        }
    });
    connect(document, &Document::evaluated, this, &GraphController::showEvaluation);
    connect(document, &Document::selectionChanged, this,
            [document, view] { view->setSelection(document->selection()); });
    addCommands();
    showModel();
    showEvaluation();
}

QWidget* GraphController::page() const {
    return page_;
}

void GraphController::setColouring(const QString& name, const Colouring& colouring) {
    page_->setColouring(name, colouring);
}

void GraphController::showColouring(const QString& name) {
    page_->showColouring(name);
}

void GraphController::setBadges(const std::vector<Badge>& badges) {
    page_->view().setBadges(badges);
}

void GraphController::addCommands() {
    const auto addToView = [this](const char* name, const QString& text, const QString& keys, const auto& run) {
        const auto showAndRun = [this, run] {
            shell_.showTab(Shell::Tab::Design);
            run();
        };
        QAction* action = makeCommand(this, name, text, showAndRun, keys);
        action->setToolTip(
            tr("%1 (%2)").arg(action->iconText(), action->shortcut().toString(QKeySequence::NativeText)));
        shell_.addCommand(action, Shell::Menu::View);
        return action;
    };
    GraphView* view = &page_->view();
    QAction* zoomIn = addToView("zoomIn", tr("Zoom &In"), tr("Ctrl++"), [view] { view->zoomIn(); });
    zoomIn->setShortcuts({zoomIn->shortcut(), tr("Ctrl+=")});
    QAction* zoomOut = addToView("zoomOut", tr("Zoom &Out"), tr("Ctrl+-"), [view] { view->zoomOut(); });
    addToView("zoomActual", tr("&Actual Size"), tr("Ctrl+0"), [view] { view->resetZoom(); });
    QAction* fit = addToView("zoomFit", tr("&Whole Graph"), tr("Ctrl+9"), [view] { view->fit(); });
    for (const auto& [action, iconName] :
         {std::pair(zoomOut, "zoom-out"), std::pair(zoomIn, "zoom-in"), std::pair(fit, "zoom-fit")}) {
        action->setIcon(icon(iconName));
        page_->addButton(action);
    }
    addToView("findLayer", tr("&Find Layer"), tr("Ctrl+F"), [this] { page_->startFinding(); })->setIcon(icon("search"));

    const bool isWanted = QSettings().value(overviewKey, true).toBool();
    auto* overview = new QAction(tr("Overview &Map"), this);
    overview->setObjectName("showOverview");
    overview->setCheckable(true);
    overview->setChecked(isWanted);
    page_->setOverviewWanted(isWanted);
    connect(overview, &QAction::toggled, this, [this](bool isChecked) {
        page_->setOverviewWanted(isChecked);
        QSettings().setValue(overviewKey, isChecked);
    });
    shell_.addCommand(overview, Shell::Menu::View);

    QAction* picture = makeCommand(this, "exportGraph", tr("&Graph as Picture…"), [this] { exportPicture(); });
    picture->setIcon(icon("picture"));
    shell_.addCommand(picture, Shell::Menu::Export);
}

void GraphController::showModel() {
    const Document& document = shell_.document();
    page_->setModel(document.isOpen() ? &document.model() : nullptr);
    shownSchedule_.reset();
    shownEstimate_.reset();
    for (const auto& [name, colouring] : designColourings({})) {
        page_->setColouring(name, colouring);
    }
}

void GraphController::showEvaluation() {
    const Document& document = shell_.document();
    const Evaluation& evaluation = document.evaluation();
    if (document.isOpen() && (evaluation.schedule != shownSchedule_ || document.design().locks() != shownLocks_)) {
        shownLocks_ = document.design().locks();
        shownSchedule_ = evaluation.schedule;
        page_->view().setCards(
            cardsOf(document.model(), evaluation.plan.get(), evaluation.schedule.get(), document.design()));
    }
    const bool isStale = document.freshness() == Document::Freshness::Stale;
    const bool hasFailed = isStale && !document.evaluationError().isEmpty();
    if (const auto estimate = hasFailed ? nullptr : evaluation.estimate; estimate != shownEstimate_) {
        shownEstimate_ = estimate;
        for (const auto& [name, colouring] : designColourings(hasFailed ? Evaluation() : evaluation)) {
            page_->setColouring(name, colouring);
        }
    }
    if (!isStale || hasFailed) {
        staleTimer_->stop();
        page_->view().setStale(hasFailed);
    } else if (!staleTimer_->isActive()) {
        staleTimer_->start();
    }
}

void GraphController::showMenu(LayerId layer, const QPoint& globalPosition) {
    if (!shell_.document().isOpen()) {
        return;
    }
    GraphView* view = &page_->view();
    auto* menu = new QMenu(view);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    const auto addNamed = [&](std::initializer_list<const char*> names) {
        for (const char* name : names) {
            if (auto* action = shell_.findChild<QAction*>(name)) {
                menu->addAction(action);
            }
        }
        menu->addSeparator();
    };
    if (layer != noLayer) {
        const Model& model = shell_.document().model();
        const Layer& chosen = model.layers[layer];
        menu->setDefaultAction(menu->addAction(tr("&Edit…"), view, &GraphView::editCurrent));
        menu->addAction(tr("Copy &Name"), view,
                        [name = toQString(chosen.name)] { QGuiApplication::clipboard()->setText(name); });
        addNamed({"copySettings", "pasteSettings", "resetSettings", "unlockSettings"});
        menu->addAction(tr("Select Every %1").arg(toQString(chosen.kind).replace('&', "&&")), view,
                        [view, layers = layersOfKind(model, chosen.kind)] { view->choose(layers); });
    }
    menu->addAction(tr("&Select All"), view, &GraphView::chooseAll);
    addNamed({"unlockAll"});
    addNamed({"zoomActual", "zoomFit", "showOverview"});
    menu->addAction(icon("picture"), tr("Save as &Picture…"), this, &GraphController::exportPicture);
    menu->popup(globalPosition);
}

void GraphController::exportPicture() {
    const std::filesystem::path file =
        askForOutput(shell_, tr("Export the graph"), tr("Pictures (*.png *.svg *.pdf)"), QStringLiteral("graph.png"));
    if (file.empty()) {
        return;
    }
    try {
        saveGraphPicture(page_->view().scene(), pathToQString(file));
    } catch (const Error& error) {
        shell_.showError(toQString(error.what()));
    }
}

} // namespace lutra
