#include "core/compile/program/plan.hpp"

#include <algorithm>

namespace lutra {

const EffectiveSetting* Plan::findSetting(int layer, std::string_view knob) const {
    auto setting = std::partition_point(settings.begin(), settings.end(),
                                        [&](const EffectiveSetting& other) { return other.layer < layer; });
    for (; setting != settings.end() && setting->layer == layer; ++setting) {
        if (setting->knob == knob) {
            return &*setting;
        }
    }
    return nullptr;
}

const EffectiveSetting* Plan::settingOf(ValueId value) const {
    return findSetting(program.values[value].layer, program.values[value].knob);
}

} // namespace lutra
