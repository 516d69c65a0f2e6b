#pragma once

#include "core/hardware/export/firmware_project.hpp"
#include "core/hardware/netlist/netlist.hpp"

#include <map>
#include <tuple>

namespace lutra::verilog {

/// The modules that layers share. Each is written when its name is first asked for.
class PartModules {
public:
    PartModules(const Model& model, std::string stem) : model_(model), stem_(std::move(stem)) {}

    /// It has the parameter WIDTH, of 2 or more, and the ports (sum, a, b, c, carry).
    std::string threeInputAdder();
    /// That of a Lookup has the ports (entry, address), and that of a Memory (entry, address, clk).
    std::string tableOf(const NetCell& cell, const NetTable& table);

    const std::vector<ProjectFile>& files() const { return files_; }

private:
    const Model& model_;
    std::string stem_;
    bool hasAdder_ = false;
    /// By kind, table and width.
    std::map<std::tuple<NetCell::Kind, NetTable, int>, std::string> tables_;
    std::vector<ProjectFile> files_;
};

} // namespace lutra::verilog
