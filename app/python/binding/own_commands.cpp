#include "app/python/binding/own_commands.hpp"

#include "app/cli/data_options.hpp"
#include "core/project/store/schema.hpp"
#include "core/workbench/projects.hpp"

#include <nlohmann/json.hpp>

namespace lutra::python {
namespace {

void save(const cli::Arguments& arguments, cli::Console& console) {
    Workbench bench = cli::openSource(arguments, console);
    if (!bench.project()) {
        throw cli::UsageError("this model has no project yet; give the name of one");
    }
    cli::loadOptionalData(arguments, bench, console);
    console.notices(saveProject(bench));
    console.printJson({{"file", bench.project()->path().string()}});
}

void rescore(const cli::Arguments& arguments, cli::Console& console) {
    Workbench bench = cli::openSource(arguments, console, Workbench::Use::ManyDesigns);
    cli::loadData(arguments, bench, console);
    const std::vector<std::string>& keys = arguments.all("--design");
    const Job job = console.job("Scoring");
    auto values = nlohmann::ordered_json::object();
    for (int done = 0; const std::string& key : keys) {
        bench.setDesign(bench.project()->design(parseHash(key)));
        for (const auto& [id, score] : bench.score(cli::scoreOptionsOf(arguments), job.quiet()).fixedScores) {
            values[id][key] = score.value;
        }
        job.report(++done / static_cast<double>(keys.size()));
    }
    console.printJson(values);
}

cli::Options sourceAndData() {
    return cli::sourceOptions() + cli::inputOptions() + cli::truthOptions();
}

} // namespace

cli::Command saveCommand() {
    return {.name = "save", .options = sourceAndData(), .run = save};
}

cli::Command rescoreCommand() {
    const cli::Options own{{.name = "--design", .value = "KEY", .repeats = true},
                           {.name = "--metric", .value = "ID", .repeats = true}};
    return {.name = "rescore", .options = sourceAndData() + own, .run = rescore};
}

} // namespace lutra::python
