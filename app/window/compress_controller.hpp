#pragma once

#include "app/window/document.hpp"
#include "app/window/job_runner.hpp"

#include <QPointer>

class QAction;

namespace lutra {

class CompressDialog;
class CompressPanel;
class ResultFeed;
class Shell;
struct CompressionGoal;

/// Runs a compression from the user's goal, shows what is left of each layer, and leads back to the original weights.
class CompressController : public QObject {
    Q_OBJECT

public:
    CompressController(Shell& shell, ResultFeed& feed);

private:
    void follow(const Document::Change& change);
    void openDialog();
    void run(const CompressionGoal& goal);
    void showRemains();

    Shell& shell_;
    Document& document_;
    ResultFeed& feed_;
    CompressPanel* panel_;
    QAction* revert_;
    QPointer<CompressDialog> dialog_;
    /// Counts the runs, so that news of one that has been cancelled is dropped.
    int runs_ = 0;
    /// Whose remains are shown.
    std::shared_ptr<const Plan> counted_;
    JobRunner counter_;
    JobRunner runner_{JobRunner::Priority::Background};
};

} // namespace lutra
