#pragma once

#include "core/compile/program/program.hpp"
#include "core/hardware/verilog/module_text.hpp"
#include "core/hardware/verilog/part_modules.hpp"

#include <set>

namespace lutra::verilog {

/// Some cells of a netlist, none an Input, that one module holds.
class ModuleCells {
public:
    ModuleCells(const Netlist& netlist, std::vector<int> cells);

    const std::string& nameOf(int cell) const { return names_.at(cell); }
    void addTo(WordScope& words) const;

    /// Cells among `ports` are declared already. The last registers take their inputs only while `enable` is high,
    /// unless that is empty.
    struct Frame {
        const Program& program;
        PartModules& parts;
        WordScope& words;
        const std::set<int>& ports;
        std::string_view enable;
    };
    /// Cycle by cycle.
    void write(SourceText& code, const Frame& frame) const;

private:
    const NetCell& cellAt(int cell) const { return netlist_.cells[cell]; }
    void writeRegisters(SourceText& code, std::span<const int> cells, const Frame& frame) const;
    void writeLogic(SourceText& code, int cell, const Frame& frame) const;

    const Netlist& netlist_;
    /// By stage, and in a stage the registers first. Each still follows those that it reads.
    std::vector<int> cells_;
    std::map<int, std::string> names_;
};

} // namespace lutra::verilog
