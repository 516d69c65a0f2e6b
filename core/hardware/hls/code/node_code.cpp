#include "core/hardware/hls/code/node_code.hpp"

#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/hardware/hls/code/kernel_settings.hpp"
#include "core/hardware/schedule/slices.hpp"

#include <algorithm>

namespace lutra::hls {

using namespace primitives;

namespace {

/// Opens a loop around an element loop, unless it would have one trip. Returns its counter, or "0".
std::string openOuterLoop(SliceCode& slice, ValueId output, const std::string& counter, int count) {
    if (count == 1) {
        return "0";
    }
    slice.code().openLoop(counter, count);
    if (!slice.isInMemory(output)) {
        slice.code().pragma("unroll");
    }
    return counter;
}

/// The positions as a formula of the counter, if they are evenly spaced and none is a zero.
std::optional<std::string> evenPositions(const std::vector<int>& positions, const std::string& counter) {
    const int step = positions.size() > 1 ? positions[1] - positions[0] : 0;
    for (int index = 0; index < sizeOf(positions); ++index) {
        if (positions[index] < 0 || positions[index] != positions[0] + index * step) {
            return std::nullopt;
        }
    }
    const std::string first = std::to_string(positions[0]);
    return step < 0 ? fmt::format("{} - {}", first, times(counter, -step)) : sumOf({first, times(counter, step)});
}

std::string declarePositions(Symbols& symbols, ValueId output, const std::vector<int>& positions) {
    std::string name = symbols.claimFor(output, "positions");
    std::vector<std::string> items;
    for (const int position : positions) {
        items.push_back(std::to_string(position));
    }
    symbols.declarations().list(items, fmt::format("static const int {}[] = {{", name), "};");
    symbols.declarations().blank();
    return name;
}

void writeMove(SliceCode& slice, const Node& node, const Move& move) {
    const Program& program = slice.program();
    const std::string input = slice.source(move.input);
    if (isReshape(program, node)) {
        slice.assign(node.output, input);
        return;
    }
    const std::string output = slice.destination(node.output);
    const Shape& shape = program.shapeOf(move.input);
    const std::vector<int> strides = stridesOf(shape);
    const int kept = keptAxesOf(move, shape);
    const int blocks = elementCount(shape, 0, kept) / slice.trips();
    int loops = blocks > 1 ? 1 : 0;
    int outputStride = slice.sizeOf(node.output) / blocks;
    const std::string block = openOuterLoop(slice, node.output, "block", blocks);
    std::vector<std::string> to{times(block, outputStride)};
    std::vector<std::string> from{times(block, elementCount(shape, kept, sizeOf(shape)))};
    std::vector<std::string> zeroIf;
    for (int axis = kept; axis < sizeOf(shape); ++axis) {
        const std::vector<int>& positions = move.axes[axis].positions;
        const std::string counter = openOuterLoop(slice, node.output, fmt::format("i{}", axis), sizeOf(positions));
        loops += counter == "0" ? 0 : 1;
        outputStride /= sizeOf(positions);
        to.push_back(times(counter, outputStride));
        std::optional<std::string> position = evenPositions(positions, counter);
        if (!position) {
            position = fmt::format("{}[{}]", declarePositions(slice.symbols(), node.output, positions), counter);
        }
        if (std::count(positions.begin(), positions.end(), -1) > 0) {
            zeroIf.push_back(*position + " < 0");
        }
        const int stride = strides[move.axes[axis].source];
        from.push_back(times(stride == 1 ? *position : grouped(*position), stride));
    }
    if (slice.isInMemory(node.output)) {
        slice.writeLoopPragma(node.output);
    }
    if (zeroIf.empty()) {
        slice.code().line("{}[{}] = {}[{}];", output, sumOf(to), input, sumOf(from));
    } else {
        slice.code().open("if ({})", join(zeroIf, " || "));
        slice.code().line("{}[{}] = {};", output, sumOf(to), slice.symbols().literal(node.output, 0));
        slice.code().otherwise();
        slice.code().line("{}[{}] = {}[{}];", output, sumOf(to), input, sumOf(from));
        slice.code().close();
    }
    for (; loops > 0; --loops) {
        slice.code().close();
    }
}

void writeConcat(SliceCode& slice, const Node& node, const Concat& concat) {
    std::vector<std::string> inputs;
    for (const ValueId operand : concat.operands) {
        inputs.push_back(slice.source(operand));
    }
    const std::string output = slice.destination(node.output);
    const int blocks = elementCount(slice.program().shapeOf(node.output), 0, concat.axis) / slice.trips();
    const std::string block = openOuterLoop(slice, node.output, "block", blocks);
    int offset = 0;
    for (int index = 0; index < sizeOf(inputs); ++index) {
        const int size = slice.sizeOf(concat.operands[index]) / blocks;
        slice.openElementLoop(node.output, "i", size);
        slice.code().line("{}[{}] = {}[{}];", output,
                          sumOf({times(block, slice.sizeOf(node.output) / blocks), std::to_string(offset), "i"}),
                          inputs[index], sumOf({times(block, size), "i"}));
        slice.code().close();
        offset += size;
    }
    if (blocks > 1) {
        slice.code().close();
    }
}

void writeGather(SliceCode& slice, const Node& node, const Gather& gather) {
    Symbols& symbols = slice.symbols();
    const std::string input = slice.source(gather.input);
    const std::string output = slice.destination(node.output);
    const Shape& rows = slice.program().shapeOf(gather.rows);
    const std::string index = declareIndex(symbols, node.output, {.size = rows[0], .rounding = Rounding::TrnZero});
    slice.code().openLoop("i", slice.sizeOf(gather.input));
    slice.writeLoopPragma(node.output);
    slice.code().line("const int row = lutra::linear_entry<{}>({}[i]);", index, input);
    slice.code().openLoop("j", rows[1]);
    slice.code().pragma("array_reshape variable={} type=cyclic factor={}", symbols.codes(gather.rows),
                        std::min(rows[1], maxWordBits / (symbols.plan().typeOf(gather.rows).width + 1)));
    slice.code().pragma("unroll");
    slice.code().line("{0}[i * {1} + j] = lutra::from_code<{2}>({3}[row * {1} + j]);", output, rows[1],
                      symbols.type(gather.rows), symbols.codes(gather.rows));
    slice.code().close();
    slice.code().close();
}

void writeScan(SliceCode& slice, const Node& node, const Scan& scan) {
    const std::string sequence = slice.source(scan.sequence);
    const std::string output = scan.emitted == noValue ? "" : slice.destination(node.output);
    const int steps = slice.program().shapeOf(scan.sequence).front();
    const auto position = [&](bool backwards) { return backwards ? fmt::format("{} - step", steps - 1) : "step"; };
    const auto fetch = [&](const std::string& step) {
        slice.code().line("lutra::take_row<{}>({}, {}, {});", slice.sizeOf(scan.step), sequence,
                          position(scan.readsBackwards), step);
    };
    const auto emit = [&](const std::string& emitted) {
        slice.code().line("lutra::put_row<{}>({}, {}, {});", slice.sizeOf(scan.emitted), emitted,
                          position(scan.writesBackwards), output);
    };
    writeScanLoop(slice, scan, {fetch, emit});
}

void writeRun(SliceCode& slice, std::span<const Node> run) {
    const Node& node = run.front();
    std::visit(Overloaded{[&](const Elementwise&) { writeElementLoop(slice, run); },
                          [&](const Table&) { writeElementLoop(slice, run); },
                          [&](const Contract&) { writeWindowed(slice, node); },
                          [&](const Reduce&) { writeWindowed(slice, node); },
                          [&](const MatMul&) { writeMatMul(slice, node); },
                          [&](const Move& move) { writeMove(slice, node, move); },
                          [&](const Concat& concat) { writeConcat(slice, node, concat); },
                          [&](const Gather& gather) { writeGather(slice, node, gather); },
                          [&](const Scan& scan) { writeScan(slice, node, scan); }},
               node.primitive);
}

/// All states change together, so one that another takes over is set aside first.
void writeStateUpdate(SliceCode& body, const Scan& scan) {
    std::vector<std::string> nexts;
    for (const Scan::State& state : scan.states) {
        std::string next = body.source(state.next);
        if (std::any_of(scan.states.begin(), scan.states.end(),
                        [&](const Scan::State& other) { return body.source(other.current) == next; })) {
            const std::string kept = body.symbols().claimFor(state.current, "kept");
            body.declareRegisters(state.current, kept, body.sizeOf(state.current));
            body.code().line("lutra::copy<{}>({}, {});", body.sizeOf(state.current), next, kept);
            next = kept;
        }
        nexts.push_back(next);
    }
    for (int index = 0; index < sizeOf(nexts); ++index) {
        const ValueId current = scan.states[index].current;
        body.code().line("lutra::copy<{}>({}, {});", body.sizeOf(current), nexts[index], body.source(current));
    }
}

} // namespace

void writeNodes(SliceCode& slice, std::span<const Node> nodes) {
    while (!nodes.empty()) {
        const std::span<const Node> run = firstRunOf(slice.program(), nodes);
        writeRun(slice, run);
        nodes = nodes.subspan(run.size());
    }
}

void writeScanLoop(SliceCode& whole, const Scan& scan, const ScanTransfers& transfers) {
    CodeText& code = whole.code();
    SliceCode body(whole.symbols(), code, whole.stage(), 1);
    for (const Scan::State& state : scan.states) {
        const std::string current = body.destination(state.current);
        const int size = body.sizeOf(state.current);
        if (state.initial == noValue) {
            code.line("lutra::fill<{}>({}, {});", size, whole.symbols().literal(state.current, 0), current);
        } else {
            code.line("lutra::copy<{}>({}, {});", size, whole.source(state.initial), current);
        }
    }
    code.openLoop("step", whole.program().shapeOf(scan.sequence).front());
    code.pragma("pipeline off");
    transfers.fetch(body.destination(scan.step));
    writeNodes(body, scan.body);
    if (scan.emitted != noValue) {
        transfers.emit(body.source(scan.emitted));
    }
    writeStateUpdate(body, scan);
    code.close();
    for (const Scan::State& state : scan.states) {
        if (state.last != noValue) {
            whole.assign(state.last, body.source(state.current));
        }
    }
}

} // namespace lutra::hls
