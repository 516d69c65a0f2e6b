#pragma once

#include "core/read/data/data_set.hpp"

namespace lutra {

/// The sum of the weights of each class of sample labels.
std::vector<double> classWeights(const DataSet& data);

/// Throws an Error if the weights leave nothing to score, and tells of the classes that they leave without a score.
Notices checkEventWeights(const DataSet& data);

} // namespace lutra
