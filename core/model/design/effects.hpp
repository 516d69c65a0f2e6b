#pragma once

#include "core/model/design/design.hpp"

#include <span>

/// Joins a design's entries to the settings that its layers came to.
namespace lutra {

/// Whether layers do not list the knob, because it acts only through others: `precision` and `maximum`.
bool actsThroughOthers(std::string_view knob);

/// The entry that decides a setting; nothing for a default, a trained type or a cast that is not made.
std::optional<Design::Key> sourceOf(const Design& design, const Model& model, const EffectiveSetting& setting);
/// The same, if that entry is locked.
std::optional<Design::Key> lockOf(const Design& design, const Model& model, const EffectiveSetting& setting);

/// The entries for kinds and layers that name a knob which, by `settings`, none of their layers has.
std::vector<Design::Key> idleEntries(const Design& design, const Model& model,
                                     std::span<const EffectiveSetting> settings);

/// The container of the types, with the modes of the first that has bits.
FixedType nearestSingleType(const ElementTypes& types);
/// A setting for a line of text. A long list of types is summed up: "64 types of 0-8 bits".
std::string briefText(const Setting& setting);

} // namespace lutra
