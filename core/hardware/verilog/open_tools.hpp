#pragma once

#include "core/hardware/export/process.hpp"

/// Running Verilator and Yosys on an exported Verilog project, through its Makefile.
namespace lutra {

/// Where `make synth` leaves its count.
inline constexpr const char* yosysReportPath = "yosys/resources.rpt";

/// In cycles, as the test bench counted them.
struct SimulatedTiming {
    std::int64_t latency = 0;
    std::int64_t ii = 0;
};

/// Both throw an Error that names each missing program that the step needs, and how to get it.
std::filesystem::path findVerilator();
std::filesystem::path findYosys();

/// Throws an Error unless every bit equals the emulator's.
SimulatedTiming simulateVerilog(const std::filesystem::path& folder, const LineSink& log, const Job& job = {});
/// Gives the path of the report.
std::filesystem::path synthesiseVerilog(const std::filesystem::path& folder, const LineSink& log, const Job& job = {});

} // namespace lutra
