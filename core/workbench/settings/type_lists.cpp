#include "core/workbench/settings/type_lists.hpp"

#include "core/model/design/effects.hpp"

#include <algorithm>

namespace lutra {
namespace {

int lastExtentOf(const Shape& shape) {
    return shape.empty() ? 1 : shape.back();
}

} // namespace

int channelCountOf(const Plan& plan, int layer, const std::string& knob) {
    if (!followsPrecision(knobOf(knob))) {
        return 0;
    }
    const Program& program = plan.program;
    const auto typed = std::ranges::find_if(
        program.values, [&](const Value& value) { return value.layer == layer && value.knob == knob; });
    const std::vector<Port>& outputs = program.layerOutputs[layer];
    const bool typesOutput = typed == program.values.end()
                                 ? knobOf(knob).name == knobs::result
                                 : !outputs.empty() && outputs.front().value == typed - program.values.begin();
    if (!typesOutput || outputs.empty()) {
        return typed != program.values.end() ? lastExtentOf(typed->shape) : 0;
    }
    // An output that is stored transposed has its channels last in storage, unless it is flattened too.
    const Port& output = outputs.front();
    return lastExtentOf(output.order.empty() || output.shape.size() == 1 ? output.shape
                                                                         : program.shapeOf(output.value));
}

Setting listForChannels(const Setting& setting, int channels) {
    const auto* type = std::get_if<FixedType>(&setting);
    return type != nullptr && channels > 0 ? ElementTypes(std::vector(channels, *type)) : setting;
}

Setting oneTypeFor(const Setting& setting) {
    const auto* list = std::get_if<ElementTypes>(&setting);
    return list != nullptr ? nearestSingleType(*list) : setting;
}

Setting withEntries(const Setting& setting, const std::vector<int>& entries, const FixedType& type) {
    const auto* list = std::get_if<ElementTypes>(&setting);
    if (list == nullptr) {
        return setting;
    }
    std::vector<FixedType> types(list->types().begin(), list->types().end());
    for (const int entry : entries) {
        types.at(entry) = type;
    }
    return ElementTypes(list->shape(), std::move(types));
}

} // namespace lutra
