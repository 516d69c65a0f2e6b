#pragma once

#include <compare>
#include <string>

namespace lutra {

/// Names one type of a design. Unlike a ValueId, it keeps its meaning when the design changes.
struct TypeKey {
    /// An index into Model::layers.
    int layer = 0;
    std::string knob;

    /// Another knob of the same part of the layer: "activation.table_size" beside "activation.exp_table".
    TypeKey sibling(std::string_view name) const { return {layer, knob.substr(0, knob.rfind('.') + 1).append(name)}; }
    auto operator<=>(const TypeKey&) const = default;
};

} // namespace lutra
