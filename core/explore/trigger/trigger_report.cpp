#include "core/explore/trigger/trigger_report.hpp"

#include "core/model/ancestry.hpp"
#include "core/run/metrics/shares.hpp"

#include <algorithm>
#include <cmath>

namespace lutra {
namespace {

using CutKind = TriggerCut::Kind;

const Metric& efficiencyOf(const DataSet& data) {
    const std::vector<const Metric*> metrics = metricsFor(data);
    const auto found = std::ranges::find_if(metrics, [](const Metric* metric) { return isEfficiency(*metric); });
    if (found == metrics.end()) {
        fail("the working point is a share of the background, so the data needs labels of classes, or of a "
             "background and signals");
    }
    return **found;
}

/// The highest value of the type that is not above the threshold passes the same samples.
TriggerCut onGridOf(const std::optional<FixedType>& type, CutKind kind, ScoreCut cut) {
    if (!type) {
        return {kind, cut};
    }
    if (cut.threshold < type->lowest()) {
        cut.threshold = -HUGE_VAL;
        return {kind, cut};
    }
    const double code = std::floor(std::ldexp(std::min(cut.threshold, type->highest()), type->fraction()));
    cut.threshold = std::ldexp(code, -type->fraction());
    return {kind, cut, std::min(static_cast<Wide>(code), type->maxCode())};
}

/// Counted on the design's own decisions.
ScoreCut builtInCut(const DataSet& data, const std::vector<double>& decisions, double threshold, int signal) {
    ShareTally background;
    ShareTally passing;
    const std::span<const std::int32_t> labels = data.labels->indices();
    for (std::size_t row = 0; row < labels.size(); ++row) {
        if (labels[row] == signal || labels[row] == 0) {
            (labels[row] == signal ? passing : background).add(weightOf(data.weights(), row), decisions[row] != 0);
        }
    }
    return {threshold, background.share(), passing.share()};
}

std::vector<RocCurve::Point> pointsOf(const std::vector<RocCurve>& curves, int signal) {
    const auto found = std::ranges::find_if(
        curves, [&](const RocCurve& curve) { return curve.signal == signal && curve.isOfTrigger; });
    return found == curves.end() ? std::vector<RocCurve::Point>() : found->points;
}

/// About so many equal events would give the interval.
double eventsBehind(const MeasuredShare& share) {
    return std::pow(2 * normalQuantile * share.value / (share.high - share.low), 2);
}

Notices doubtsAbout(const TriggerReport& report) {
    constexpr double enoughEvents = 10;
    const auto restsOnFew = [](const SignalReport& each) {
        return eventsBehind(each.cuts[0].passing.background) < enoughEvents;
    };
    const auto wastesRate = [](const SignalReport& each) {
        return each.cuts[1].passing.background.value < each.cuts[0].passing.background.value / 2;
    };
    Notices notices;
    if (std::ranges::any_of(report.signalReports, restsOnFew)) {
        notices.push_back(fmt::format("fewer than about {:g} background events pass at {}, so the thresholds are "
                                      "uncertain; give more background",
                                      enoughEvents, toString(report.workingPoint)));
    }
    if (std::ranges::any_of(report.signalReports, wastesRate)) {
        notices.emplace_back("the design uses less than half of float's rate, because many of its scores tie at the "
                             "threshold; give the output more bits or more range");
    }
    return notices;
}

/// Then the design's values of that output are on another scale than float's.
bool replacesSoftmax(const Model& model, const Plan& plan, int output) {
    const std::vector<bool> feeds = layersFeeding(model, {&model.outputs[output], 1});
    return std::ranges::any_of(plan.settings, [&](const EffectiveSetting& setting) {
        return setting.knob.ends_with(knobs::softmaxForm) && feeds[setting.layer] &&
               (setting.value == Setting("skip") || setting.value == Setting("argmax"));
    });
}

} // namespace

std::optional<std::string> excessOfCut(const TriggerReport& report) {
    const std::vector<TriggerCut>& cuts = report.signalReports.front().cuts;
    const WorkingPoint& point = report.workingPoint;
    const double passing = cuts.back().passing.background.value;
    if (cuts.back().kind != CutKind::BuiltIn || passing <= std::max(point.share, cuts[1].passing.background.value)) {
        return std::nullopt;
    }
    return fmt::format(
        "the design's cut passes {} of the background, but the working point is {}; a cut of {} keeps to it",
        point.rateText(passing), point.rateText(point.share), cuts[1].passing.threshold);
}

std::string_view labelOf(CutKind kind) {
    constexpr std::array labels{"float", "design", "design at float's threshold", "design at its built-in cut"};
    return labels.at(static_cast<std::size_t>(kind));
}

std::string_view keyOf(CutKind kind) {
    constexpr std::array keys{"float", "fixed", "fixed_at_float_threshold", "built_in_cut"};
    return keys.at(static_cast<std::size_t>(kind));
}

TriggerReport reportTrigger(const Evaluator& evaluator, const Design& design, const Job& job) {
    const DataSet& data = evaluator.data().value();
    const std::string& id = efficiencyOf(data).id;
    const Evaluation scored = evaluator.scoreOnly(design, job.part(0, 0.5), {.metrics = {id}, .intervals = true});
    const std::vector<Array> outputs = evaluator.fixedOutputsToScore(design, job.quiet());
    const auto floatCurves = rocCurves(data, evaluator.floatOutputsToScore(job.quiet()), job.part(0.5, 0.75));
    const auto fixedCurves = rocCurves(asReceivedBy(*scored.plan, data), outputs, job.part(0.75, 1));
    const std::optional<AddedScore>& added = evaluator.model().score;
    const std::vector<double> decisions =
        added && added->cut && data.output == 0 ? outputs[1].held(job.quiet()).toVector() : std::vector<double>();

    TriggerReport report{.workingPoint = data.workingPoint, .samples = data.samples()};
    if (data.labels->kind != Labels::Kind::Anomalies || !data.targets) {
        report.scoreType = scored.plan->typeOf(scored.plan->program.outputs[data.output].value);
    }
    const bool isOnFloatScale = !replacesSoftmax(evaluator.model(), *scored.plan, data.output);
    const std::vector<SignalCuts>& ofFloat = scored.floatScores.at(id).cuts;
    for (const SignalCuts& cuts : scored.fixedScores.at(id).cuts) {
        const auto exact = std::ranges::find(ofFloat, cuts.signal, &SignalCuts::signal);
        if (exact == ofFloat.end()) {
            continue;
        }
        SignalReport each{cuts.signal,
                          data.labels->names[cuts.signal],
                          {{CutKind::Float, exact->own}, onGridOf(report.scoreType, CutKind::Design, cuts.own)},
                          pointsOf(floatCurves, cuts.signal),
                          pointsOf(fixedCurves, cuts.signal)};
        if (isOnFloatScale) {
            each.cuts.push_back(onGridOf(report.scoreType, CutKind::AtFloatThreshold, cuts.atFloatThreshold));
        }
        if (!decisions.empty()) {
            each.cuts.push_back(
                onGridOf(report.scoreType, CutKind::BuiltIn, builtInCut(data, decisions, *added->cut, cuts.signal)));
        }
        report.signalReports.push_back(std::move(each));
    }
    if (report.signalReports.empty()) {
        fail("no signal can be told from a background: the labels must hold both, with weights that sum to more than "
             "zero, and the float outputs must be finite");
    }
    report.notices = doubtsAbout(report);
    if (!isOnFloatScale) {
        report.notices.emplace_back("the design has no true softmax, so float's thresholds do not apply to its scores");
    }
    if (const std::optional<std::string> excess = excessOfCut(report)) {
        report.notices.push_back(*excess);
    }
    return report;
}

} // namespace lutra
