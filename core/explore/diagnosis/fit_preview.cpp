#include "core/explore/diagnosis/fit_preview.hpp"

#include "core/compile/lower/lower.hpp"
#include "core/explore/diagnosis/findings.hpp"
#include "core/explore/diagnosis/trace.hpp"

#include <algorithm>

namespace lutra {
namespace {

constexpr std::size_t previewSamples = 1024;

std::optional<Setting> valueIn(const Plan& plan, const EffectiveSetting& setting) {
    const EffectiveSetting* found = plan.findSetting(setting.layer, setting.knob);
    return found != nullptr && !found->dormant ? std::optional(found->value) : std::nullopt;
}

/// `declined` are listed among them, each in the place of its knob.
std::vector<Change> changesBetween(const Plan& old, const Plan& fresh, const std::map<TypeKey, Change>& declined = {}) {
    std::vector<Change> changes;
    for (const EffectiveSetting& setting : fresh.settings) {
        if (const auto kept = declined.find({setting.layer, setting.knob}); kept != declined.end()) {
            changes.push_back(kept->second);
        } else if (const auto previous = valueIn(old, setting); !setting.dormant && previous != setting.value) {
            changes.push_back({setting.layer, setting.knob, previous, setting.value, setting.automatic});
        }
    }
    for (const EffectiveSetting& setting : old.settings) {
        if (!setting.dormant && !valueIn(fresh, setting)) {
            changes.push_back({setting.layer, setting.knob, setting.value, std::nullopt, setting.automatic});
        }
    }
    std::ranges::stable_sort(changes, {}, &Change::layer);
    return changes;
}

/// Takes the chosen changes back out of `fitted`, and returns them.
std::map<TypeKey, Change> decline(const Model& model, const Plan& old, Design& fitted, const std::set<TypeKey>& keys) {
    std::map<TypeKey, Change> declined;
    for (Change& change : keys.empty() ? std::vector<Change>() : changesBetween(old, compile(model, fitted))) {
        if (const TypeKey key{change.layer, change.knob}; change.canBeDeclined() && keys.contains(key)) {
            fitted.set(Scope::layer(model.layers[key.layer].name), key.knob, *change.before);
            change.declined = true;
            declined.emplace(key, std::move(change));
        }
    }
    return declined;
}

} // namespace

FitPreview previewFit(const Model& model, const Design& before, Design fitted, std::vector<Array> inputs,
                      const Job& job, const std::set<TypeKey>& declined) {
    for (Array& input : inputs) {
        input = input.slice(0, std::min(input.samples(), previewSamples));
    }
    const auto trace = [&](const Design& design, const Job& part) {
        return traceModel(model, std::make_shared<const Plan>(compile(model, design)), inputs, {}, part);
    };
    const Trace old = trace(before, job.part(0, 0.5));
    const std::map<TypeKey, Change> kept = decline(model, *old.plan, fitted, declined);
    const Trace fresh = trace(fitted, job.part(0.5, 1));
    FitPreview preview{std::move(fitted), changesBetween(*old.plan, *fresh.plan, kept), old.outputError(),
                       fresh.outputError()};
    if (const auto findings = diagnose(model, fresh); !findings.empty() && findings.front().harm >= warningHarm) {
        preview.warning = fmt::format("Layer '{}' loses most. {}", model.layers[findings.front().layer].name,
                                      findings.front().message);
    }
    return preview;
}

} // namespace lutra
