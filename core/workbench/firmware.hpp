#pragma once

#include "core/hardware/export/process.hpp"
#include "core/hardware/export/warnings.hpp"
#include "core/hardware/hls/project.hpp"
#include "core/hardware/verilog/open_tools.hpp"
#include "core/project/config/config_file.hpp"
#include "core/workbench/reports.hpp"

/// Exporting the bench's design for its back end, and running outside programs on that.
namespace lutra {

/// What is likely to make synthesis fail, and each layer in which a type wraps on the data.
std::vector<ExportWarning> exportWarnings(const Workbench& bench, const Job& job = {});

/// The design for hls4ml. Where its bits will differ and Lutra can compute them, the last warning says what that costs
/// on the data.
Hls4mlConfig hls4mlConfigOf(const Workbench& bench, ConfigSyntax syntax = ConfigSyntax::Json, const Job& job = {});

/// What an export wrote, and all that its user should be told.
struct Exported {
    Backend backend = Backend::Vitis;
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

/// By the bench's export options.
ExportNames exportNamesOf(const Workbench& bench);

/// The synthesisable code alone, for reading. With quick effort it may not be what an export would hold, and says so.
FirmwareListing listDesign(const Workbench& bench, GraphEffort effort, const Job& job = {});

/// Throws the Error with which an export would refuse the folder.
void checkExportFolder(const Workbench& bench, const std::filesystem::path& folder);
/// Where to export when the user points at a folder, which may hold other files.
std::filesystem::path exportFolderIn(const Workbench& bench, const std::filesystem::path& chosen);

/// A folder that would be refused is refused before any work.
Exported exportProject(const Workbench& bench, const FirmwareOrder& order, const Job& job = {});

/// What Verify needs: the folder of AMD's headers, or under the Verilog back end Verilator, whatever was chosen.
/// Both of these throw an Error that says how to get what is missing.
std::filesystem::path findVerifier(const Workbench& bench, const std::filesystem::path& chosenApTypes = {},
                                   const Job& job = {});
/// The same for Synthesise: Vitis HLS, or Yosys.
std::filesystem::path findSynthesiser(const Workbench& bench, const std::filesystem::path& chosenVitis = {});

/// Exports and simulates, with what findVerifier has found. Throws an Error unless every bit equals the emulator's.
/// Only a simulation of Verilog counts cycles.
std::optional<SimulatedTiming> verifyDesign(const Workbench& bench, const FirmwareOrder& order,
                                            const std::filesystem::path& verifier, const Job& job = {});

/// Exports, synthesises with what findSynthesiser has found, and has the project store the report.
ImportedReport synthesiseDesign(const Workbench& bench, const FirmwareOrder& order,
                                const std::filesystem::path& synthesiser, const Job& job = {});

} // namespace lutra
