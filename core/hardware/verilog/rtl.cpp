#include "core/hardware/verilog/rtl.hpp"

#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/hardware/export/names.hpp"
#include "core/hardware/verilog/cell_writer.hpp"
#include "core/hardware/verilog/folded_rtl.hpp"
#include "core/hardware/verilog/ports.hpp"
#include "core/hardware/verilog/stream_rtl.hpp"

#include <algorithm>
#include <set>

namespace lutra {
namespace {

using namespace verilog;

struct LayerModule {
    std::vector<int> cells;
    /// The words that it reads from outside, and those of its own that are read outside.
    std::set<int> inputs;
    std::set<int> outputs;
    bool isClocked = false;
};

class RtlWriter {
public:
    RtlWriter(const Model& model, const Plan& plan, const Netlist& netlist, const ExportNames& names)
        : model_(model), plan_(plan), netlist_(netlist), names_(names), layerNames_(layerNamesOf(model)),
          ports_(tensorPortsOf(model, plan)), parts_(model, names.stem), cellNames_(netlist.cells.size()) {
        gatherModules();
        nameCells();
    }

    FirmwareProject write() && {
        FirmwareProject project{.top = names_.top, .files = {topFile()}, .model = model_.hash};
        for (const auto& [layer, module] : modules_) {
            const ProjectFile& file = project.files.emplace_back(layerFile(layer, module));
            const int lines = static_cast<int>(std::ranges::count(file.content, '\n'));
            project.layers.push_back({layer, moduleName(layer), 1, lines, file.path});
        }
        project.files.insert(project.files.end(), parts_.files().begin(), parts_.files().end());
        return project;
    }

private:
    const NetCell& cellAt(int cell) const { return netlist_.cells[cell]; }

    /// noLayer stands for the top module.
    LayerId homeOf(int cell) const {
        return cellAt(cell).kind == NetCell::Kind::Input ? noLayer : cellAt(cell).source.layer;
    }

    void connect(const NetRow& row, LayerId reader) {
        for (const NetBit bit : row) {
            if (bit.isConstant() || homeOf(bit.cell) == reader) {
                continue;
            }
            if (reader != noLayer) {
                modules_[reader].inputs.insert(bit.cell);
            }
            if (homeOf(bit.cell) != noLayer) {
                modules_[homeOf(bit.cell)].outputs.insert(bit.cell);
            }
        }
    }

    void gatherModules() {
        for (int cell = 0; cell < sizeOf(netlist_.cells); ++cell) {
            if (const LayerId layer = homeOf(cell); layer != noLayer) {
                modules_[layer].cells.push_back(cell);
                modules_[layer].isClocked |= cellAt(cell).isClocked();
                for (const NetRow& row : cellAt(cell).operands) {
                    connect(row, layer);
                }
            }
        }
        for (const NetPort& port : netlist_.outputs) {
            for (const NetRow& row : port.elements) {
                connect(row, noLayer);
            }
        }
    }

    void nameCells() {
        for (int port = 0; port < sizeOf(netlist_.inputs); ++port) {
            for (int element = 0; const NetRow& row : netlist_.inputs[port].elements) {
                cellNames_[row.front().cell] = fmt::format("{}__{}", ports_[port].name, element++);
            }
        }
        for (const auto& [layer, module] : modules_) {
            const ModuleCells cells(netlist_, module.cells);
            for (const int cell : module.cells) {
                cellNames_[cell] = cells.nameOf(cell);
            }
        }
    }

    std::string moduleName(LayerId layer) const { return fmt::format("{}_layer_{}", names_.stem, layerNames_[layer]); }

    /// The name of a word outside its module. No safe name has two underscores in a row, so it is like no other.
    std::string outerName(int cell) const {
        return homeOf(cell) == noLayer ? cellNames_[cell] : layerNames_[homeOf(cell)] + "__" + cellNames_[cell];
    }

    ProjectFile layerFile(LayerId id, const LayerModule& module) {
        WordScope words(netlist_);
        std::vector<std::string> ports;
        if (module.isClocked) {
            ports.emplace_back("input wire clk");
        }
        for (const int cell : module.inputs) {
            words.add(cell, outerName(cell));
            ports.push_back("input wire " + sized(cellAt(cell).width, outerName(cell)));
        }
        const ModuleCells cells(netlist_, module.cells);
        cells.addTo(words);
        for (const int cell : module.outputs) {
            ports.push_back(fmt::format("output {} {}", cellAt(cell).kind == NetCell::Kind::Register ? "reg" : "wire",
                                        sized(cellAt(cell).width, words.whole(cell))));
        }
        SourceText code(1);
        cells.write(code, {plan_.program, parts_, words, module.outputs});
        words.writeUnused(code);
        const Layer& layer = model_.layers[id];
        const std::string about = fmt::format("the layer {}, {} to {}", quotedName(layer.name),
                                              toIdentifier(layer.kind), toString(layer.outputShapes.front()));
        return moduleFile(model_, moduleName(id), about, ports, code);
    }

