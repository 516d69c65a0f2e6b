#pragma once

#include "app/window/document.hpp"
#include "app/window/job_runner.hpp"

#include <deque>
#include <filesystem>

namespace lutra {

class ReportsPanel;
class Shell;
struct ListedReport;

/// Imports the vendor's reports into the project, each with the design that it was made from, and lists them.
class ReportController : public QObject {
    Q_OBJECT

public:
    explicit ReportController(Shell& shell);

    /// Without a design, it is the current one, or that of the exported project in which the file lies.
    void importFile(const std::filesystem::path& file, const std::optional<Design>& design = {});

private:
    struct Request {
        std::filesystem::path file;
        std::optional<Design> design;
    };
    struct Candidate;

    void askForFile();
    void readNext();
    void finishRequest();
    std::optional<Design> designOf(const Candidate& candidate);
    bool confirms(const Candidate& candidate, const Design& design);
    void store(const Candidate& candidate);
    void remove(const ListedReport& report);
    void list();

    Shell& shell_;
    Document& document_;
    ReportsPanel* panel_;
    /// Several files may be dropped at once. The first is being imported.
    std::deque<Request> requests_;
    JobRunner importing_;
    JobRunner listing_{JobRunner::Priority::Background};
};

} // namespace lutra
