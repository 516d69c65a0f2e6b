#include "app/cli/project_options.hpp"
#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/explore/results/pareto.hpp"
#include "core/project/config/config_file.hpp"

namespace lutra::cli {
namespace {

std::vector<int> chosenRows(const ResultTable& table, const Arguments& arguments) {
    try {
        std::vector<int> rows = table.filtered({.query = join(arguments.all("--where"), " ")});
        if (arguments.has("--front") && !rows.empty()) {
            const std::string ids = arguments.text("--front");
            std::vector<Objective> objectives;
            for (const std::string_view id : split(ids, ',')) {
                objectives.push_back({table.column(id).values, table.column(id).higherIsBetter});
            }
            std::erase_if(rows, [&](int row) { return table.isStale(row); });
            rows = paretoFront(objectives, rows);
        }
        if (arguments.has("--sort") && !rows.empty()) {
            const Column& column = table.column(arguments.text("--sort"));
            sortRows(rows, column, column.higherIsBetter);
        }
        return rows;
    } catch (const Error& error) {
        throw UsageError(error.what());
    }
}

void results(const Arguments& arguments, Console& console) {
    if (arguments.has("--csv") && arguments.has("--json")) {
        throw UsageError("give either --csv or --json");
    }
    if (arguments.has("--output") && !arguments.has("--design")) {
        throw UsageError("--output takes the design that --design names");
    }
    const std::shared_ptr<Project> project = Project::open(arguments.text("PROJECT"));
    if (arguments.has("--design")) {
        const std::string path = arguments.text("--output");
        const std::string config =
            toConfigText(findDesign(*project, arguments.text("--design")).design, syntaxOf(path));
        path.empty() ? console.write(config) : writeFileAtomically(path, config);
        return;
    }
    const ResultTable table = loadResults(*project, console);
    const std::vector<int> rows = chosenRows(table, arguments);
    if (arguments.has("--csv")) {
        console.write(toCsv(table, rows));
    } else {
        printResults(table, rows, arguments, console);
    }
}

} // namespace

Command resultsCommand() {
    return {.name = "results",
            .summary = "List the results that a project holds",
            .example = "lutra-cli results p.lutra --where 'auc>0.94' --front auc,area",
            .options = {projectArgument(),
                        {"--csv", "", "Print every column as CSV"},
                        {.name = "--where",
                         .value = "TEST",
                         .help = "Keep the rows that pass, such as 'lut<=50k'; repeats",
                         .repeats = true},
                        {"--front", "A,B,...", "Keep the Pareto front over these columns"},
                        {"--sort", "COLUMN", "Put the best in this column first"},
                        {"--design", "NAME", "Print this design, by name or key, as a file for --config"},
                        {"--output", "FILE", "Write that design to a file"}},
            .run = results};
}

} // namespace lutra::cli
