#pragma once

#include "core/hardware/hls/project.hpp"

#include <filesystem>

namespace lutra {

/// Puts the design into a project of either back end, as a config of Lutra's.
void addDesignFile(FirmwareProject& project, const Design& design, const Plan& plan);

/// The whole project, for a design that has been neither compiled nor scored.
FirmwareProject generateProject(const Model& model, const Design& design, const TestInputs& inputs = {},
                                const Job& job = {});

/// The design that an exported project was built from: `current` itself, if that gives the same firmware.
Design readExportedDesign(const std::filesystem::path& folder, const Model& model, const Design& current);

} // namespace lutra
