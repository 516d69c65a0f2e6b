#include "core/hardware/verilog/cell_writer.hpp"

#include "core/hardware/verilog/cell_code.hpp"

#include <algorithm>

namespace lutra::verilog {
namespace {

/// Says which element of which value a cell works on, if it is just one.
std::string remarkOn(const Program& program, const NetCell& cell) {
    const CellSource& source = cell.source;
    return source.value == noValue || source.element < 0
               ? ""
               : fmt::format("{} {}", program.values[source.value].role, source.element);
}

} // namespace

ModuleCells::ModuleCells(const Netlist& netlist, std::vector<int> cells) : netlist_(netlist), cells_(std::move(cells)) {
    std::ranges::stable_sort(cells_, {}, [&](int cell) {
        return std::pair(cellAt(cell).stage, cellAt(cell).kind != NetCell::Kind::Register);
    });
    std::map<std::string_view, int> counts;
    for (const int cell : cells_) {
        const std::string_view noun = nounFor(cellAt(cell).kind);
        names_[cell] = fmt::format("{}{}", noun, counts[noun]++);
    }
}

void ModuleCells::addTo(WordScope& words) const {
    for (const auto& [cell, name] : names_) {
        words.add(cell, name);
    }
}

void ModuleCells::writeRegisters(SourceText& code, std::span<const int> cells, const Frame& frame) const {
    for (const int cell : cells) {
        if (!frame.ports.contains(cell)) {
            code.line("reg {};", sized(cellAt(cell).width, nameOf(cell)));
        }
    }
    const bool waits = !frame.enable.empty() && cellAt(cells.front()).stage == netlist_.latency;
    code.line("always @(posedge clk) {}begin", waits ? fmt::format("if ({}) ", frame.enable) : "");
    code.indent();
    for (const int cell : cells) {
        code.line("{} <= {};", nameOf(cell), codeOf(netlist_, cell, frame.words, frame.parts).text);
        code.remark(remarkOn(frame.program, cellAt(cell)));
    }
    code.outdent();
    code.line("end");
}

void ModuleCells::writeLogic(SourceText& code, int cell, const Frame& frame) const {
    const std::string& name = nameOf(cell);
    const std::string wire = "wire " + sized(cellAt(cell).width, name);
    const bool isPort = frame.ports.contains(cell);
    const auto [part, text] = codeOf(netlist_, cell, frame.words, frame.parts);
    if (part.empty()) {
        code.line("{} = {};", isPort ? "assign " + name : wire, text);
    } else {
        if (!isPort) {
            code.line("{};", wire);
        }
        code.line("{0} make_{1} ({1}, {2});", part, name, text);
    }
    code.remark(remarkOn(frame.program, cellAt(cell)));
}

void ModuleCells::write(SourceText& code, const Frame& frame) const {
    for (auto first = cells_.begin(); first != cells_.end();) {
        const int stage = cellAt(*first).stage;
        const auto end = std::find_if(first, cells_.end(), [&](int cell) { return cellAt(cell).stage != stage; });
        const auto logic =
            std::find_if(first, end, [&](int cell) { return cellAt(cell).kind != NetCell::Kind::Register; });
        code.blank();
        if (netlist_.latency > 0) {
            code.line("// Cycle {}", stage);
        }
        if (logic != first) {
            writeRegisters(code, {first, logic}, frame);
        }
        for (first = logic; first != end; ++first) {
            writeLogic(code, *first, frame);
        }
    }
}

} // namespace lutra::verilog
