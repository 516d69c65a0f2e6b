#include "core/hardware/verilog/datapath_text.hpp"

#include "core/base/utility.hpp"
#include "core/hardware/verilog/bus_text.hpp"
#include "core/hardware/verilog/cell_writer.hpp"

#include <algorithm>

namespace lutra::verilog {
namespace {

std::string counterName(const NetCounter& counter) {
    return counter.every == 1 ? fmt::format("count{}", counter.modulo)
                              : fmt::format("count{}_every{}", counter.modulo, counter.every);
}

class DatapathWriter {
public:
    DatapathWriter(const Program& program, const Datapath& path, PartModules& parts)
        : program_(program), path_(path), netlist_(path.netlist), parts_(parts), words_(path.netlist) {}

    ModuleText write() && {
        text_.ports = {"input wire clk", "input wire rst", "input wire start", "input wire cue"};
        writeCounters();
        const int buses = sizeOf(netlist_.inputs) - sizeOf(path_.counters);
        for (int index = 0; index < buses; ++index) {
            writeInput(netlist_.inputs[index], fmt::format("in{}", index));
        }
        for (int index = 0; index < sizeOf(path_.counters); ++index) {
            words_.add(netlist_.inputs[buses + index].elements[0][0].cell, counterName(path_.counters[index]));
        }
        writeCells();
        for (int index = 0; index < sizeOf(netlist_.outputs); ++index) {
            writeOutput(netlist_.outputs[index], fmt::format("out{}", index));
        }
        words_.writeUnused(text_.body, std::move(unused_));
        return std::move(text_);
    }

private:
    LaneVector declare(const NetPort& port, const std::string& name, std::string_view direction) {
        LaneVector vector{name, sizeOf(port.elements), port.type.width};
        text_.ports.push_back(fmt::format("{} wire {}", direction, vector.declared()));
        text_.body.blank();
        text_.body.line("// {}: {}, {} of {}", name, program_.values[port.value].role, vector.lanes,
                        toString(port.type));
        return vector;
    }

    void writeCounters() {
        SourceText& code = text_.body;
        const std::set<NetCounter> counters = path_.allCounters();
        if (counters.empty()) {
            unused_ =
                path_.accumulates() ? std::vector<std::string>{"start"} : std::vector<std::string>{"rst", "start"};
            return;
        }
        code.line("// Each counter says where the cycles in which the inputs are read have come to.");
        code.line("wire reading;");
        for (const NetCounter& counter : counters) {
            const std::string name = counterName(counter);
            writeCounter(code, name, counter.modulo, writeCounter(code, name + "_wait", counter.every, "reading"));
        }
        code.line("assign reading = start{};", path_.steps == 1 ? "" : " || |" + counterName({1, path_.steps}));
    }

    void writeInput(const NetPort& port, const std::string& name) {
        const LaneVector vector = declare(port, name, "input");
        for (int lane = 0; lane < vector.lanes; ++lane) {
            const std::string word = fmt::format("{}_{}", name, lane);
            words_.add(port.elements[lane][0].cell, word);
            text_.body.line("wire {} = {};", sized(vector.width, word), vector.slice(lane));
        }
    }

    void writeCells() {
        std::vector<int> own;
        for (int cell = 0; cell < sizeOf(netlist_.cells); ++cell) {
            if (netlist_.cells[cell].kind != NetCell::Kind::Input) {
                own.push_back(cell);
            }
        }
        if (own.empty() && !path_.accumulates()) {
            unused_.insert(unused_.end(), {"clk", "cue"});
        }
        const ModuleCells cells(netlist_, std::move(own));
        cells.addTo(words_);
        cells.write(text_.body, {program_, parts_, words_, {}, path_.accumulates() ? "" : "cue"});
    }

    /// Gives the sums that the next cue adds to, unless its piece is the first.
    LaneVector writeWaitingSums(const LaneVector& totals) {
        SourceText& code = text_.body;
        code.line("// The sums start again after {} pieces{}.", path_.pieces,
                  path_.rounds == 1 ? "" : fmt::format(". Each piece takes {} rounds, for other sums", path_.rounds));
        writeCounter(code, "piece", path_.pieces, writeCounter(code, "round", path_.rounds, "cue"));
        if (path_.rounds == 1) {
            return totals;
        }
        LaneVector waiting{"waiting", totals.lanes, totals.width};
        if (path_.rounds == 2) {
            code.line("reg {};", waiting.declared());
            code.line("always @(posedge clk) if (cue) waiting <= {};", totals.name);
            return waiting;
        }
        writeCounter(code, "place", path_.rounds - 1, "cue");
        code.line(R"((* ram_style = "distributed" *) reg {} [0:{}];)", sized(totals.lanes * totals.width, "ring"),
                  path_.rounds - 2);
        code.line("always @(posedge clk) if (cue) ring[place] <= {};", totals.name);
        code.line("wire {} = ring[place];", waiting.declared());
        return waiting;
    }

    void writeOutput(const NetPort& port, const std::string& name) {
        SourceText& code = text_.body;
        const LaneVector vector = declare(port, name, "output");
        const bool isPiecewise = path_.pieces > 1;
        const LaneVector waiting = isPiecewise ? writeWaitingSums(vector) : vector;
        for (int lane = 0; lane < vector.lanes; ++lane) {
            std::string word = words_.row(port.elements[lane]);
            if (path_.accumulates()) {
                const std::string total = fmt::format("total{}", lane);
                const std::string before =
                    isPiecewise ? fmt::format("~|piece ? {}'d0 : {}", vector.width, waiting.slice(lane))
                                : fmt::format("cue ? {}'d0 : {}{}", vector.width, total,
                                              path_.shift == 0 ? "" : fmt::format(" << {}", path_.shift));
                code.line("reg {};", sized(vector.width, total));
                // As signed, Yosys sees that the term is the shorter, and then needs one LUT a bit.
                code.line("always @(posedge clk) {}{} <= $signed({}) + $signed({});", isPiecewise ? "if (cue) " : "",
                          total, before, word);
                word = total;
            }
            code.line("assign {} = {};", vector.slice(lane), word);
        }
    }

    const Program& program_;
    const Datapath& path_;
    const Netlist& netlist_;
    PartModules& parts_;
    WordScope words_;
    ModuleText text_;
    std::vector<std::string> unused_;
};

} // namespace

ModuleText datapathText(const Program& program, const Datapath& path, PartModules& parts) {
    return DatapathWriter(program, path, parts).write();
}

} // namespace lutra::verilog
