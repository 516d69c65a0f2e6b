#include "core/explore/compress/remains.hpp"

#include "core/base/utility.hpp"
#include "core/compile/program/element_bounds.hpp"

#include <algorithm>

namespace lutra {

std::map<int, LayerRemains> remainsOf(const Plan& plan) {
    const Program& program = plan.program;
    std::map<int, LayerRemains> layers;
    for (ValueId id = 0; id < sizeOf(program.values); ++id) {
        const Value& value = program.values[id];
        if (program.isConstant(id) && value.knob.ends_with(knobs::weight)) {
            const std::vector<Wide>& codes = plan.codesOf(id);
            layers[value.layer].weights += sizeOf(codes);
            layers[value.layer].weightsLeft += sizeOf(codes) - static_cast<int>(std::ranges::count(codes, 0));
        }
    }
    const ElementBounds bounds(plan);
    for (auto& [layer, remains] : layers) {
        if (const std::vector<Port>& outputs = program.layerOutputs[layer]; !outputs.empty()) {
            const std::vector<ElementBound> channels = bounds.channelsOf(outputs.front().value);
            remains.channels = sizeOf(channels);
            remains.channelsLeft = static_cast<int>(std::ranges::count_if(channels, &ElementBound::isLive));
        }
    }
    return layers;
}

} // namespace lutra
