#pragma once

#include "app/window/document.hpp"
#include "app/window/job_runner.hpp"

#include <QPointer>

namespace lutra {

class ExploreView;
class JobList;
class ResultFeed;
class SearchDialog;
class Shell;
struct SearchGoal;
struct SearchSummary;

/// Runs a search from the user's goal, and says what it has found.
class SearchController : public QObject {
    Q_OBJECT

public:
    SearchController(Shell& shell, ExploreView& view, ResultFeed& feed);

    bool isRunning() const { return runner_.isBusy(); }

private:
    void follow(const Document::Change& change);
    void openDialog();
    void run(const SearchGoal& goal);
    void showProgress(double share);
    void recall();
    void showSummary(const SearchSummary& summary);

    Shell& shell_;
    Document& document_;
    ExploreView& view_;
    ResultFeed& feed_;
    JobList& cards_;
    QPointer<SearchDialog> dialog_;
    QString title_;
    /// For what the project remembers of the latest search.
    JobRunner keeper_;
    JobRunner runner_{JobRunner::Priority::Background};
};

} // namespace lutra
