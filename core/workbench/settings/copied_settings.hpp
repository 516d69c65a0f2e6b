#pragma once

#include "core/workbench/settings/setting_edits.hpp"

namespace lutra {

/// The settings on which the layers agree, as lines of "knob = value" under a heading.
std::string copySettings(const SettingSheet& sheet, const std::vector<LayerId>& layers);

/// Gives each layer those of the copied settings for which it has a knob, and sets only what differs.
/// Throws an Error if the text is not what copySettings writes, or if no layer has any of its knobs.
DesignEdit pasteSettings(const SettingSheet& sheet, const std::vector<LayerId>& layers, std::string_view text);

} // namespace lutra
