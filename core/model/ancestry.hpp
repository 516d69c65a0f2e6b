#pragma once

#include "core/model/model.hpp"

#include <span>

namespace lutra {

/// For each layer, whether it gives one of these operands, or feeds a layer that does.
std::vector<bool> layersFeeding(const Model& model, std::span<const Operand> ends);

} // namespace lutra
