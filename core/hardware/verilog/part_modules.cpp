#include "core/hardware/verilog/part_modules.hpp"

#include "core/base/utility.hpp"
#include "core/hardware/export/names.hpp"
#include "core/hardware/verilog/module_text.hpp"
#include "core/hardware/verilog/table_text.hpp"

#include <utility>

namespace lutra::verilog {

std::string PartModules::threeInputAdder() {
    std::string name = stem_ + "_add3";
    if (!std::exchange(hasAdder_, true)) {
        SourceText code(1);
        code.line("// Each bit's parity and majority share a LUT, so the whole sum takes one carry chain.");
        code.line("wire [WIDTH-1:0] parity = a ^ b ^ c;");
        code.line("wire [WIDTH-2:0] majority = a[WIDTH-2:0] & b[WIDTH-2:0] | (a[WIDTH-2:0] | b[WIDTH-2:0]) & "
                  "c[WIDTH-2:0];");
        code.line("assign sum = {{majority, carry}} + parity;");
        files_.push_back(moduleFile(model_, name, "a + b + c + carry",
                                    {"output wire [WIDTH-1:0] sum", "input wire [WIDTH-1:0] a",
                                     "input wire [WIDTH-1:0] b", "input wire [WIDTH-1:0] c", "input wire carry"},
                                    code, "#(parameter WIDTH = 2) "));
    }
    return name;
}

std::string PartModules::tableOf(const NetCell& cell, const NetTable& table) {
    const auto [found, isNew] =
        tables_.try_emplace({cell.kind, table, cell.width}, fmt::format("{}_table{}", stem_, tables_.size()));
    if (isNew) {
        SourceText code(1);
        std::vector<std::string> ports{
            fmt::format("output {} {}", cell.isClocked() ? "reg" : "wire", sized(cell.width, "entry")),
            "input wire " + sized(sizeOf(cell.operands.front()), "address")};
        if (cell.isClocked()) {
            ports.emplace_back("input wire clk");
        }
        (cell.isClocked() ? writeMemoryTable : writeLogicTable)(code, table, cell.width);
        const std::string about = "a table of the layer " + quotedName(model_.layers[cell.source.layer].name);
        files_.push_back(moduleFile(model_, found->second, about, ports, code));
    }
    return found->second;
}

} // namespace lutra::verilog
