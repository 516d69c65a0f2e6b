#pragma once

#include "core/base/job.hpp"
#include "core/read/data/data_set.hpp"

#include <map>

namespace lutra {

/// One number that a sample's outputs come to. Most metrics need no more of them.
enum class RowTerm {
    /// The means over the scored output, against the targets.
    SquaredError,
    AbsoluteError,
    /// The same against an autoencoder's input as its port has it.
    SquaredErrorAtPort,
    AbsoluteErrorAtPort,
    /// Over all outputs: the sum of the squared differences from float, that of float's squares, and the largest
    /// difference, or NaN.
    SquaredDeparture,
    FloatPower,
    LargestDeparture
};

using RowTerms = std::map<RowTerm, std::vector<double>>;

/// Those that the metrics of this data use.
std::vector<RowTerm> rowTermsFor(const DataSet& data);

/// Reads the outputs once, a block at a time.
RowTerms rowTermsOf(const DataSet& data, const std::vector<Array>& outputs, const std::vector<Array>& floatOutputs,
                    const std::vector<RowTerm>& wanted, const Job& job);

} // namespace lutra
