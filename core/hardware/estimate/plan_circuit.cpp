#include "core/base/utility.hpp"
#include "core/compile/program/node_queries.hpp"
#include "core/hardware/estimate/circuit.hpp"
#include "core/hardware/estimate/live_wires.hpp"
#include "core/hardware/schedule/constant_matrices.hpp"
#include "core/hardware/schedule/slices.hpp"

#include <algorithm>
#include <cmath>

namespace lutra {
namespace {

using namespace circuit;

/// Turns one step of a stage, or of a Scan inside it, into units.
class UnitBuilder {
public:
    /// `bounds` is null unless elements have types of their own.
    UnitBuilder(const Plan& plan, const Schedule& schedule, const ElementBounds* bounds, const Stage& stage, int trips)
        : plan_(plan), program_(plan.program), schedule_(schedule), bounds_(bounds), stage_(stage), trips_(trips) {}

    std::vector<Unit> unitsOf(std::span<const Node> nodes, int wordsRead, int wordsWritten) const {
        std::vector<Unit> units{transferOf(wordsRead)};
        Unit write = transferOf(wordsWritten);
        write.after = {0};
        std::map<ValueId, int> makers;
        for (const Node& node : nodes) {
            std::vector<int> after{0};
            for (const ValueId input : inputsOf(node)) {
                if (const auto maker = makers.find(input); maker != makers.end()) {
                    after.push_back(maker->second);
                }
            }
            units.push_back(
                std::visit([&](const auto& primitive) { return unitOf(primitive, node.output); }, node.primitive));
            units.back().after = std::move(after);
            if (bounds_ != nullptr) {
                keepLiveParts(node, units.back());
            }
            if (divides(node)) {
                units.push_back(divisionOf(std::get<primitives::Reduce>(node.primitive), units));
            }
            for (const ValueId output : outputsOf(node)) {
                makers[output] = sizeOf(units) - 1;
            }
            write.after.push_back(sizeOf(units) - 1);
        }
        units.push_back(std::move(write));
        return units;
    }

private:
    static Unit transferOf(int words) {
        return {.work = Map{}, .passes = words, .loop = InnerLoop{.passes = words, .interval = 1}, .resultBits = 0};
    }

    LiveWires wiresOf(ValueId value) const {
        const auto loop = stage_.loops.find(value);
        return liveWiresOf(program_, *bounds_, value,
                           trips_ > 1 || (loop != stage_.loops.end() && loop->second.passes > 1));
    }

    int bitsOf(ValueId value) const {
        return bounds_ != nullptr && !program_.isConstant(value) ? wiresOf(value).bits : plan_.typeOf(value).width;
    }

    /// Takes out the lanes and the weights that no output depends on, and the entries that no index reaches.
    void keepLiveParts(const Node& node, Unit& unit) const {
        if (std::holds_alternative<Loop>(unit.work)) {
            return;
        }
        const double share = wiresOf(node.output).share;
        unit.lanes = static_cast<int>(std::ceil(unit.lanes * share));
        if (auto* map = std::get_if<Map>(&unit.work); map != nullptr && map->constants) {
            map->constants = map->constants->scaled(share);
        } else if (auto* lookup = std::get_if<Lookup>(&unit.work)) {
            lookup->entries =
                static_cast<int>(std::min<double>(lookup->entries, wiresOf(inputsOf(node).front()).mostCodes));
        } else if (auto* product = std::get_if<Product>(&unit.work); product != nullptr && product->constants) {
            product->constants = statisticsOf(node, ConstantMatrices(plan_, *bounds_, node).liveCodes());
        }
        if (const ElementTypes* types = elementTypesOf(node)) {
            const int fraction = plan_.typeOf(inputsOf(node).front()).fraction();
            for (int index = 0; index < types->size(); ++index) {
                const FixedType& type = (*types)[index];
                unit.rounds =
                    unit.rounds || (type.width > 0 && type.rounding != Rounding::Trn && type.fraction() < fraction);
                unit.saturates = unit.saturates || (type.width > 0 && type.overflow != Overflow::Wrap);
            }
        }
    }

    double sizeInBits(ValueId value) const { return static_cast<double>(program_.sizeOf(value)) * bitsOf(value); }
    bool isHead(ValueId output, Stage::Kind kind) const {
        return stage_.kind == kind && program_.nodes[stage_.head].output == output;
    }

    bool rounds(ValueId value) const {
        const BoundValue& bound = plan_.values[value];
        return bound.exactFraction > bound.type.fraction() && bound.type.rounding != Rounding::Trn;
    }

    bool saturates(ValueId value) const {
        return plan_.values[value].mayOverflow && plan_.typeOf(value).overflow != Overflow::Wrap;
    }

    /// A unit that gives a slice of the value: all at once, or in the node's loop.
    Unit unitFor(ValueId output, decltype(Unit::work) work) const {
        Unit unit{.work = std::move(work),
                  .resultBits = bitsOf(output),
                  .rounds = rounds(output),
                  .saturates = saturates(output)};
        if (const auto loop = stage_.loops.find(output); loop != stage_.loops.end()) {
            unit.loop = loop->second;
            unit.passes = loop->second.passes;
        }
        unit.lanes = ceilDivide(program_.sizeOf(output) / trips_, unit.passes);
        return unit;
    }

