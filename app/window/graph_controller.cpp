#include "app/window/graph_controller.hpp"

#include "app/window/document.hpp"
#include "app/window/prompts.hpp"
#include "app/window/shell.hpp"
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
    connect(document, &Document::changed, this, [this](const Document::Change& change) {
        if (change.project) {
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
    const auto add = [this](const char* name, const QString& text, const QList<QKeySequence>& keys, Shell::Menu menu) {
        auto* action = new QAction(text, this);
        action->setObjectName(name);
        action->setShortcuts(keys);
        if (!keys.isEmpty()) {
            action->setToolTip(tr("%1 (%2)").arg(action->iconText(), keys[0].toString(QKeySequence::NativeText)));
        }
        shell_.addCommand(action, menu);
        return action;
    };
    const auto addZoom = [&](const char* name, const QString& text, const QList<QKeySequence>& keys,
                             void (GraphView::*zoom)(), const char* iconName) {
        QAction* action = add(name, text, keys, Shell::Menu::View);
        connect(action, &QAction::triggered, this, [this, zoom] {
            shell_.showTab(Shell::Tab::Design);
            (page_->view().*zoom)();
        });
        if (iconName != nullptr) {
            action->setIcon(icon(iconName));
            page_->addButton(action);
        }
    };
    addZoom("zoomIn", tr("Zoom &In"), {tr("Ctrl++"), tr("Ctrl+=")}, &GraphView::zoomIn, "zoom-in");
    addZoom("zoomOut", tr("Zoom &Out"), {tr("Ctrl+-")}, &GraphView::zoomOut, "zoom-out");
    addZoom("zoomActual", tr("&Actual Size"), {tr("Ctrl+0")}, &GraphView::resetZoom, nullptr);
    addZoom("zoomFit", tr("&Whole Graph"), {tr("Ctrl+9")}, &GraphView::fit, "zoom-fit");

    QAction* find = add("findLayer", tr("&Find Layer"), {tr("Ctrl+F")}, Shell::Menu::View);
    find->setIcon(icon("search"));
    connect(find, &QAction::triggered, this, [this] {
        shell_.showTab(Shell::Tab::Design);
        page_->startFinding();
    });

    QAction* overview = add("showOverview", tr("Overview &Map"), {}, Shell::Menu::View);
    overview->setCheckable(true);
    overview->setChecked(QSettings().value(overviewKey, true).toBool());
    page_->setOverviewWanted(overview->isChecked());
    connect(overview, &QAction::toggled, this, [this](bool isWanted) {
        page_->setOverviewWanted(isWanted);
        QSettings().setValue(overviewKey, isWanted);
    });

    QAction* picture = add("exportGraph", tr("&Graph as Picture…"), {}, Shell::Menu::Export);
    picture->setIcon(icon("picture"));
    connect(picture, &QAction::triggered, this, &GraphController::exportPicture);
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
    if (document.isOpen() && evaluation.schedule != shownSchedule_) {
        shownSchedule_ = evaluation.schedule;
        page_->view().setCards(cardsOf(document.model(), evaluation.plan.get(), evaluation.schedule.get()));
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
        addNamed({"copySettings", "pasteSettings", "resetSettings"});
        menu->addAction(tr("Select Every %1").arg(toQString(chosen.kind).replace('&', "&&")), view,
                        [view, layers = layersOfKind(model, chosen.kind)] { view->choose(layers); });
    }
    menu->addAction(tr("&Select All"), view, &GraphView::chooseAll);
    menu->addSeparator();
    addNamed({"zoomActual", "zoomFit", "showOverview"});
    menu->addAction(icon("picture"), tr("Save as &Picture…"), this, &GraphController::exportPicture);
    menu->popup(globalPosition);
}

void GraphController::exportPicture() {
    const std::filesystem::path file = shell_.prompts().fileToSave(
        &shell_, tr("Export the graph"), tr("Pictures (*.png *.svg *.pdf)"), QStringLiteral("graph.png"));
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
