#pragma once

#include "core/hardware/estimate/estimate.hpp"

#include <nlohmann/json_fwd.hpp>

namespace lutra {

/// The six figures, "layers", "range" and "synthesis", among others. `layerNames` is indexed by LayerId.
nlohmann::ordered_json toJson(const Estimate& estimate, const std::vector<std::string>& layerNames);

} // namespace lutra
