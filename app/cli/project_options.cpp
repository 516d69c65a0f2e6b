#include "app/cli/project_options.hpp"

namespace lutra::cli {

Option projectOption() {
    return {"--project", "FILE",
            "The project that gets the results; it is made if need be (default: SOURCE, if that is one)"};
}

Destination destinationOf(const Arguments& arguments, const Workbench& bench) {
    if (arguments.has("--project")) {
        return {bench, arguments.text("--project")};
    }
    return bench.project() ? Destination(bench, bench.project()->path()) : Destination(bench);
}

Option projectArgument() {
    return {.name = "PROJECT", .help = "A .lutra project", .required = true};
}

} // namespace lutra::cli
