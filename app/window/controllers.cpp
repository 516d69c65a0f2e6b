#include "app/window/data_controller.hpp"
#include "app/window/diagnose_controller.hpp"
#include "app/window/fit_controller.hpp"
#include "app/window/shell.hpp"

namespace lutra {

void installControllers(Shell& shell) {
    new DataController(shell);
    new DiagnoseController(shell);
    new FitController(shell);
}

} // namespace lutra