    std::optional<WindowBuffer> lineBufferOf(ValueId output, ValueId input, Window window) const {
        if (!isHead(output, Stage::Kind::LineBuffer)) {
            return std::nullopt;
        }
        // Its lines hold the padding too, and its registers the columns that a dilated window skips.
        Shape padded = program_.shapeOf(input);
        if (!window.empty()) {
            padded[padded.size() - 2] += window.back().padBefore + window.back().padAfter;
            window.back() = {.size = window.back().span()};
        }
        return windowBufferOf(padded, window, bitsOf(input));
    }

    Unit unitOf(const primitives::Elementwise& elementwise, ValueId output) const {
        Unit unit = unitFor(output, Map{});
        Map& map = std::get<Map>(unit.work);
        map.bits = 1;
        for (const ValueId operand : elementwise.operands) {
            map.bits = std::max(map.bits, program_.isConstant(operand) ? 1 : bitsOf(operand));
        }
        using enum primitives::Elementwise::Op;
        switch (elementwise.op) {
        case Cast:
        case Quantise:
            break;
        case Add:
        case Subtract:
            map.op = Map::Op::Add;
            break;
        case Multiply:
            map = multiplyOf(elementwise.operands[0], elementwise.operands[1], unit.lanes,
                             schedule_.distributedScalings.contains(output));
            break;
        case Maximum:
        case Minimum:
        case IfGreater:
            map.op = Map::Op::Select;
            break;
        }
        return unit;
    }

    Map multiplyOf(ValueId value, ValueId factor, int lanes, bool isDistributed) const {
        if (program_.isConstant(value)) {
            std::swap(value, factor);
        }
        Map map{.op = Map::Op::Multiply, .bits = bitsOf(value), .factorBits = bitsOf(factor)};
        const double repeats = static_cast<double>(lanes) / program_.sizeOf(factor);
        if (isDistributed) {
            map.constants = shiftAddStatistics(plan_.codesOf(factor)).scaled(repeats);
        } else if (program_.isConstant(factor) && program_.sizeOf(factor) <= lanes) {
            map.constants = weightStatistics(plan_.codesOf(factor), 1).scaled(repeats);
        }
        return map;
    }

    /// Of one position, for a product whose constant has these codes.
    WeightStatistics statisticsOf(const Node& node, std::span<const Wide> codes) const {
        const ProductSchedule& product = schedule_.productOf(node.output);
        const auto* contract = std::get_if<primitives::Contract>(&node.primitive);
        if (contract == nullptr && !program_.isConstant(factorsOf(program_, node)->right)) {
            return weightStatistics(codes, 1).scaled(1.0 * product.outputs / product.positions);
        }
        return weightStatistics(codes, product.outputs / (contract != nullptr ? contract->groups : 1))
            .scaled(1.0 * product.inputs * product.outputs / sizeOf(codes));
    }

    Unit productUnit(ValueId input, ValueId weights, const Node& node) const {
        const ValueId output = node.output;
        const ValueId accumulator = accumulatorOf(node);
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
                        .storage = scheduled.storage,
                        .copies = scheduled.parallel,
                        .roundsTerms =
                            sum.rounding != Rounding::Trn &&
                            sum.fraction() < plan_.typeOf(input).fraction() + plan_.typeOf(weights).fraction()};
        // Weights that change from position to position are constants only if each position has its own logic.
        const bool weightsStay =
            hasOneMatrix(program_, node) || (scheduled.parallel > 1 && scheduled.parallel == scheduled.positions);
        if (const auto& graphs = scheduled.graphs) {
            product.adders = graphs->price;
            product.roundedTerms = static_cast<double>(graphs->roundedTerms);
            product.roundsTerms = product.roundsTerms && graphs->roundedTerms > 0;
            product.copies = hasOneMatrix(program_, node) ? scheduled.parallel : graphs->uses;
        } else if (program_.isConstant(weights) && weightsStay && !product.isRolled()) {
            product.constants = statisticsOf(node, plan_.codesOf(weights));
        }
        Unit unit = unitFor(output, std::move(product));
        unit.saturates = unit.saturates || saturates(accumulator);
        return unit;
    }

    Unit unitOf(const primitives::Contract& contract, ValueId output) const {
        Unit unit = productUnit(contract.input, contract.weights, {contract, output});
        Product& product = std::get<Product>(unit.work);
        product.window = lineBufferOf(output, contract.input, contract.window);
        product.readsMemory = stage_.memories.contains(contract.input);
        return unit;
    }

    Unit unitOf(const primitives::MatMul& matMul, ValueId output) const {
        Unit unit = program_.isConstant(matMul.left) ? productUnit(matMul.right, matMul.left, {matMul, output})
                                                     : productUnit(matMul.left, matMul.right, {matMul, output});
        std::get<Product>(unit.work).readsMemory = stage_.memories.contains(matMul.left);
        return unit;
    }

