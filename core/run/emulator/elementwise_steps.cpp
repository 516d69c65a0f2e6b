// The primitives in which each output element comes from one element of each operand, and the inputs.
#include "core/base/number/cast.hpp"
#include "core/base/utility.hpp"
#include "core/run/block/geometry.hpp"
#include "core/run/block/input_reader.hpp"
#include "core/run/emulator/step_writer.hpp"

#include <algorithm>

namespace lutra {
namespace {

using Op = primitives::Elementwise::Op;

/// The fraction at which an Elementwise takes one of its operands.
int operandFraction(const StepWriter& writer, const primitives::Elementwise& node, int operand) {
    const auto fractionOf = [&](int i) { return writer.plan.typeOf(node.operands[i]).fraction(); };
    if (node.op == Op::Multiply) {
        return fractionOf(operand);
    }
    if (node.op == Op::IfGreater && operand < 2) {
        return std::max(fractionOf(0), fractionOf(1));
    }
    return writer.plan.values[writer.output].exactFraction;
}

/// Sums and products are right in their low bits whatever overflows; what is compared must fit whole.
Lane comparingLane(const StepWriter& writer, const primitives::Elementwise& node) {
    Lane lane = Lane::Int32;
    if (node.op == Op::Maximum || node.op == Op::Minimum || node.op == Op::IfGreater) {
        for (int i = 0; i < 2; ++i) {
            lane = std::max(
                lane, laneFor(writer.chainFrom(node.operands[i]).rescale(operandFraction(writer, node, i)).range()));
        }
    }
    return lane;
}

/// A constant's codes as an array of lanes.
std::shared_ptr<const std::vector<Wide>> packed(const std::vector<Wide>& codes, Lane lane) {
    std::vector<Wide> storage(ceilDivide(codes.size() * bytesOf(lane), sizeof(Wide)));
    withLanes(lane, storage.data(), [&]<typename T>(T* lanes) {
        std::ranges::transform(codes, lanes, [](Wide code) { return static_cast<T>(code); });
    });
    return std::make_shared<const std::vector<Wide>>(std::move(storage));
}

/// Each of the `indices` gives `width` output rows: the constant's elements from offset + index on.
void writeLookUp(StepWriter& writer, ValueId constant, const Slot& indices, int offset, int width) {
    const CastChain chain = writer.castToOutput(writer.chainFrom(constant));
    const Lane lane = laneFor(chain.inputBits());
    writer.add([table = packed(writer.plan.codesOf(constant), lane), finisher = writer.outputFinisher(chain, lane),
                lookUp = laneKernels(lane, indices.lanes).lookUp, indices, offset, width, lane](Workspace& workspace) {
        finisher.run(workspace, [&](int firstRow, int rows, std::byte* lanes) {
            if (width == 1) {
                lookUp(table->data(), offset, workspace.at<std::int32_t>(indices, firstRow), rows, lanes);
                return;
            }
            for (int row = firstRow; row < firstRow + rows; ++row, lanes += rowBytesOf(lane, indices.lanes)) {
                lookUp(table->data(), offset + row % width, workspace.at<std::int32_t>(indices, row / width), 1, lanes);
            }
        });
    });
}

} // namespace

void writeSteps(StepWriter& writer, const primitives::Elementwise& node) {
    const CastChain chain = writer.castToOutput(writer.chainInto(writer.output), node.each ? &*node.each : nullptr);
    const Lane lane = std::max(laneFor(chain.inputBits()), comparingLane(writer, node));
    std::vector<Slot> slots;
    std::vector<std::vector<int>> sources;
    for (int i = 0; i < sizeOf(node.operands); ++i) {
        slots.push_back(writer.aligned(node.operands[i], operandFraction(writer, node, i), lane));
        sources.push_back(
            broadcastSources(writer.program.shapeOf(node.operands[i]), writer.program.shapeOf(writer.output)));
    }
    writer.add([op = node.op, combine = laneKernels(lane, writer.builder.lanes()).combine,
                finisher = writer.outputFinisher(chain, lane), slots,
                sources = std::move(sources)](Workspace& workspace) {
        finisher.run(workspace, [&](int firstRow, int rows, std::byte* lanes) {
            RowSources operands;
            for (int i = 0; i < sizeOf(slots); ++i) {
                operands[i] = {workspace.at(slots[i]), &sources[i][firstRow]};
            }
            combine(op, operands, rows, lanes);
        });
    });
}

void writeSteps(StepWriter& writer, const primitives::Concat& node) {
    std::vector<Slot> slots;
    std::vector<Finisher> finishers;
    for (const ValueId operand : node.operands) {
        slots.push_back(writer.builder.slotOf(operand));
        finishers.push_back(
            writer.outputFinisher(writer.castToOutput(writer.chainFrom(operand)), laneOf(slots.back())));
    }
    writer.add([pieces = concatPieces(writer.program, node), slots, finishers](Workspace& workspace) {
        for (const ConcatPiece& piece : pieces) {
            finishers[piece.operand].runOn(workspace, slots[piece.operand].part(piece.firstRow, piece.rows),
                                           piece.outputRow);
        }
    });
}

void writeSteps(StepWriter& writer, const primitives::Table& node) {
    const TableIndex& index = node.index;
    CastChain positions = writer.chainFrom(node.input);
    positions.scale(index.multiplier).rescale(index.shift, index.rounding);
    if (index.mantissaBits > 0) {
        positions.takeLogarithmicCell(index.mantissaBits);
    }
    positions = writer.clampToTable(positions, {-Wide{index.offset}, Wide{index.size} - 1 - index.offset});
    writeLookUp(writer, node.entries, writer.transformed(node.input, positions, Lane::Int32), index.offset, 1);
}

void writeSteps(StepWriter& writer, const primitives::Gather& node) {
    const Shape& shape = writer.program.shapeOf(node.rows);
    constexpr FixedType integer{32, 32, true, Rounding::TrnZero, Overflow::Sat};
    CastChain positions = writer.chainFrom(node.input);
    positions.castTo(integer).clamp({0, shape[0] - 1}).scale(shape[1]);
    writeLookUp(writer, node.rows, writer.transformed(node.input, positions, Lane::Int32), 0, shape[1]);
}

void writeInputSteps(StepWriter& writer, int input) {
    const FixedType& type = writer.plan.typeOf(writer.output);
    const bool isGuarded = type.width <= widestGuardedType;
    const bool isNarrow = type.width <= widestNarrowlyGuardedType && type.fraction() >= 0;
    const Lane guarded = isNarrow ? Lane::Int32 : Lane::Int64;
    const Wide guardedLimit = Wide{1} << ((isNarrow ? widestNarrowlyGuardedType : widestGuardedType) + guardBits);
    CastChain chain = isGuarded ? CastChain({-guardedLimit, guardedLimit}, type.fraction() + guardBits)
                                : writer.chainFrom(writer.output);
    const Slot reals = writer.builder.scratch(writer.program.sizeOf(writer.output), sizeof(double));
    writer.add(makeInputReader(writer.builder, input, reals));
    writer.add([finisher = writer.outputFinisher(chain.castTo(type), isGuarded ? guarded : Lane::Int128),
                addGuardBits = guardKernel(guarded, reals.lanes), reals, isGuarded, type](Workspace& workspace) {
        finisher.run(workspace, [&](int firstRow, int rows, std::byte* lanes) {
            const auto* strip = workspace.at<const double>(reals, firstRow);
            if (isGuarded) {
                addGuardBits(strip, rows, type, lanes);
            } else {
                std::transform(strip, workspace.at<const double>(reals, firstRow + rows),
                               reinterpret_cast<Wide*>(lanes), [&](double x) { return castReal(x, type); });
            }
        });
    });
}

} // namespace lutra
