#include "core/workbench/trigger.hpp"

#include "app/cli/data_options.hpp"
#include "app/cli/handover.hpp"
#include "app/cli/table_forms.hpp"
#include "core/explore/trigger/trigger_tables.hpp"
#include "core/workbench/types.hpp"

#include <nlohmann/json.hpp>

namespace lutra::cli {
namespace {

nlohmann::ordered_json shareJson(const MeasuredShare& share, double scale = 1) {
    return {{"value", scale * share.value}, {"low", scale * share.low}, {"high", scale * share.high}};
}

nlohmann::ordered_json cutJson(const TriggerCut& cut, const WorkingPoint& point) {
    nlohmann::ordered_json json{{"threshold", cut.passing.threshold},
                                {"code", nullptr},
                                {"background", shareJson(cut.passing.background)},
                                {"efficiency", shareJson(cut.passing.signal)}};
    if (cut.code) {
        const auto narrow = static_cast<std::int64_t>(*cut.code);
        json["code"] = narrow == *cut.code ? nlohmann::ordered_json(narrow)
                                           : nlohmann::ordered_json(static_cast<double>(*cut.code));
    }
    if (point.eventRateHz) {
        json["rate_hz"] = shareJson(cut.passing.background, *point.eventRateHz);
    }
    return json;
}

nlohmann::ordered_json curveJson(const std::vector<RocCurve::Point>& curve) {
    auto json = nlohmann::ordered_json::array();
    for (const RocCurve::Point& point : curve) {
        json.push_back(
            {{"threshold", point.threshold}, {"background", point.background}, {"efficiency", point.signal}});
    }
    return json;
}

nlohmann::ordered_json binsJson(const TurnOn& turnOn, const TurnOn::Curve& curve) {
    auto json = nlohmann::ordered_json::array();
    for (std::size_t bin = 0; bin < curve.bins.size(); ++bin) {
        json.push_back({{"low", turnOn.edges[bin]},
                        {"high", turnOn.edges[bin + 1]},
                        {"samples", curve.bins[bin].samples},
                        {"float", shareJson(curve.bins[bin].inFloat)},
                        {"fixed", shareJson(curve.bins[bin].inDesign)}});
    }
    return json;
}

nlohmann::ordered_json triggerJson(const TriggerReport& report, const std::optional<TurnOn>& turnOn, bool hasRates) {
    nlohmann::ordered_json json{{"samples", report.samples},
                                {"background_rate", report.workingPoint.share},
                                {"event_rate_hz", report.workingPoint.eventRateHz.value_or(NAN)},
                                {"score_type", nullptr}};
    if (report.scoreType) {
        json["score_type"] = toString(*report.scoreType);
    }
    for (std::size_t index = 0; index < report.signalReports.size(); ++index) {
        const SignalReport& each = report.signalReports[index];
        nlohmann::ordered_json entry{{"name", each.name}};
        for (const TriggerCut& cut : each.cuts) {
            entry[std::string(keyOf(cut.kind))] = cutJson(cut, report.workingPoint);
        }
        if (hasRates) {
            entry["rates"] = {{"float", curveJson(each.floatCurve)}, {"fixed", curveJson(each.fixedCurve)}};
        }
        if (turnOn) {
            entry["turn_on"] = binsJson(*turnOn, turnOn->curves[index]);
        }
        json["signals"].push_back(std::move(entry));
    }
    return json;
}

Binning binningOf(const Arguments& arguments) {
    if (arguments.has("--bins") && !arguments.has("--turn-on")) {
        throw UsageError("--bins needs --turn-on COLUMN");
    }
    try {
        return parseBinning(arguments.text("--bins"));
    } catch (const Error& error) {
        throw UsageError(fmt::format("--bins: {}", error.what()));
    }
}

void scoreTrigger(const Arguments& arguments, Console& console) {
    allowOneOf({"--json", "--markdown", "--latex"}, arguments);
    for (const char* table : {"--markdown", "--latex", "--turn-on"}) {
        allowOneOf({arguments.has("--json") ? "" : "--rates", table}, arguments);
    }
    const Binning binning = binningOf(arguments);
    Workbench bench = openSource(arguments, console);
    loadData(arguments, bench, console);
    const TriggerReport report = reportTrigger(bench, console.job("Finding the thresholds"));
    std::optional<TurnOn> turnOn;
    if (arguments.has("--turn-on")) {
        const std::string column = arguments.text("--turn-on");
        const Job job = console.job("Filling the bins");
        const std::vector<double> values = turnOnValues(bench, arraySourceNamed(column, arguments), job.part(0, 0.5));
        turnOn = turnOnOf(bench, report, column, values, binning, job.part(0.5, 1));
    }
    console.notices(bench.evaluator()->plan(bench.design())->notices);
    console.notices(wrapNotices(bench, console.job("Looking for overflows")));
    console.notices(report.notices);
    if (arguments.has("--json")) {
        console.printJson(triggerJson(report, turnOn, arguments.has("--rates")));
    } else if (arguments.has("--rates")) {
        console.write(ratesCsv(report));
    } else {
        printTextTable(tableOf(report), arguments, console);
        if (turnOn) {
            console.print("");
            printTextTable(tableOf(*turnOn), arguments, console);
        }
    }
}

} // namespace

Command triggerCommand() {
    const Options own{
        {"--rates", "", "Print efficiency against rate, as CSV"},
        {"--turn-on", "FILE[:PART]|COLUMN",
         "Also give the efficiency in bins of a column of the data's files, of 'input N', or of another file"},
        {"--bins", "N|EDGES", "About so many bins, or their edges such as 0,20,40,80 (default: 16)"},
        {"--markdown", "", "Print the tables as Markdown"},
        {"--latex", "", "The same as LaTeX tabulars"},
    };
    return {.name = "trigger",
            .summary = "Give thresholds, rates and efficiencies at the working point, and turn-on curves",
            .example =
                "lutra-cli trigger model.keras --input x.npy --labels y.npy --background-rate '10 kHz of 40 MHz'",
            .options = sourceOptions() + inputOptions() + truthOptions() + own,
            .run = scoreTrigger};
}

} // namespace lutra::cli
