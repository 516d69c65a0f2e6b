#pragma once

#include "app/window/document.hpp"
#include "app/window/job_runner.hpp"

class QAction;

namespace lutra {

class CodeView;
class Shell;

/// Keeps the Code tab at the current design. Code is generated only while the tab is in view.
class CodeController : public QObject {
    Q_OBJECT

public:
    /// The tab has a button for each command.
    CodeController(Shell& shell, const QList<QAction*>& commands);

private:
    void follow(const Document::Change& change);
    void generateIfDue();
    /// Quick code is shown while the search for the exported adder graphs goes on.
    void generate(GraphEffort effort);

    Document& document_;
    CodeView* view_;
    /// The code is not of the current design, and none is being generated for that.
    bool isDue_ = false;
    JobRunner runner_{JobRunner::Priority::Background};
};

} // namespace lutra
