#pragma once

#include <compare>
#include <string>

namespace lutra {

/// Names one type of a design. Unlike a ValueId, it keeps its meaning when the design changes.
struct TypeKey {
    /// An index into Model::layers.
    int layer = 0;
    std::string knob;

    auto operator<=>(const TypeKey&) const = default;
};

} // namespace lutra
