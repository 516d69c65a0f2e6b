#include "app/cli/data_options.hpp"
#include "core/run/metrics/own_metric.hpp"
#include "core/workbench/types.hpp"

#include <nlohmann/json.hpp>

#include <cmath>

namespace lutra::cli {
namespace {

using Json = nlohmann::ordered_json;
using Metrics = std::vector<const Metric*>;
using Row = std::vector<std::string>;

/// Those that were computed, in the order of their declaration.
Metrics metricsIn(const Scores& scores) {
    Metrics metrics;
    for (const Metric& metric : allMetrics()) {
        if (scores.contains(metric.id)) {
            metrics.push_back(&metric);
        }
    }
    for (const auto& [id, score] : scores) {
        if (isOwnMetric(id)) {
            metrics.push_back(&metricOf(id));
        }
    }
    return metrics;
}

/// A worst case repeats the classes of its average, so these are listed only if that is missing.
bool listsClasses(const Metric& metric, const Scores& scores) {
    constexpr std::string_view worst = "worst_";
    return !scores.at(metric.id).perClass.empty() &&
           !(metric.id.starts_with(worst) && scores.contains(metric.id.substr(worst.size())));
}

Json toJson(const Scores& scores) {
    Json result = Json::object();
    for (const Metric* metric : metricsIn(scores)) {
        result[metric->id] = scores.at(metric->id).value;
        if (listsClasses(*metric, scores)) {
            result[metric->id + "_per_class"] = scores.at(metric->id).perClass;
        }
    }
    return result;
}

Json toJson(const Evaluation& evaluation, const DataSet& data) {
    Json result{{"samples", data.samples()},
                {"classes", data.labels ? data.labels->names : std::vector<std::string>()},
                {"background_rate", data.workingPoint.share},
                {"retrained", evaluation.design.isRetrained()},
                {"float", toJson(evaluation.floatScores)},
                {"fixed", toJson(evaluation.fixedScores)}};
    for (const Metric* metric : metricsIn(evaluation.fixedScores)) {
        const Loss& loss = evaluation.losses.at(metric->id);
        Json& entry = result["loss"][metric->id] = {{"value", loss.value}};
        if (loss.margin) {
            entry["low"] = loss.value - *loss.margin;
            entry["high"] = loss.value + *loss.margin;
            entry["significant"] = loss.isSignificant();
        }
    }
    return result;
}

std::string toText(double value) {
    if (std::isnan(value)) {
        return "-";
    }
    const bool readsWell = value == 0 || (std::abs(value) >= 1e-3 && std::abs(value) < 1e6);
    return readsWell ? fmt::format("{:.4f}", value) : fmt::format("{:.1e}", value);
}

void printText(const Evaluation& evaluation, const DataSet& data, Console& console) {
    std::vector<Row> rows{{"metric", "float", "fixed", "loss", "95% interval"}};
    bool hasEfficiency = false;
    for (const Metric* metric : metricsIn(evaluation.fixedScores)) {
        const Score& exact = evaluation.floatScores.at(metric->id);
        const Score& fixed = evaluation.fixedScores.at(metric->id);
        const Loss& loss = evaluation.losses.at(metric->id);
        rows.push_back({metric->id, toText(exact.value), toText(fixed.value), toText(loss.value)});
        if (loss.margin) {
            rows.back().push_back(toText(loss.value - *loss.margin) + " to " + toText(loss.value + *loss.margin));
            // Any difference from float is beyond noise, so saying so of those metrics would only alarm.
            const bool usesTruth =
                metric->needs != Metric::Needs::Nothing && metric->needs != Metric::Needs::ClassScores;
            rows.back().emplace_back(usesTruth && loss.isSignificant() ? "beyond noise" : "");
        }
        // The background of anomalies has no score of its own.
        const bool ofSignals = metric->needs == Metric::Needs::AnomalyLabels;
        for (std::size_t i = ofSignals ? 1 : 0;
             listsClasses(*metric, evaluation.fixedScores) && i < fixed.perClass.size(); ++i) {
            const Loss classLoss = lossOf(*metric, {exact.perClass[i]}, {fixed.perClass[i]});
            rows.push_back({(ofSignals ? "  signal " : "  class ") + data.labels->names[i], toText(exact.perClass[i]),
                            toText(fixed.perClass[i]), toText(classLoss.value)});
        }
        hasEfficiency = hasEfficiency || metric->id.ends_with("efficiency");
    }
    console.print("{} samples; fixed point is emulated{}", data.samples(),
                  hasEfficiency ? "; efficiencies are at a background rate of " + toString(data.workingPoint) : "");
    console.printTable("lrrrrl", rows);
}

void evaluate(const Arguments& arguments, Console& console) {
    ScoreOptions options = scoreOptionsOf(arguments);
    options.intervals = true;
    Workbench bench = openSource(arguments, console);
    const DataSet& data = loadData(arguments, bench, console);
    const Evaluation evaluation = bench.score(options, console.job("Evaluating"));
    console.notices(evaluation.notices);
    console.notices(wrapNotices(bench, console.job("Looking for overflows")));
    if (arguments.has("--json")) {
        console.printJson(toJson(evaluation, data));
    } else {
        printText(evaluation, data, console);
    }
}

} // namespace

Command evaluateCommand() {
    const Options own{
        {.name = "--metric",
         .value = "ID",
         .help = "Compute only this metric, such as auc or mae; repeats (default: all that the data allows)",
         .repeats = true},
    };
    return {.name = "evaluate",
            .summary = "Score the design against float: AUC, accuracy, efficiency, errors",
            .example = "lutra-cli evaluate model.h5 --input x.npy --labels y.npy --precision 'ap_fixed<10,4>'",
            .options = sourceOptions() + inputOptions() + truthOptions() + own,
            .run = evaluate};
}

} // namespace lutra::cli
