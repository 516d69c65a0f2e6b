#pragma once

#include "app/window/job_runner.hpp"

namespace lutra {

class Document;
class EstimatePanel;
class Shell;

/// Joins the Estimate panel and its dialogs to the Document, and has the project's reports correct its estimates.
class EstimateController : public QObject {
    Q_OBJECT

public:
    explicit EstimateController(Shell& shell);

private:
    void showEstimate();
    void loadReports();
    void editBudget();
    void addPart();

    Shell& shell_;
    Document& document_;
    EstimatePanel* panel_;
    JobRunner loading_;
};

} // namespace lutra
