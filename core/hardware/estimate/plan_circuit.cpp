#include "core/base/utility.hpp"
#include "core/hardware/estimate/circuit.hpp"

#include <algorithm>

namespace lutra {
namespace {

using namespace circuit;

/// The words of each stream that a task reads or writes, by the elements of its value.
using Streams = std::map<int, int>;

/// Turns the nodes of a task, or of a Scan's body, into units.
class UnitBuilder {
public:
    UnitBuilder(const Plan& plan, const Schedule& schedule, Streams streams)
        : plan_(plan), program_(plan.program), schedule_(schedule), streams_(std::move(streams)) {
        for (const auto& [elements, words] : streams_) {
            words_ = std::max(words_, words);
        }
    }

    std::vector<Unit> unitsOf(std::span<const Node> nodes) const {
        // The first unit stands for reading the streams.
        std::vector<Unit> units{{.work = Map{}, .passes = words_, .resultBits = 0}};
        std::map<ValueId, int> makers;
        for (const Node& node : nodes) {
            Unit unit =
                std::visit([&](const auto& primitive) { return unitOf(primitive, node.output); }, node.primitive);
            for (const ValueId input : inputsOf(node)) {
                if (const auto maker = makers.find(input); maker != makers.end()) {
                    unit.after.push_back(maker->second);
                }
            }
            if (unit.passes == 1 && !std::holds_alternative<Loop>(unit.work)) {
                unit.after.push_back(0);
            }
            for (const ValueId output : outputsOf(node)) {
                makers[output] = sizeOf(units);
            }
            units.push_back(std::move(unit));
        }
        return units;
    }

private:
    int bitsOf(ValueId value) const { return plan_.typeOf(value).width; }
    double sizeInBits(ValueId value) const { return static_cast<double>(program_.sizeOf(value)) * bitsOf(value); }

    int wordsOf(ValueId value) const {
        if (const auto stream = streams_.find(program_.sizeOf(value)); stream != streams_.end()) {
            return stream->second;
        }
        const Shape& shape = program_.shapeOf(value);
        return std::min(words_, shape.empty() ? 1 : program_.sizeOf(value) / shape.back());
    }

    bool rounds(ValueId value) const {
        const BoundValue& bound = plan_.values[value];
        return bound.exactFraction > bound.type.fraction() && bound.type.rounding != Rounding::Trn;
    }

    bool saturates(ValueId value) const {
        return plan_.values[value].mayOverflow && plan_.typeOf(value).overflow != Overflow::Wrap;
    }

    /// A unit that gives the value a word at a time.
    Unit unitFor(ValueId output, decltype(Unit::work) work) const {
        return {.work = std::move(work),
                .lanes = ceilDivide(program_.sizeOf(output), wordsOf(output)),
                .passes = wordsOf(output),
                .resultBits = bitsOf(output),
                .rounds = rounds(output),
                .saturates = saturates(output)};
    }

    /// The pixels that a window scans, padding included.
    int pixelsOf(ValueId input, const Window& window) const {
        Shape padded = program_.shapeOf(input);
        padded.pop_back();
        for (std::size_t axis = 0; axis < window.size(); ++axis) {
            padded[padded.size() - window.size() + axis] +=
                std::max(0, window[axis].padBefore) + std::max(0, window[axis].padAfter);
        }
        return elementCount(padded);
    }

    Unit unitOf(const primitives::Elementwise& elementwise, ValueId output) const {
        using Op = primitives::Elementwise::Op;
        Unit unit = unitFor(output, Map{});
        Map& map = std::get<Map>(unit.work);
        map.bits = 1;
        for (const ValueId operand : elementwise.operands) {
            map.bits = std::max(map.bits, program_.isConstant(operand) ? 1 : bitsOf(operand));
        }
        if (elementwise.op == Op::Add || elementwise.op == Op::Subtract) {
            map.op = Map::Op::Add;
        } else if (elementwise.op == Op::Multiply) {
            map = multiplyOf(elementwise.operands[0], elementwise.operands[1], unit.lanes);
        } else if (elementwise.op != Op::Cast && elementwise.op != Op::Quantise) {
            map.op = Map::Op::Select;
        }
        return unit;
    }

