#pragma once

#include "app/cli/source.hpp"
#include "core/workbench/firmware.hpp"

/// What export, verify, synthesise and the commands for reports share.
namespace lutra::cli {

/// The options of the source and of the data, --samples and --name.
Options exportOptions();

/// Checks the name and the folder, and only then loads the data. The order says the export's warnings and the log.
FirmwareOrder prepareExport(const Arguments& arguments, Workbench& bench, Console& console);

/// With the flags of its remedy.
std::string sentenceOf(const ExportWarning& warning);

/// Its stage, its status if it has one, and its figures beside their estimates, in all and by layer.
nlohmann::ordered_json reportJson(const ListedReport& report);
/// The same as a table.
void printFigures(const ListedReport& report, Console& console);
void printImported(const ImportedReport& imported, const Arguments& arguments, Console& console);

} // namespace lutra::cli