    Unit unitOf(const primitives::Reduce& reduce, ValueId output) const {
        using Op = primitives::Reduce::Op;
        const bool compares = reduce.op == Op::Max || reduce.op == Op::Min;
        const bool folds = isHead(output, Stage::Kind::Fold);
        Unit unit = unitFor(output, Tree{.compares = compares,
                                         .terms = folds ? 2 : cellCount(reduce.window),
                                         .bits = bitsOf(compares ? reduce.input : reduce.accumulator),
                                         .isChain = needsCellOrder(plan_, reduce),
                                         .window = lineBufferOf(output, reduce.input, reduce.window)});
        if (folds) {
            unit.lanes = pixelSizeOf(program_, reduce.input);
        }
        return unit;
    }

    /// For the sum that is the last of the units. Tools divide by a constant with a multiplier, but the count of a
    /// padded window changes as it moves.
    Unit divisionOf(const primitives::Reduce& mean, const std::vector<Unit>& units) const {
        const Unit& sum = units.back();
        const int bits = bitsOf(mean.accumulator);
        const bool varies = isPadded(mean.window) && (std::get<Tree>(sum.work).window || sum.passes > 1);
        return {
            .work =
                varies ? Map{.op = Map::Op::Divide, .bits = bits, .factorBits = signedBitLength(cellCount(mean.window))}
                       : Map{.op = Map::Op::Multiply, .bits = bits, .factorBits = bits},
            .lanes = sum.lanes,
            .resultBits = sum.resultBits,
            .after = {sizeOf(units) - 1}};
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

    Unit unitOf(const primitives::Move& /*move*/, ValueId output) const { return unitFor(output, Map{}); }
    Unit unitOf(const primitives::Concat& /*concat*/, ValueId output) const { return unitFor(output, Map{}); }

    Unit unitOf(const primitives::Scan& scan, ValueId output) const {
        Loop loop{.body = UnitBuilder(plan_, schedule_, bounds_, stage_, 1).unitsOf(scan.body, 1, 1)};
        for (const auto& state : scan.states) {
            loop.stateBits += sizeInBits(state.current);
        }
        // The steps of a streamed Scan are those of its stage, and it holds no sequence.
        if (stage_.kind != Stage::Kind::Scan) {
            loop.steps = program_.shapeOf(scan.sequence).front();
            for (const ValueId held : {scan.sequence, output}) {
                loop.sequenceBits += held != noValue && !stage_.memories.contains(held) ? sizeInBits(held) : 0;
            }
        }
        return {.work = std::move(loop), .resultBits = 0};
    }

    const Plan& plan_;
    const Program& program_;
    const Schedule& schedule_;
    const ElementBounds* bounds_;
    const Stage& stage_;
    int trips_;
};

CircuitStage circuitStageOf(const Plan& plan, const Schedule& schedule, const ElementBounds* bounds,
                            const Stage& stage) {
    const Program& program = plan.program;
    // A Fold reads in its own loop.
    const int wordsRead = stage.kind == Stage::Kind::Fold ? 1 : stage.wordsRead;
    CircuitStage result{.layer = stage.layer,
                        .units = UnitBuilder(plan, schedule, bounds, stage, stage.trips)
                                     .unitsOf(stage.nodesIn(program), wordsRead, stage.wordsWritten),
                        .inputs = stage.inputs,
                        .steps = stage.steps,
                        .reading = stage.reading,
                        .writing = stage.writing,
                        .wordsRead = stage.wordsRead,
                        .wordsWritten = stage.wordsWritten,
                        .interval = stage.interval};
    const auto addMemory = [&](ValueId value, int lanes, int words) {
        result.units.push_back(
            {.work = Memory{.words = words}, .lanes = lanes, .resultBits = plan.typeOf(value).width});
    };
    for (const auto& [value, memory] : stage.memories) {
        if (memory.hasArray) {
            addMemory(value, memory.lanes, memory.words);
        }
    }
    if (stage.heldPixels > 0) {
        const ValueId input = streamedInputOf(program.nodes[stage.head]);
        addMemory(input, pixelSizeOf(program, input), stage.heldPixels);
    }
    return result;
}

} // namespace

Circuit circuitOf(const Plan& plan, const Schedule& schedule) {
    Circuit result{.target = schedule.target, .flow = schedule.flow, .isScheduled = true};
    const ElementBounds* bounds = hasElementTypes(plan.program) ? schedule.bounds.get() : nullptr;
    for (const Stage& stage : schedule.stages) {
        result.stages.push_back(circuitStageOf(plan, schedule, bounds, stage));
    }
    for (const Link& link : schedule.links) {
        // An array between stages becomes a FIFO for each element.
        const int fifos = schedule.flow == Flow::Stream ? 1 : link.lanes;
        const LiveWires wires = bounds != nullptr ? liveWiresOf(plan.program, *bounds, link.value, link.words > 1)
                                                  : LiveWires{.bits = plan.typeOf(link.value).width};
        result.links.push_back({.from = link.from,
                                .to = link.to,
                                .fifos = fifos,
                                .bits = wires.share * wires.bits * link.lanes / fifos,
                                .words = link.words,
                                .depth = link.depth,
                                .storage = link.storage});
    }
    return result;
}

} // namespace lutra
