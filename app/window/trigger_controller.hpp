#pragma once

#include "app/window/document.hpp"
#include "app/window/job_runner.hpp"

namespace lutra {

class Shell;
class TriggerView;
struct TriggerReport;

/// Sets the working point, and keeps the Trigger tab up to date while it is in view.
class TriggerController : public QObject {
    Q_OBJECT

public:
    explicit TriggerController(Shell& shell);

private:
    /// Reading it again would take longer than all else.
    struct ColumnValues {
        std::string name;
        std::vector<double> values;
    };

    void follow(const Document::Change& change);
    void readWorkingPoint(const QString& text);
    void reportIfDue();
    void listColumns();
    void drawTurnOn();
    void keepChoice();
    void restoreChoice();

    Shell& shell_;
    Document& document_;
    TriggerView* view_;
    /// Null while it is not of the current design and data.
    std::shared_ptr<const TriggerReport> report_;
    std::shared_ptr<const ColumnValues> column_;
    /// The data of `column_` and of the columns on offer.
    std::optional<DataSource> source_;
    Hash dataHash_ = 0;
    bool areColumnsListed_ = false;
    bool isDue_ = false;
    JobRunner reporting_{JobRunner::Priority::Background};
    JobRunner listing_{JobRunner::Priority::Background};
    JobRunner binning_{JobRunner::Priority::Background};
};

} // namespace lutra
