#include "app/cli/data_options.hpp"
#include "core/workbench/projects.hpp"

#include <nlohmann/json.hpp>

namespace lutra::cli {
namespace {

void pack(const Arguments& arguments, Console& console) {
    Workbench bench = openSource(arguments, console);
    loadOptionalData(arguments, bench, console);
    const std::string path = arguments.text("--output");
    packProject(bench, path);
    const std::size_t samples = bench.data() ? bench.data()->samples() : 0;
    if (arguments.has("--json")) {
        console.printJson({{"file", path}, {"samples", samples}});
    } else {
        console.print("{}: the whole project, with {} samples of data", path, samples);
    }
}

} // namespace

Command packCommand() {
    const Options own{{.name = "--output", .value = "FILE", .help = "The .lutra project to write", .required = true}};
    return {.name = "pack",
            .summary = "Write a whole project to send: its data is embedded, and it names none of your folders",
            .example = "lutra-cli pack p.lutra --output to-send.lutra",
            .options = sourceOptions() + inputOptions() + truthOptions() + own,
            .run = pack};
}

} // namespace lutra::cli
