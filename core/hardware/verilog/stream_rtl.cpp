#include "core/hardware/verilog/stream_rtl.hpp"

#include "core/base/one_of.hpp"
#include "core/base/resources.hpp"
#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/hardware/export/names.hpp"
#include "core/hardware/export/readme_text.hpp"
#include "core/hardware/verilog/bus_text.hpp"
#include "core/hardware/verilog/kernel_modules.hpp"
#include "core/hardware/verilog/module_text.hpp"
#include "core/hardware/verilog/stream_parameters.hpp"
#include "core/hardware/verilog/stream_ports.hpp"

#include <set>

namespace lutra {
namespace {

using namespace streaming;
using namespace verilog;

class StreamTopWriter {
public:
    StreamTopWriter(const Model& model, const Plan& plan, const StreamNetwork& network, const ExportNames& names)
        : model_(model), network_(network), names_(names), layerNames_(layerNamesOf(model)),
          ports_(streamPortsOf(model, plan, network)), kernels_(model, plan, names.stem) {}

    FirmwareProject write() && {
        for (int unit = 0; unit < sizeOf(network_.units); ++unit) {
            writeUnit(unit);
        }
        writeUnusedSignals(code_, unused_);
        FirmwareProject project{.top = names_.top, .files = {topFile()}, .model = model_.hash};
        kernels_.moveInto(project);
        for (const std::string& module : modules_) {
            project.files.push_back({fmt::format("{}/{}_stream_{}.v", rtlFolderPath, names_.stem, module),
                                     bannerOf(model_.name, "a part of the streams") + '\n' +
                                         filled(resource("verilog/stream/" + module + ".v"), {{"STEM", names_.stem}})});
        }
        return project;
    }

private:
    using Connections = std::vector<std::pair<std::string, std::string>>;

    /// No safe name has two underscores in a row, so these are like no port's.
    std::string unitName(int unit) const {
        const LayerId layer = network_.units[unit].layer;
        return fmt::format("{}__unit{}", layer == noLayer ? "port" : layerNames_[layer], unit);
    }

    static std::string wireOf(int channel, std::string_view signal) {
        return fmt::format("link{}__{}", channel, signal);
    }

    /// One signal of each channel, the first in the lowest bit.
    static std::string wiresOf(const std::vector<int>& channels, std::string_view signal) {
        std::vector<std::string> wires;
        for (const int channel : channels) {
            wires.insert(wires.begin(), wireOf(channel, signal));
        }
        return wires.size() == 1 ? wires.front() : '{' + join(wires, ", ") + '}';
    }

    std::string unusedWire(int unit, std::string_view signal) {
        const std::string& name = unused_.emplace_back(fmt::format("{}_{}", unitName(unit), signal));
        code_.line("wire {};", name);
        return name;
    }

    static std::vector<std::string> byName(const Connections& connections) {
        std::vector<std::string> items;
        for (const auto& [name, value] : connections) {
            items.push_back(fmt::format(".{}({})", name, value));
        }
        return items;
    }

    void writeConnections(Connections connections) {
        connections.insert(connections.begin(), {{"clk", "clk"}, {"rst", "rst"}});
        code_.list(byName(connections), "    ");
        code_.line(");");
    }

    void writeInstance(const StreamModule& module, const std::string& name, const Connections& connections) {
        modules_.insert(module.name);
        modules_.insert(module.parts.begin(), module.parts.end());
        code_.line("{}_stream_{} #(", names_.stem, module.name);
        code_.indent();
        code_.line("{}", join(byName(module.parameters), ", "));
        code_.outdent();
        code_.line(") {} (", name);
        writeConnections(connections);
    }

    static Connections sideOf(std::string_view side, int channel) {
        Connections connections;
        for (const char* signal : {"valid", "ready", "data"}) {
            connections.emplace_back(fmt::format("{}_{}", side, signal), wireOf(channel, signal));
        }
        return connections;
    }

    void declareChannel(int index) {
        const StreamChannel& channel = network_.channels[index];
        code_.line("wire {}, {};", wireOf(index, "valid"), wireOf(index, "ready"));
        code_.line("wire [{}:0] {};", channel.bits() - 1, wireOf(index, "data"));
        if (channel.hasFifo()) {
            code_.line("wire {}, {}, {};", wireOf(index, "room"), wireOf(index, "claim"), wireOf(index, "write"));
        }
    }

