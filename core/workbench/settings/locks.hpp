#pragma once

#include "core/workbench/settings/setting_edits.hpp"

namespace lutra {

/// Lifts the locks that the layers have of their own or, if there are no layers, every lock.
DesignEdit unlockLayers(const Model& model, Design design, const std::vector<LayerId>& layers);
DesignEdit unlockEntry(Design design, const Design::Key& key);

/// Lifts the locks that `name` stands for: "all", a layer, a kind, or [LAYER:]KNOB. A knob alone stands for that knob
/// at every scope. Returns whether any was locked, and throws an Error for a name that the model does not know.
bool unlockNamed(Design& design, const Model& model, const std::string& name);

/// A sentence that names the locked settings of `design` to which `other` gives other values, or nothing.
Notices overriddenLocks(const Model& model, const Design& design, const Design& other);

} // namespace lutra
