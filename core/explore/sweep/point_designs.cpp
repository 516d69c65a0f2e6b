#include "core/explore/sweep/point_designs.hpp"

#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/explore/results/outcome.hpp"
#include "core/project/config/hls4ml_differences.hpp"

#include <algorithm>

namespace lutra {
namespace {

/// `bits`, `weight_bits` or `value_bits` of the whole model, which mean a fit of the whole model.
bool isWholeFit(const SweepAxis& axis, const AxisKnob& knob) {
    return axis.scopes.empty() && knob.facet == Facet::Bits && knob.knob.empty();
}

/// Whether setting `knob` should displace a setting of `other`, as Design::setEverywhere has it.
bool displaces(std::string_view knob, std::string_view other) {
    return other == knob || knobOf(other).name == knob || (knob == knobs::precision && AxisKnob().covers(other));
}

template <typename Modes>
auto modeNamed(const Modes& modes, std::string_view name) {
    return *std::find_if(modes.begin(), modes.end(), [&](auto mode) { return nameOf(mode) == name; });
}

int numberOf(const std::string& value) {
    return static_cast<int>(*parseInteger(value));
}

FixedType withFacet(FixedType type, Facet facet, const std::string& value) {
    switch (facet) {
    case Facet::Bits:
        type.width = numberOf(value);
        break;
    case Facet::IntegerBits:
        type.integer = numberOf(value);
        break;
    case Facet::Rounding:
        type.rounding = modeNamed(allRoundings, value);
        break;
    case Facet::Overflow:
        type.overflow = modeNamed(allOverflows, value);
        break;
    }
    return type;
}

} // namespace

PointDesigns::PointDesigns(const Evaluator& evaluator, const SweepSpec& spec)
    : evaluator_(evaluator), spec_(spec), base_(spec.base) {
    for (const Design::Key& key : locksGivingWay(spec)) {
        base_.unlock(key.scope, key.knob);
    }
    for (int axis = 0; axis < sizeOf(spec.axes); ++axis) {
        steps_.push_back({axis, parseAxisKnob(spec.axes[axis].knob)});
    }
    const auto rank = [&](const Step& step) {
        const SweepAxis& axis = spec.axes[step.axis];
        const bool adjusts = step.knob.facet && step.knob.facet != Facet::Bits;
        const int narrowness = step.knob.knob.empty() ? static_cast<int>(step.knob.only.has_value())
                                                      : (step.knob.knob == knobs::precision ? 0 : 2);
        return std::tuple(adjusts, axis.scopes.empty() ? Scope::Level::Model : axis.scopes.front().level, narrowness);
    };
    std::stable_sort(steps_.begin(), steps_.end(), [&](const Step& a, const Step& b) { return rank(a) < rank(b); });
}

Design PointDesigns::designAt(const SweepPoints::Choice& choice, const Job& job) const {
    const auto valueOf = [&](const Step& step) { return spec_.axes[step.axis].values[choice[step.axis]]; };
    Design design = base_;
    std::optional<FitOptions> fit;
    for (const Step& step : steps_) {
        if (isWholeFit(spec_.axes[step.axis], step.knob)) {
            fit = fit.value_or(FitOptions());
            fit->weightBits = step.knob.covers(knobs::weight) ? numberOf(valueOf(step)) : fit->weightBits;
            fit->valueBits = step.knob.covers(knobs::result) ? numberOf(valueOf(step)) : fit->valueBits;
        } else if (!step.knob.facet) {
            // Some knobs, such as folding, decide which types there are to fit.
            applyKnob(design, spec_.axes[step.axis], valueOf(step));
        }
    }
    if (fit) {
        design = fitDesign(evaluator_.model(), design, rangesOf(design, job), *fit);
    }
    for (const Step& step : steps_) {
        if (!step.knob.facet) {
            applyKnob(design, spec_.axes[step.axis], valueOf(step));
        } else if (!isWholeFit(spec_.axes[step.axis], step.knob)) {
            applyFacet(design, step, valueOf(step), job);
        }
    }
    if (isHeldToHls4ml(design)) {
        requireMatch(evaluator_.model(), design, *evaluator_.plan(design));
    }
    return withoutIdleDefaults(design, evaluator_.model());
}

Notices PointDesigns::idleAxes() const {
    Evaluation base;
    try {
        base = evaluator_.outlined(spec_.base);
    } catch (const Error&) {
        // The points may mend what is wrong with the base, and if not they will tell.
        return {};
    }
    std::vector<EffectiveSetting> settings = base.plan->settings;
    settings.insert(settings.end(), base.schedule->settings.begin(), base.schedule->settings.end());
    Notices notices;
    for (const Step& step : steps_) {
        const bool modelWide = !step.knob.facet && knobOf(step.knob.knob).modelWide;
        if (!modelWide && std::none_of(settings.begin(), settings.end(),
                                       [&](const EffectiveSetting& setting) { return reaches(step, setting); })) {
            notices.push_back(fmt::format(
                "varying {} changes nothing, for the layers that it applies to lack that setting or have it locked",
                spec_.axes[step.axis].name()));
        }
    }
    return notices;
}

const Ranges& PointDesigns::rangesOf(const Design& design, const Job& job) const {
    const Design lowering = withoutPrecision(design);
    const Hash key = lowering.numericHash();
    const std::lock_guard lock(mutex_);
    if (!ranges_.contains(key)) {
        ranges_[key] = measureRanges(evaluator_.model(), lowering, evaluator_.data()->inputs, job);
    }
    return ranges_[key];
}

void PointDesigns::applyKnob(Design& design, const SweepAxis& axis, const std::string& value) const {
    const Setting setting = parseSetting(axis.knob, value);
    if (axis.scopes.empty()) {
        design.setEverywhere(axis.knob, setting);
    }
    const Model& model = evaluator_.model();
    for (const Scope& scope : axis.scopes) {
        for (const auto& [key, old] : std::map(design.entries())) {
            const LayerId layer = key.scope.level == Scope::Level::Layer ? model.find(key.scope.name) : noLayer;
            const bool within = key.scope == scope || (layer != noLayer && scope.contains(model.layers[layer]));
            if (within && displaces(axis.knob, key.knob)) {
                design.erase(key.scope, key.knob);
            }
        }
        design.set(scope, axis.knob, setting);
    }
    for (const Design::Key& key : base_.locks()) {
        design.set(key.scope, key.knob, *base_.find(key.scope, key.knob));
        design.lock(key.scope, key.knob);
    }
}

void PointDesigns::applyFacet(Design& design, const Step& step, const std::string& value, const Job& job) const {
    const Model& model = evaluator_.model();
    const auto set = [&](int layer, const std::string& knob, const FixedType& type) {
        design.set(Scope::layer(model.layers[layer].name), knob, type);
    };
    const bool named = !step.knob.knob.empty();
    if (step.knob.facet == Facet::Bits && (!named || AxisKnob().covers(step.knob.knob))) {
        for (const auto& [type, demand] : rangesOf(design, job).demands) {
            if (reaches(step, {.layer = type.layer, .knob = type.knob})) {
                set(type.layer, type.knob, fittedType(demand, numberOf(value)));
            }
        }
        return;
    }
    const std::shared_ptr<const Plan> plan = evaluator_.plan(design);
    for (const EffectiveSetting& setting : plan->settings) {
        if (reaches(step, setting) && !setting.dormant && std::holds_alternative<FixedType>(setting.value)) {
            set(setting.layer, setting.knob, withFacet(std::get<FixedType>(setting.value), *step.knob.facet, value));
        }
    }
}

/// A lock holds against an axis that is no narrower. The model's precision only says what the axes start from.
bool PointDesigns::isHeld(const Step& step, int layer, const std::string& knob) const {
    const std::vector<Scope>& scopes = spec_.axes[step.axis].scopes;
    const std::optional<Design::Key> source = base_.sourceOf(evaluator_.model().layers[layer], knob);
    return source && base_.locks().contains(*source) && isLockable(*source) &&
           source->scope.level >= (scopes.empty() ? Scope::Level::Model : scopes.front().level);
}

bool PointDesigns::reaches(const Step& step, const EffectiveSetting& setting) const {
    const Layer& layer = evaluator_.model().layers[setting.layer];
    const std::vector<Scope>& scopes = spec_.axes[step.axis].scopes;
    const bool applies = step.knob.facet ? step.knob.covers(setting.knob) && setting.origin != Origin::Trained
                                         : displaces(step.knob.knob, setting.knob);
    return applies && !isHeld(step, setting.layer, setting.knob) &&
           (scopes.empty() ||
            std::any_of(scopes.begin(), scopes.end(), [&](const Scope& scope) { return scope.contains(layer); }));
}

} // namespace lutra
