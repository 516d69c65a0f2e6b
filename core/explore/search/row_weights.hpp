#pragma once

#include "core/read/data/data_set.hpp"

namespace lutra {

/// Event weights as the product of a factor for each class and one for each row. The first says how the classes were
/// mixed, which a model's scores know nothing of, and the second how much a row counts within its class.
struct RowWeights {
    /// They average 1 in each class, and all are 1 without event weights.
    std::vector<double> ofRows;
    /// They average 1 over the rows.
    std::vector<double> ofClasses;

    /// Without sample labels, each of the `classes` weighs 1.
    static RowWeights of(const DataSet& data, int classes);
    RowWeights taken(std::span<const std::size_t> rows) const;
};

/// How many rows of equal weight would give an average as steady as these do.
double effectiveRows(std::span<const double> weights);

} // namespace lutra
