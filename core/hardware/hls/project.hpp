#pragma once

#include "core/hardware/export/firmware_project.hpp"
#include "core/hardware/export/listing.hpp"
#include "core/hardware/export/project_order.hpp"

namespace lutra {

/// The design, in a config file of hls4ml's.
inline constexpr const char* hls4mlConfigPath = "hls4ml_config.json";

/// Files that every HLS project has, whatever the design.
std::vector<std::string> constantProjectPaths();

/// Where C synthesis leaves its reports.
inline constexpr const char* reportFolderPath = "vitis/solution/syn/report";

/// Only the files under firmware/. It runs no sample, and so is quick enough to follow each edit.
FirmwareProject generateFirmware(const Model& model, const Plan& plan, const Schedule& schedule,
                                 const std::string& name = {});

/// The same, for reading.
FirmwareListing listFirmware(const Model& model, const Plan& plan, const Schedule& schedule,
                             const std::string& name = {});

/// The firmware, its test bench with the emulator's outputs, the scripts and the README.
FirmwareProject generateHls(const Model& model, const Plan& plan, const Schedule& schedule, const ProjectOrder& order,
                            const Job& job);

} // namespace lutra