    void writeFifo(int channel, const std::string& data) {
        Connections connections = sideOf("out", channel);
        connections.emplace(connections.begin(), "in_data", data);
        for (const char* signal : {"write", "claim", "room"}) {
            connections.emplace(connections.begin(), signal, wireOf(channel, signal));
        }
        writeInstance(moduleOf(network_.channels[channel]), wireOf(channel, "fifo"), connections);
    }

    /// Each gives the data for the unit's FIFOs.
    std::vector<std::string> writeWork(int index, const Inlet& inlet) {
        const StreamPort& port = ports_[inlet.port];
        const std::string codes = unitName(index) + "_codes";
        std::vector<std::string> slots;
        for (int lane = 0; lane < port.beats.lanes; ++lane) {
            const int low = lane * port.beats.slotBits;
            const int end = low + port.type.width;
            const int next = lane + 1 < port.beats.lanes ? low + port.beats.slotBits : port.beats.bits;
            slots.insert(slots.begin(), fmt::format("{}_tdata[{}:{}]", port.name, end - 1, low));
            if (end < next) {
                unused_.push_back(fmt::format("{}_tdata[{}:{}]", port.name, next - 1, end));
            }
        }
        code_.list(slots, fmt::format("wire {} = {{", sized(port.beats.lanes * port.type.width, codes)), "};");
        if (inlet.port > 0) {
            unused_.push_back(port.name + "_tlast");
        }
        std::vector data(network_.units[index].outputs.size(), port.name + "_tlast");
        data.front() = codes;
        return data;
    }

    std::vector<std::string> writeWork(int index, const Copier&) {
        const StreamUnit& unit = network_.units[index];
        const std::string data = wireOf(unit.inputs.front(), "data");
        if (unit.outputs.empty()) {
            unused_.push_back(data);
        }
        return std::vector(unit.outputs.size(), data);
    }

    std::vector<std::string> writeWork(int index, const Kernel& kernel) {
        const StreamUnit& unit = network_.units[index];
        const std::string name = unitName(index);
        Connections connections{{"start", name + "_start"}, {"done", name + "_done"}};
        for (int input = 0; input < sizeOf(unit.inputs); ++input) {
            connections.emplace_back(fmt::format("in{}", input), wireOf(unit.inputs[input], "data"));
        }
        std::vector<std::string> results;
        for (const int channel : unit.outputs) {
            connections.emplace_back(fmt::format("out{}", results.size()), wireOf(channel, "result"));
            code_.line("wire {};",
                       sized(network_.channels[channel].bits(), results.emplace_back(wireOf(channel, "result"))));
        }
        code_.line("wire {}_done;", name);
        code_.line("{} {}_kernel (", kernels_.add(kernel), name);
        writeConnections(connections);
        return results;
    }

    Connections handshakesOf(int index, const Starter& starter) {
        const StreamUnit& unit = network_.units[index];
        Connections connections;
        if (const auto* inlet = std::get_if<Inlet>(&starter.work)) {
            const std::string& port = ports_[inlet->port].name;
            connections = {{"in_valid", port + "_tvalid"}, {"in_ready", port + "_tready"}};
        } else if (unit.inputs.empty()) {
            connections = {{"in_valid", "1'b1"}, {"in_ready", unusedWire(index, "ready")}};
        } else {
            connections = {{"in_valid", wiresOf(unit.inputs, "valid")}, {"in_ready", wiresOf(unit.inputs, "ready")}};
        }
        connections.emplace_back("room", unit.outputs.empty() ? "1'b1" : wiresOf(unit.outputs, "room"));
        for (const char* signal : {"claim", "write"}) {
            connections.emplace_back(signal,
                                     unit.outputs.empty() ? unusedWire(index, signal) : wiresOf(unit.outputs, signal));
        }
        connections.emplace_back("start", unitName(index) + "_start");
        connections.emplace_back("done", unitName(index) + (unit.kernel() != nullptr ? "_done" : "_start"));
        return connections;
    }

