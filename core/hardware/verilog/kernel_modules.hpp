#pragma once

#include "core/compile/program/plan.hpp"
#include "core/hardware/machine/kernel.hpp"
#include "core/hardware/verilog/part_modules.hpp"

namespace lutra::verilog {

/// Writes kernels as modules, each in a file of its own.
class KernelModules {
public:
    KernelModules(const Model& model, const Plan& plan, const std::string& stem);

    /// Gives the module's name. Its ports are clk, rst, start, done, in0, in1, ..., out0, out1, ...
    std::string add(const Kernel& kernel);

    /// Appends the files of all kernels and of their parts, and says where each layer's code is.
    void moveInto(FirmwareProject& project);

private:
    class Writer;

    std::string newName(std::string_view kind, LayerId layer);
    std::string addDatapath(const Datapath& path, LayerId layer);

    const Model& model_;
    const Plan& plan_;
    std::string stem_;
    std::vector<std::string> layerNames_;
    PartModules parts_;
    std::vector<ProjectFile> files_;
    std::map<LayerId, LayerCode> layers_;
    /// How many modules have each name, before their numbers.
    std::map<std::string, int> names_;
};

} // namespace lutra::verilog
