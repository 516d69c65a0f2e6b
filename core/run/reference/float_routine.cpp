#include "core/run/reference/float_routine.hpp"

#include "core/base/utility.hpp"
#include "core/run/block/geometry.hpp"
#include "core/run/block/input_reader.hpp"
#include "core/run/reference/float_kernels.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace lutra {
namespace {

using namespace primitives;

class FloatBuilder final : public RoutineBuilder {
public:
    using RoutineBuilder::RoutineBuilder;

private:
    int laneBytesOf(ValueId /*value*/) const override { return sizeof(double); }
    bool canFuse(const Node& /*node*/, ValueId /*operand*/) const override { return false; }

    Step fillConstant(ValueId constant, const Slot& slot) override {
        return [values = valuesOf(constant), slot](Workspace& workspace) {
            for (int row = 0; row < slot.rows; ++row) {
                std::fill_n(workspace.at<double>(slot, row), slot.lanes, values[row]);
            }
        };
    }

    Step readInput(int input) override { return makeInputReader(*this, input, slotOf(program().inputs[input].value)); }

    Step convertOutput(ValueId value, Slot& reals) override {
        reals = slotOf(value);
        return {};
    }

    Step compute(Group group) override {
        const Node& node = *group.front();
        const Slot out = slotOf(node.output);
        return std::visit(
            Overloaded{
                [&](const Elementwise& primitive) { return makeStep(primitive, program().shapeOf(node.output), out); },
                [&](const Arithmetic auto& primitive) { return makeStep(primitive, out); },
                [](const OneOf<Move, Scan> auto&) -> Step { throw std::logic_error("a copy has no arithmetic"); }},
            node.primitive);
    }

    std::span<const double> valuesOf(ValueId constant) const { return program().values[constant].constant->values(); }

    /// The bias of each output row.
    std::vector<double> biasesOf(ValueId bias, int rows) const {
        std::vector<double> biases(rows);
        if (bias != noValue) {
            const std::span<const double> values = valuesOf(bias);
            for (int row = 0; row < rows; ++row) {
                biases[row] = values[row % values.size()];
            }
        }
        return biases;
    }

    Step makeStep(const Elementwise& node, const Shape& shape, const Slot& out) {
        std::vector<Slot> slots;
        std::vector<std::vector<int>> rows;
        for (const ValueId operand : node.operands) {
            slots.push_back(slotOf(operand));
            rows.push_back(broadcastSources(program().shapeOf(operand), shape));
        }
        return [&node, &kernels = kernels_, slots, rows, out](Workspace& workspace) {
            RowSources operands;
            for (int i = 0; i < sizeOf(slots); ++i) {
                operands[i] = {workspace.at(slots[i]), rows[i].data()};
            }
            kernels.combine(node.op, operands, out.rows, workspace.at(out));
            if (node.op == Elementwise::Op::Quantise && node.each) {
                for (int row = 0; row < out.rows; ++row) {
                    kernels.quantise((*node.each)[row % node.each->size()], workspace.at<double>(out, row), 1);
                }
            } else if (node.op == Elementwise::Op::Quantise) {
                kernels.quantise(node.grid, workspace.at<double>(out), out.rows);
            }
        };
    }

    Step makeStep(const Contract& node, const Slot& out) {
        const Patches patches(program(), node);
        const Slot rows = scratch(ceilDivide(patches.depth, lanes()), sizeof(int));
        return [&kernels = kernels_, patches, rows, out, in = slotOf(node.input), weights = valuesOf(node.weights),
                biases = biasesOf(node.bias, out.rows)](Workspace& workspace) {
            for (int patch = 0; patch < patches.count; ++patch) {
                patches.listRows(patch, workspace.at<int>(rows));
                const int firstRow = patch * patches.groupFilters;
                kernels.multiplyPatch({.input = workspace.at<double>(in),
                                       .rows = workspace.at<int>(rows),
                                       .depth = patches.depth,
                                       .weights = &weights[patches.firstFilter(patch)],
                                       .weightStride = patches.filters,
                                       .filters = patches.groupFilters},
                                      &biases[firstRow], workspace.at<double>(out, firstRow));
            }
        };
    }

    Step makeStep(const MatMul& node, const Slot& out) {
        return [&kernels = kernels_, shape = matrixShapeOf(program(), node), left = slotOf(node.left),
                right = slotOf(node.right), biases = biasesOf(node.bias, out.rows), out](Workspace& workspace) {
            for (int row = 0; row < out.rows; ++row) {
                kernels.dot(workspace.at<double>(left, shape.firstLeft(row)),
                            workspace.at<double>(right, shape.firstRight(row)), shape.columns, shape.depth, biases[row],
                            workspace.at<double>(out, row));
            }
        };
    }

    Step makeStep(const Reduce& node, const Slot& out) {
        const bool isMean = node.op == Reduce::Op::Mean;
        const Slot sums = isMean && keepsEverything() ? slotOf(node.accumulator) : out;
        return [&kernels = kernels_, pools = Pools(program(), node), op = joiningOp(node.op), in = slotOf(node.input),
                isMean, sums, out](Workspace& workspace) {
            for (int pixel = 0; pixel < pools.count(); ++pixel) {
                const std::span<const int> cells = pools.cellsOf(pixel);
                auto* sum = workspace.at<double>(sums, pixel * pools.channels);
                workspace.copy(in.part(cells.front(), pools.channels),
                               sums.part(pixel * pools.channels, pools.channels));
                for (const int cell : cells.subspan(1)) {
                    kernels.combine(op, {RowSource{sum}, RowSource{workspace.at(in, cell)}}, pools.channels, sum);
                }
                if (isMean) {
                    kernels.divide(sum, pools.channels, sizeOf(cells),
                                   workspace.at<double>(out, pixel * pools.channels));
                }
            }
        };
    }

    Step makeStep(const Table& node, const Slot& out) {
        return [&kernels = kernels_, function = node.function, in = slotOf(node.input), out](Workspace& workspace) {
            workspace.copy(in, out);
            kernels.evaluate(function, workspace.at<double>(out), out.rows);
        };
    }

    Step makeStep(const Concat& node, const Slot& out) {
        std::vector<Slot> slots;
        for (const ValueId operand : node.operands) {
            slots.push_back(slotOf(operand));
        }
        return [pieces = concatPieces(program(), node), slots, out](Workspace& workspace) {
            for (const ConcatPiece& piece : pieces) {
                workspace.copy(slots[piece.operand].part(piece.firstRow, piece.rows),
                               out.part(piece.outputRow, piece.rows));
            }
        };
    }

    Step makeStep(const Gather& node, const Slot& out) {
        const double lastRow = program().shapeOf(node.rows)[0] - 1;
        const int width = program().shapeOf(node.rows)[1];
        return [table = valuesOf(node.rows), in = slotOf(node.input), lastRow, width, out](Workspace& workspace) {
            for (int row = 0; row < in.rows; ++row) {
                for (int sample = 0; sample < in.lanes; ++sample) {
                    const double index = workspace.at<double>(in, row)[sample];
                    const int first = (index > 0 ? static_cast<int>(std::min(index, lastRow)) : 0) * width;
                    for (int i = 0; i < width; ++i) {
                        workspace.at<double>(out, row * width + i)[sample] = table[first + i];
                    }
                }
            }
        };
    }

    const FloatKernels& kernels_ = floatKernels(lanes());
};

} // namespace

Routine makeFloatRoutine(const Program& program, RoutineOptions options) {
    return FloatBuilder(program, std::move(options)).build();
}

} // namespace lutra
