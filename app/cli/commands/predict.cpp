#include "app/cli/data_options.hpp"
#include "app/cli/handover.hpp"
#include "core/base/text.hpp"
#include "core/read/data/array_files.hpp"

#include <nlohmann/json.hpp>

namespace lutra::cli {
namespace {

std::vector<Array> outputsOf(const Workbench& bench, bool inFloat, Console& console) {
    if (inFloat) {
        return bench.predictInFloat(console.job("Running in float"));
    }
    Notices notices;
    std::vector<Array> outputs = bench.predict(notices, console.job("Emulating"));
    console.notices(notices);
    return outputs;
}

void requireOneFileAnOutput(const Model& model, std::size_t files) {
    if (files == model.outputs.size()) {
        return;
    }
    std::vector<std::string> names;
    for (const Operand& output : model.outputs) {
        names.push_back(model.layers[output.layer].name);
    }
    throw UsageError(fmt::format("give --output once for each of the model's outputs ({}); it was given {} time(s)",
                                 join(names, ", "), files));
}

void predict(const Arguments& arguments, Console& console) {
    Workbench bench = openSource(arguments, console);
    const std::vector<std::string>& paths = arguments.all("--output");
    Handover* handover = arguments.handover();
    if (handover == nullptr || !paths.empty()) {
        requireOneFileAnOutput(bench.model(), paths.size());
    }
    const DataSet& data = loadData(arguments, bench, console);
    const bool inFloat = arguments.has("--float");
    const std::vector<Array> outputs = outputsOf(bench, inFloat, console);
    for (std::size_t i = 0; handover != nullptr && i < outputs.size(); ++i) {
        handover->madeArrays.push_back({.array = outputs[i]});
    }

    auto written = nlohmann::ordered_json::array();
    for (std::size_t i = 0; i < paths.size(); ++i) {
        writeArray(paths[i], outputs[i]);
        written.push_back({{"file", paths[i]}, {"shape", outputs[i].sampleShape()}});
        if (!arguments.has("--json")) {
            console.print("{}: {} samples of shape {}, {}", paths[i], data.samples(),
                          toString(outputs[i].sampleShape()), inFloat ? "in float" : "emulated in fixed point");
        }
    }
    if (arguments.has("--json")) {
        console.printJson({{"samples", data.samples()}, {"float", inFloat}, {"outputs", written}});
    }
}

} // namespace

Command predictCommand() {
    const Options own{
        {.name = "--output",
         .value = "FILE",
         .help = "Where to write an output: float64 .npy, or text for .csv, .tsv and .dat. One for each output",
         .required = true,
         .repeats = true},
        {"--float", "", "Compute as the framework does, not in fixed point"},
    };
    return {.name = "predict",
            .summary = "Run the model on samples, bit for bit as the FPGA will",
            .example = "lutra-cli predict model.h5 --input x.npy --precision 'ap_fixed<12,4>' --output y.npy",
            .options = sourceOptions() + inputOptions() + own,
            .run = predict};
}

} // namespace lutra::cli
