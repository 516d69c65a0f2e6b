#include "core/run/block/geometry.hpp"
#include "core/run/emulator/step_writer.hpp"

#include <cstring>

namespace lutra {
namespace {

using primitives::Reduce;

/// Joins the cells of each pool, and hands the result to the finisher.
void writePooling(StepWriter& writer, const Reduce& node, const Slot& cells, Finisher finisher) {
    writer.add([pools = Pools(writer.program, node), op = joiningOp(node.op),
                combine = laneKernels(laneOf(cells), cells.lanes).combine, finisher = std::move(finisher),
                cells](Workspace& workspace) {
        finisher.run(workspace, [&](int firstRow, int rows, std::byte* lanes) {
            forEachSegment(firstRow, rows, pools.channels, [&](int pixel, int channel, int count, int done) {
                std::byte* out = lanes + done * cells.rowBytes();
                const std::span<const int> firstRows = pools.cellsOf(pixel);
                const std::byte* soFar = workspace.at(cells, firstRows.front() + channel);
                for (const int cell : firstRows.subspan(1)) {
                    combine(op, {RowSource{soFar}, RowSource{workspace.at(cells, cell + channel)}}, count, out);
                    soFar = out;
                }
                if (soFar != out) {
                    std::memcpy(out, soFar, count * cells.rowBytes());
                }
            });
        });
    });
}

/// Whether rounding each cell by itself could differ from rounding the running sum.
bool dependsOnOrder(const Plan& plan, const Reduce& node) {
    const FixedType& type = plan.typeOf(node.accumulator);
    const bool onlyAdds =
        type.rounding == Rounding::Trn || type.rounding == Rounding::Rnd || type.rounding == Rounding::RndMinInf;
    return type.overflow == Overflow::Wrap && type.fraction() < plan.typeOf(node.input).fraction() && !onlyAdds;
}

/// Sums cell by cell, with a cast after each. Gives the sums at the input's fraction.
Slot writeRunningSums(StepWriter& writer, const Reduce& node, const CodeRange& sumRange) {
    const CastChain cell = writer.chainFrom(node.input);
    CastChain chain({sumRange.low + cell.range().low, sumRange.high + cell.range().high}, cell.fraction());
    const Lane lane = std::max(laneFor(chain.range()), laneFor(sumRange));
    chain = writer.castTo(chain, node.accumulator).rescale(cell.fraction());
    const Slot cells = writer.aligned(node.input, cell.fraction(), lane);
    const Slot sums = writer.builder.scratch(writer.program.sizeOf(writer.output), bytesOf(lane));
    writer.add([pools = Pools(writer.program, node), finisher = Finisher(writer.builder, chain, lane, sums),
                combine = laneKernels(lane, sums.lanes).combine, cells, sums](Workspace& workspace) {
        std::memset(workspace.at(sums), 0, sums.bytes());
        for (int pixel = 0; pixel < pools.count(); ++pixel) {
            const int first = pixel * pools.channels;
            for (const int cellRow : pools.cellsOf(pixel)) {
                finisher.run(workspace, first, pools.channels, [&](int row, int rows, std::byte* lanes) {
                    const RowSources operands{RowSource{workspace.at(sums, row)},
                                              RowSource{workspace.at(cells, cellRow + row - first)}};
                    combine(primitives::Elementwise::Op::Add, operands, rows, lanes);
                });
            }
        }
    });
    return sums;
}

/// Computes the accumulator. `extend` may add to the chain that ends in its codes, and `store` makes the Finisher.
template <typename Extend, typename Store>
void writeAccumulator(StepWriter& writer, const Reduce& node, const Extend& extend, const Store& store) {
    const FixedType& type = writer.plan.typeOf(node.accumulator);
    if (node.op == Reduce::Op::Max || node.op == Reduce::Op::Min) {
        const Slot cells = writer.builder.slotOf(node.input);
        const CastChain chain = extend(writer.castTo(writer.chainFrom(node.input), node.accumulator));
        writePooling(writer, node, cells, store(chain, laneOf(cells)));
    } else if (dependsOnOrder(writer.plan, node)) {
        const int fraction = writer.plan.typeOf(node.input).fraction();
        const CodeRange sumRange = CastChain(type.codes(), type.fraction()).rescale(fraction).range();
        const Slot sums = writeRunningSums(writer, node, sumRange);
        const CastChain chain = extend(CastChain(sumRange, fraction).rescale(type.fraction()));
        writer.add(
            [sums, finisher = store(chain, laneOf(sums))](Workspace& workspace) { finisher.runOn(workspace, sums); });
    } else {
        // Bits that the accumulator adds are zeros in every term, so they can wait until after the sum.
        CastChain term = writer.chainFrom(node.input);
        const int added = std::max(type.fraction() - term.fraction(), 0);
        const CastChain sum = writer.chainInto(node.accumulator).withoutLowBits(added);
        const CastChain chain = extend(writer.castTo(sum, node.accumulator));
        const Lane lane = laneFor(chain.inputBits());
        const Slot terms = writer.transformed(node.input, term.rescale(sum.fraction(), type.rounding), lane);
        writePooling(writer, node, terms, store(chain, lane));
    }
}

/// The n for which every pool has 2^n cells, if there is one.
std::optional<int> commonPowerOfTwo(const Pools& pools) {
    const int power = ceilLog2(pools.cellsOf(0).size());
    for (int pixel = 0; pixel < pools.count(); ++pixel) {
        if (pools.cellsOf(pixel).size() != std::size_t{1} << power) {
            return std::nullopt;
        }
    }
    return power;
}

void writeDividedSums(StepWriter& writer, const Reduce& node) {
    const CodeRange& range = writer.plan.values[node.accumulator].range;
    const Lane lane = laneFor(range);
    const Slot sums = writer.builder.scratch(writer.program.sizeOf(writer.output), bytesOf(lane));
    writeAccumulator(writer, node, std::identity(),
                     [&](const CastChain& chain, Lane from) { return Finisher(writer.builder, chain, from, sums); });
    writer.add([pools = Pools(writer.program, node), divide = laneKernels(lane, sums.lanes).divide, sums,
                finisher = writer.outputFinisher(writer.castToOutput(writer.chainInto(writer.output)), lane)](
                   Workspace& workspace) {
        finisher.run(workspace, [&](int firstRow, int rows, std::byte* lanes) {
            forEachSegment(firstRow, rows, pools.channels, [&](int pixel, int /*channel*/, int count, int done) {
                const auto cells = static_cast<int>(pools.cellsOf(pixel).size());
                divide(workspace.at(sums, firstRow + done), count, cells, lanes + done * sums.rowBytes());
            });
        });
    });
}

} // namespace

void writeSteps(StepWriter& writer, const Reduce& node) {
    const std::optional<int> halvings = node.op == Reduce::Op::Mean ? commonPowerOfTwo(Pools(writer.program, node)) : 0;
    if (!halvings) {
        writeDividedSums(writer, node);
        return;
    }
    const CodeRange& quotients = writer.plan.values[writer.output].exactRange;
    writeAccumulator(
        writer, node, [&](CastChain chain) { return writer.castToOutput(chain.halve(*halvings).assume(quotients)); },
        [&](const CastChain& chain, Lane from) { return writer.outputFinisher(chain, from); });
}

} // namespace lutra
