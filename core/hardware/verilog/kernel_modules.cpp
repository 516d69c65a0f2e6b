#include "core/hardware/verilog/kernel_modules.hpp"

#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/hardware/export/names.hpp"
#include "core/hardware/verilog/bus_text.hpp"
#include "core/hardware/verilog/datapath_text.hpp"
#include "core/hardware/verilog/module_text.hpp"
#include "core/hardware/verilog/ports.hpp"

#include <algorithm>
#include <utility>

namespace lutra::verilog {
namespace {

std::string pulseAt(int cycle) {
    return cycle == 0 ? "start" : fmt::format("at{}", cycle);
}

void connect(std::vector<std::string>& connections, std::string_view ports, const std::vector<LaneVector>& vectors) {
    for (int index = 0; index < sizeOf(vectors); ++index) {
        connections.push_back(fmt::format(".{}{}({})", ports, index, vectors[index].name));
    }
}

} // namespace

class KernelModules::Writer {
public:
    Writer(KernelModules& all, const Kernel& kernel) : all_(all), kernel_(kernel) {}

    ModuleText write() && {
        text_.ports = {"input wire clk", "input wire rst", "input wire start", "output wire done"};
        writePulses();
        declareBuses();
        for (int index = 0; index < sizeOf(kernel_.parts); ++index) {
            const KernelPart& part = kernel_.parts[index];
            code().blank();
            std::visit([&](const auto& work) { writePart(part, work, fmt::format("part{}", index)); }, part.work);
        }
        code().blank();
        code().line("assign done = {};", pulseAt(kernel_.latency));
        for (int index = 0; const LaneVector& bus : vectorsOf(kernel_.outputs)) {
            text_.ports.push_back(fmt::format("output wire [{}:0] out{}", bus.lanes * bus.width - 1, index));
            code().line("assign out{} = {};", index++, bus.name);
        }
        writeUnusedSignals(code(), unused_);
        return std::move(text_);
    }

private:
    SourceText& code() { return text_.body; }

    std::vector<LaneVector> vectorsOf(const std::vector<BusId>& buses) const {
        std::vector<LaneVector> vectors;
        for (const BusId bus : buses) {
            const auto input = std::ranges::find(kernel_.inputs, bus);
            vectors.push_back({input == kernel_.inputs.end() ? fmt::format("bus{}", bus)
                                                             : fmt::format("in{}", input - kernel_.inputs.begin()),
                               kernel_.buses[bus].lanes, kernel_.buses[bus].type.width});
        }
        return vectors;
    }

    void writePulses() {
        const std::vector<int> pulses = kernel_.pulses();
        code().line("// atN is high N cycles after start.");
        for (int index = 1; index < sizeOf(pulses); ++index) {
            const std::string name = pulseAt(pulses[index]);
            std::string due = pulseAt(pulses[index - 1]);
            if (const int wait = pulses[index] - pulses[index - 1]; wait > 1) {
                code().line("wire {}_is_near;", name);
                const std::string ends = writeCounter(code(), name + "_wait", wait, name + "_is_near");
                code().line("assign {0}_is_near = {1} || |{0}_wait;", name, due);
                due = ends;
            }
            code().line("reg {};", name);
            code().line("always @(posedge clk) {} <= rst ? 1'b0 : {};", name, due);
        }
    }

    void declareBuses() {
        code().blank();
        std::set<BusId> read(kernel_.outputs.begin(), kernel_.outputs.end());
        for (const KernelPart& part : kernel_.parts) {
            read.insert(part.inputs.begin(), part.inputs.end());
            for (const BusId bus : part.outputs) {
                const Value& value = all_.plan_.program.values[kernel_.buses[bus].value];
                code().line("{} {};", std::holds_alternative<Keeper>(part.work) ? "reg" : "wire",
                            vectorsOf({bus})[0].declared());
                code().remark(fmt::format("{} of {}", value.role, quotedName(all_.model_.layers[value.layer].name)));
            }
        }
        for (const BusId bus : kernel_.inputs) {
            text_.ports.push_back("input wire " + vectorsOf({bus})[0].declared());
        }
        for (BusId bus = 0; bus < sizeOf(kernel_.buses); ++bus) {
            if (!read.contains(bus)) {
                unused_.push_back(vectorsOf({bus})[0].name);
            }
        }
    }

