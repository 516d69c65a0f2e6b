#include "widgets/explore/explore_view.hpp"

#include "core/base/quantity.hpp"
#include "core/explore/results/result_view.hpp"
#include "core/workbench/comparing.hpp"
#include "widgets/explore/influence_view.hpp"
#include "widgets/explore/job_list.hpp"
#include "widgets/explore/parallel_plot.hpp"
#include "widgets/explore/result_list.hpp"
#include "widgets/plot/plot.hpp"
#include "widgets/theme/icons.hpp"
#include "widgets/theme/labels.hpp"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QEvent>
#include <QGuiApplication>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QPushButton>
#include <QSplitter>
#include <QStackedWidget>
#include <QTabWidget>
#include <QToolButton>

#include <algorithm>
#include <utility>

namespace lutra {
namespace {

constexpr std::size_t mostMarked = 1000;

QMenu& addMenuButton(QBoxLayout& bar, const QString& text, const char* name) {
    auto* button = new QPushButton(text);
    auto* menu = new QMenu(button);
    menu->setObjectName(name);
    button->setMenu(menu);
    bar.addWidget(button);
    return *menu;
}

void showColumn(QComboBox& box, const ResultTable& table, const Column* chosen) {
    QStringList ids;
    QStringList labels;
    for (const Column& column : table.columns()) {
        if (column.kind != Column::Kind::Text) {
            ids.append(toQString(column.id));
            labels.append(toQString(column.label));
        }
    }
    bool isSame = box.count() == ids.size();
    for (int i = 0; isSame && i < box.count(); ++i) {
        isSame = box.itemData(i) == ids[i] && box.itemText(i) == labels[i];
    }
    // An open list is left alone while results come in.
    if (!isSame) {
        box.clear();
        for (int i = 0; i < ids.size(); ++i) {
            box.addItem(labels[i], ids[i]);
        }
    }
    if (const int index = chosen == nullptr ? -1 : box.findData(toQString(chosen->id)); index != box.currentIndex()) {
        box.setCurrentIndex(index);
    }
}

} // namespace

ExploreView::ExploreView(QWidget* parent) : QWidget(parent), view_(std::make_shared<const ResultView>()) {
    makeCommands();
    jobs_ = new QVBoxLayout;
    jobs_->setSpacing(2);
    pages_ = new QStackedWidget;
    pages_->addWidget(makeEmptyPage());
    pages_->addWidget(makeResultsPage());
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(6, 6, 6, 4);
    column->addLayout(jobs_);
    column->addWidget(pages_, 1);
    linkViews();
    setSettings({});
    setEmptiness(Emptiness::NothingRun);
    setView(view_);
}

QWidget& ExploreView::scatter() const {
    return *scatter_;
}

QWidget& ExploreView::parallelPlot() const {
    return *parallel_;
}

JobList& ExploreView::addJobList() {
    auto* list = new JobList(this);
    jobs_->addWidget(list);
    return *list;
}

void ExploreView::makeCommands() {
    const auto make = [this](const char* name, const char* picture, const QString& text, const QString& shortText,
                             const QString& tip) {
        auto* action = new QAction(icon(picture), text, this);
        action->setObjectName(name);
        action->setIconText(shortText);
        action->setToolTip(tip);
        return action;
    };
    commands_ = {
        make("adoptResult", "check", tr("&Adopt result"), tr("Adopt"),
             tr("Make this the current design (double click)")),
        make("pinResults", "pin", tr("&Pin results"), tr("Pin"),
             tr("Mark these designs, and keep them even without their sweep")),
        make("nameResult", "save", tr("&Name result…"), tr("Name"), tr("Give this design a name")),
        make("compareResults", "compare", tr("&Compare results"), tr("Compare"),
             tr("Set two to eight designs side by side; select them with Ctrl")),
        make("exportResult", "export", tr("&Export result…"), tr("Export"), tr("Export this design for its back end")),
        make("synthesiseResults", "chip", tr("S&ynthesise results on Slurm…"), tr("Synthesise"),
             tr("Synthesise these designs on a Slurm cluster")),
        make("saveResults", "save", tr("Table of results as CSV, Markdown or LaTeX…"), {}, {}),
        make("copyResultsAsMarkdown", "save", tr("Copy results as &Markdown"), {}, {}),
        make("copyResultsAsLatex", "save", tr("Copy results as &LaTeX"), {}, {}),
        make("saveScatter", "picture", tr("Scatter plot of results…"), {}, {}),
        make("saveParallel", "picture", tr("Parallel coordinates of results…"), {}, {}),
    };
    commands_.pin->setCheckable(true);
}

QWidget* ExploreView::makeEmptyPage() {
    const auto button = [this](const char* picture, const QString& text, void (ExploreView::*request)()) {
        auto* made = new QPushButton(icon(picture), text);
        connect(made, &QPushButton::clicked, this, request);
        return made;
    };
    advice_ = hintLabel();
    advice_->setObjectName("advice");
    advice_->setAlignment(Qt::AlignCenter);
    attach_ = button("data", tr("Attach data…"), &ExploreView::dataRequested);
    starters_ = new QWidget;
    auto* row = new QHBoxLayout(starters_);
    row->addWidget(button("sweep", tr("Sweep…"), &ExploreView::sweepRequested));
    row->addWidget(button("search", tr("Search…"), &ExploreView::searchRequested));
    auto* page = new QWidget;
    auto* column = new QVBoxLayout(page);
    column->addStretch(2);
    column->addWidget(advice_);
    column->addWidget(attach_, 0, Qt::AlignCenter);
    column->addWidget(starters_, 0, Qt::AlignCenter);
    column->addStretch(3);
    return page;
}

QWidget* ExploreView::makeResultsPage() {
    scatter_ = new Plot;
    parallel_ = new ParallelPlot;
    influences_ = new InfluenceView;
    auto* beside = new QTabWidget;
    beside->setObjectName("besideScatter");
    beside->setDocumentMode(true);
    beside->addTab(parallel_, tr("Parallel coordinates"));
    beside->addTab(influences_, tr("Which settings mattered"));
    auto* plots = new QSplitter;
    plots->addWidget(scatter_);
    plots->addWidget(beside);
    plots->setSizes({5600, 4400});

    list_ = new ResultList;
    problem_ = plainLabel();
    problem_->setObjectName("filterProblem");
    mattered_ = plainLabel();
    mattered_->setObjectName("mattered");
    // One line has either of them, so that neither moves the list.
    for (QLabel* label : {problem_, mattered_}) {
        label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    }
    auto* lower = new QWidget;
    auto* lowerColumn = new QVBoxLayout(lower);
    lowerColumn->setContentsMargins(0, 0, 0, 0);
    lowerColumn->setSpacing(4);
    lowerColumn->addWidget(mattered_);
    lowerColumn->addWidget(problem_);
    lowerColumn->addLayout(makeListBar());
    lowerColumn->addWidget(list_, 1);

    auto* halves = new QSplitter(Qt::Vertical);
    halves->addWidget(plots);
    halves->addWidget(lower);
    halves->setSizes({6000, 4000});
    auto* page = new QWidget;
    auto* column = new QVBoxLayout(page);
    column->setContentsMargins(0, 0, 0, 0);
    column->setSpacing(4);
    column->addLayout(makePlotBar());
    column->addWidget(halves, 1);
    return page;
}

QBoxLayout* ExploreView::makePlotBar() {
    auto* bar = new QHBoxLayout;
    x_ = addColumnBox(*bar, tr("X"), "xColumn", &ViewSettings::x);
    logX_ = addSwitch(*bar, tr("log"), "logX", &ViewSettings::logX);
    y_ = addColumnBox(*bar, tr("Y"), "yColumn", &ViewSettings::y);
    logY_ = addSwitch(*bar, tr("log"), "logY", &ViewSettings::logY);
    colour_ = addColumnBox(*bar, tr("Colour"), "colourColumn", &ViewSettings::colour);
    limit_ = makeField(tr("Limit"), "lossLimit", [](ViewSettings& of) -> std::string& { return of.limit; });
    limit_->setToolTip(tr("Draws a line at this loss against float, such as 0.002 or 0.5%"));
    limit_->setFixedWidth(fontMetrics().horizontalAdvance("0.000000"));
    title_ = makeField(tr("Title"), "plotTitle", [](ViewSettings& of) -> std::string& { return of.title; });
    for (QLineEdit* field : {limit_, title_}) {
        QLabel* caption = plainLabel(field->accessibleName());
        caption->setBuddy(field);
        bar->addWidget(caption);
        bar->addWidget(field, field == title_ ? 1 : 0);
    }
    QMenu& sweeps = addMenuButton(*bar, tr("Sweeps"), "sweepMenu");
    connect(&sweeps, &QMenu::aboutToShow, this, [this, &sweeps] { fillSweepMenu(sweeps); });
    addMenuButton(*bar, tr("Save"), "saveMenu")
        .addActions({commands_.saveTable, commands_.copyMarkdown, commands_.copyLatex, commands_.saveScatter,
                     commands_.saveParallel});
    return bar;
}

QBoxLayout* ExploreView::makeListBar() {
    query_ = makeField(tr("Filter"), "filter", [](ViewSettings& of) -> std::string& { return of.filter.query; });
    query_->setPlaceholderText(tr("Filter: loss<0.002 lut<=50k"));
    query_->setClearButtonEnabled(true);
    count_ = hintLabel();
    count_->setObjectName("count");
    count_->setWordWrap(false);
    auto* bar = new QHBoxLayout;
    bar->addWidget(query_, 1);
    frontOnly_ = addSwitch(*bar, tr("Front only"), "frontOnly", &ViewSettings::frontOnly);
    frontOnly_->setToolTip(tr("List only the Pareto front of the scatter plot, whose rows are in bold"));
    bar->addWidget(count_);
    bar->addSpacing(8);
    for (QAction* action : {commands_.adopt, commands_.pin, commands_.name, commands_.compare, commands_.exportFirmware,
                            commands_.synthesise}) {
        auto* button = new QToolButton;
        button->setDefaultAction(action);
        button->setToolButtonStyle(Qt::ToolButtonTextOnly);
        bar->addWidget(button);
        list_->addAction(action);
    }
    list_->addActions({commands_.copyMarkdown, commands_.copyLatex});
    list_->setContextMenuPolicy(Qt::ActionsContextMenu);
    return bar;
}

QComboBox* ExploreView::addColumnBox(QBoxLayout& bar, const QString& label, const char* name,
                                     std::string ViewSettings::* field) {
    auto* box = new QComboBox;
    box->setObjectName(name);
    box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    box->setMinimumContentsLength(11);
    box->setMaxVisibleItems(30);
    connect(box, &QComboBox::activated, this, [this, box, field](int index) {
        settings_.*field = box->itemData(index).toString().toStdString();
        emit settingsEdited();
    });
    QLabel* caption = plainLabel(label);
    caption->setBuddy(box);
    bar.addWidget(caption);
    bar.addWidget(box);
    return box;
}

QCheckBox* ExploreView::addSwitch(QBoxLayout& bar, const QString& label, const char* name, bool ViewSettings::* field) {
    auto* box = new QCheckBox(label);
    box->setObjectName(name);
    connect(box, &QCheckBox::clicked, this, [this, field](bool on) {
        settings_.*field = on;
        emit settingsEdited();
    });
    bar.addWidget(box);
    bar.addSpacing(8);
    return box;
}

QLineEdit* ExploreView::makeField(const QString& label, const char* name, std::string& (*field)(ViewSettings&)) {
    auto* line = new QLineEdit;
    line->setObjectName(name);
    line->setAccessibleName(label);
    connect(line, &QLineEdit::textEdited, this, [this, field](const QString& text) {
        field(settings_) = text.toStdString();
        emit settingsEdited();
    });
    return line;
}

void ExploreView::linkViews() {
    const auto choose = [this](int row) {
        list_->choose(row, QGuiApplication::keyboardModifiers().testFlag(Qt::ControlModifier));
    };
    const auto adopt = [this](int row) {
        if (row >= 0 && !view_->table().row(row).outcome.failed()) {
            emit adoptRequested(row);
        }
    };
    connect(scatter_, &Plot::pointClicked, this,
            [this, choose](int series, int point) { choose(rowOfPoint(*view_, series, point)); });
    connect(scatter_, &Plot::pointDoubleClicked, this,
            [this, adopt](int series, int point) { adopt(rowOfPoint(*view_, series, point)); });
    connect(parallel_, &ParallelPlot::rowClicked, this, choose);
    connect(parallel_, &ParallelPlot::rowDoubleClicked, this, adopt);
    connect(list_, &ResultList::rowDoubleClicked, this, adopt);
    connect(commands_.adopt, &QAction::triggered, this, [this, adopt] { adopt(selected_.front()); });
    connect(list_, &ResultList::choiceChanged, this, &ExploreView::followSelection);
    connect(parallel_, &ParallelPlot::brushed, this, [this] {
        settings_.filter.ranges = parallel_->brushes();
        emit settingsEdited();
    });
    connect(list_, &ResultList::sortRequested, this, [this](const QString& column, bool descending) {
        settings_.sortBy = column.toStdString();
        settings_.descending = descending;
        emit settingsEdited();
    });
}

void ExploreView::setSettings(const ViewSettings& settings) {
    settings_ = settings;
    query_->setText(toQString(settings.filter.query));
    limit_->setText(toQString(settings.limit));
    title_->setText(toQString(settings.title));
    logX_->setChecked(settings.logX);
    logY_->setChecked(settings.logY);
    frontOnly_->setChecked(settings.frontOnly);
    parallel_->setBrushes(settings.filter.ranges);
}

void ExploreView::setView(std::shared_ptr<const ResultView> view) {
    view_ = std::move(view);
    const bool hasResults = view_->table().rowCount() > 0;
    pages_->setCurrentIndex(hasResults ? 1 : 0);
    for (QAction* action : {commands_.saveTable, commands_.copyMarkdown, commands_.copyLatex, commands_.saveScatter,
                            commands_.saveParallel}) {
        action->setEnabled(hasResults);
    }
    list_->setView(view_);
    influences_->setInfluences(view_->influences);
    showColumns();
    showCount();
    followSelection();
    if (wantedDesign_) {
        selectDesign(wantedDesign_);
    }
}

void ExploreView::setGuides(ScatterGuides guides) {
    guides_ = std::move(guides);
    drawPlots();
}

void ExploreView::setEmptiness(Emptiness emptiness) {
    attach_->setVisible(emptiness == Emptiness::NoData);
    starters_->setVisible(emptiness == Emptiness::NothingRun);
    advice_->setText(emptiness == Emptiness::Loading ? tr("Reading the results…")
                     : emptiness == Emptiness::NoData
                         ? tr("Designs are explored on your data. Attach some, and then sweep or search.")
                         : tr("There are no results yet.\n\nSweep tries every combination of the settings that you "
                              "choose.\nSearch starts from your goal, and finds the cheapest design that meets it."));
}

void ExploreView::selectDesign(std::optional<Hash> design) {
    const auto found = std::find_if(view_->bright.begin(), view_->bright.end(),
                                    [&](int row) { return view_->table().row(row).design == design; });
    wantedDesign_ = design;
    if (found != view_->bright.end()) {
        wantedDesign_.reset();
        list_->choose(*found);
    }
}

const std::vector<int>& ExploreView::rowsForTable() const {
    return selected_.size() > 1 ? selected_ : view_->listed;
}

void ExploreView::fillSweepMenu(QMenu& menu) {
    qDeleteAll(menu.findChildren<QMenu*>(Qt::FindDirectChildrenOnly));
    menu.clear();
    auto* resume = new QMenu(tr("Resume"), &menu);
    auto* remove = new QMenu(tr("Remove"), &menu);
    for (const SweepRecord& sweep : view_->results->sweeps) {
        const bool isUnfinished = sweep.finished < sweep.points;
        const QString count =
            isUnfinished ? tr("%L1 of %L2").arg(sweep.finished).arg(sweep.points) : tr("%L1").arg(sweep.finished);
        const QString text =
            tr("%1: %2 (%3)").arg(QString::number(sweep.id), toQString(sweep.name).replace('&', "&&"), count);
        QAction* shown = menu.addAction(text, this, [this, id = sweep.id](bool on) {
            std::erase(settings_.filter.hiddenSweeps, id);
            if (!on) {
                settings_.filter.hiddenSweeps.push_back(id);
            }
            emit settingsEdited();
        });
        shown->setCheckable(true);
        shown->setChecked(std::ranges::count(settings_.filter.hiddenSweeps, sweep.id) == 0);
        if (isUnfinished && sweep.engine == engineVersion) {
            resume->addAction(text, this, [this, sweep] { emit resumeRequested(sweep); });
        }
        remove->addAction(text, this, [this, sweep] { emit removeRequested(sweep); });
    }
    menu.addSeparator();
    for (QMenu* part : {resume, remove}) {
        menu.addMenu(part)->setEnabled(!part->isEmpty());
    }
}

void ExploreView::showColumns() {
    // A view of older settings must not take back what the user has just chosen.
    if (view_->settings == settings_) {
        showColumn(*x_, view_->table(), view_->x.column);
        showColumn(*y_, view_->table(), view_->y.column);
        showColumn(*colour_, view_->table(), view_->colour.column);
    }
}

void ExploreView::showCount() {
    const auto listed = static_cast<int>(view_->listed.size());
    const int all = view_->table().rowCount();
    count_->setText((listed == all ? tr("%L1 results").arg(all) : tr("%L1 of %L2").arg(listed).arg(all)) +
                    (view_->stale > 0 ? tr(", %L1 stale").arg(view_->stale) : QString()) +
                    (view_->outdated > 0 ? tr(", %L1 outdated").arg(view_->outdated) : QString()));
    const bool lacksFront = view_->settings.frontOnly && view_->front.empty();
    problem_->setText(!view_->problem.empty() ? tr("The filter is ignored: %1").arg(toQString(view_->problem))
                      : lacksFront ? tr("There is a front only if X and Y are both metrics or costs of listed results.")
                      : !view_->settings.limit.empty() && !parseShare(view_->settings.limit)
                          ? tr("The limit is ignored: give a loss such as 0.002 or 0.5%.")
                          : QString());
    problem_->setToolTip(plainToolTip(problem_->text()));
    problem_->setVisible(!problem_->text().isEmpty());
    mattered_->setText(view_->influences.empty() ? QString() : toQString(describe(view_->influences.front())));
    mattered_->setVisible(problem_->text().isEmpty());
    const std::optional<double> searched = findValue(view_->results->lossLimits, view_->results->metric);
    limit_->setPlaceholderText(searched ? QString::number(*searched) : tr("none"));
}

void ExploreView::followSelection() {
    selected_ = list_->chosenRows();
    const auto all = [&](auto holds) {
        return !selected_.empty() && selected_.size() <= mostMarked &&
               std::all_of(selected_.begin(), selected_.end(), [&](int row) { return holds(view_->table().row(row)); });
    };
    const bool areSound = all([](const Result& result) { return !result.outcome.failed(); });
    for (QAction* action : {commands_.adopt, commands_.name, commands_.exportFirmware}) {
        action->setEnabled(areSound && selected_.size() == 1);
    }
    commands_.compare->setEnabled(areSound && selected_.size() >= 2 && selected_.size() <= mostCompared);
    commands_.synthesise->setEnabled(areSound);
    commands_.pin->setEnabled(areSound);
    commands_.pin->setChecked(all([](const Result& result) { return result.pinned; }));
    drawPlots();
    emit selectionChanged();
}

void ExploreView::drawPlots() {
    if (isVisible()) {
        scatter_->setPlot(resultScatter(view_, selected_, guides_));
        title_->setPlaceholderText(usualTitle(*view_, guides_));
        parallel_->setView(view_, selected_);
    }
}

void ExploreView::showEvent(QShowEvent* event) {
    QWidget::showEvent(event);
    drawPlots();
}

void ExploreView::changeEvent(QEvent* event) {
    QWidget::changeEvent(event);
    if (event->type() == QEvent::PaletteChange) {
        drawPlots();
    }
}

} // namespace lutra
