#include "core/hardware/verilog/folded_rtl.hpp"

#include "core/base/utility.hpp"
#include "core/hardware/verilog/bus_text.hpp"
#include "core/hardware/verilog/kernel_modules.hpp"
#include "core/hardware/verilog/module_text.hpp"
#include "core/hardware/verilog/ports.hpp"

namespace lutra::verilog {
namespace {

void writeHandshake(SourceText& code, int interval) {
    code.line("wire start = in_valid && in_ready;");
    if (interval == 1) {
        code.line("assign in_ready = !rst;");
        return;
    }
    code.line("// The cycles since the last sample, until the next may come.");
    writeCounter(code, "busy", interval, "(in_valid || !in_ready)");
    code.line("assign in_ready = !rst && ~|busy;");
}

/// Gives the name of the port's tensor in the Program's layout.
std::string writeLayout(SourceText& code, const TensorPort& port) {
    if (port.port.order.empty()) {
        return port.name;
    }
    const LaneVector outer{port.name, port.size(), port.type.width};
    const LaneVector inner{port.name + "__reordered", port.size(), port.type.width};
    std::vector<int> elements(port.size());
    for (int element = 0; element < port.size(); ++element) {
        elements[port.port.order[element]] = element;
    }
    code.blank();
    code.line("wire {};", inner.declared());
    if (port.isInput) {
        writeWiring(code, inner, outer, elements);
    } else {
        writeWiring(code, outer, inner, port.port.order);
    }
    return inner.name;
}

} // namespace

FirmwareProject foldedRtl(const Model& model, const Plan& plan, const Kernel& kernel, const ExportNames& names) {
    SourceText code(1);
    writeHandshake(code, kernel.interval);
    std::vector<std::string> ports{"input wire clk", "input wire rst", "input wire in_valid", "output wire in_ready",
                                   "output wire out_valid"};
    std::vector<std::string> connections{".clk(clk)", ".rst(rst)", ".start(start)", ".done(out_valid)"};
    for (int index = 0; const TensorPort& port : tensorPortsOf(model, plan)) {
        ports.push_back(
            fmt::format("{} wire [{}:0] {}", port.isInput ? "input" : "output", port.bits() - 1, port.name));
        connections.push_back(fmt::format(".{}{}({})", port.isInput ? "in" : "out",
                                          port.isInput ? index : index - sizeOf(kernel.inputs),
                                          writeLayout(code, port)));
        ++index;
    }
    KernelModules modules(model, plan, names.stem);
    code.blank();
    code.list(connections, modules.add(kernel) + " kernel (", ");");
    const std::string about =
        fmt::format("the top module, with a latency of {} and an interval of {}", kernel.latency, kernel.interval);
    FirmwareProject project{
        .top = names.top, .files = {moduleFile(model, names.top, about, ports, code)}, .model = model.hash};
    modules.moveInto(project);
    return project;
}

} // namespace lutra::verilog
