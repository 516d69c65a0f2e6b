#pragma once

#include "core/base/job.hpp"
#include "core/explore/compress/training/row_table.hpp"

namespace lutra::training {

struct RowRecipe {
    std::size_t count = 0;
    /// How often each real row is drawn, against the others. Empty if all are drawn alike.
    std::vector<double> frequencies;
    /// Real rows from which a third of all rows is made, if there are any.
    std::vector<std::size_t> favoured;
    /// Some rows lie far from the real ones, as anomalies will.
    bool strays = false;
    int seed = 1;
};

/// Makes rows like the real ones, each by adding noise to one that has the spread of its nearest neighbours. The more
/// real rows there are, the less noise they get. Discrete columns keep their values, and padding mostly does.
RowTable makeRows(const RowTable& real, const RowRecipe& recipe, const Job& job);

} // namespace lutra::training
