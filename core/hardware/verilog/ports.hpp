#pragma once

#include "core/compile/program/plan.hpp"
#include "core/model/model.hpp"

namespace lutra::verilog {

/// A tensor on a port of the top module: its elements in the model file's order, the first in the lowest bits.
struct TensorPort {
    std::string name;
    LayerId layer = noLayer;
    bool isInput = true;
    FixedType type;
    Port port;

    int size() const { return static_cast<int>(elementCount(port.shape)); }
    int bits() const { return size() * type.width; }
};

/// The inputs, then the outputs.
std::vector<TensorPort> tensorPortsOf(const Model& model, const Plan& plan);

/// A port of the top module itself.
struct TopSignal {
    std::string name;
    bool isInput = true;
    /// 0 for a single wire that is no vector.
    int bits = 0;
};

/// The port list of a VHDL component.
std::string vhdlPortsOf(const std::vector<TopSignal>& signals);
/// "signed code x 2^-6"
std::string meaningOfCodes(const FixedType& type);

/// By LayerId: the user's names, made safe and different.
std::vector<std::string> layerNamesOf(const Model& model);

} // namespace lutra::verilog