    Map multiplyOf(ValueId value, ValueId factor, int lanes) const {
        if (program_.isConstant(value)) {
            std::swap(value, factor);
        }
        Map map{.op = Map::Op::Multiply, .bits = bitsOf(value), .factorBits = bitsOf(factor)};
        if (program_.isConstant(factor) && program_.sizeOf(factor) <= lanes) {
            const double repeats = static_cast<double>(lanes) / program_.sizeOf(factor);
            map.constants = weightStatistics(plan_.codesOf(factor), 1).scaled(repeats);
        }
        return map;
    }

    /// `perInput` is the number of weights that multiply one input, or 0 if they change from position to position.
    Unit productUnit(ValueId input, ValueId weights, ValueId accumulator, ValueId output, int perInput) const {
        const ProductSchedule& scheduled = schedule_.productOf(output);
        const FixedType& sum = plan_.typeOf(accumulator);
        Product product{.inputs = scheduled.inputs,
                        .outputs = scheduled.outputs,
                        .inputBits = bitsOf(input),
                        .weightBits = bitsOf(weights),
                        .accumulatorBits = sum.width,
                        .strategy = scheduled.strategy,
                        .reuse = scheduled.reuse,
                        .multipliers = scheduled.multipliers,
                        .storedMatrices = 0,
                        .roundsTerms =
                            sum.rounding != Rounding::Trn &&
                            sum.fraction() < plan_.typeOf(input).fraction() + plan_.typeOf(weights).fraction()};
        if (program_.isConstant(weights)) {
            product.storedMatrices = ceilDivide(program_.sizeOf(weights), product.inputs * product.outputs);
            if (perInput > 0 && !product.isRolled()) {
                product.constants = weightStatistics(plan_.codesOf(weights), perInput);
            }
        }
        Unit unit = unitFor(output, std::move(product));
        unit.lanes = scheduled.outputs;
        unit.passes = scheduled.positions;
        unit.saturates = unit.saturates || saturates(accumulator);
        return unit;
    }

    Unit unitOf(const primitives::Contract& contract, ValueId output) const {
        const int perInput = program_.shapeOf(contract.weights).back() / contract.groups;
        Unit unit = productUnit(contract.input, contract.weights, contract.accumulator, output, perInput);
        if (words_ > 1 && !contract.window.empty()) {
            std::get<Product>(unit.work).window =
                windowBufferOf(program_.shapeOf(contract.input), contract.window, bitsOf(contract.input));
            unit.passes = pixelsOf(contract.input, contract.window);
        }
        return unit;
    }

    Unit unitOf(const primitives::MatMul& matMul, ValueId output) const {
        if (program_.isConstant(matMul.left)) {
            return productUnit(matMul.right, matMul.left, matMul.accumulator, output, 0);
        }
        const Shape& right = program_.shapeOf(matMul.right);
        return productUnit(matMul.left, matMul.right, matMul.accumulator, output,
                           right.front() == 1 ? right.back() : 0);
    }

    Unit unitOf(const primitives::Reduce& reduce, ValueId output) const {
        using Op = primitives::Reduce::Op;
        Tree tree{.compares = reduce.op == Op::Max || reduce.op == Op::Min, .terms = cellCount(reduce.window)};
        tree.bits = bitsOf(tree.compares ? reduce.input : reduce.accumulator);
        const bool spansWords =
            wordsOf(reduce.input) > wordsOf(output) || pixelsOf(reduce.input, reduce.window) == words_;
        if (words_ > 1 && spansWords && wordsOf(output) == 1) {
            // One running result a lane takes in each word as it comes.
            tree.terms = 1 + ceilDivide(tree.terms, wordsOf(reduce.input));
        } else if (words_ > 1 && spansWords) {
            tree.window = windowBufferOf(program_.shapeOf(reduce.input), reduce.window, bitsOf(reduce.input));
        }
        Unit unit = unitFor(output, tree);
        unit.passes = std::max(unit.passes, wordsOf(reduce.input));
        return unit;
    }