    void writeStarter(int index, const Starter& starter) {
        const StreamUnit& unit = network_.units[index];
        code_.line("wire {}_start;", unitName(index));
        const std::vector<std::string> data =
            std::visit([&](const auto& work) { return writeWork(index, work); }, starter.work);
        writeInstance(moduleOf(network_, unit), unitName(index), handshakesOf(index, starter));
        for (int output = 0; output < sizeOf(data); ++output) {
            writeFifo(unit.outputs[output], data[output]);
        }
    }

    void writeMover(int index) {
        const StreamUnit& unit = network_.units[index];
        Connections connections = sideOf("in", unit.inputs.front());
        std::ranges::move(sideOf("out", unit.outputs.front()), std::back_inserter(connections));
        writeInstance(moduleOf(network_, unit), unitName(index), connections);
    }

    void writeSlots(const StreamPort& port, const std::string& codes) {
        const int width = port.type.width;
        const int spare = port.beats.slotBits - width;
        std::vector<std::string> pieces;
        if (const int rest = port.beats.bits - port.beats.lanes * port.beats.slotBits; rest > 0) {
            pieces.push_back(literalOf(0, rest));
        }
        for (int end = port.beats.lanes * width; end > 0; end -= width) {
            if (spare > 0) {
                pieces.push_back(port.type.isSigned ? fmt::format("{{{}{{{}[{}]}}}}", spare, codes, end - 1)
                                                    : literalOf(0, spare));
            }
            pieces.push_back(fmt::format("{}[{}:{}]", codes, end - 1, end - width));
        }
        code_.list(pieces, fmt::format("assign {}_tdata = {{", port.name), "};");
        code_.line("assign {}_tkeep = {{{}{{1'b1}}}};", port.name, port.bytes());
    }

    void writeOutlet(int index, const Outlet& outlet) {
        const StreamUnit& unit = network_.units[index];
        const StreamPort& port = ports_[model_.inputs.size() + outlet.port];
        const int beats = unit.inputs.front();
        const int ends = unit.inputs.back();
        writeInstance(moduleOf(network_, unit), unitName(index),
                      {{"in_valid", wireOf(beats, "valid")},
                       {"in_ready", wireOf(beats, "ready")},
                       {"end_valid", wireOf(ends, "valid")},
                       {"end_ready", wireOf(ends, "ready")},
                       {"ends_packet", wireOf(ends, "data")},
                       {"tvalid", port.name + "_tvalid"},
                       {"tready", port.name + "_tready"},
                       {"tlast", port.name + "_tlast"}});
        writeSlots(port, wireOf(beats, "data"));
    }

    void writeUnit(int index) {
        const StreamUnit& unit = network_.units[index];
        if (index == 0 || network_.units[index - 1].layer != unit.layer) {
            code_.blank();
            code_.line("// {}",
                       unit.layer == noLayer ? "Ports" : "Layer " + quotedName(model_.layers[unit.layer].name));
        }
        code_.blank();
        for (const int channel : unit.outputs) {
            declareChannel(channel);
        }
        std::visit(Overloaded{[&](const Starter& starter) { writeStarter(index, starter); },
                              [&](const OneOf<Gatherer, Scatterer, LineBuffer, Resampler> auto&) { writeMover(index); },
                              [&](const Outlet& outlet) { writeOutlet(index, outlet); }},
                   unit.kind);
    }

    ProjectFile topFile() const {
        std::vector<std::string> declarations;
        for (const TopSignal& signal : signalsOf(ports_)) {
            declarations.push_back(fmt::format("{} wire {}{}", signal.isInput ? "input" : "output",
                                               signal.bits > 0 ? fmt::format("[{}:0] ", signal.bits - 1) : "",
                                               signal.name));
        }
        return moduleFile(model_, names_.top, "the top module, with AXI4-Stream ports", declarations, code_);
    }

    const Model& model_;
    const StreamNetwork& network_;
    const ExportNames& names_;
    std::vector<std::string> layerNames_;
    std::vector<StreamPort> ports_;
    KernelModules kernels_;
    SourceText code_{1};
    std::set<std::string> modules_;
    std::vector<std::string> unused_;
};

} // namespace

FirmwareProject generateStreamRtl(const Model& model, const Plan& plan, const StreamNetwork& network,
                                  const ExportNames& names) {
    return StreamTopWriter(model, plan, network, names).write();
}

} // namespace lutra
