#pragma once

#include "core/hardware/export/process.hpp"

namespace lutra {

/// The folder of AMD's ap_fixed.h: `chosen` if it is given, and else that of AP_TYPES, of Vitis or of an installed
/// hls4ml. Throws an Error that says how to get the headers.
std::filesystem::path findApTypes(const std::filesystem::path& chosen = {}, const Job& job = {});

/// Compiles and runs the C simulation of an exported project. Throws an Error unless every bit equals the emulator's.
void verifyProject(const std::filesystem::path& folder, const std::filesystem::path& apTypes, const LineSink& log,
                   const Job& job = {});

/// `chosen` if it is given, and else vitis-run or vitis_hls on the PATH or in a Vitis installation that the environment
/// names. Throws an Error that says how to make it known.
std::filesystem::path findSynthesisTool(const std::filesystem::path& chosen = {});

/// Runs C synthesis on an exported project, and gives the path of the report that this run wrote.
/// Throws an Error if the tool fails or leaves no report.
std::filesystem::path synthesiseProject(const std::filesystem::path& folder, const std::filesystem::path& tool,
                                        const LineSink& log, const Job& job = {});

} // namespace lutra
