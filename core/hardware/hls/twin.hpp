#pragma once

#include "core/hardware/export/export_options.hpp"
#include "core/hardware/hls/code/firmware.hpp"

/// The folder twin/ of an exported project, from which `make lib` builds a library that gives the hardware's bits.
namespace lutra {

/// Its files that have the same name in every project.
std::vector<std::string> constantTwinPaths();

/// Around the firmware of an HLS project.
std::vector<ProjectFile> twinOfFirmware(const Model& model, const Plan& plan, const hls::Firmware& firmware,
                                        const ExportOptions& options);
/// For a project without C++, with such firmware of its own.
std::vector<ProjectFile> standAloneTwin(const Model& model, const Plan& plan, const ExportOptions& options);

} // namespace lutra
