#include "core/workbench/types.hpp"

#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/explore/diagnosis/element_traces.hpp"
#include "core/model/design/effects.hpp"

#include <algorithm>
#include <cmath>

namespace lutra {
namespace {

std::string typeNameIn(const Model& model, const EffectiveSetting& setting) {
    const auto* type = std::get_if<FixedType>(&setting.value);
    return fmt::format("{}:{} {}", model.layers[setting.layer].name, setting.knob,
                       type != nullptr ? toShortString(*type) : briefText(setting.value));
}

Notices settledLine(const Workbench& bench) {
    constexpr std::size_t mostNamed = 4;
    std::vector<std::string> moved;
    const std::shared_ptr<const Plan> plan = bench.evaluator()->plan(bench.design());
    for (const EffectiveSetting& setting : plan->settings) {
        if (setting.settled) {
            moved.push_back(typeNameIn(bench.model(), setting));
        }
    }
    if (moved.empty()) {
        return {};
    }
    return {fmt::format("the default types do not serve this data, so they were settled on its {} rows: {}",
                        bench.requireData().samples(), firstFewOf(std::move(moved), mostNamed))};
}

/// Rounding, by way of decimal text too, moves a weight by less than two steps.
bool weightsOverflow(const Plan& plan, ValueId id) {
    if (const ElementTraces listed = traceListedConstant(plan, id); !listed.elements.empty()) {
        return std::ranges::any_of(listed.elements, &ElementTrace::overflowed);
    }
    const Tensor& wanted = plan.program.values[id].constant.value();
    const double step = plan.typeOf(id).step();
    for (int i = 0; i < wanted.size(); ++i) {
        if (std::abs(static_cast<double>(plan.codesOf(id)[i]) * step - wanted[i]) > 2 * step) {
            return true;
        }
    }
    return false;
}

/// Whether a value's type wraps, or else any of its elements' types.
bool wrapsAnywhere(const Plan& plan, ValueId id) {
    const auto wraps = [](const FixedType& type) { return type != noBits && type.overflow == Overflow::Wrap; };
    const auto* list = std::get_if<ElementTypes>(&plan.settingOf(id)->value);
    return list != nullptr ? std::ranges::any_of(list->types(), wraps) : wraps(plan.typeOf(id));
}

/// The values whose overflow is no one's wish: it wraps, or nobody chose the type.
std::vector<ValueId> valuesAtRisk(const Plan& plan) {
    std::vector<bool> isInput(plan.values.size());
    for (const Port& port : plan.program.inputs) {
        isInput[port.value] = true;
    }
    std::vector<ValueId> values;
    for (ValueId id = 0; id < sizeOf(plan.values); ++id) {
        const EffectiveSetting* setting = plan.settingOf(id);
        if (setting == nullptr || setting->origin == Origin::Trained) {
            continue;
        }
        const bool isWeight = plan.program.isConstant(id) && knobOf(setting->knob).holds == Knob::Holds::Weights;
        if ((isWeight || isInput[id] || plan.values[id].mayOverflow) && (setting->open || wrapsAnywhere(plan, id))) {
            values.push_back(id);
        }
    }
    return values;
}

} // namespace

Notices settleTypes(Workbench& bench, const Job& job) {
    if (!bench.data() || bench.design().isSettled()) {
        return {};
    }
    const std::shared_ptr<const Plan> plan = bench.evaluator()->plan(bench.design());
    if (std::ranges::none_of(plan->settings, &EffectiveSetting::open)) {
        return {};
    }
    Design design = bench.design();
    design.settleLike(bench.evaluator()->movedDefaults(job));
    if (const std::optional<DataSource>& source = bench.state().data; !source || !source->inputs.empty()) {
        design.settle(Scope::model(), knobs::result, knobOf(knobs::result).fallback);
    }
    const bool moves = design.settled() != bench.design().settled();
    bench.setDesign(std::move(design));
    return moves ? settledLine(bench) : Notices();
}

Notices settleTypesAgain(Workbench& bench, const Job& job) {
    const std::size_t rows = bench.requireData().samples();
    Design design = bench.design();
    design.unsettle();
    Workbench fresh = bench;
    fresh.setDesign(std::move(design));
    const Notices line = settleTypes(fresh, job);
    bench = std::move(fresh);
    return line.empty() ? Notices{fmt::format("no default type had to move for these {} rows", rows)} : line;
}

Notices wrapNotices(const Workbench& bench, const Job& job) {
    constexpr std::size_t mostNamed = 12;
    const std::shared_ptr<const Plan> plan = bench.evaluator()->plan(bench.design());
    const std::vector<ValueId> atRisk = bench.data() ? valuesAtRisk(*plan) : std::vector<ValueId>();
    if (atRisk.empty()) {
        return {};
    }
    const std::vector<std::uint64_t> overflows = bench.evaluator()->countedRun(bench.design(), job).overflows;
    std::vector<std::string> wrapping;
    std::vector<std::string> saturating;
    std::set<const EffectiveSetting*> named;
    bool outgrown = false;
    for (const ValueId id : atRisk) {
        const EffectiveSetting* setting = plan->settingOf(id);
        if ((plan->program.isConstant(id) ? weightsOverflow(*plan, id) : overflows[id] > 0) &&
            named.insert(setting).second) {
            const bool wraps = wrapsAnywhere(*plan, id);
            (wraps ? wrapping : saturating).push_back(typeNameIn(bench.model(), *setting));
            outgrown = outgrown || (wraps && setting->open);
        }
    }
    constexpr const char* settleAgain = "settle the default types again (--settle, or Design > Settle Types)";
    Notices notices;
    if (!wrapping.empty()) {
        notices.push_back(fmt::format("on this data, values overflow and wrap in {}; {}",
                                      firstFewOf(std::move(wrapping), mostNamed),
                                      outgrown ? settleAgain : "give those types more integer bits, or fit them"));
    }
    if (!saturating.empty()) {
        notices.push_back(fmt::format("on this data, values overflow and saturate in {}; set wider types, or {}",
                                      firstFewOf(std::move(saturating), mostNamed), settleAgain));
    }
    return notices;
}

} // namespace lutra
