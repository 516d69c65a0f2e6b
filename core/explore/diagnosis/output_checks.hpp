#pragma once

#include "core/explore/diagnosis/trace.hpp"

namespace lutra {

/// For each element of a softmax's output, the number of its row. No axes mean the last.
std::vector<int> softmaxRows(const Shape& shape, const std::vector<int>& axes);
RowSums rowSumsOf(const PortValues& values, const std::vector<int>& rows);
RowSums& operator+=(RowSums& sums, const RowSums& other);

OutputTrace checkOutput(const PortValues& fixed, const PortValues& reference, double threshold);
OutputTrace& operator+=(OutputTrace& output, const OutputTrace& other);

} // namespace lutra
