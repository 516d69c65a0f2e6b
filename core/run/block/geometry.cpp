#include "core/run/block/geometry.hpp"

#include "core/base/utility.hpp"

namespace lutra {

Patches::Patches(const Program& program, const primitives::Contract& contract)
    : pixels_(windowSources(program.shapeOf(contract.input), contract.window)), cells_(cellCount(contract.window)),
      channels_(program.shapeOf(contract.input).back()), groups_(contract.groups) {
    count = static_cast<int>(pixels_.size() / cells_) * groups_;
    depth = cells_ * (channels_ / groups_);
    filters = program.shapeOf(contract.weights).back();
    groupFilters = filters / groups_;
}

void Patches::listRows(int patch, int* rows) const {
    const int groupChannels = channels_ / groups_;
    const int firstChannel = patch % groups_ * groupChannels;
    const int channels = channels_;
    for (const int pixel : std::span(pixels_).subspan(static_cast<std::size_t>(patch / groups_) * cells_, cells_)) {
        for (int channel = 0; channel < groupChannels; ++channel) {
            *rows++ = pixel < 0 ? -1 : pixel * channels + firstChannel + channel;
        }
    }
}

Pools::Pools(const Program& program, const primitives::Reduce& reduce)
    : channels(program.shapeOf(reduce.input).back()) {
    const std::vector<int> pixels = windowSources(program.shapeOf(reduce.input), reduce.window);
    const int cells = cellCount(reduce.window);
    for (std::size_t cell = 0; cell < pixels.size(); ++cell) {
        if (cell % cells == 0) {
            starts_.push_back(cellRows_.size());
        }
        if (pixels[cell] >= 0) {
            cellRows_.push_back(pixels[cell] * channels);
        }
    }
    starts_.push_back(cellRows_.size());
}

MatrixShape matrixShapeOf(const Program& program, const primitives::MatMul& product) {
    const Shape& left = program.shapeOf(product.left);
    return {.rows = left[1], .depth = left[2], .columns = program.shapeOf(product.right)[2]};
}

std::vector<ConcatPiece> concatPieces(const Program& program, const primitives::Concat& concat) {
    const int slices = elementCount(program.shapeOf(concat.operands.front()), 0, concat.axis);
    std::vector<ConcatPiece> pieces;
    int outputRow = 0;
    for (int slice = 0; slice < slices; ++slice) {
        for (int operand = 0; operand < sizeOf(concat.operands); ++operand) {
            const int rows = program.sizeOf(concat.operands[operand]) / slices;
            pieces.push_back({operand, slice * rows, outputRow, rows});
            outputRow += rows;
        }
    }
    return pieces;
}

} // namespace lutra
