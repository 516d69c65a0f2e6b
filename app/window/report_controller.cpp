#include "app/window/report_controller.hpp"

#include "app/window/adoption.hpp"
#include "app/window/prompts.hpp"
#include "app/window/shell.hpp"
#include "core/base/utility.hpp"
#include "widgets/code/reports_panel.hpp"
#include "widgets/theme/icons.hpp"
#include "widgets/theme/labels.hpp"

#include <QAction>

#include <variant>

namespace lutra {
namespace fs = std::filesystem;

ReportController::ReportController(Shell& shell)
    : QObject(&shell), shell_(shell), document_(shell.document()), panel_(new ReportsPanel) {
    auto* action = new QAction(icon("import"), tr("Synthesis &Report…"), this);
    action->setObjectName("importReport");
    shell.addCommand(action, Shell::Menu::Import);
    shell.addPanel(panel_);
    connect(action, &QAction::triggered, this, &ReportController::askForFile);
    connect(&shell, &Shell::reportDropped, this, [this](const fs::path& file) { importFile(file); });
    connect(panel_, &ReportsPanel::importRequested, action, &QAction::trigger);
    connect(panel_, &ReportsPanel::removalRequested, this, &ReportController::remove);
    connect(panel_, &ReportsPanel::layerChosen, this, [this](int layer) { document_.select({layer}); });
    connect(panel_, &ReportsPanel::designRequested, this,
            [this](const Design& design) { adoptDesign(shell_, design, tr("Use the report's design")); });

    connect(&changing_, &JobRunner::failed, &shell, &Shell::showError);
    connect(&changing_, &JobRunner::failed, this, &ReportController::finishRequest);
    connect(&listing_, &JobRunner::failed, &shell, &Shell::showError);
    connect(&document_, &Document::reportsChanged, this, &ReportController::list);
    connect(&document_, &Document::changed, this, [this](const Document::Change& change) {
        if (change.project) {
            changing_.cancel();
            listing_.cancel();
            requests_.clear();
            panel_->setReports({});
        }
        panel_->setCurrentDesign(document_.design());
    });
}

void ReportController::show(const ImportedReport& imported) {
    emit document_.reportsChanged();
    shell_.showPanel(panel_);
    shell_.showNotices(imported.notices);
}

void ReportController::askForFile() {
    const fs::path file = shell_.prompts().fileToOpen(&shell_, tr("Import a report of Vitis HLS, Vivado or Yosys"),
                                                      tr("Reports (*.xml *.rpt);;All files (*)"));
    if (!file.empty()) {
        importFile(file);
    }
}

void ReportController::importFile(const fs::path& file, const ReportClaims& claims) {
    if (!document_.isOpen()) {
        shell_.showError(tr("Open the model or the project that this report belongs to first."));
        return;
    }
    using Answer = std::variant<ImportedReport, DoubtfulReport>;
    const auto work = [bench = document_.bench(), file, claims](const Job&) -> Answer {
        try {
            return importReport(bench, file, claims);
        } catch (const DoubtfulReport& doubt) {
            return doubt;
        }
    };
    const auto done = [this, file](const Answer& answer) {
        finishRequest();
        std::visit(Overloaded{[&](const ImportedReport& imported) { show(imported); },
                              [&](const DoubtfulReport& doubt) { askAbout(file, doubt); }},
                   answer);
    };
    enqueue([this, work, done] { changing_.start(work, done); });
}

void ReportController::askAbout(const fs::path& file, const DoubtfulReport& doubt) {
    const std::shared_ptr<Project> project = document_.project();
    const QString question = tr("%1.\n\nA stored report corrects the estimates, so import it only if it was made from "
                                "this design.")
                                 .arg(toQString(doubt.what()));
    if (shell_.prompts().choose(&shell_, question, {tr("It is of this design")}) == 0 &&
        project == document_.project()) {
        importFile(file, doubt.needed());
    }
}

void ReportController::remove(const ListedReport& report) {
    const auto work = [bench = document_.bench(), id = report.id](const Job&) {
        removeReports(bench, {id});
        return id;
    };
    const auto done = [this](RowId) {
        finishRequest();
        emit document_.reportsChanged();
    };
    const QString question =
        tr("Remove %1 from the project? Undo does not bring it back.").arg(toQString(report.total.label));
    if (shell_.prompts().choose(&shell_, question, {tr("Remove")}) == 0) {
        enqueue([this, work, done] { changing_.start(work, done); });
    }
}

void ReportController::enqueue(std::function<void()> start) {
    requests_.push_back(std::move(start));
    if (requests_.size() == 1) {
        requests_.front()();
    }
}

void ReportController::finishRequest() {
    if (!requests_.empty()) {
        requests_.pop_front();
    }
    if (!requests_.empty()) {
        requests_.front()();
    }
}

void ReportController::list() {
    if (document_.isOpen()) {
        listing_.start([bench = document_.bench()](const Job& job) { return listReports(bench, job); },
                       [this](std::vector<ListedReport> listed) { panel_->setReports(std::move(listed)); });
    }
}

} // namespace lutra
