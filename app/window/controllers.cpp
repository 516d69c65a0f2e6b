#include "app/window/code_controller.hpp"
#include "app/window/data_controller.hpp"
#include "app/window/diagnose_controller.hpp"
#include "app/window/estimate_controller.hpp"
#include "app/window/explore_controller.hpp"
#include "app/window/export_controller.hpp"
#include "app/window/firmware_controller.hpp"
#include "app/window/fit_controller.hpp"
#include "app/window/report_controller.hpp"
#include "app/window/score_controller.hpp"
#include "app/window/shell.hpp"
#include "app/window/trigger_controller.hpp"

namespace lutra {

void installControllers(Shell& shell) {
    new DataController(shell);
    new DiagnoseController(shell);
    new FitController(shell);
    new ScoreController(shell);
    new TriggerController(shell);
    new ExploreController(shell);
    new EstimateController(shell);
    auto* exports = new ExportController(shell);
    auto* reports = new ReportController(shell);
    new CodeController(shell, (new FirmwareController(shell, *exports, *reports))->commands());
}

} // namespace lutra
