#pragma once

#include "app/window/document.hpp"
#include "app/window/job_runner.hpp"
#include "core/explore/results/result_set.hpp"

#include <QTimer>

namespace lutra {

/// Keeps the results of the open project at hand. The file is read and written, and the table is built, in the
/// background; results that keep coming in are gathered, so that the window sees a few updates a second at most.
class ResultFeed : public QObject {
    Q_OBJECT

public:
    /// Runs in the background. It may change the project, and returns the rows as they then are.
    using Edit = std::function<ResultTable::Rows(Project&, ResultTable::Rows)>;

    explicit ResultFeed(Document& document);

    /// Never null.
    const std::shared_ptr<const ResultSet>& results() const { return results_; }
    /// The project's results have not been read yet.
    bool isLoading() const { return isLoading_; }

    /// Edits are made in order, and each of them once.
    void edit(Edit change);
    /// Brings the list of sweeps up to date, with the results that have come in.
    void refresh();
    /// Reads everything again.
    void reload();
    /// Takes the committed rows of the present project, on any thread, as long as the feed lives.
    std::function<void(const std::vector<Result>&)> listener();

signals:
    void updated();
    void failed(const QString& message);

private:
    void follow(const Document::Change& change);
    void work();

    Document& document_;
    std::shared_ptr<const ResultSet> results_ = std::make_shared<const ResultSet>();
    /// That the latest update was corrected by.
    std::vector<Comparison> reports_;
    bool isLoading_ = false;
    /// Counts the projects.
    int generation_ = 0;
    std::vector<Edit> edits_;
    /// Runs out when the next update is due.
    QTimer timer_;
    int restMilliseconds_ = 0;
    bool isUrgent_ = false;
    JobRunner runner_{JobRunner::Priority::Background};
};

} // namespace lutra
