#pragma once

#include <span>
#include <vector>

namespace lutra {

/// One value a row; NaN where the row has none.
struct Objective {
    std::span<const double> values;
    bool higherIsBetter = false;
};

/// Those of `rows` that no other equals in every objective and beats in one, from the best in the first objective to
/// the worst. Rows that lack a value take no part.
std::vector<int> paretoFront(const std::vector<Objective>& objectives, std::vector<int> rows);

} // namespace lutra
