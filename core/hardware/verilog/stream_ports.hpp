#pragma once

#include "core/hardware/export/firmware_project.hpp"
#include "core/hardware/export/readme_text.hpp"
#include "core/hardware/schedule/axi_beats.hpp"
#include "core/hardware/verilog/ports.hpp"

namespace lutra {
struct StreamNetwork;
}

namespace lutra::verilog {

/// An AXI4-Stream of the top module. Its elements pass in the Program's layout.
struct StreamPort : TensorPort {
    AxiBeats beats;

    int bytes() const { return beats.bits / 8; }
};

/// The inputs, then the outputs.
std::vector<StreamPort> streamPortsOf(const Model& model, const Plan& plan, const StreamNetwork& network);

/// With the clock and the reset.
std::vector<TopSignal> signalsOf(const std::vector<StreamPort>& ports);

/// What the test bench, the VHDL declaration and the README say of the streams.
Fields streamFields(const Model& model, const Plan& plan, const StreamNetwork& network);

/// Tells the test bench where in its stream each element of the model file's layout is.
ProjectFile orderFile(const Plan& plan);

} // namespace lutra::verilog
