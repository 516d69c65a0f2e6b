#include "app/cli/data_options.hpp"
#include "app/cli/handover.hpp"
#include "core/model/design/effects.hpp"
#include "core/workbench/diagnose.hpp"

#include <nlohmann/json.hpp>

namespace lutra::cli {
namespace {

FitOptions fitOptionsOf(const Arguments& arguments) {
    FitOptions options;
    options.valueBits = arguments.integer("--bits", leastFitBits, mostFitBits).value_or(options.valueBits);
    options.weightBits = arguments.integer("--weight-bits", leastFitBits, mostFitBits).value_or(options.valueBits);
    return options;
}

std::string textOf(const std::optional<Setting>& setting) {
    return setting ? briefText(*setting) : "-";
}

void printChanges(const Model& model, const std::vector<Change>& changes, Console& console) {
    std::vector<std::vector<std::string>> rows{{"Layer", "Setting", "Before", "After"}};
    for (const Change& change : changes) {
        rows.push_back({model.layers[change.layer].name, knobLabel(change.knob), textOf(change.before),
                        textOf(change.after) + (change.automatic && change.after ? " (auto)" : "")});
    }
    console.printTable("llll", rows);
}

nlohmann::ordered_json toJson(const Model& model, const std::vector<Change>& changes) {
    const auto value = [](const std::optional<Setting>& setting) {
        return setting ? nlohmann::ordered_json(toString(*setting)) : nlohmann::ordered_json();
    };
    auto list = nlohmann::ordered_json::array();
    for (const Change& change : changes) {
        list.push_back({{"layer", model.layers[change.layer].name},
                        {"knob", change.knob},
                        {"before", value(change.before)},
                        {"after", value(change.after)},
                        {"automatic", change.automatic}});
    }
    return list;
}

void fit(const Arguments& arguments, Console& console) {
    if (arguments.has("--precision")) {
        throw UsageError("a fit chooses the precision itself; give the width with --bits");
    }
    const FitOptions options = fitOptionsOf(arguments);
    Workbench bench = openSource(arguments, console);
    const Model& model = bench.model();
    loadData(arguments, bench, console);
    const FitProposal proposal = proposeFit(bench, {options}, console.job("Fitting"));
    const FitPreview& preview = proposal.preview;
    const Ranges& ranges = *proposal.ranges;
    const std::string path = arguments.text("--output");
    deliver(preview.design, arguments);
    if (!proposal.locksLeft.empty()) {
        console.notice(proposal.locksLeft + " --unlock frees them.");
    }
    if (!preview.warning.empty()) {
        console.notice(preview.warning);
    }
    if (arguments.has("--json")) {
        console.printJson({{"file", path},
                           {"samples", ranges.samples},
                           {"bits", options.valueBits},
                           {"weight_bits", options.weightBits},
                           {"output_error", preview.errorAfter},
                           {"changes", toJson(model, preview.changes)}});
        return;
    }
    printChanges(model, preview.changes, console);
    console.print("\n{}: fitted to {} samples. Emulated, the outputs differ from float by {} of their RMS.", path,
                  ranges.samples, percentText(preview.errorAfter));
}

} // namespace

Command fitCommand() {
    const Options own{
        {"--bits", "N", "The width of weights and values (default 16)"},
        {"--weight-bits", "N", "Another width for the weights"},
        {.name = "--output", .value = "FILE", .help = "Where to write the design, as .json or .yml", .required = true},
    };
    return {.name = "fit",
            .summary = "Fit every type's integer bits and sign to the data, at a chosen width",
            .example = "lutra-cli fit model.h5 --input x.npy --bits 10 --output design.json",
            .options = sourceOptions() + inputOptions() + own,
            .run = fit};
}

} // namespace lutra::cli
