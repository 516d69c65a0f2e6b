#pragma once

#include "core/model/design/design.hpp"
#include "core/project/store/database.hpp"

/// The table `weights` holds each set of retrained weights once. Designs and sweeps only name theirs.
namespace lutra {

/// Stores the weights unless they are there. The table is made with its first row.
void storeWeights(Database& database, const OwnWeights& weights);
/// The weights that a stored config or definition names, if any. Throws DamagedFile if they have changed.
std::optional<OwnWeights> weightsNamedIn(Database& database, const std::string& text);
void dropUnusedWeights(Database& database);

/// The config to store for a design, whose weights are stored now.
std::string storedConfigOf(Database& database, const Design& design);
Design designOfStoredConfig(Database& database, const std::string& config, const Model& model);

} // namespace lutra
