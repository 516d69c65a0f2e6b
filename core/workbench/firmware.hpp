#pragma once

#include "core/hardware/export/process.hpp"
#include "core/hardware/export/warnings.hpp"
#include "core/hardware/hls/project.hpp"
#include "core/project/config/config_file.hpp"
#include "core/workbench/reports.hpp"

/// Exporting the bench's design as an HLS project, and running outside programs on that.
namespace lutra {

/// What is likely to make synthesis fail, and each layer in which a type wraps on the data.
std::vector<ExportWarning> exportWarnings(const Workbench& bench, const Job& job = {});

/// The design for hls4ml. Where its bits will differ and Lutra can compute them, the last warning says what that costs
/// on the data.
Hls4mlConfig hls4mlConfigOf(const Workbench& bench, ConfigSyntax syntax = ConfigSyntax::Json, const Job& job = {});

/// What an export wrote, and all that its user should be told.
struct Exported {
    std::string top;
    std::vector<std::string> files;
    /// With the scores on the data, if there is any. Nothing is estimated.
    Evaluation evaluation;
    /// The headline score beside float's, as a sentence; empty without data.
    std::string score;
    std::vector<ExportWarning> warnings;
    /// Where hls4ml will refuse the project's hls4ml config or give other bits, and what that costs on the data.
    Notices hls4ml;
    /// Of the Plan and the Schedule.
    Notices notices;
};

struct FirmwareOrder {
    /// Verification may leave it empty, and then neither scores nor keeps the project.
    std::filesystem::path folder;
    /// For the test bench: the first of the data, or else seeded random ones.
    std::size_t samples = defaultTestSamples;
    /// Called once the project is written, before any outside program runs.
    std::function<void(const Exported&)> onExported;
    LineSink log;
};

/// Throws the Error with which an export would refuse the folder.
void checkExportFolder(const Workbench& bench, const std::filesystem::path& folder);
/// Where to export when the user points at a folder, which may hold other files.
std::filesystem::path exportFolderIn(const Workbench& bench, const std::filesystem::path& chosen);

/// A folder that would be refused is refused before any work.
Exported exportProject(const Workbench& bench, const FirmwareOrder& order, const Job& job = {});

/// Exports, and compiles and runs the C simulation with the headers that findApTypes has found.
/// Throws an Error unless every bit equals the emulator's.
void verifyDesign(const Workbench& bench, const FirmwareOrder& order, const std::filesystem::path& apTypes,
                  const Job& job = {});

/// Exports, runs C synthesis with the tool that findSynthesisTool has found, and has the project store the report.
ImportedReport synthesiseDesign(const Workbench& bench, const FirmwareOrder& order, const std::filesystem::path& tool,
                                const Job& job = {});

} // namespace lutra
