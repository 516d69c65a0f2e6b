#pragma once

#include "core/project/config/config_tree.hpp"

/// The section "Settled" of Lutra's own config files: the defaults that were settled from data.
namespace lutra::config {

/// Adds the section, unless nothing is settled.
void writeSettled(ConfigTree& file, const Design& design);

/// Takes the section out of the file, if it is Lutra's and has one.
std::optional<ConfigTree> takeSettled(ConfigTree& file);
/// A design that has nothing else. Throws an Error for what it cannot hold.
Design readSettled(const ConfigTree& settled, const Model& model);

} // namespace lutra::config
