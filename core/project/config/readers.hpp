#pragma once

#include "core/project/config/hls4ml_layers.hpp"
#include "core/project/config/vocabulary.hpp"

namespace lutra::config {

/// Each setting as it stands, under Lutra's names or hls4ml's.
Design readByLutrasRules(const Sections& sections, const Model& model);
/// Spells out in Lutra's settings what hls4ml would make of the file.
Design readByHls4mlsRules(const Sections& sections, const Model& model, Notices& notices);

/// These throw an Error that suggests the nearest name.
const Hls4mlLayer& requireLayer(const std::vector<Hls4mlLayer>& layers, const std::string& name);
void requireKind(const Model& model, const std::string& name);

} // namespace lutra::config
