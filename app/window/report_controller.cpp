#include "app/window/report_controller.hpp"

#include "app/window/prompts.hpp"
#include "app/window/shell.hpp"
#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/hardware/hls/project_folder.hpp"
#include "core/hardware/hls/vendor_tools.hpp"
#include "core/project/config/config_file.hpp"
#include "core/project/store/project.hpp"
#include "widgets/code/reports_panel.hpp"
#include "widgets/theme/icons.hpp"
#include "widgets/theme/labels.hpp"

#include <QAction>

namespace lutra {
namespace fs = std::filesystem;
namespace {

std::optional<Design> designExportedAround(const fs::path& file, const Model& model) {
    try {
        const std::optional<fs::path> folder = exportAround(file);
        return folder ? std::optional(readConfig(*folder / designFilePath, model).design) : std::nullopt;
    } catch (const Error&) {
        // It is an export of another model, which the report's top function will show.
        return std::nullopt;
    }
}

std::vector<ComparedLayer> layersOf(const StoredReport& stored, const Evaluator& evaluator) {
    try {
        const Evaluation hardware = evaluator.estimateOnly(stored.design);
        return compareLayers(evaluator.model(), *hardware.plan, *hardware.schedule, *hardware.estimate,
                             parseReport(stored.text));
    } catch (const Error&) {
        // The totals are stored, and are listed even if the design can no longer be built.
        return {};
    }
}

} // namespace

/// A file that has proved to be a report.
struct ReportController::Candidate {
    Request request;
    std::string text;
    Report report;
    std::optional<Design> exported;
};

ReportController::ReportController(Shell& shell)
    : QObject(&shell), shell_(shell), document_(shell.document()), panel_(new ReportsPanel) {
    auto* action = new QAction(icon("import"), tr("Vitis or Vivado &Report…"), this);
    action->setObjectName("importReport");
    shell.addCommand(action, Shell::Menu::Import);
    shell.addPanel(panel_);
    connect(action, &QAction::triggered, this, &ReportController::askForFile);
    connect(&shell, &Shell::reportDropped, this, [this](const fs::path& file) { importFile(file); });
    connect(panel_, &ReportsPanel::importRequested, action, &QAction::trigger);
    connect(panel_, &ReportsPanel::removalRequested, this, &ReportController::remove);
    connect(panel_, &ReportsPanel::layerChosen, this, [this](int layer) { document_.select({layer}); });
    connect(panel_, &ReportsPanel::designRequested, this,
            [this](const Design& design) { document_.setDesign(design, tr("Use the report's design")); });

    connect(&importing_, &JobRunner::failed, &shell, &Shell::showError);
    connect(&importing_, &JobRunner::failed, this, &ReportController::finishRequest);
    connect(&listing_, &JobRunner::failed, &shell, &Shell::showError);
    connect(&document_, &Document::reportsChanged, this, &ReportController::list);
    connect(&document_, &Document::changed, this, [this](const Document::Change& change) {
        if (change.project) {
            importing_.cancel();
            listing_.cancel();
            requests_.clear();
            panel_->setReports({});
        }
        panel_->setCurrentDesign(document_.design());
    });
}

void ReportController::importFile(const fs::path& file, const std::optional<Design>& design) {
    if (!document_.isOpen()) {
        shell_.showError(tr("Open the model or the project that this report belongs to first."));
        return;
    }
    requests_.push_back({file, design});
    if (requests_.size() == 1) {
        readNext();
    }
}

void ReportController::askForFile() {
    const fs::path file = shell_.prompts().fileToOpen(&shell_, tr("Import a report of Vitis HLS or Vivado"),
                                                      tr("Reports (*.xml *.rpt);;All files (*)"));
    if (!file.empty()) {
        importFile(file);
    }
}

void ReportController::readNext() {
    importing_.start(
        [request = requests_.front(), model = document_.evaluator()->sharedModel()](const Job&) {
            Report report = readReport(request.file);
            return Candidate{request, readFile(request.file), std::move(report),
                             designExportedAround(request.file, *model)};
        },
        [this](const Candidate& candidate) { store(candidate); });
}

void ReportController::finishRequest() {
    if (!requests_.empty()) {
        requests_.pop_front();
    }
    if (!requests_.empty()) {
        readNext();
    }
}

std::optional<Design> ReportController::designOf(const Candidate& candidate) {
    if (candidate.request.design) {
        return candidate.request.design;
    }
    if (!candidate.exported || *candidate.exported == document_.design()) {
        return document_.design();
    }
    const QString question = tr("%1 lies in a project that was exported with another design than the current one. "
                                "Which design was synthesised?")
                                 .arg(pathToQString(candidate.request.file.filename()));
    const int answer = shell_.prompts().choose(&shell_, question, {tr("The exported one"), tr("The current one")});
    return answer < 0 ? std::nullopt : answer == 0 ? candidate.exported : document_.design();
}

bool ReportController::confirms(const Candidate& candidate, const Design& design) {
    Notices doubts;
    try {
        doubts = reportMismatches(candidate.report, topFunctionOf(document_.model()), targetOf(design));
    } catch (const Error& error) {
        doubts = {error.what()};
    }
    const QString question = tr("%1 may be of another design. A stored report corrects the estimates.\n\n%2.")
                                 .arg(pathToQString(candidate.request.file.filename()), toQString(join(doubts, ".\n")));
    return doubts.empty() || shell_.prompts().choose(&shell_, question, {tr("Import anyway")}) == 0;
}

void ReportController::store(const Candidate& candidate) {
    const std::shared_ptr<Project> project = document_.project();
    const std::optional<Design> design = designOf(candidate);
    if (!design || project != document_.project() || !confirms(candidate, *design)) {
        finishRequest();
        return;
    }
    if (candidate.report.stage == ReportStage::Cosimulation && candidate.report.status != "Pass") {
        shell_.showNotices({fmt::format("{}: this co-simulation did not pass.", candidate.request.file.string())});
    }
    importing_.start(
        [project, evaluator = document_.evaluator(), design = *design, text = candidate.text,
         name = candidate.request.file.filename().string()](const Job&) {
            return project->addReport(name, text, design, *evaluator->estimateOnly(design).estimate).id;
        },
        [this](RowId) {
            emit document_.reportsChanged();
            shell_.showPanel(panel_);
            finishRequest();
        });
}

void ReportController::remove(const ListedReport& report) {
    const QString question =
        tr("Remove %1 from the project? Undo does not bring it back.").arg(toQString(report.total.label));
    if (shell_.prompts().choose(&shell_, question, {tr("Remove")}) != 0) {
        return;
    }
    try {
        document_.project()->removeReport(report.id);
        emit document_.reportsChanged();
    } catch (const Error& error) {
        shell_.showError(toQString(error.what()));
    }
}

void ReportController::list() {
    if (!document_.isOpen()) {
        return;
    }
    listing_.start(
        [known = std::weak_ptr(document_.project()), evaluator = document_.evaluator()](const Job& job) {
            std::vector<StoredReport> stored;
            if (const std::shared_ptr<Project> project = known.lock()) {
                stored = project->reports();
            }
            std::vector<ListedReport> listed;
            for (const StoredReport& report : stored) {
                job.throwIfStopped();
                listed.push_back({report.id, report.design, report.comparison, layersOf(report, *evaluator)});
            }
            return listed;
        },
        [this](std::vector<ListedReport> listed) { panel_->setReports(std::move(listed)); });
}

} // namespace lutra
