#pragma once

#include "core/compile/program/plan.hpp"

#include <map>

namespace lutra {

/// What pruning has left of a layer that multiplies by weights.
struct LayerRemains {
    /// Those that are not zero, and all.
    int weightsLeft = 0;
    int weights = 0;
    /// Of its output: those that vary and are read, and all.
    int channelsLeft = 0;
    int channels = 0;
};

/// By index into Model::layers.
std::map<int, LayerRemains> remainsOf(const Plan& plan);

} // namespace lutra