    void writeInstance(const std::string& module, const std::string& name, std::vector<std::string> connections,
                       const std::vector<LaneVector>& inputs, const std::vector<LaneVector>& outputs) {
        connections.insert(connections.begin(), {".clk(clk)", ".rst(rst)"});
        connect(connections, "in", inputs);
        connect(connections, "out", outputs);
        code().list(connections, fmt::format("{} {} (", module, name), ");");
    }

    void writePart(const KernelPart& part, const Keeper& /*keeper*/, const std::string& /*name*/) {
        code().line("always @(posedge clk) if ({}) {} <= {};", pulseAt(part.start), vectorsOf(part.outputs)[0].name,
                    vectorsOf(part.inputs)[0].name);
    }

    void writePart(const KernelPart& part, const Datapath& path, const std::string& name) {
        writeInstance(all_.addDatapath(path, part.layer), name,
                      {fmt::format(".start({})", pulseAt(part.start)), fmt::format(".cue({})", pulseAt(part.cue()))},
                      vectorsOf(part.inputs), vectorsOf(part.outputs));
    }

    void writePart(const KernelPart& part, const Repetition& loop, const std::string& name) {
        code().line("// {} passes, one every {} cycles", loop.passes(), loop.body->interval);
        const std::vector<std::string> ends = writePasses(loop, name, pulseAt(part.cue()));
        std::vector<LaneVector> inputs;
        for (int index = 0; const LaneVector& bus : vectorsOf(part.inputs)) {
            inputs.push_back(writeFeed(part, loop.feeds[index], bus, fmt::format("{}_in{}", name, index), ends));
            ++index;
        }
        std::vector<LaneVector> outputs;
        for (const BusId id : loop.body->outputs) {
            const Bus& bus = loop.body->buses[id];
            outputs.push_back({fmt::format("{}_out{}", name, outputs.size()), bus.lanes, bus.type.width});
            code().line("wire {};", outputs.back().declared());
        }
        code().line("wire {}_done;", name);
        const std::string starts = loop.body->interval == 1 ? "" : fmt::format(" && ~|{}_cycle", name);
        writeInstance(all_.add(*loop.body), name,
                      {fmt::format(".start({}_runs{})", name, starts), fmt::format(".done({}_done)", name)}, inputs,
                      outputs);
        for (int index = 0; const LaneVector& bus : vectorsOf(part.outputs)) {
            writeHarvest(loop.harvests[index], outputs[index], bus, name + "_done");
            ++index;
        }
    }

    /// Gives the conditions for the last cycle of a pass, and then for that of each loop.
    std::vector<std::string> writePasses(const Repetition& loop, const std::string& name, const std::string& cue) {
        code().line("reg {}_goes_on;", name);
        code().line("wire {0}_runs = {1} || {0}_goes_on;", name, cue);
        std::vector<std::string> ends;
        for (int level = 0; level <= sizeOf(loop.counts); ++level) {
            const std::string wraps =
                level == 0
                    ? writeCounter(code(), name + "_cycle", loop.body->interval, name + "_runs")
                    : writeCounter(code(), fmt::format("{}_pass{}", name, level), loop.counts[level - 1], ends.back());
            ends.push_back(fmt::format("{}_ends{}", name, level));
            code().line("wire {} = {};", ends.back(), wraps);
        }
        code().line("always @(posedge clk) {0}_goes_on <= rst ? 1'b0 : {0}_runs && !{1};", name, ends.back());
        return ends;
    }

    LaneVector wired(const std::string& name, const LaneVector& from, std::span<const int> sources) {
        LaneVector to{name, sizeOf(sources), from.width};
        code().line("wire {};", to.declared());
        std::ranges::move(writeWiring(code(), to, from, sources), std::back_inserter(unused_));
        return to;
    }

