#pragma once

#include "core/hardware/hls/code/code_text.hpp"
#include "core/hardware/hls/code/firmware.hpp"

/// Under io_stream, a second top function wraps the first in ports that a DMA engine can serve.
namespace lutra::hls {

inline constexpr const char* axiHeaderPath = "firmware/axi_ports.h";
inline constexpr const char* axiSourcePath = "firmware/axi_ports.cpp";

std::string axiTopOf(const Firmware& firmware);

/// Its header and source, and what they include.
std::vector<ProjectFile> writeAxiWrapper(const Model& model, const Plan& plan, const Firmware& firmware);

/// The test bench's call of it, between the streams that the first top function takes.
void writeAxiCall(CodeText& code, const Firmware& firmware, const std::vector<std::string>& streams);

} // namespace lutra::hls
