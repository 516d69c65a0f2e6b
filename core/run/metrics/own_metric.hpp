#pragma once

#include "core/run/metrics/metrics.hpp"

#include <functional>

namespace lutra {

/// A metric that the user's program computes. A data set lists those that it allows.
/// Nothing tells whether two functions are the same, so each has an id of its own, and no project stores their values.
struct OwnMetric {
    /// Gets the output that the data describes, and the same in float. Any thread may call it, on any of the rows.
    using Function = std::function<double(const DataSet& data, const Array& output, const Array& floatOutput)>;

    /// Declares it, with `name` and a random tag as its id. Throws an Error for a name that is no plain word, or that
    /// one of Lutra's metrics has.
    OwnMetric(const std::string& name, bool higherIsBetter, Function computed);

    /// With `intervals`, the influences are those of groups of rows, each of which is left out in turn.
    Score score(const DataSet& data, const Array& output, const Array& floatOutput, bool intervals) const;

    /// It lasts as long as the program.
    const Metric& metric;
    Function function;
};

bool isOwnMetric(std::string_view id);
/// The declaration behind such an id, or null.
const Metric* findOwnMetric(std::string_view id);

} // namespace lutra