    void writeValidBit(SourceText& code) const {
        const int latency = netlist_.latency;
        if (latency == 0) {
            code.line("assign out_valid = in_valid;");
            return;
        }
        code.line("// The data never waits and is never reset. Only this bit says which cycles hold a sample.");
        code.line("reg [{}:1] valid;", latency);
        code.line("always @(posedge clk) valid <= rst ? {} : {};", literalOf(0, latency),
                  latency == 1 ? "in_valid" : fmt::format("{{valid[{}:1], in_valid}}", latency - 1));
        code.line("assign out_valid = valid[{}];", latency);
    }

    static std::string sliceOf(const TensorPort& port, int element) {
        return fmt::format("{}[{}:{}]", port.name, (element + 1) * port.type.width - 1, element * port.type.width);
    }

    /// `write(slice, row)` for each element of the ports, which start at `first` among all.
    template <typename Write>
    void writeElements(SourceText& code, const std::vector<NetPort>& ports, std::size_t first, Write write) const {
        for (std::size_t index = 0; index < ports.size(); ++index) {
            const TensorPort& port = ports_[first + index];
            code.blank();
            code.line("// {}: {} of {}", port.name, toString(port.port.shape), toString(port.type));
            for (int element = 0; element < port.size(); ++element) {
                write(sliceOf(port, element), ports[index].elements[element]);
            }
        }
    }

    void declareOutputs(SourceText& code, const LayerModule& module, WordScope& words) const {
        code.blank();
        for (const int cell : module.outputs) {
            code.line("wire {};", sized(cellAt(cell).width, outerName(cell)));
            words.add(cell, outerName(cell));
        }
    }

    void writeInstance(SourceText& code, LayerId layer, const LayerModule& module, WordScope& words) const {
        std::vector<std::string> connections;
        if (module.isClocked) {
            connections.emplace_back(".clk(clk)");
        }
        for (const int cell : module.inputs) {
            connections.push_back(fmt::format(".{0}({0})", words.whole(cell)));
        }
        for (const int cell : module.outputs) {
            connections.push_back(fmt::format(".{}({})", cellNames_[cell], outerName(cell)));
        }
        code.blank();
        code.line("{} {}__layer (", moduleName(layer), layerNames_[layer]);
        code.list(connections, "    ");
        code.line(");");
    }

    ProjectFile topFile() const {
        SourceText code(1);
        WordScope words(netlist_);
        writeValidBit(code);
        writeElements(code, netlist_.inputs, 0, [&](const std::string& slice, const NetRow& row) {
            words.add(row.front().cell, outerName(row.front().cell));
            code.line("wire {} = {};", sized(sizeOf(row), outerName(row.front().cell)), slice);
        });
        // A layer may read a register that belongs to a later one.
        for (const auto& [layer, module] : modules_) {
            declareOutputs(code, module, words);
        }
        for (const auto& [layer, module] : modules_) {
            writeInstance(code, layer, module, words);
        }
        writeElements(code, netlist_.outputs, netlist_.inputs.size(), [&](const std::string& slice, const NetRow& row) {
            code.line("assign {} = {};", slice, words.row(row));
        });
        words.writeUnused(code,
                          netlist_.latency == 0 ? std::vector<std::string>{"clk", "rst"} : std::vector<std::string>());

        std::vector<std::string> ports{"input wire clk", "input wire rst", "input wire in_valid",
                                       "output wire out_valid"};
        for (const TensorPort& port : ports_) {
            ports.push_back(
                fmt::format("{} wire [{}:0] {}", port.isInput ? "input" : "output", port.bits() - 1, port.name));
        }
        const std::string about = fmt::format("the top module, with a latency of {}", netlist_.latency);
        return moduleFile(model_, names_.top, about, ports, code);
    }

    const Model& model_;
    const Plan& plan_;
    const Netlist& netlist_;
    const ExportNames& names_;
    std::vector<std::string> layerNames_;
    std::vector<TensorPort> ports_;
    PartModules parts_;
    std::map<LayerId, LayerModule> modules_;
    /// In their own modules.
    std::vector<std::string> cellNames_;
};

} // namespace

FirmwareProject generateRtl(const Model& model, const Plan& plan, const Machine& machine, const ExportNames& names) {
    return std::visit(Overloaded{[&](const Netlist& netlist) { return RtlWriter(model, plan, netlist, names).write(); },
                                 [&](const Kernel& kernel) { return foldedRtl(model, plan, kernel, names); },
                                 [&](const std::shared_ptr<const StreamNetwork>& network) {
                                     return generateStreamRtl(model, plan, *network, names);
                                 }},
                      machine.form);
}

} // namespace lutra
