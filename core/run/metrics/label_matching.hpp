#pragma once

#include "core/read/data/data_source.hpp"

namespace lutra {

/// Throws an Error if class labels say nothing of these float outputs, or fit them far better in another order.
/// Any design would then seem as good as float.
void requireMeaningfulLabels(const DataSet& data, const std::vector<Array>& floatOutputs);

} // namespace lutra
