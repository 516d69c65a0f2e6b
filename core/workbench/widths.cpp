#include "core/workbench/widths.hpp"

#include "core/base/utility.hpp"
#include "core/explore/diagnosis/findings.hpp"
#include "core/model/layer_facts.hpp"

#include <algorithm>
#include <numeric>

namespace lutra {
namespace {

int bitsOfWeight(const ElementBound& weight) {
    const Wide code = weight.significantRange().low;
    return bitLength(code < 0 ? -code : code);
}

std::string bitCountText(int bits) {
    return bits == 1 ? "1 bit" : fmt::format("{} bits", bits);
}

std::string indexText(const Shape& shape, int element) {
    Shape index;
    for (const int stride : stridesOf(shape)) {
        index.push_back(element / stride);
        element %= stride;
    }
    return index.size() == 1 ? std::to_string(index.front()) : toString(index);
}

} // namespace

std::string WidthMap::summary() const {
    if (mostBits == 0) {
        return "none has any bits";
    }
    return fmt::format("up to {}, {:.1f} on average; {} have none", bitCountText(mostBits), meanBits,
                       percentText(zeroShare));
}

std::optional<double> zeroShareOfWeights(const std::vector<WidthMap>& maps) {
    double weights = 0;
    double zeros = 0;
    for (const WidthMap& map : maps) {
        weights += map.holdsWeights ? sizeOf(map.bits) : 0;
        zeros += map.holdsWeights ? map.zeroShare * sizeOf(map.bits) : 0;
    }
    return weights > 0 ? std::optional(zeros / weights) : std::nullopt;
}

std::string describeParameters(const Layer& layer, const std::vector<WidthMap>& maps) {
    const std::int64_t count = parameterCount(layer);
    if (count == 0) {
        return {};
    }
    const std::optional<double> built = zeroShareOfWeights(maps);
    return fmt::format("{} parameter{}; {} are zero in the model{}", count, count == 1 ? "" : "s",
                       percentText(static_cast<double>(zeroParameterCount(layer)) / static_cast<double>(count)),
                       built ? fmt::format(", {} in this design", percentText(*built)) : "");
}

PlanWidths::PlanWidths(std::shared_ptr<const Plan> plan) : plan_(std::move(plan)), bounds_(*plan_) {}

std::vector<WidthMap> PlanWidths::mapsOf(int layer) const {
    const Program& program = plan_->program;
    const std::vector<Port>& outputs = program.layerOutputs[layer];
    std::vector<WidthMap> maps;
    for (ValueId id = 0; id < sizeOf(program.values); ++id) {
        const Value& value = program.values[id];
        if (value.layer != layer || value.knob.empty() || std::ranges::count(outputs, id, &Port::value) > 0) {
            continue;
        }
        if (value.constant ? knobOf(value.knob).holds == Knob::Holds::Weights
                           : plan_->values[id].elementRanges != nullptr) {
            maps.push_back(mapOf(knobLabel(value.knob), {id, value.shape}));
        }
    }
    if (!outputs.empty()) {
        maps.push_back(mapOf("Output", outputs.front()));
    }
    return maps;
}

WidthMap PlanWidths::mapOf(std::string label, const Port& port) const {
    WidthMap map{std::move(label), port, std::vector<std::uint8_t>(elementCount(port.shape))};
    map.holdsWeights = plan_->program.isConstant(port.value);
    for (int element = 0; element < sizeOf(map.bits); ++element) {
        const ElementBound bound = bounds_.at(port.value, port.positionOf(element));
        map.bits[element] = static_cast<std::uint8_t>(map.holdsWeights ? bitsOfWeight(bound) : bound.bits());
    }
    map.mostBits = std::ranges::max(map.bits);
    map.meanBits = std::accumulate(map.bits.begin(), map.bits.end(), 0.0) / sizeOf(map.bits);
    map.zeroShare = static_cast<double>(std::ranges::count(map.bits, 0)) / sizeOf(map.bits);
    return map;
}

std::string PlanWidths::describe(const WidthMap& map, int element) const {
    const ElementBound bound = bounds_.at(map.port.value, map.port.positionOf(element));
    const int fraction = plan_->typeOf(map.port.value).fraction();
    const double low = toReal(bound.range.low, fraction);
    std::string facts = "no bits, as nothing needs it";
    if (plan_->program.isConstant(map.port.value)) {
        facts = low == 0 ? "zero" : fmt::format("{}, the value {:.6g}", bitCountText(map.bits[element]), low);
    } else if (bound.isConstant()) {
        facts = fmt::format("no bits, as it is always {:.6g}", low);
    } else if (bound.isNeeded) {
        facts = fmt::format("{}, {:.6g} to {:.6g} in steps of {:.6g}", bitCountText(bound.bits()), low,
                            toReal(bound.range.high, fraction), toReal(1, fraction - bound.zeroBits));
    }
    return fmt::format("{}: {}", indexText(map.port.shape, element), facts);
}

} // namespace lutra
