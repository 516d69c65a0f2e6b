#include "core/hardware/hls/code/stage_code.hpp"

#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/compile/program/node_queries.hpp"
#include "core/hardware/hls/code/kernel_settings.hpp"
#include "core/hardware/hls/code/node_code.hpp"
#include "core/hardware/schedule/slices.hpp"
#include "core/model/shape_inference.hpp"

#include <algorithm>

namespace lutra::hls {

using namespace primitives;

namespace {

std::span<const Node> nodesOf(const Program& program, int first, int end) {
    return std::span(program.nodes).subspan(first, end - first);
}

std::string nameOf(ResampleStep::Action action) {
    using enum ResampleStep::Action;
    return action == Copy     ? "lutra::copy_step"
           : action == Repeat ? "lutra::repeat_step"
           : action == Skip   ? "lutra::skip_step"
                              : "lutra::zero_step";
}

class StageWriter {
public:
    StageWriter(Symbols& symbols, CodeText& code, const Stage& stage)
        : symbols_(symbols), program_(symbols.program()), function_(code), links_(symbols.schedule().links),
          stage_(stage), slice_(symbols, code_, stage, stage.trips) {}

    void write(const std::string& name) {
        function_.openFunction("static void " + name, nameParameters());
        function_.pragma("inline off");
        code_ = function_.continuation();
        writeBody();
        if (countsTrips()) {
            function_.line("int {} = 0;", SliceCode::tripCounter);
        }
        function_.append(code_);
        function_.close();
    }

private:
    const Node& head() const { return program_.nodes[stage_.head]; }
    ValueId valueOf(int link) const { return links_[link].value; }
    bool countsTrips() const { return stage_.kind != Stage::Kind::Slices && slice_.usesTripCounter(); }

    bool isReadInside(ValueId value) const {
        const auto nodes = nodesOf(program_, stage_.firstNode, stage_.endNode);
        return std::any_of(nodes.begin(), nodes.end(), [&](const Node& node) {
            const std::vector<ValueId> inputs = inputsOf(node);
            return std::find(inputs.begin(), inputs.end(), value) != inputs.end();
        });
    }

    std::string outputName(int index) {
        const ValueId value = valueOf(stage_.outputs[index]);
        if (stage_.isFork()) {
            return fmt::format("copy{}", index + 1);
        }
        if (symbols_.streams() || isReadInside(value)) {
            return symbols_.name(value, symbols_.streams() ? "stream" : "out");
        }
        slice_.bind(value, symbols_.name(value));
        return symbols_.name(value);
    }

    std::vector<std::string> nameParameters() {
        std::vector<std::string> parameters;
        for (const int link : stage_.inputs) {
            const ValueId value = valueOf(link);
            names_[link] = symbols_.streams() ? symbols_.name(value, "stream") : symbols_.name(value);
            parameters.push_back(parameterOf(symbols_, links_[link], names_[link], true));
        }
        for (int index = 0; index < sizeOf(stage_.outputs); ++index) {
            const int link = stage_.outputs[index];
            names_[link] = outputName(index);
            parameters.push_back(parameterOf(symbols_, links_[link], names_[link], false));
        }
        return parameters;
    }

    void writeBody() {
        switch (stage_.kind) {
        case Stage::Kind::Slices:
        case Stage::Kind::Fork:
            return writeSlices();
        case Stage::Kind::LineBuffer:
            return writeWindow();
        case Stage::Kind::Fold:
            return writeFold();
        case Stage::Kind::Resample:
            return writeResample();
        case Stage::Kind::Scan:
            return writeScan();
        }
    }

    void writePipelinePragma(bool inLoop) {
        if (stage_.interval) {
            code_.pragma("pipeline II={}{}", *stage_.interval, stage_.flushes ? " style=flp" : "");
        } else if (inLoop) {
            code_.pragma("pipeline off");
        }
    }

    void read(int link, int size, const std::string& array) {
        code_.line("lutra::read<{}>({}, {});", size, names_[link], array);
    }

    void receive(SliceCode& slice, int link) {
        if (symbols_.streams()) {
            read(link, slice.sizeOf(valueOf(link)), slice.destination(valueOf(link)));
        } else if (stage_.isFork() && stage_.outputs.empty()) {
            code_.line("(void){}; // No output depends on it.", names_[link]);
        } else {
            slice.bind(valueOf(link), names_[link]);
        }
    }

