#pragma once

#include "core/read/keras/hgq/learned_quantiser.hpp"

namespace lutra::keras {

/// Where a softmax keeps its two tables, and how the options of their quantisers begin.
struct SoftmaxPlace {
    std::string part;
    std::string prefix;
    bool stable = true;
};

void addTableRoles(WeightRoles& roles, const SavedLayer& layer, const SoftmaxPlace& place);
/// The softmax of `scale` times values of this rank.
layers::TableSoftmax readTableSoftmax(const SavedLayer& layer, const SoftmaxPlace& place, int rank,
                                      std::vector<int> axes, double scale);

} // namespace lutra::keras
