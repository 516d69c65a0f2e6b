#include "app/window/firmware_controller.hpp"

#include "app/window/export_controller.hpp"
#include "app/window/prompts.hpp"
#include "app/window/report_controller.hpp"
#include "app/window/shell.hpp"
#include "core/workbench/firmware.hpp"
#include "widgets/code/run_panel.hpp"
#include "widgets/code/tools_dialog.hpp"
#include "widgets/theme/icons.hpp"
#include "widgets/theme/labels.hpp"

#include <QAction>
#include <QEvent>
#include <QSettings>

namespace lutra {
namespace fs = std::filesystem;
namespace {

using State = RunPanel::State;

constexpr const char* apTypesKey = "tools/apTypes";
constexpr const char* vitisKey = "tools/vitis";

ToolPaths savedTools() {
    const QSettings settings;
    return {settings.value(apTypesKey).toString(), settings.value(vitisKey).toString()};
}

/// Calls `find`, and adds the window's own remedy to its error. Tools holds only those of HLS.
template <typename Find>
fs::path findTool(const Workbench& bench, Find find) {
    try {
        return find();
    } catch (const Error& error) {
        fail("{}.{}", error.what(), targetOf(bench.design()).isVerilog() ? "" : " You can also choose it under Tools.");
    }
}

} // namespace

FirmwareController::FirmwareController(Shell& shell, ExportController& exports, ReportController& reports)
    : QObject(&shell), shell_(shell), document_(shell.document()), exports_(exports), reports_(reports),
      verification_{new QAction(icon("check"), tr("&Verify"), this), new RunPanel(tr("Verification"), tr("Verify"))},
      synthesis_{new QAction(icon("chip"), tr("&Synthesise…"), this),
                 new RunPanel(tr("Synthesis"), tr("Synthesise…"))} {
    verification_.action->setObjectName("verify");
    verification_.action->setToolTip(
        tr("Verify simulates the firmware, with g++ or Verilator, and compares every output bit with the emulator's."));
    verification_.panel->setObjectName("verificationPanel");
    install(verification_, tr("Verifying"), &FirmwareController::verify);
    synthesis_.action->setObjectName("synthesise");
    synthesis_.action->setToolTip(
        tr("Synthesise exports the design, runs Vitis HLS or Yosys on it, and stores the report."));
    synthesis_.panel->setObjectName("synthesisPanel");
    install(synthesis_, tr("Synthesising"), &FirmwareController::synthesise);

    auto* tools = new QAction(tr("&Tools…"), this);
    tools->setObjectName("editTools");
    connect(tools, &QAction::triggered, this, &FirmwareController::editTools);
    shell.addCommand(tools, Shell::Menu::Firmware);
    shell.installEventFilter(this);
    connect(&document_, &Document::changed, this, &FirmwareController::follow);
    follow({.project = true});
}

void FirmwareController::install(Run& run, const QString& label, void (FirmwareController::*start)()) {
    shell_.addCommand(run.action, Shell::Menu::Firmware);
    shell_.addPanel(run.panel);
    shell_.watch(run.runner, label);
    connect(run.action, &QAction::triggered, this, [this, &run, start] {
        if (run.runner.isBusy()) {
            shell_.showPanel(run.panel);
        } else {
            (this->*start)();
        }
    });
    connect(run.panel, &RunPanel::startRequested, run.action, &QAction::trigger);
    connect(run.panel, &RunPanel::stopRequested, &run.runner, &JobRunner::cancel);
    connect(run.panel, &RunPanel::toolsRequested, this, &FirmwareController::editTools);
    connect(&run.runner, &JobRunner::cancelled, this, [&run] { run.panel->end(State::Idle, tr("Stopped.")); });
    connect(&run.runner, &JobRunner::failed, this, [this, &run](const QString& message) {
        run.panel->end(State::Failed, message);
        shell_.showPanel(run.panel);
    });
}

void FirmwareController::follow(const Document::Change& change) {
    if (change.project) {
        // A synthesis may have taken hours, and goes on.
        verification_.runner.cancel();
    }
    for (Run* run : {&verification_, &synthesis_}) {
        if (change.project && !run->runner.isBusy()) {
            run->panel->clear(run->action->toolTip());
        }
        run->panel->setOutdated(!isOfOpenProject(*run) || run->design != document_.design());
    }
}

bool FirmwareController::isOfOpenProject(const Run& run) const {
    return document_.isOpen() && run.project.lock() == document_.project();
}

LineSink FirmwareController::begin(Run& run, const Design& design, const QString& message) {
    run.project = document_.project();
    run.design = design;
    shell_.showPanel(run.panel);
    return run.panel->begin(message);
}

void FirmwareController::verify() {
    const LineSink log = begin(verification_, document_.design(), tr("Compiling and running the simulation…"));
    verification_.runner.start(
        [bench = document_.bench(), chosen = toPath(savedTools().apTypes), log](const Job& job) {
            const fs::path verifier = findTool(bench, [&] { return findVerifier(bench, chosen, job); });
            log(fmt::format("Using {}", verifier.string()));
            return verifyDesign(bench, {.log = log}, verifier, job);
        },
        [this](const std::optional<SimulatedTiming>& timing) {
            verification_.panel->end(
                State::Passed,
                timing ? tr("The Verilog equals the emulator, bit for bit, in Verilator: latency %1, II %2.")
                             .arg(timing->latency)
                             .arg(timing->ii)
                       : tr("C simulation equals the emulator, bit for bit."));
        });
}

void FirmwareController::synthesise() {
    const auto findFor = [chosen = toPath(savedTools().vitis)](const Workbench& bench) {
        return findTool(bench, [&] { return findSynthesiser(bench, chosen); });
    };
    try {
        // A missing tool is named before any question is asked. The back end may yet change while one is open.
        findFor(document_.bench());
        exports_.prepare(
            document_.design(), tr("Synthesise"),
            [this, findFor](const Workbench& bench, const fs::path& folder) { runSynthesis(bench, folder, findFor); });
    } catch (const Error& error) {
        begin(synthesis_, document_.design(), {});
        synthesis_.panel->end(State::Failed, toQString(error.what()));
    }
}

void FirmwareController::runSynthesis(const Workbench& bench, const fs::path& folder, const FindTool& findFor) {
    const LineSink log = begin(synthesis_, bench.design(), tr("Synthesising in %1…").arg(pathToQString(folder)));
    synthesis_.runner.start(
        [bench, order = FirmwareOrder{.folder = folder, .log = log}, findFor](const Job& job) {
            return synthesiseDesign(bench, order, findFor(bench), job);
        },
        [this](const ImportedReport& imported) {
            const QString message = tr("Synthesis has ended, and its report is %1.").arg(pathToQString(imported.file));
            synthesis_.panel->end(State::Passed, message);
            if (isOfOpenProject(synthesis_)) {
                reports_.show(imported);
            } else {
                // The same file may have been opened again meanwhile.
                emit document_.reportsChanged();
                shell_.showNotices(
                    {(message + tr(" It belongs to the project that it was started from.")).toStdString()});
            }
        });
}

void FirmwareController::editTools() {
    const auto pickApTypes = [this] {
        return pathToQString(shell_.prompts().folder(&shell_, tr("Choose the folder of ap_fixed.h")));
    };
    const auto pickVitis = [this] {
        return pathToQString(shell_.prompts().fileToOpen(&shell_, tr("Choose vitis-run or vitis_hls"), {}));
    };
    auto* dialog = new ToolsDialog(savedTools(), pickApTypes, pickVitis, &shell_);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &QDialog::accepted, this, [dialog] {
        QSettings settings;
        settings.setValue(apTypesKey, dialog->paths().apTypes);
        settings.setValue(vitisKey, dialog->paths().vitis);
    });
    dialog->open();
}

bool FirmwareController::eventFilter(QObject*, QEvent* event) {
    if (event->type() != QEvent::Close || !synthesis_.runner.isBusy() ||
        shell_.prompts().choose(&shell_, tr("Synthesis is still running, and quitting stops it."), {tr("Quit")}) == 0) {
        return false;
    }
    event->ignore();
    return true;
}

} // namespace lutra
