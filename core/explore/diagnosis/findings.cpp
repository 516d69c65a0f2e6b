#include "core/explore/diagnosis/findings.hpp"

#include "core/base/utility.hpp"
#include "core/explore/diagnosis/causes.hpp"
#include "core/explore/diagnosis/fixes.hpp"
#include "core/model/model.hpp"

#include <algorithm>
#include <ranges>
#include <set>

namespace lutra {
namespace {

using Kind = Finding::Kind;
using Severity = Finding::Severity;

/// The mean distance of a softmax's row sums from 1, and the share of tied outputs, that are worth a note.
constexpr double notableDeviation = 0.01;
constexpr double notableTies = 0.005;
/// From here on they are a warning.
constexpr double alarmingDeviation = 0.05;
constexpr double alarmingTies = 0.02;

bool ranksBefore(const Finding& a, const Finding& b) {
    return std::tie(a.severity, a.harm) > std::tie(b.severity, b.harm);
}

/// A symptom ranks after its likeliest cause, if one was found, and offers that cause's fix.
Finding symptom(Finding finding, const Finding* cause, const Model& model) {
    if (cause != nullptr) {
        finding.severity = std::min(finding.severity, std::max(cause->severity, Severity::Warning));
        finding.harm = cause->harm / 2;
        finding.fix = cause->fix;
        if (cause->layer != finding.layer) {
            finding.message += fmt::format(" The likely cause is in {}.", model.layers[cause->layer].name);
        }
    }
    return finding;
}

void addSoftmaxSums(const Model& model, const Trace& trace, const std::vector<Finding>& causes,
                    std::vector<Finding>& findings) {
    std::vector<const Finding*> topCauses(trace.layers.size());
    for (const Finding& cause : std::views::reverse(causes)) {
        topCauses[cause.layer] = &cause;
    }
    for (int layer = 0; layer < sizeOf(trace.layers); ++layer) {
        const RowSums& sums = trace.layers[layer].rowSums;
        if (sums.meanDeviation() < notableDeviation) {
            continue;
        }
        findings.push_back(symptom(
            {.kind = Kind::SoftmaxSum,
             .severity = sums.meanDeviation() >= alarmingDeviation ? Severity::Warning : Severity::Note,
             .layer = layer,
             .message =
                 fmt::format("The softmax's rows sum to between {:.3g} and {:.3g}, on average {:.2g} away from 1.",
                             sums.lowest, sums.highest, sums.meanDeviation())},
            topCauses[layer], model));
    }
}

void addOutputSymptoms(const Model& model, const Trace& trace, const std::vector<Finding>& causes,
                       std::vector<Finding>& findings) {
    const Finding* cause = !causes.empty() && causes.front().harm > 0 ? &causes.front() : nullptr;
    for (std::size_t i = 0; i < trace.outputs.size(); ++i) {
        const OutputTrace& output = trace.outputs[i];
        const double tied = static_cast<double>(output.ties) / static_cast<double>(trace.samples);
        Finding finding{.layer = model.outputs[i].layer};
        if (output.floatVaries && !output.fixedVaries) {
            finding.kind = Kind::ConstantOutput;
            finding.severity = Severity::Critical;
            finding.message = "The output is the same for every sample, although in float it varies.";
        } else if (tied >= notableTies) {
            finding.kind = Kind::TiedOutput;
            finding.severity = tied >= alarmingTies ? Severity::Warning : Severity::Note;
            finding.message = fmt::format("In {} of the samples several outputs tie at the top, where float has a "
                                          "clear winner.",
                                          percentText(tied));
        } else {
            continue;
        }
        findings.push_back(symptom(std::move(finding), cause, model));
    }
}

void addUnusedBits(const Model& model, const Trace& trace, std::vector<Finding>& findings) {
    std::set<TypeKey> said;
    for (const Finding& finding : findings) {
        said.insert({finding.layer, finding.knob});
    }
    for (const TypeTrace& type : trace.types) {
        const EffectiveSetting* setting = trace.plan->findSetting(type.key.layer, type.key.knob);
        if (setting == nullptr || setting->automatic || setting->origin == Origin::Trained || said.contains(type.key) ||
            trace.isLearnt(type) || knobOf(type.key.knob).holds == Knob::Holds::Table) {
            continue;
        }
        if (const auto narrower = withoutUnusedBits(type)) {
            findings.push_back(
                {.kind = Kind::UnusedBits,
                 .layer = type.key.layer,
                 .knob = type.key.knob,
                 .message = fmt::format("{}: {} integer bits of {} can go, as the values span only {:.4g} to {:.4g}.",
                                        knobLabel(type.key.knob), type.type.width - narrower->width,
                                        toShortString(type.type), type.values.low(), type.values.high()),
                 .fix = typeFix(model, type.key, *narrower)});
        }
    }
}

} // namespace

std::string_view nameOf(Kind kind) {
    constexpr std::array names{"overflow",        "saturation",   "input_range",  "coarse_type", "weights_clipped",
                               "weights_flushed", "table_coarse", "table_short",  "softmax_sum", "constant_output",
                               "tied_output",     "unused_bits",  "rounded_terms"};
    return names.at(static_cast<std::size_t>(kind));
}

std::string_view nameOf(Severity severity) {
    constexpr std::array names{"note", "warning", "critical"};
    return names.at(static_cast<std::size_t>(severity));
}

std::string percentText(double share) {
    return share >= 0.1 ? fmt::format("{:.0f}%", 100 * share) : fmt::format("{:.2g}%", 100 * share);
}

std::vector<Finding> diagnose(const Model& model, const Trace& trace) {
    std::vector<Finding> causes;
    for (int layer = 0; layer < sizeOf(trace.layers); ++layer) {
        std::ranges::move(causesIn(model, trace, layer), std::back_inserter(causes));
    }
    std::ranges::stable_sort(causes, ranksBefore);
    std::vector<Finding> findings = causes;
    addSoftmaxSums(model, trace, causes, findings);
    addOutputSymptoms(model, trace, causes, findings);
    // The ranges after a ruined layer are not the true ones.
    if (causes.empty() || causes.front().severity != Severity::Critical) {
        addUnusedBits(model, trace, findings);
    }
    std::ranges::stable_sort(findings, ranksBefore);
    return findings;
}

} // namespace lutra
