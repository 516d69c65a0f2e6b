#pragma once

#include "core/hardware/hls/code/firmware.hpp"

#include <map>

namespace lutra::hls {

/// What replaces each @KEY@ of a file in resources/hls/project.
using Fields = std::map<std::string, std::string, std::less<>>;

/// The README's tables of scores, ports, figures and layers, and its warnings.
Fields readmeFields(const Model& model, const Plan& plan, const Schedule& schedule, const Firmware& firmware,
                    const ReadmeNotes& notes);

} // namespace lutra::hls
