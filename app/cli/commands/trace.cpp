#include "app/cli/data_options.hpp"
#include "app/cli/handover.hpp"
#include "core/explore/diagnosis/trace_files.hpp"
#include "core/workbench/diagnose.hpp"

#include <nlohmann/json.hpp>

namespace lutra::cli {
namespace {

using Json = nlohmann::ordered_json;

Json toJson(const Difference& difference) {
    if (difference.count == 0) {
        return nullptr;
    }
    return {{"largest", difference.largest},
            {"rms", difference.rms()},
            {"relative", difference.relative()},
            {"beyond_threshold", difference.beyond},
            {"beyond_threshold_share", difference.beyondShare()}};
}

Json toJson(const Distribution& values) {
    auto octaves = Json::object();
    for (int exponent = Distribution::leastExponent; exponent < Distribution::mostExponent; ++exponent) {
        if (const std::uint64_t count = values.inOctave(exponent); count > 0) {
            octaves[std::to_string(exponent)] = count;
        }
    }
    return {{"count", values.count()},
            {"min", values.low()},
            {"max", values.high()},
            {"zeros", values.zeros()},
            {"log2_histogram", octaves}};
}

Json toJson(const TypeTrace& type) {
    const bool wraps = type.type.overflow == Overflow::Wrap;
    return {{"knob", type.key.knob},
            {"type", toString(type.type)},
            {"values", toJson(type.values)},
            {"wrapped", wraps ? type.counts.overflowed : 0},
            {"saturated", wraps ? 0 : type.counts.overflowed},
            {"vanished", type.counts.vanished},
            {"proven_min", type.provenLow},
            {"proven_max", type.provenHigh}};
}

Json layersToJson(const Model& model, const Trace& trace) {
    auto layers = Json::array();
    for (std::size_t i = 0; i < trace.layers.size(); ++i) {
        layers.push_back({{"name", model.layers[i].name},
                          {"kind", model.layers[i].kind},
                          {"error", toJson(trace.layers[i].total)},
                          {"own_error", toJson(trace.layers[i].own)},
                          {"harm", trace.layers[i].harm},
                          {"types", Json::array()},
                          {"tables", Json::array()}});
    }
    for (const TypeTrace& type : trace.types) {
        layers[type.key.layer]["types"].push_back(toJson(type));
    }
    for (const TableTrace& table : trace.tables) {
        layers[table.layer]["tables"].push_back({{"function", nameOf(table.function)},
                                                 {"size", table.size},
                                                 {"inputs", toJson(table.inputs)},
                                                 {"beyond", table.beyond}});
    }
    return layers;
}

Json toJson(const Fix& fix) {
    auto edits = Json::array();
    for (const Fix::Edit& edit : fix.edits) {
        edits.push_back({{"layer", edit.layer}, {"knob", edit.knob}, {"value", toString(edit.value)}});
    }
    return {{"label", fix.label}, {"edits", edits}};
}

Json findingsToJson(const Model& model, const std::vector<Finding>& findings) {
    auto list = Json::array();
    for (const Finding& finding : findings) {
        list.push_back({{"layer", model.layers[finding.layer].name},
                        {"kind", nameOf(finding.kind)},
                        {"message", finding.message},
                        {"severity", nameOf(finding.severity)},
                        {"knob", finding.knob},
                        {"harm", finding.harm},
                        {"fix", finding.fix ? toJson(*finding.fix) : Json()}});
    }
    return list;
}

void printLayers(const Model& model, const Trace& trace, Console& console) {
    std::vector<std::vector<std::string>> rows{{"Layer", "Error", "Own error", "Harm", "RMS", "Largest",
                                                fmt::format("Off by > {:g}", trace.threshold), "Overflows"}};
    const std::optional<int> first = trace.firstDivergingLayer();
    for (int i = 0; const LayerTrace& layer : trace.layers) {
        const auto ifCompared = [&](const std::string& text) { return layer.total.count > 0 ? text : "-"; };
        rows.push_back(
            {model.layers[i].name, ifCompared(percentText(layer.total.relative())), percentText(layer.own.relative()),
             percentText(layer.harm), ifCompared(fmt::format("{:.3g}", layer.total.rms())),
             ifCompared(fmt::format("{:.3g}", layer.total.largest)), ifCompared(percentText(layer.total.beyondShare())),
             percentText(trace.overflowShare(i)), first == i ? "<- first to diverge" : ""});
        ++i;
    }
    console.printTable("lrrrrrrrl", rows);
    console.print("\nEmulated on {} samples, the outputs differ from float by {} of their RMS.", trace.samples,
                  percentText(trace.outputError()));
}

void printFindings(const Model& model, const std::vector<Finding>& findings, Console& console) {
    console.write(findings.empty() ? "No findings.\n" : "\nFindings, the most harmful first:\n");
    for (const Finding& finding : findings) {
        console.print("{:8} {}: {}", nameOf(finding.severity), model.layers[finding.layer].name, finding.message);
        for (const Fix::Edit& edit : finding.fix.value_or(Fix()).edits) {
            console.print("{:8} fix: set {} of {} to {}", "", edit.knob, edit.layer, toString(edit.value));
        }
    }
}

void trace(const Arguments& arguments, Console& console) {
    TraceOptions options;
    options.threshold = arguments.real("--threshold", 0, 1e300).value_or(options.threshold);
    options.samples = arguments.integer("--samples", 1, std::numeric_limits<int>::max());
    Workbench bench = openSource(arguments, console);
    const Model& model = bench.model();
    loadData(arguments, bench, console);
    Notices notices;
    if (arguments.has("--reference")) {
        options.references = readLayerReferences(arguments.text("--reference"), model, notices);
    }
    const Diagnosis diagnosis = traceDesign(bench, options, notices, console.job("Tracing"));
    console.notices(notices);
    if (arguments.has("--output")) {
        writeTrace(bench, arguments.text("--output"), options.samples, console.job("Writing the layers"));
    }
    if (Handover* handover = arguments.handover(); handover != nullptr && handover->wantsArrays) {
        const DataSet rows = bench.data()->slice(0, diagnosis.trace.samples);
        handover->madeArrays = traceArrays(model, *bench.evaluator()->plan(bench.design()), rows.inputs,
                                           console.job("Keeping the layers"));
    }
    const Trace& traced = diagnosis.trace;
    const std::vector<Finding>& findings = diagnosis.findings;
    if (!arguments.has("--json")) {
        printLayers(model, traced, console);
        printFindings(model, findings, console);
        return;
    }
    const auto first = traced.firstDivergingLayer();
    console.printJson({{"samples", traced.samples},
                       {"retrained", traced.plan->weights.has_value()},
                       {"threshold", traced.threshold},
                       {"output_error", traced.outputError()},
                       {"first_diverging_layer", first ? Json(model.layers[*first].name) : Json()},
                       {"layers", layersToJson(model, traced)},
                       {"findings", findingsToJson(model, findings)}});
}

} // namespace

Command traceCommand() {
    const Options own{
        {"--output", "FILE", "Write each layer's outputs to an .npz file, as float/LAYER and fixed/LAYER"},
        {"--reference", "FILE", "Compare with your framework's outputs: an .npz file with arrays named after layers"},
        {"--threshold", "X", "Count the values that are off by more than this (default 0.05)"},
        {"--samples", "N", "Trace only the first N samples"},
    };
    return {.name = "trace",
            .summary = "Compare fixed point with float layer by layer, and say why they differ",
            .example = "lutra-cli trace model.h5 --input x.npy --config design.json --output trace.npz",
            .options = sourceOptions() + inputOptions() + own,
            .run = trace};
}

} // namespace lutra::cli
