#include "core/hardware/verilog/stream_ports.hpp"

#include "core/base/resources.hpp"
#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/hardware/stream/stream_network.hpp"

#include <algorithm>

namespace lutra::verilog {
namespace {

Fields streamBenchFields(const std::vector<StreamPort>& ports) {
    const int inputs = static_cast<int>(std::ranges::count(ports, true, &StreamPort::isInput));
    const int widest = std::ranges::max(ports, {}, &StreamPort::bytes).beats.bits;
    std::vector<std::string> connections{"        .clk(clk), .rst(rst)"};
    std::vector<std::string> descriptions;
    std::map<bool, int> sizes;
    for (int index = 0; index < sizeOf(ports); ++index) {
        const StreamPort& port = ports[index];
        const int place = port.isInput ? index : index - inputs;
        connections.push_back(fmt::format("        .{0}_tdata({1}_data[{3}+:{4}]), .{0}_tvalid({1}_valid[{2}]),\n"
                                          "        .{0}_tready({1}_ready[{2}]), .{0}_tlast({1}_last[{2}]){5}",
                                          port.name, port.isInput ? "in" : "out", place, place * widest,
                                          port.beats.bits,
                                          port.isInput ? "" : fmt::format(", .{}_tkeep()", port.name)));
        descriptions.push_back(fmt::format("        describe({}, \"{}\", {}, {}, {}, {}, {}, 1'b{:d});", index,
                                           port.name, port.beats.count, port.beats.lanes, port.beats.slotBits,
                                           port.type.width, port.type.fraction(), port.type.isSigned));
        sizes[port.isInput] += port.size();
    }
    return {{"INPUTS", std::to_string(inputs)},          {"OUTPUTS", std::to_string(sizeOf(ports) - inputs)},
            {"INPUT_SIZE", std::to_string(sizes[true])}, {"OUTPUT_SIZE", std::to_string(sizes[false])},
            {"BEAT_BITS", std::to_string(widest)},       {"BENCH_CONNECTIONS", join(connections, ",\n")},
            {"BENCH_PORTS", join(descriptions, "\n")}};
}

std::string streamPortTable(const Model& model, const Plan& plan, const std::vector<StreamPort>& ports) {
    std::vector<TableRow> rows;
    for (const StreamPort& port : ports) {
        rows.push_back({markdownCode(port.name), port.isInput ? "in" : "out",
                        markdownText(model.layers[port.layer].name), portShapeText(plan.program, port.port),
                        toString(port.beats, port.type), meaningOfCodes(port.type), markdownCode(toString(port.type))});
    }
    return markdownTable({"Port", "Direction", "Layer", "Shape", "Beats a sample", "Value", "Type"}, rows);
}

/// The unit that makes a channel's words. Forks only pass them on.
int sourceOf(const StreamNetwork& network, const StreamChannel& channel) {
    const StreamUnit& writer = network.units[channel.from];
    const auto* starter = std::get_if<streaming::Starter>(&writer.kind);
    return starter != nullptr && std::holds_alternative<streaming::Copier>(starter->work)
               ? sourceOf(network, network.channels[writer.inputs.front()])
               : channel.from;
}

std::string fifoTable(const Model& model, const StreamNetwork& network) {
    const auto nameOf = [&](int unit, const char* port) {
        const LayerId layer = network.units[unit].layer;
        return layer == noLayer ? port : markdownText(model.layers[layer].name);
    };
    std::vector<TableRow> rows;
    for (int index = 0; index < sizeOf(network.channels); ++index) {
        if (const StreamChannel& fifo = network.channels[index]; fifo.hasFifo()) {
            rows.push_back(
                {fmt::format("`link{}`", index),
                 nameOf(sourceOf(network, fifo), fifo.value == noValue ? "TLAST of the first input" : "an input"),
                 nameOf(fifo.to, "an output"), std::to_string(fifo.depth), std::to_string(fifo.bits()),
                 fifo.depth == 1                         ? "a register"
                 : isInBlockRam(fifo.depth, fifo.bits()) ? "block RAM"
                                                         : "LUTs"});
        }
    }
    return markdownTable({"FIFO", "From", "To", "Words", "Bits a word", "In"}, rows);
}

} // namespace

std::vector<StreamPort> streamPortsOf(const Model& model, const Plan& plan, const StreamNetwork& network) {
    std::vector<StreamPort> ports;
    for (const TensorPort& port : tensorPortsOf(model, plan)) {
        ports.push_back({port, axiBeatsOf(plan, network.ports[ports.size()])});
    }
    return ports;
}

std::vector<TopSignal> signalsOf(const std::vector<StreamPort>& ports) {
    std::vector<TopSignal> signals{{"clk"}, {"rst"}};
    for (const StreamPort& port : ports) {
        signals.insert(signals.end(), {{port.name + "_tdata", port.isInput, port.beats.bits},
                                       {port.name + "_tvalid", port.isInput},
                                       {port.name + "_tready", !port.isInput},
                                       {port.name + "_tlast", port.isInput}});
        if (!port.isInput) {
            signals.push_back({port.name + "_tkeep", false, port.bytes()});
        }
    }
    return signals;
}

Fields streamFields(const Model& model, const Plan& plan, const StreamNetwork& network) {
    const std::vector<StreamPort> ports = streamPortsOf(model, plan, network);
    Fields fields = streamBenchFields(ports);
    fields.insert({{"TIMED_SAMPLES", std::to_string(network.timedSamples)},
                   {"VHDL_PORTS", vhdlPortsOf(signalsOf(ports))},
                   {"PORTS", streamPortTable(model, plan, ports)},
                   {"RULES", std::string(resource("export/axi_rules.md"))},
                   {"FIFOS", fifoTable(model, network)}});
    return fields;
}

ProjectFile orderFile(const Plan& plan) {
    ProjectFile file{"tb_data/order.hex"};
    for (const std::vector<Port>* ports : {&plan.program.inputs, &plan.program.outputs}) {
        for (const Port& port : *ports) {
            for (int element = 0; element < plan.program.sizeOf(port.value); ++element) {
                file.content += fmt::format("{:x} ", port.positionOf(element));
            }
            file.content.back() = '\n';
        }
    }
    return file;
}

} // namespace lutra::verilog
