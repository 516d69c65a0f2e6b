#include "app/cli/data_options.hpp"
#include "core/workbench/qonnx_export.hpp"

#include <nlohmann/json.hpp>

namespace lutra::cli {
namespace {

void writeQonnx(const Arguments& arguments, Console& console) {
    Workbench bench = openSource(arguments, console);
    loadDataIfAsked(arguments, bench, console);
    const std::string path = arguments.text("--output");
    console.notices(
        exportQonnx(bench, path, arguments.has("--for-hls4ml") ? QonnxEnding::Operator : QonnxEnding::Tables));
    if (arguments.has("--json")) {
        console.printJson({{"output", path}, {"retrained", bench.design().isRetrained()}});
    } else {
        console.print("Wrote {}.", path);
    }
}

} // namespace

Command qonnxCommand() {
    const Options own{
        {.name = "--output", .value = "FILE", .help = "The .onnx file to write", .required = true},
        {"--for-hls4ml", "", "Write a last softmax or sigmoid as ONNX's operator, and not as the design's tables"},
    };
    return {.name = "qonnx",
            .summary = "Write the design, with its weights and types, as a QONNX model",
            .example = "lutra-cli qonnx model.h5 --config small.json --output small.onnx",
            .options = sourceOptions() + inputOptions() + own,
            .run = writeQonnx};
}

} // namespace lutra::cli
