#include "app/cli/data_options.hpp"

#include "app/cli/handover.hpp"
#include "core/base/quantity.hpp"
#include "core/base/text.hpp"
#include "core/read/data/several_files.hpp"
#include "core/workbench/data.hpp"
#include "core/workbench/types.hpp"

#include <algorithm>
#include <limits>

namespace lutra::cli {
namespace {

Options inDataGroup(Options options) {
    for (Option& option : options) {
        option.group = "Data";
    }
    return options;
}

std::vector<std::string> commaSeparated(const Arguments& arguments, std::string_view option) {
    std::vector<std::string> items;
    for (const std::string& list : arguments.all(option)) {
        for (const std::string_view item : split(list, ',')) {
            items.emplace_back(trimmed(item));
        }
    }
    return items;
}

std::vector<ArraySource> arraySourcesOf(const Arguments& arguments, std::string_view option) {
    std::vector<ArraySource> arrays;
    std::ranges::transform(arguments.all(option), std::back_inserter(arrays),
                           [&](const std::string& text) { return arraySourceNamed(text, arguments); });
    return arrays;
}

std::vector<DataSource> listedParts(const Arguments& arguments, const Model& model) {
    PartLists lists{arraySourcesOf(arguments, "--input"), arraySourcesOf(arguments, "--labels"),
                    arraySourcesOf(arguments, "--targets"), arraySourcesOf(arguments, "--event-weights"),
                    commaSeparated(arguments, "--file-label")};
    for (const std::string& text : commaSeparated(arguments, "--file-weight")) {
        const std::optional<double> weight = parseAmount(text);
        if (!weight) {
            throw UsageError(fmt::format("--file-weight takes numbers, not '{}'", text));
        }
        lists.fileWeights.push_back(*weight);
    }
    try {
        return partsFrom(lists, model);
    } catch (const Error& error) {
        throw UsageError(error.what());
    }
}

WorkingPoint workingPointOf(const Arguments& arguments, const WorkingPoint& present) {
    try {
        return arguments.has("--background-rate") ? parseWorkingPoint(arguments.text("--background-rate"), present)
                                                  : present;
    } catch (const Error& error) {
        throw UsageError(fmt::format("--background-rate: {}", error.what()));
    }
}

} // namespace

Options inputOptions() {
    return inDataGroup({
        {.name = "--input",
         .value = "FILE[:PART]",
         .help = "Samples in .npy, .npz, HDF5, ROOT, Parquet, CSV or .dat; PART is an array's name, columns or "
                 "TREE:COLUMNS. One for each input, and again for further files",
         .repeats = true},
        {"--random", "N", "Use N seeded random samples in place of --input"},
        {"--seed", "N", "The seed of all that is random (default: 1)"},
        {"--settle", "", "Settle the types that you did not choose on this data, even if they are settled already"},
    });
}

Options truthOptions() {
    return inDataGroup({
        {.name = "--labels",
         .value = "FILE[:PART]",
         .help = "One-hot rows, class indices, class names or regression targets",
         .repeats = true},
        {.name = "--targets",
         .value = "FILE[:PART]",
         .help = "What the output should be, for regression or anomaly detection",
         .repeats = true},
        {.name = "--file-label",
         .value = "A,B,...",
         .help = "For each file of --input, the class of all its samples",
         .repeats = true},
        {.name = "--file-weight",
         .value = "W,...",
         .help = "For each file of --input, a factor on the weights of all its samples",
         .repeats = true},
        {"--classes", "A,B,...",
         "The classes in the order of the model's scores, or an autoencoder's background first"},
        {"--scored-output", "N", "Which output, from 1, the labels describe (default: the first that they fit)"},
        {.name = "--event-weights",
         .value = "FILE[:PART]",
         .help = "A weight for each sample, which may be negative",
         .repeats = true},
        {"--background-rate", "RATE",
         "The working point of efficiencies, as 0.025% or '10 kHz of 40 MHz' (default: the project's, or 1%)"},
    });
}

LabelChoices labelChoicesOf(const Arguments& arguments, const Workbench& bench) {
    const auto output = arguments.integer("--scored-output", 1, static_cast<int>(bench.model().outputs.size()));
    return {commaSeparated(arguments, "--classes"), output ? std::optional(*output - 1) : std::nullopt,
            arraySourcesOf(arguments, "--event-weights")};
}

std::optional<DataSource> dataSourceOf(const Arguments& arguments, const Workbench& bench) {
    const bool hasFiles = arguments.has("--input");
    if (!hasFiles && (arguments.has("--labels") || arguments.has("--targets"))) {
        throw UsageError("--labels and --targets need --input");
    }
    if (!hasFiles && (arguments.has("--file-label") || arguments.has("--file-weight"))) {
        throw UsageError("--file-label and --file-weight need --input");
    }
    if (!hasFiles && arguments.has("--event-weights") && (arguments.has("--random") || !bench.project())) {
        throw UsageError("--event-weights needs --input, or a project with data");
    }
    if (arguments.has("--input") && arguments.has("--random")) {
        throw UsageError("give either --input or --random");
    }
    if (!arguments.has("--input") && !arguments.has("--random")) {
        return std::nullopt;
    }
    DataSource data;
    data.random.samples = arguments.integer("--random", 1, largestInt).value_or(data.random.samples);
    data.random.seed = arguments.integer("--seed", 0, largestInt).value_or(data.random.seed);
    const LabelChoices choices = labelChoicesOf(arguments, bench);
    data.classNames = choices.classNames;
    data.output = choices.output;
    return hasFiles ? withParts(data, listedParts(arguments, bench.model())) : data;
}

Notices loadNamedOrSavedData(const Arguments& arguments, Workbench& bench, const Job& job) {
    const std::optional<DataSource> given = dataSourceOf(arguments, bench);
    bench.setWorkingPoint(workingPointOf(arguments, bench.state().workingPoint));
    return given ? bench.loadData(*given, job) : loadSavedData(bench, labelChoicesOf(arguments, bench), job);
}

void loadOptionalData(const Arguments& arguments, Workbench& bench, Console& console) {
    console.notices(loadNamedOrSavedData(arguments, bench, console.job("Reading data")));
    allowOwnMetrics(bench, arguments);
    if (!arguments.has("--float")) {
        console.notices(settleAsAsked(bench, arguments, console.job("Settling the types")));
        handBack(bench.design(), arguments);
    }
}

void loadDataIfAsked(const Arguments& arguments, Workbench& bench, Console& console) {
    if (arguments.has("--settle") || dataSourceOf(arguments, bench)) {
        loadData(arguments, bench, console);
    }
}

const DataSet& loadData(const Arguments& arguments, Workbench& bench, Console& console) {
    loadOptionalData(arguments, bench, console);
    if (!bench.data()) {
        throw UsageError("--input FILE is needed, or --random N for seeded random samples");
    }
    return *bench.data();
}

ScoreOptions scoreOptionsOf(const Arguments& arguments) {
    return {.metrics = commaSeparated(arguments, "--metric")};
}

} // namespace lutra::cli