    void send(SliceCode& slice, int link) {
        const std::string array = slice.source(valueOf(link));
        if (array != names_[link]) {
            code_.line("lutra::{}<{}>({}, {});", symbols_.streams() ? "write" : "copy", slice.sizeOf(valueOf(link)),
                       array, names_[link]);
        }
    }

    /// The nodes from `firstNode` on, and the outputs.
    void finishTrip(int firstNode) {
        writeNodes(slice_, nodesOf(program_, firstNode, stage_.endNode));
        for (const int link : stage_.outputs) {
            send(slice_, link);
        }
        if (countsTrips()) {
            code_.line("{}++;", SliceCode::tripCounter);
        }
    }

    void writeSlices() {
        const bool loops = stage_.steps > 1;
        if (loops) {
            code_.openLoop(SliceCode::tripCounter, stage_.steps);
        }
        writePipelinePragma(loops);
        for (const int link : stage_.inputs) {
            receive(slice_, link);
        }
        finishTrip(stage_.firstNode);
        if (loops) {
            code_.close();
        }
    }

    void writeWindow() {
        const ValueId input = streamedInputOf(head());
        const int channels = pixelSizeOf(program_, input);
        Window window = *slidingWindowOf(head());
        Shape lengths = spatialShapeOf(program_.shapeOf(input), window);
        if (window.size() == 1) {
            window.insert(window.begin(), WindowAxis{});
            lengths.insert(lengths.begin(), 1);
        }
        symbols_.include("window.h");
        code_.line("lutra::line_buffer<{}, {}, {}, {}> lines;", axisType(window[0], lengths[0]),
                   axisType(window[1], lengths[1]), channels, symbols_.type(input));
        code_.openLoop("tick", stage_.steps);
        writePipelinePragma(true);
        slice_.declareRegisters(input, "arrival", channels);
        if (isPadded(window)) {
            code_.open("if (lines.is_inside())");
            read(stage_.inputs.front(), channels, "arrival");
            code_.otherwise();
            code_.line("lutra::fill<{}>({}, arrival);", channels, paddingOf(symbols_, head()));
            code_.close();
        } else {
            read(stage_.inputs.front(), channels, "arrival");
        }
        code_.line("lines.push(arrival);");
        code_.open("if (lines.has_patch())");
        slice_.declareRegisters(input, "cells", cellCount(window) * channels);
        code_.line("lines.take_patch<{}>(cells);", patchGroupsOf(program_, head()));
        writePatchKernel(slice_, head(), {"cells", "lines.cells_inside()", "0"}, slice_.destination(head().output));
        finishTrip(stage_.head + 1);
        code_.close();
        code_.line("lines.advance();");
        code_.close();
    }

    void writeFold() {
        const ValueId input = streamedInputOf(head());
        const int channels = pixelSizeOf(program_, input);
        const int cells = cellCount(*slidingWindowOf(head()));
        const std::string reduction = declareReduction(symbols_, head());
        if (stage_.trips > 1) {
            code_.openLoop("repeat", stage_.trips);
            code_.pragma("pipeline off");
        }
        code_.line("{}::state_t states[{}];", reduction, channels);
        code_.pragma("array_partition variable=states type=complete");
        code_.openLoop("cell", cells);
        code_.pragma("pipeline II={}", stage_.loops.at(head().output).interval.value());
        slice_.declareRegisters(input, "arrival", channels);
        read(stage_.inputs.front(), channels, "arrival");
        code_.line("lutra::reduce_cell<{}>(arrival, cell == 0, states);", reduction);
        code_.close();
        code_.line("lutra::finish_cells<{}>(states, {}, {});", reduction, cells, slice_.destination(head().output));
        finishTrip(stage_.head + 1);
        if (stage_.trips > 1) {
            code_.close();
        }
    }

    /// Declares what `describe` says of each step, and returns the element for the current one.
    template <typename Describe>
    std::string stepTable(std::string_view what, const std::vector<ResampleStep>& steps, int axis, Describe describe) {
        std::vector<std::string> items(steps.size());
        std::transform(steps.begin(), steps.end(), items.begin(), describe);
        const std::string name = symbols_.claimFor(head().output, fmt::format("{}{}", what, axis));
        CodeText& declarations = symbols_.declarations();
        declarations.open("static const int {}[] =", name);
        declarations.list(items);
        declarations.close(";");
        declarations.blank();
        return fmt::format("{}[i{}]", name, axis);
    }

