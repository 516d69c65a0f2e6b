#include "core/hardware/verilog/port_fields.hpp"

#include "core/base/text.hpp"
#include "core/hardware/verilog/stream_ports.hpp"

#include <algorithm>

namespace lutra::verilog {
namespace {

/// The test bench prints a fraction by multiplying it by ten.
int benchBitsOf(const std::vector<TensorPort>& ports) {
    constexpr int bitsOfTen = 4;
    int bits = 0;
    for (const TensorPort& port : ports) {
        bits = std::max({bits, port.type.width, port.type.fraction(), port.type.integer});
    }
    return bits + bitsOfTen;
}

Fields benchFields(const std::vector<TensorPort>& ports, bool hasReady) {
    std::vector<std::string> declarations;
    std::vector<std::string> connections{"        .clk(clk), .rst(rst), .in_valid(in_valid), .out_valid(out_valid)"};
    if (hasReady) {
        connections.front() += ", .in_ready(in_ready)";
    } else {
        declarations.emplace_back("    assign in_ready = 1'b1;");
    }
    std::vector<std::string> send;
    std::vector<std::string> pause;
    std::vector<std::string> receive;
    for (const TensorPort& port : ports) {
        connections.push_back(fmt::format("        .{0}({0})", port.name));
        const std::string loop =
            fmt::format("            for (element = 0; element < {}; element = element + 1) begin\n", port.size());
        if (port.isInput) {
            declarations.push_back(fmt::format("    reg [{0}:0] {1}, {1}_next;", port.bits() - 1, port.name));
            send.push_back(loop + fmt::format("                read_code(inputs, code);\n"
                                              "                {0}_next[element * {1} +: {1}] = code[{2}:0];\n"
                                              "            end\n"
                                              "            {0} <= {0}_next;",
                                              port.name, port.type.width, port.type.width - 1));
            pause.push_back(fmt::format("            {0} <= ~{0};", port.name));
        } else {
            declarations.push_back(fmt::format("    wire [{}:0] {};", port.bits() - 1, port.name));
            receive.push_back(loop + fmt::format("                code = 0;\n"
                                                 "                code[{2}:0] = {0}[element * {1} +: {1}];\n"
                                                 "                check(\"{0}\", code, {1}, {3}, 1'b{4:d});\n"
                                                 "            end",
                                                 port.name, port.type.width, port.type.width - 1, port.type.fraction(),
                                                 port.type.isSigned));
        }
    }
    return {{"BENCH_PORTS", join(declarations, "\n") + '\n'},
            {"BENCH_CONNECTIONS", join(connections, ",\n")},
            {"BENCH_SEND", join(send, "\n")},
            {"BENCH_PAUSE", join(pause, "\n")},
            {"BENCH_RECEIVE", join(receive, "\n")}};
}

std::vector<TopSignal> tensorSignalsOf(const std::vector<TensorPort>& ports, bool hasReady) {
    std::vector<TopSignal> signals{{"clk"}, {"rst"}, {"in_valid"}, {"out_valid", false}};
    if (hasReady) {
        signals.insert(signals.end() - 1, {"in_ready", false});
    }
    for (const TensorPort& port : ports) {
        signals.push_back({port.name, port.isInput, port.bits()});
    }
    return signals;
}

std::string tensorPortTable(const Model& model, const std::vector<TensorPort>& ports) {
    std::vector<TableRow> rows;
    for (const TensorPort& port : ports) {
        const FixedType& type = port.type;
        rows.push_back({markdownCode(port.name), port.isInput ? "in" : "out",
                        markdownText(model.layers[port.layer].name), toString(port.port.shape),
                        fmt::format("{} x {}", port.size(), type.width), meaningOfCodes(type),
                        markdownCode(toString(type))});
    }
    return markdownTable({"Port", "Direction", "Layer", "Shape", "Bits", "Value", "Type"}, rows);
}

/// Three samples pass, the last after a pause. A long wait is left out.
std::string timingDiagram(int latency) {
    constexpr std::string_view samples = "AB C ";
    constexpr int length = samples.size();
    std::vector<std::string> rows{"cycle      ", "clk        ", "in_valid   ",
                                  "inputs     ", "out_valid  ", "outputs    "};
    for (int cycle = 0; cycle < latency + length; ++cycle) {
        if (cycle == length && latency > length + 1) {
            for (std::string& row : rows) {
                row += " ... ";
            }
            cycle = latency - 1;
        }
        rows[0] += fmt::format("{:<6}", cycle);
        rows[1] += "/--\\__";
        for (const auto& [row, place] : {std::pair(2, cycle), std::pair(4, cycle - latency)}) {
            const char sample = place >= 0 && place < length ? samples[place] : ' ';
            rows[row] += sample == ' ' ? "______" : "------";
            rows[row + 1] += sample == ' ' ? "      " : fmt::format("< {}  >", sample);
        }
    }
    for (std::string& row : rows) {
        row = std::string(trimmed(row));
    }
    return join(rows, "\n");
}

std::string timingText(const Machine& machine, bool hasReady) {
    if (!hasReady) {
        return fmt::format("The block takes a sample in every cycle, and never waits. Its latency in cycles is exactly "
                           "{}.\nWithout `out_valid`, the outputs mean nothing. Here the samples A, B and C pass:\n\n"
                           "```\n{}\n```",
                           machine.latency, timingDiagram(static_cast<int>(machine.latency)));
    }
    return fmt::format("The block takes a sample in a cycle in which `in_valid` and its output `in_ready` are both "
                       "high. The inputs may change after that cycle.\n`in_ready` lets a sample in every {} cycles. "
                       "Exactly {} cycles after each, `out_valid` is high for one cycle.\n"
                       "Without `out_valid`, the outputs mean nothing.",
                       machine.interval, machine.latency);
}

Fields tensorFields(const Model& model, const std::vector<TensorPort>& ports, const Machine& machine) {
    const bool hasReady = std::holds_alternative<Kernel>(machine.form);
    Fields fields = benchFields(ports, hasReady);
    fields.insert({{"VHDL_PORTS", vhdlPortsOf(tensorSignalsOf(ports, hasReady))},
                   {"PORTS", tensorPortTable(model, ports)},
                   {"READY_ROW", hasReady ? "| `in_ready` | out | The block can take a sample in this cycle |\n" : ""},
                   {"TIMING", timingText(machine, hasReady)}});
    return fields;
}

} // namespace

Fields portFields(const Model& model, const Plan& plan, const Machine& machine) {
    const std::vector<TensorPort> ports = tensorPortsOf(model, plan);
    const StreamNetwork* network = machine.streams();
    Fields fields = network != nullptr ? streamFields(model, plan, *network) : tensorFields(model, ports, machine);
    fields.insert({{"LATENCY", std::to_string(machine.latency)},
                   {"INTERVAL", std::to_string(machine.interval)},
                   {"CODE_BITS", std::to_string(benchBitsOf(ports))}});
    return fields;
}

} // namespace lutra::verilog
