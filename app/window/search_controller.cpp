#include "app/window/search_controller.hpp"

#include "app/window/result_feed.hpp"
#include "app/window/shell.hpp"
#include "widgets/explore/explore_view.hpp"
#include "widgets/explore/job_list.hpp"
#include "widgets/explore/search_dialog.hpp"
#include "widgets/theme/icons.hpp"
#include "widgets/theme/labels.hpp"

#include <QAction>

namespace lutra {

SearchController::SearchController(Shell& shell, ExploreView& view, ResultFeed& feed)
    : shell_(shell), document_(shell.document()), view_(view), feed_(feed), cards_(view.addJobList()) {
    auto* action = new QAction(icon("search"), tr("&Search…"), this);
    action->setObjectName("search");
    action->setIconText(tr("Search"));
    action->setToolTip(tr("Find the cheapest design that is good enough"));
    action->setShortcut(tr("Ctrl+Shift+G"));
    shell.addCommand(action, Shell::Menu::Explore, Shell::ToolBar::Work);
    shell.watch(runner_, tr("Searching"));
    connect(action, &QAction::triggered, this, &SearchController::openDialog);
    connect(&view, &ExploreView::searchRequested, this, &SearchController::openDialog);
    connect(&document_, &Document::changed, this, &SearchController::follow);
    connect(&runner_, &JobRunner::progressed, this, &SearchController::showProgress);
    connect(&runner_, &JobRunner::cancelled, this, [this] { cards_.setCards({}); });
    connect(&runner_, &JobRunner::failed, this, [this](const QString& message) {
        cards_.setCards({});
        shell_.showError(tr("The search has stopped: %1").arg(message));
    });
}

void SearchController::follow(const Document::Change& change) {
    if (change.data) {
        runner_.cancel();
        cards_.setCards({});
    }
    if (change.data || change.metric) {
        delete dialog_;
    }
}

void SearchController::openDialog() {
    if (!document_.hasData()) {
        shell_.offer(tr("A search scores each design on your data."), tr("Attach data…"),
                     [this] { emit shell_.dataRequested({}); });
        return;
    }
    if (!dialog_) {
        dialog_ = new SearchDialog(metricsFor(*document_.evaluator()->data()), *document_.headlineMetric(),
                                   valuesOf(document_.evaluation().floatScores), &shell_);
        connect(dialog_, &QDialog::accepted, this, [this] {
            try {
                run(dialog_->goal());
            } catch (const Error& error) {
                shell_.showError(toQString(error.what()));
            }
        });
    }
    dialog_->setContext(document_.design(), document_.state().budget);
    dialog_->open();
}

void SearchController::run(const SearchGoal& goal) {
    title_ = tr("Search: %1").arg(toQString(goal.title()));
    runner_.start([project = document_.project(), evaluator = document_.evaluator(), goal, listener = feed_.listener()](
                      const Job& job) { return runSearch(*project, *evaluator, goal, job, listener); },
                  [this, goal](const SearchReport& report) { conclude(report, goal); });
    showProgress(0);
    shell_.showTab(Shell::Tab::Explore);
}

void SearchController::showProgress(double share) {
    cards_.setCards({JobCard{title_,
                             tr("Designs appear below as they are confirmed."),
                             share,
                             {{"stopSearch", tr("Stop with the best so far"), [this] { runner_.finishEarly(); }}}}});
}

void SearchController::conclude(const SearchReport& report, const SearchGoal& goal) {
    JobCard card{.title = title_, .status = toQString(describe(report, goal))};
    for (const std::string& notice : report.notices) {
        card.status += tr(" Note: %1.").arg(toQString(notice));
    }
    if (report.best && !goal.wholeFront) {
        const auto adopt = [this, design = report.best->design] {
            document_.setDesign(design, tr("Adopt the best of the search"));
        };
        card.buttons.append({"adoptBest", tr("Adopt"), adopt});
        view_.selectDesign(hashOf(report.best->design));
    }
    card.buttons.append({"closeSearch", tr("Close"), [this] { cards_.setCards({}); }});
    cards_.setCards({card});
    feed_.refresh();
}

} // namespace lutra
