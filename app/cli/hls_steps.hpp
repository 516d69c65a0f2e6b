#pragma once

#include "app/cli/source.hpp"
#include "core/hardware/hls/process.hpp"
#include "core/hardware/hls/project.hpp"

/// What export, verify, synthesise and import-report share.
namespace lutra::cli {

/// The options of the source, of the test bench's inputs, and --samples.
Options exportOptions();

struct Exported {
    HlsProject project;
    /// With their remedies, as they were said.
    Notices warnings;
};

/// Says the warnings, and writes the project.
Exported exportTo(const std::filesystem::path& folder, const Arguments& arguments, Workbench& bench, Console& console);

LineSink logTo(Console& console);

/// Prints a report beside the estimate of the source's design, and stores both if SOURCE is a project.
void takeReport(const std::filesystem::path& file, const Arguments& arguments, const Workbench& bench,
                Console& console);

} // namespace lutra::cli
