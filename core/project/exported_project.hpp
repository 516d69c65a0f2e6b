#pragma once

#include "core/hardware/hls/project.hpp"

#include <filesystem>

namespace lutra {

/// The HLS project, with the design beside it as a config of Lutra's and as one of hls4ml's.
FirmwareProject generateProject(const Model& model, const Design& design, const Plan& plan, std::string hls4mlConfig,
                                const ReadmeNotes& notes, const TestInputs& inputs, const Job& job);
/// The same, for a design that has been neither compiled nor scored.
FirmwareProject generateProject(const Model& model, const Design& design, const TestInputs& inputs = {},
                                const Job& job = {});

/// The design that an exported project was built from: `current` itself, if that gives the same firmware.
Design readExportedDesign(const std::filesystem::path& folder, const Model& model, const Design& current);

} // namespace lutra
