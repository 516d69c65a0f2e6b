#pragma once

#include "core/explore/compress/training/pass_kernels.hpp"
#include "core/read/data/array.hpp"

namespace lutra::training {

/// The numbers of each sample side by side, whatever tensors they come from.
struct RowTable {
    RowTable(std::size_t rows, int columnCount) : columns(columnCount), numbers(rows * columnCount) {}
    /// The arrays have one number of samples.
    explicit RowTable(const std::vector<Array>& arrays);

    std::size_t rows() const { return numbers.size() / columns; }
    std::span<float> operator[](std::size_t row) {
        return {&numbers[row * columns], &numbers[row * columns] + columns};
    }
    std::span<const float> operator[](std::size_t row) const {
        return {&numbers[row * columns], &numbers[row * columns] + columns};
    }
    std::vector<Array> toArrays(const std::vector<Shape>& shapes) const;

    int columns = 0;
    std::vector<float> numbers;
};

/// Rows in blocks, as a graph reads them. The last block is filled up with the first rows.
class Lessons {
public:
    /// The columns of `inputs`, followed by those of `targets`.
    Lessons(const RowTable& inputs, const RowTable& targets);

    std::size_t blocks() const { return lanes_.size() / columns_; }
    const SampleLanes* block(std::size_t index) const { return &lanes_[index * columns_]; }

private:
    std::size_t columns_;
    std::vector<SampleLanes> lanes_;
};

} // namespace lutra::training