    Unit unitOf(const primitives::Table& table, ValueId output) const {
        const BoundValue& input = plan_.values[table.input];
        const auto indexOf = [&](Wide code) { return table.index.unclamped(code, input.type.fraction()); };
        const bool isBitField = table.index.multiplier == 1 && table.index.mantissaBits == 0 &&
                                indexOf(input.range.low) >= 0 && indexOf(input.range.high) < table.index.size;
        return unitFor(output,
                       Lookup{.entries = table.index.size, .bits = bitsOf(table.entries), .clamps = !isBitField});
    }

    Unit unitOf(const primitives::Gather& gather, ValueId output) const {
        const Shape& rows = program_.shapeOf(gather.rows);
        Unit unit = unitFor(output, Lookup{.entries = rows.front(), .bits = rows.back() * bitsOf(gather.rows)});
        unit.lanes = ceilDivide(unit.lanes, rows.back());
        unit.resultBits *= rows.back();
        return unit;
    }

    Unit unitOf(const primitives::Move& move, ValueId output) const {
        bool keepsOrder = true;
        for (int axis = 0; axis < sizeOf(move.axes); ++axis) {
            std::vector<int> read = move.axes[axis].positions;
            std::erase(read, -1);
            keepsOrder = keepsOrder && move.axes[axis].source == axis && std::is_sorted(read.begin(), read.end());
        }
        Unit unit =
            keepsOrder || words_ == 1 ? unitFor(output, Map{}) : unitFor(output, Buffer{.words = wordsOf(output)});
        unit.passes = std::max(unit.passes, wordsOf(move.input));
        return unit;
    }

    Unit unitOf(const primitives::Concat& /*concat*/, ValueId output) const { return unitFor(output, Map{}); }

    Unit unitOf(const primitives::Scan& scan, ValueId output) const {
        Loop loop{.steps = program_.shapeOf(scan.sequence).front(),
                  .body = UnitBuilder(plan_, schedule_, {}).unitsOf(scan.body)};
        for (const auto& state : scan.states) {
            loop.stateBits += sizeInBits(state.current);
        }
        if (schedule_.target.io == IoType::Parallel || scan.readsBackwards) {
            loop.sequenceBits += sizeInBits(scan.sequence);
        }
        if (output != noValue && (schedule_.target.io == IoType::Parallel || scan.writesBackwards)) {
            loop.sequenceBits += sizeInBits(output);
        }
        return {.work = std::move(loop), .resultBits = 0};
    }

    const Plan& plan_;
    const Program& program_;
    const Schedule& schedule_;
    Streams streams_;
    /// The most words of any of them.
    int words_ = 1;
};

Link linkOf(const Channel& channel, IoType io) {
    Link link{.producer = channel.producer, .consumer = channel.consumer};
    if (io == IoType::Stream) {
        link.bits = channel.wordBits;
        link.depth = channel.depth;
    } else {
        link.fifos = channel.words * channel.wordElements;
        link.bits = static_cast<double>(channel.wordBits) / channel.wordElements;
    }
    return link;
}

} // namespace

Circuit circuitOf(const Plan& plan, const Schedule& schedule) {
    Circuit result{.target = schedule.target};
    std::vector<Streams> streams(schedule.tasks.size());
    for (const Channel& channel : schedule.channels) {
        result.links.push_back(linkOf(channel, schedule.target.io));
        for (const int task : {channel.producer, channel.consumer}) {
            if (task != noTask && schedule.target.io == IoType::Stream) {
                int& words = streams[task][plan.program.sizeOf(channel.value)];
                words = std::max(words, channel.words);
            }
        }
    }
    for (int index = 0; index < sizeOf(schedule.tasks); ++index) {
        const Task& task = schedule.tasks[index];
        const auto nodes = std::span(plan.program.nodes).subspan(task.firstNode, task.endNode - task.firstNode);
        result.blocks.push_back(
            {.layer = task.layer, .units = UnitBuilder(plan, schedule, streams[index]).unitsOf(nodes)});
    }
    result.flow = flowOf(result.blocks, schedule.target.io);
    return result;
}

} // namespace lutra
