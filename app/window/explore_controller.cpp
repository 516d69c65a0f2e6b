#include "app/window/explore_controller.hpp"

#include "app/window/adoption.hpp"
#include "app/window/output_prompt.hpp"
#include "app/window/prompts.hpp"
#include "app/window/shell.hpp"
#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/explore/results/outcome.hpp"
#include "core/explore/results/result_text.hpp"
#include "core/explore/results/result_view.hpp"
#include "core/workbench/comparing.hpp"
#include "core/workbench/models.hpp"
#include "widgets/explore/compare_dialog.hpp"
#include "widgets/explore/explore_view.hpp"
#include "widgets/plot/plot_export.hpp"
#include "widgets/theme/icons.hpp"
#include "widgets/theme/labels.hpp"

#include <QAction>
#include <QClipboard>
#include <QGuiApplication>
#include <QInputDialog>

#include <utility>

namespace lutra {
namespace {

/// For the bench's model, each under its row's title, with what did not carry over from other models.
std::pair<std::vector<MarkedDesign>, Notices> designsOf(const Workbench& bench, const ResultTable& table,
                                                        const std::vector<int>& rows) {
    std::vector<MarkedDesign> designs;
    Notices notices;
    for (const int row : rows) {
        designs.push_back({designFor(bench, table.row(row), notices), table.titleOf(row)});
    }
    return {designs, notices};
}

/// A dialog about one project's results must not outlast the project.
void openForProject(QDialog& dialog, Document& document) {
    dialog.setAttribute(Qt::WA_DeleteOnClose);
    QObject::connect(&document, &Document::changed, &dialog, [&dialog](const Document::Change& change) {
        if (change.project) {
            dialog.reject();
        }
    });
    dialog.show();
}

} // namespace

ExploreController::ExploreController(Shell& shell)
    : QObject(&shell), shell_(shell), document_(shell.document()), view_(new ExploreView), feed_(document_),
      cluster_(shell, *view_, feed_), sweep_(shell, *view_, feed_, cluster_), search_(shell, *view_, feed_),
      compress_(shell, feed_) {
    for (QObject* part : std::initializer_list<QObject*>{&cluster_, &sweep_, &search_, &compress_}) {
        part->setParent(this);
    }
    shell.addTab(Shell::Tab::Explore, view_);
    shell.watch(comparer_, tr("Comparing"));
    shell.watch(marginMeasurer_, tr("Measuring the error bars"));
    shell.watch(designKeeper_, tr("Keeping the design"));
    shell.watch(pinSearcher_, tr("Searching the adder graphs of pinned designs"));
    shell.watch(tableCopier_, tr("Copying the table"));
    shell.watch(fileWriter_, tr("Saving the table"));
    for (JobRunner* runner : {&layouter_, &settingsReader_, &designReader_, &comparer_, &designKeeper_, &pinSearcher_,
                              &fileWriter_, &marginMeasurer_}) {
        connect(runner, &JobRunner::failed, &shell, &Shell::showError);
    }
    connect(&feed_, &ResultFeed::failed, &shell, &Shell::showError);
    connect(&feed_, &ResultFeed::updated, this, &ExploreController::showResults);
    connect(&feed_, &ResultFeed::updated, this, &ExploreController::searchPinned);
    connect(&document_, &Document::changed, this, &ExploreController::follow);
    connect(&document_, &Document::evaluated, this, &ExploreController::showGuides);
    connect(view_, &ExploreView::settingsEdited, this, &ExploreController::layOut);
    connect(view_, &ExploreView::settingsEdited, this, &ExploreController::keepSettings);
    connect(view_, &ExploreView::selectionChanged, this, &ExploreController::measureMargins);
    connect(view_, &ExploreView::dataRequested, this, [this] { emit shell_.dataRequested({}); });
    connect(view_, &ExploreView::adoptRequested, this, &ExploreController::adopt);
    connect(view_, &ExploreView::removeRequested, this, &ExploreController::remove);
    connectCommands();
}

void ExploreController::connectCommands() {
    const auto add = [this](QAction* action, Shell::Menu menu, const std::function<void()>& run) {
        shell_.addCommand(action, menu);
        connect(action, &QAction::triggered, this, run);
    };
    using enum Shell::Menu;
    const ExploreView::Commands& commands = view_->commands();
    auto* keep = new QAction(icon("pin"), tr("&Keep current design…"), this);
    keep->setObjectName("keepDesign");
    add(keep, Explore, [this] { keepCurrent(); });
    shell_.addCommand(commands.adopt, Explore);
    add(commands.pin, Explore,
        [this, pin = commands.pin] { mark({.designs = selectedDesigns(), .pinned = pin->isChecked()}); });
    add(commands.name, Explore, [this] { nameSelected(); });
    add(commands.compare, Explore, [this] { compare(); });
    add(commands.exportFirmware, Explore, [this] {
        withDesigns(view_->selectedRows(),
                    [this](const auto& designs) { emit shell_.exportRequested(designs.front().design); });
    });
    add(commands.synthesise, Explore, [this] {
        withDesigns(view_->selectedRows(), [this](const auto& designs) { cluster_.askToSynthesise(designs); });
    });
    add(commands.copyMarkdown, Explore, [this] { copyTable(toMarkdown); });
    add(commands.copyLatex, Explore, [this] { copyTable(toLatex); });
    add(commands.saveTable, Export, [this] {
        saveTable(
            "results.csv", [view = view_->view()] { return toCsv(view->table(), view->listed); },
            [view = view_->view(), rows = view_->rowsForTable()] { return tableForTalk(*view->results, rows); });
    });
    add(commands.saveScatter, Export, [this] { savePicture(view_->scatter(), "results.png"); });
    add(commands.saveParallel, Export, [this] { savePicture(view_->parallelPlot(), "parallel.png"); });
}

void ExploreController::follow(const Document::Change& change) {
    if (change.project || change.data) {
        marginMeasurer_.cancel();
        margins_.clear();
        marginsAsked_ = {};
    }
    if (change.project) {
        for (JobRunner* runner :
             {&layouter_, &settingsReader_, &designReader_, &comparer_, &designKeeper_, &pinSearcher_}) {
            runner->cancel();
        }
        searchedPins_.clear();
        takeSettings({});
        view_->selectDesign(std::nullopt);
        view_->setView(std::make_shared<const ResultView>());
    }
    if (change.project && document_.isOpen()) {
        settingsReader_.start(
            [project = document_.project()](const Job&) { return viewSettingsFrom(project->viewValues()); },
            [this](const ViewSettings& settings) {
                takeSettings(settings);
                layOut();
            });
    }
    if (change.budget) {
        showGuides();
    }
}

void ExploreController::takeSettings(const ViewSettings& settings) {
    keptSettings_ = toViewValues(settings);
    view_->setSettings(settings);
}

void ExploreController::showResults() {
    using enum ExploreView::Emptiness;
    const bool isComing = feed_.isLoading() || feed_.results()->table.rowCount() > 0;
    view_->setEmptiness(isComing ? Loading : document_.hasData() ? NothingRun : NoData);
    layOut();
}

void ExploreController::showGuides() {
    ScatterGuides guides{.budget = document_.state().budget,
                         .modelName = document_.isOpen() ? document_.model().name : "",
                         .margins = margins_};
    if (const Evaluation& evaluation = document_.evaluation();
        document_.evaluationError().isEmpty() && evaluation.estimate) {
        guides.target = evaluation.estimate->target;
        if (document_.freshness() == Document::Freshness::Current && document_.isEstimateCurrent()) {
            guides.current = outcomeOf(evaluation);
        }
    }
    view_->setGuides(std::move(guides));
}

void ExploreController::measureMargins() {
    const std::shared_ptr<const ResultView> view = view_->view();
    if (view->x.column == nullptr || !document_.hasData()) {
        return;
    }
    std::vector<std::string> metrics{view->metricBehind(*view->x.column), view->metricBehind(*view->y.column)};
    std::erase(metrics, "");
    const std::vector<int> rows = labelledRows(*view, view_->selectedRows());
    std::pair asked(std::vector<RowId>(), metrics);
    for (const int row : rows) {
        asked.first.push_back(view->table().isStale(row) ? 0 : view->table().row(row).id);
    }
    if (std::exchange(marginsAsked_, asked) == asked || rows.empty() || metrics.empty()) {
        return;
    }
    marginMeasurer_.start([bench = document_.bench(), view, rows, metrics](
                              const Job& job) { return marginsOfResults(bench, view->table(), rows, metrics, job); },
                          [this](std::map<RowId, LossMargins> margins) {
                              margins_ = std::move(margins);
                              showGuides();
                          });
}

/// A layout that has begun is finished, or else a long drag of a brush would never show any.
void ExploreController::layOut() {
    needsLayout_ = layouter_.isBusy();
    if (needsLayout_) {
        return;
    }
    layouter_.start([results = feed_.results(), settings = view_->settings()](
                        const Job&) { return std::make_shared<const ResultView>(viewOf(results, settings)); },
                    [this](std::shared_ptr<const ResultView> view) {
                        if (needsLayout_) {
                            layOut();
                        }
                        view_->setView(std::move(view));
                    });
}

void ExploreController::keepSettings() {
    if (auto values = toViewValues(view_->settings()); values != keptSettings_) {
        keptSettings_ = std::move(values);
        const auto keep = [project = document_.project(), kept = keptSettings_](const Job&) {
            project->setViewValues(kept);
            return true;
        };
        settingsKeeper_.start(keep, [](bool) {});
    }
}

void ExploreController::withDesigns(const std::vector<int>& rows,
                                    std::function<void(const std::vector<MarkedDesign>&)> use) {
    designReader_.start([bench = document_.bench(), view = view_->view(),
                         rows](const Job&) { return designsOf(bench, view->table(), rows); },
                        [this, use = std::move(use)](const std::pair<std::vector<MarkedDesign>, Notices>& read) {
                            use(read.first);
                            shell_.showNotices(read.second);
                        });
}

void ExploreController::askName(const QString& title, const QString& name,
                                std::function<void(const std::string&)> use) {
    auto* dialog = new QInputDialog(&shell_);
    dialog->setWindowTitle(title);
    dialog->setLabelText(tr("Name"));
    dialog->setTextValue(name);
    dialog->setWindowModality(Qt::WindowModal);
    connect(dialog, &QInputDialog::textValueSelected, this,
            [use = std::move(use)](const QString& text) { use(text.trimmed().toStdString()); });
    openForProject(*dialog, document_);
}

void ExploreController::mark(Marking marking) {
    feed_.edit([marking = std::move(marking)](Project& project, ResultTable::Rows rows) {
        return applyMarking(project, std::move(rows), marking);
    });
}

void ExploreController::searchPinned() {
    std::set<Hash> quick = quickPins(feed_.results()->table.rows());
    // Work that the user has stopped, or that has failed, starts again only when the pins change.
    if (std::exchange(searchedPins_, quick) == quick || quick.empty()) {
        return;
    }
    pinSearcher_.start(
        [project = document_.project(), evaluator = document_.evaluator(), quick](const Job& job) {
            searchGraphsOf(*project, *evaluator, quick, job);
            return true;
        },
        [this](bool) { feed_.reload(); });
}

std::vector<Hash> ExploreController::selectedDesigns() const {
    std::vector<Hash> designs;
    for (const int row : view_->selectedRows()) {
        designs.push_back(view_->view()->table().row(row).design);
    }
    return designs;
}

void ExploreController::adopt(int row) {
    withDesigns({row}, [this](const std::vector<MarkedDesign>& designs) {
        adoptDesign(shell_, designs.front().design, tr("Adopt %1").arg(toQString(designs.front().name)));
    });
}

void ExploreController::nameSelected() {
    const Result& result = view_->view()->table().row(view_->selectedRows().front());
    askName(tr("Name the design"), toQString(result.name),
            [this, design = result.design](const std::string& name) { mark({.designs = {design}, .name = name}); });
}

void ExploreController::keepCurrent() {
    if (!document_.hasData()) {
        shell_.offer(tr("A design is kept with its scores, which need data."), tr("Attach data…"),
                     [this] { emit shell_.dataRequested({}); });
        return;
    }
    askName(tr("Keep the current design"), {}, [this](const std::string& name) {
        designKeeper_.start([project = document_.project(), evaluator = document_.evaluator(),
                             kept = MarkedDesign{document_.design(), name, true}](
                                const Job& job) { return keepDesign(*project, *evaluator, kept, job).design; },
                            [this](Hash design) {
                                feed_.reload();
                                shell_.showTab(Shell::Tab::Explore);
                                view_->selectDesign(design);
                            });
    });
}

void ExploreController::compare() {
    const std::shared_ptr<const ResultView> view = view_->view();
    const std::vector<int> rows = view_->selectedRows();
    comparer_.start([bench = document_.bench(), view,
                     rows](const Job& job) { return compareResults(bench, view->table(), rows, job); },
                    [this, view, rows](DesignComparison comparison) {
                        auto* dialog = new CompareDialog(view->results, rows, std::move(comparison), &shell_);
                        connect(dialog, &CompareDialog::saveRequested, this, [this, dialog] {
                            saveTable(
                                "comparison.md", [text = dialog->csv()] { return text; },
                                [table = dialog->table()] { return table; });
                        });
                        openForProject(*dialog, document_);
                    });
}

void ExploreController::remove(const SweepRecord& sweep) {
    if (cluster_.isAt(sweep) || (sweep.kind == "search" && search_.isRunning())) {
        shell_.showError(tr("Results may still be coming in for this. Stop its job first."));
        return;
    }
    const QString question = tr("Remove “%1” with its results? Named and pinned designs stay. This cannot be undone.");
    if (shell_.prompts().choose(&shell_, question.arg(toQString(sweep.name)), {tr("Remove")}) == 0) {
        sweep_.abandon(sweep);
        feed_.edit([id = sweep.id](Project& project, const ResultTable::Rows&) {
            project.removeSweep(id);
            return shareRows(project.results());
        });
    }
}

void ExploreController::saveTable(const QString& suggestedName, std::function<std::string()> makeCsv,
                                  std::function<TextTable()> makeTable) {
    const std::filesystem::path path =
        askForOutput(shell_, tr("Save table"), tr("CSV, Markdown or LaTeX (*.csv *.md *.tex)"), suggestedName);
    if (!path.empty()) {
        const auto write = [path, makeCsv = std::move(makeCsv), makeTable = std::move(makeTable)](const Job&) {
            const std::string suffix = lowered(path.extension().string());
            writeFileAtomically(path, suffix == ".md"    ? toMarkdown(makeTable())
                                      : suffix == ".tex" ? toLatex(makeTable())
                                                         : makeCsv());
            return true;
        };
        fileWriter_.start(write, [](bool) {});
    }
}

void ExploreController::copyTable(std::string (*format)(const TextTable&)) {
    tableCopier_.start([format, view = view_->view(), rows = view_->rowsForTable()](
                           const Job&) { return format(tableForTalk(*view->results, rows)); },
                       [](const std::string& text) { QGuiApplication::clipboard()->setText(toQString(text)); });
}

void ExploreController::savePicture(QWidget& plot, const QString& suggestedName) {
    shell_.showTab(Shell::Tab::Explore);
    const std::filesystem::path path =
        askForOutput(shell_, tr("Save plot"), tr("PNG, SVG or PDF (*.png *.svg *.pdf)"), suggestedName);
    try {
        if (!path.empty()) {
            savePlot(plot, pathToQString(path));
        }
    } catch (const Error& error) {
        shell_.showError(toQString(error.what()));
    }
}

} // namespace lutra
