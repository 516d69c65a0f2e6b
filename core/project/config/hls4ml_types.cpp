#include "core/project/config/hls4ml_types.hpp"

#include "core/base/utility.hpp"
#include "core/compile/program/node_queries.hpp"

namespace lutra {

std::optional<FixedType> hls4mlGapType(const Plan& plan, int layer, const std::string& prefix) {
    const EffectiveSetting* form = plan.findSetting(layer, prefix + knobs::softmaxForm);
    if (form == nullptr || form->value != Setting("stable")) {
        return std::nullopt;
    }
    for (ValueId value = 0; value < sizeOf(plan.values); ++value) {
        if (plan.program.values[value].layer == layer && plan.program.values[value].role == "gap") {
            // Given this type, hls4ml may index its table by as many bits as the scores have, which is one more.
            FixedType type = plan.typeOf(value);
            ++type.width;
            return type;
        }
    }
    return std::nullopt;
}

bool sumMaySaturate(const Plan& plan, const Node& node) {
    const ValueId sum = accumulatorOf(node);
    return sum != noValue && plan.values[sum].mayOverflow && plan.typeOf(sum).overflow != Overflow::Wrap;
}

std::optional<FixedType> hls4mlAccumulatorType(const Plan& plan, const Node& node) {
    if (!sumMaySaturate(plan, node) || !factorsOf(plan.program, node)) {
        return std::nullopt;
    }
    const BoundValue& sum = plan.values[accumulatorOf(node)];
    const FixedType& result = plan.typeOf(node.output);
    const auto clamps = [](const FixedType& type) {
        return type.overflow == Overflow::Sat || type.overflow == Overflow::SatSym;
    };
    if (!clamps(sum.type) || !clamps(result) || sum.type.lowest() > result.lowest() ||
        sum.type.highest() < result.highest()) {
        return std::nullopt;
    }
    FixedType roomy = narrowestType(sum.exactRange, sum.exactFraction);
    roomy.rounding = sum.type.rounding;
    return roomy;
}

} // namespace lutra
