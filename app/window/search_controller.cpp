#include "app/window/search_controller.hpp"

#include "app/window/adoption.hpp"
#include "app/window/result_feed.hpp"
#include "app/window/shell.hpp"
#include "core/workbench/exploring.hpp"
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
        keeper_.cancel();
        cards_.setCards({});
    }
    if (change.data || change.metric) {
        delete dialog_;
    }
    if (change.data && document_.isOpen()) {
        recall();
    }
}

void SearchController::recall() {
    keeper_.start([bench = document_.bench()](
                      const Job&) { return std::pair(latestSearch(bench), latestLimits(*bench.project())); },
                  [this](const std::pair<std::optional<SearchSummary>, LossLimits>& latest) {
                      document_.setLossLimits(latest.second);
                      if (latest.first && !runner_.isBusy()) {
                          showSummary(*latest.first);
                      }
                  });
}

void SearchController::openDialog() {
    if (!document_.hasData()) {
        shell_.offer(tr("A search scores each design on your data."), tr("Attach data…"),
                     [this] { emit shell_.dataRequested({}); });
        return;
    }
    if (!dialog_) {
        dialog_ = new SearchDialog(metricsFor(*document_.evaluator()->data()),
                                   valuesOf(document_.evaluation().floatScores), &shell_);
        connect(dialog_, &QDialog::accepted, this, [this] {
            try {
                run(dialog_->goal());
            } catch (const Error& error) {
                shell_.showError(toQString(error.what()));
            }
        });
    }
    SearchGoal usual = usualGoal(document_.bench());
    if (!document_.lossLimits().empty()) {
        usual.limits = document_.lossLimits();
    }
    dialog_->setUsualGoal(usual);
    dialog_->open();
}

void SearchController::run(const SearchGoal& goal) {
    title_ = tr("Search: %1").arg(toQString(goal.title()));
    document_.setBudget(goal.budget);
    runner_.start(
        [bench = document_.bench(), goal, listener = feed_.listener()](const Job& job) {
            Destination destination(bench);
            return summaryOf(searchDesigns(bench, goal, destination, job, listener), goal);
        },
        [this, limits = goal.limits](const SearchSummary& summary) {
            if (summary.best) {
                document_.setLossLimits(limits);
            }
            showSummary(summary);
            feed_.refresh();
        });
    showProgress(0);
    shell_.showTab(Shell::Tab::Explore);
}

void SearchController::showProgress(double share) {
    cards_.setCards({JobCard{title_,
                             tr("Designs appear below as they are confirmed."),
                             share,
                             {{"stopSearch", tr("Stop with the best so far"), [this] { runner_.finishEarly(); }}}}});
}

void SearchController::showSummary(const SearchSummary& summary) {
    JobCard card{.title = tr("Search: %1").arg(toQString(summary.title)), .status = toQString(summary.text)};
    for (const GoalLine& line : summary.lines) {
        card.cells.append({toQString(line.label), toQString(line.value),
                           line.limit.empty() ? tr("no limit") : tr("limit %1").arg(toQString(line.limit)),
                           toQString(line.note)});
    }
    if (summary.best) {
        const auto adopt = [this, design = *summary.best] {
            adoptDesign(shell_, design, tr("Adopt the best of the search"));
        };
        card.buttons.append({"adoptBest", tr("Adopt"), adopt});
        view_.selectDesign(hashOf(*summary.best));
    }
    const auto close = [this] {
        cards_.setCards({});
        feed_.edit([](Project& project, ResultTable::Rows rows) {
            forgetLatestSearch(project);
            return rows;
        });
    };
    card.buttons.append({"closeSearch", tr("Close"), close});
    cards_.setCards({card});
}

} // namespace lutra
