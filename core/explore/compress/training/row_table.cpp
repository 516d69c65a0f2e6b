#include "core/explore/compress/training/row_table.hpp"

#include "core/base/utility.hpp"

#include <algorithm>

namespace lutra::training {

RowTable::RowTable(const std::vector<Array>& arrays) {
    for (const Array& array : arrays) {
        columns += array.sampleSize();
    }
    numbers.reserve(arrays.front().samples() * columns);
    std::vector<double> sample(columns);
    for (std::size_t row = 0; row < arrays.front().samples(); ++row) {
        double* next = sample.data();
        for (const Array& array : arrays) {
            array.read(row, 1, next);
            next += array.sampleSize();
        }
        numbers.insert(numbers.end(), sample.begin(), sample.end());
    }
}

std::vector<Array> RowTable::toArrays(const std::vector<Shape>& shapes) const {
    std::vector<Array> arrays;
    int first = 0;
    for (const Shape& shape : shapes) {
        const int size = elementCount(shape);
        std::vector<double> values;
        values.reserve(rows() * size);
        for (std::size_t row = 0; row < rows(); ++row) {
            const std::span<const float> own = (*this)[row].subspan(first, size);
            values.insert(values.end(), own.begin(), own.end());
        }
        arrays.emplace_back(shape, std::move(values));
        first += size;
    }
    return arrays;
}

Lessons::Lessons(const RowTable& inputs, const RowTable& targets)
    : columns_(inputs.columns + targets.columns),
      lanes_(ceilDivide<std::size_t>(inputs.rows(), passSamples) * columns_) {
    for (std::size_t sample = 0; sample < blocks() * passSamples; ++sample) {
        SampleLanes* column = &lanes_[sample / passSamples * columns_];
        for (const RowTable* table : {&inputs, &targets}) {
            for (const float number : (*table)[sample % inputs.rows()]) {
                (column++)->of[sample % passSamples] = number;
            }
        }
    }
}

} // namespace lutra::training
