#pragma once

#include "app/window/document.hpp"
#include "app/window/job_runner.hpp"

#include <filesystem>

class QAction;

namespace lutra {

class ExportController;
class ReportController;
class RunPanel;
class Shell;

/// Runs outside programs on the exported design: Verify simulates it, and Synthesise calls Vitis HLS or Yosys.
class FirmwareController : public QObject {
    Q_OBJECT

public:
    FirmwareController(Shell& shell, ExportController& exports, ReportController& reports);

    /// Verify and Synthesise.
    QList<QAction*> commands() const { return {verification_.action, synthesis_.action}; }

protected:
    /// Asks before the window closes on a running synthesis.
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    using FindTool = std::function<std::filesystem::path(const Workbench&)>;

    /// One of the two, with what it last ran on.
    struct Run {
        QAction* action;
        RunPanel* panel;
        std::weak_ptr<Project> project;
        Design design;
        JobRunner runner{JobRunner::Priority::Background};
    };

    void install(Run& run, const QString& label, void (FirmwareController::*start)());
    void follow(const Document::Change& change);
    bool isOfOpenProject(const Run& run) const;
    std::function<void(std::string_view)> begin(Run& run, const Design& design, const QString& message);
    void verify();
    void synthesise();
    void runSynthesis(const Workbench& bench, const std::filesystem::path& folder, const FindTool& findFor);
    void editTools();

    Shell& shell_;
    Document& document_;
    ExportController& exports_;
    ReportController& reports_;
    Run verification_;
    Run synthesis_;
};

} // namespace lutra
