#pragma once

#include "app/window/document.hpp"
#include "app/window/job_runner.hpp"
#include "core/workbench/reports.hpp"

#include <deque>
#include <filesystem>

namespace lutra {

class ReportsPanel;
class Shell;

/// Imports the vendor's reports into the project, lists them and removes them.
class ReportController : public QObject {
    Q_OBJECT

public:
    explicit ReportController(Shell& shell);

    /// Shows a report that the project has just stored.
    void show(const ImportedReport& imported);

private:
    void askForFile();
    void importFile(const std::filesystem::path& file, const ReportClaims& claims = {});
    void askAbout(const std::filesystem::path& file, const DoubtfulReport& doubt);
    void remove(const ListedReport& report);
    void enqueue(std::function<void()> start);
    void finishRequest();
    void list();

    Shell& shell_;
    Document& document_;
    ReportsPanel* panel_;
    /// Each starts a job of `changing_`, and the first is running. Several files may be dropped at once.
    std::deque<std::function<void()>> requests_;
    JobRunner changing_;
    JobRunner listing_{JobRunner::Priority::Background};
};

} // namespace lutra