    LaneVector writeFeed(const KernelPart& part, const Repetition::Feed& feed, const LaneVector& bus,
                         const std::string& name, const std::vector<std::string>& ends) {
        LaneVector places = wired(name + "_places", bus, feed.places);
        if (std::get<Repetition>(part.work).copiesInputs()) {
            const std::string loaded = std::exchange(places.name, name + "_tape");
            code().line("reg {};", places.declared());
            code().line("always @(posedge clk)");
            code().line("    if ({}) {} <= {};", pulseAt(part.start), places.name, loaded);
            for (int level = sizeOf(feed.moves) - 1; level >= 0; --level) {
                const auto inner = std::span(feed.moves).first(level + 1);
                if (std::ranges::max(inner) > 0 && (level == 0 || feed.moves[level] != feed.moves[level - 1])) {
                    code().line("    else if ({0}) {1} <= {1} >> {2};", ends[level], places.name,
                                feed.moves[level] * places.width);
                }
            }
        }
        const std::size_t unusedBefore = unused_.size();
        LaneVector taps = wired(name, places, feed.taps);
        unused_.resize(feed.isStill() ? unused_.size() : unusedBefore);
        return taps;
    }

    void writeHarvest(const Repetition::Harvest& harvest, const LaneVector& result, const LaneVector& bus,
                      const std::string& done) {
        const LaneVector all{result.name + "_tape", result.lanes * harvest.passes, result.width};
        code().line("reg {};", all.declared());
        code().line("always @(posedge clk) if ({}) {} <= {};", done, all.name,
                    harvest.passes == 1
                        ? result.name
                        : fmt::format("{{{}, {}}}", result.name, all.slice(result.lanes, all.lanes - result.lanes)));
        writeWiring(code(), bus, all, harvest.places);
    }

    KernelModules& all_;
    const Kernel& kernel_;
    ModuleText text_;
    std::vector<std::string> unused_;
};

KernelModules::KernelModules(const Model& model, const Plan& plan, const std::string& stem)
    : model_(model), plan_(plan), stem_(stem), layerNames_(layerNamesOf(model)), parts_(model, stem) {}

// No safe name has two underscores in a row, so a numbered name is like no other.
std::string KernelModules::newName(std::string_view kind, LayerId layer) {
    const std::string name = fmt::format("{}_{}_{}", stem_, kind, layerNames_[layer]);
    const int number = ++names_[name];
    return number == 1 ? name : fmt::format("{}__{}", name, number);
}

std::string KernelModules::add(const Kernel& kernel) {
    const LayerId first = kernel.parts.empty() ? noLayer : kernel.parts.front().layer;
    std::string name = newName("kernel", first != noLayer ? first : plan_.program.values[kernel.buses[0].value].layer);
    const std::size_t place = files_.size();
    const ModuleText text = Writer(*this, kernel).write();
    const std::string about =
        fmt::format("a timetable with a latency of {} and an interval of {}", kernel.latency, kernel.interval);
    files_.insert(files_.begin() + place, moduleFile(model_, name, about, text.ports, text.body));
    return name;
}

std::string KernelModules::addDatapath(const Datapath& path, LayerId layer) {
    std::string name = newName("layer", layer);
    const ModuleText text = datapathText(plan_.program, path, parts_);
    const int steps = path.steps * path.pieces;
    const std::string about =
        fmt::format("{} the layer {}", steps == 1 ? "logic from" : fmt::format("sums in {} steps for", steps),
                    quotedName(model_.layers[layer].name));
    const ProjectFile& file = files_.emplace_back(moduleFile(model_, name, about, text.ports, text.body));
    const int lines = static_cast<int>(std::ranges::count(file.content, '\n'));
    for (const NetCell& cell : path.netlist.cells) {
        layers_.try_emplace(cell.source.layer, LayerCode{cell.source.layer, name, 1, lines, file.path});
    }
    return name;
}

void KernelModules::moveInto(FirmwareProject& project) {
    std::ranges::move(files_, std::back_inserter(project.files));
    project.files.insert(project.files.end(), parts_.files().begin(), parts_.files().end());
    for (auto& [layer, code] : layers_) {
        project.layers.push_back(std::move(code));
    }
}

} // namespace lutra::verilog
