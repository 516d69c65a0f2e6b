#pragma once

#include "core/compile/program/plan.hpp"

namespace lutra {

/// The length of a list with a type for each channel of a layer's knob; 0 if the knob takes no list.
int channelCountOf(const Plan& plan, int layer, const std::string& knob);

/// A list of `channels` times a setting's one type.
Setting listForChannels(const Setting& setting, int channels);
/// The nearestSingleType of a list.
Setting oneTypeFor(const Setting& setting);
/// A list with some entries replaced. Throws an Error if no type could then hold them all.
Setting withEntries(const Setting& setting, const std::vector<int>& entries, const FixedType& type);

} // namespace lutra
