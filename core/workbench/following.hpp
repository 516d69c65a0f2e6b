#pragma once

#include "core/model/design/design.hpp"
#include "core/model/model.hpp"

namespace lutra {

struct FollowedDesign {
    Design design;
    /// The settings that were left behind, as "fc3:reuse".
    std::vector<std::string> unplaced;
    bool lostWeights = false;
};

/// What a design of one model is for another. Settings and their locks follow layers by name, those of a kind also to
/// the kind that its layers have become. What was settled stays behind, since it suits the values of `from`; so do
/// weights that were retrained from it, and the types that were learnt with them.
FollowedDesign followed(const Design& design, const Model& from, const Model& to);

} // namespace lutra