    void writeResample() {
        const auto& move = std::get<Move>(head().primitive);
        const Shape& shape = program_.shapeOf(move.input);
        const int axes = sizeOf(shape) - 1;
        const int channels = shape.back();
        std::vector<int> stepCounts;
        std::vector<std::string> actions;
        std::string slot = "0";
        bool holdsAxis = false;
        for (int axis = 0; axis < axes; ++axis) {
            const std::vector<ResampleStep> steps = resampleSteps(move.axes[axis].positions, shape[axis]);
            stepCounts.push_back(sizeOf(steps));
            if (move.axes[axis].positions != countingTo(shape[axis])) {
                actions.push_back(stepTable("actions", steps, axis, [](auto step) { return nameOf(step.action); }));
            }
            if (holdsAxis) {
                const auto position = [](ResampleStep step) { return std::to_string(step.position); };
                slot = sumOf({times(grouped(slot), shape[axis]), stepTable("positions", steps, axis, position)});
            }
            holdsAxis = holdsAxis || std::ranges::count(steps, ResampleStep::Action::Repeat, &ResampleStep::action) > 0;
        }
        code_.line("{} held[{}][{}];", symbols_.type(move.input), stage_.heldPixels, channels);
        code_.pragma("array_partition variable=held type=complete dim=2");
        for (int axis = 0; axis < axes; ++axis) {
            code_.openLoop(fmt::format("i{}", axis), stepCounts[axis]);
        }
        writePipelinePragma(true);
        writeResampleStep(join(actions, " & "), fmt::format("held[{}]", slot), channels);
        for (int axis = 0; axis < axes; ++axis) {
            code_.close();
        }
    }

    void writeResampleStep(const std::string& action, const std::string& held, int channels) {
        code_.line("const int action = {};", action);
        code_.open("if (action & lutra::reads)");
        read(stage_.inputs.front(), channels, held);
        code_.close();
        code_.open("if (action & lutra::writes)");
        const std::string output = slice_.destination(head().output);
        code_.open("if (action & lutra::passes)");
        code_.line("lutra::copy<{}>({}, {});", channels, held, output);
        code_.otherwise();
        code_.line("lutra::fill<{}>({}, {});", channels, symbols_.literal(head().output, 0), output);
        code_.close();
        finishTrip(stage_.head + 1);
        code_.close();
    }

    void writeScan() {
        const auto& scan = std::get<Scan>(head().primitive);
        SliceCode whole(symbols_, code_, stage_, 1);
        ScanTransfers transfers{.emit = [](const std::string&) {}};
        for (const int link : stage_.inputs) {
            if (valueOf(link) == scan.sequence) {
                transfers.fetch = [&, link](const std::string& step) { read(link, whole.sizeOf(scan.step), step); };
            } else {
                receive(whole, link);
            }
        }
        std::vector<int> lastStates;
        for (const int link : stage_.outputs) {
            if (valueOf(link) == head().output) {
                transfers.emit = [&, link](const std::string& emitted) {
                    code_.line("lutra::write<{}>({}, {});", whole.sizeOf(scan.emitted), emitted, names_[link]);
                };
            } else {
                lastStates.push_back(link);
            }
        }
        writeScanLoop(whole, scan, transfers);
        for (const int link : lastStates) {
            send(whole, link);
        }
    }

    Symbols& symbols_;
    const Program& program_;
    CodeText& function_;
    const std::vector<Link>& links_;
    const Stage& stage_;
    /// The function's body, which tells only at its end whether it needs a trip counter.
    CodeText code_;
    SliceCode slice_;
    /// The parameters, by link.
    std::map<int, std::string> names_;
};

} // namespace

std::string parameterOf(Symbols& symbols, const Link& link, const std::string& name, bool isInput) {
    if (symbols.streams()) {
        return fmt::format("{}& {}", symbols.streamType(link.value, link.lanes), name);
    }
    return fmt::format("{}{} {}[{}]", isInput ? "const " : "", symbols.type(link.value), name, link.lanes);
}

void writeStage(Symbols& symbols, CodeText& code, const Stage& stage, const std::string& name) {
    StageWriter(symbols, code, stage).write(name);
}

} // namespace lutra::hls
