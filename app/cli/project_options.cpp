#include "app/cli/project_options.hpp"

#include "app/cli/data_options.hpp"
#include "core/base/text.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

namespace lutra::cli {
namespace fs = std::filesystem;
namespace {

std::shared_ptr<Project> openOrCreate(const fs::path& path, const Workbench& bench, const ProjectState& state) {
    std::error_code ignored;
    if (!fs::exists(path, ignored)) {
        try {
            return Project::create(path, bench.modelSource(), bench.evaluator()->sharedModel(), state);
        } catch (const Error&) {
            // Another sweep may have made it in the same moment.
            if (!isProjectFile(path)) {
                throw;
            }
        }
    }
    return Project::open(path);
}

bool isWhole(double value) {
    return value == std::floor(value) && std::abs(value) < 1e15;
}

nlohmann::ordered_json jsonOf(const Column& column, int row) {
    const double value = column.values[row];
    if (std::isnan(value)) {
        return nullptr;
    }
    if (!column.words.empty()) {
        return column.textAt(row);
    }
    return isWhole(value) && column.kind != Column::Kind::Metric
               ? nlohmann::ordered_json(static_cast<std::int64_t>(value))
               : nlohmann::ordered_json(value);
}

/// A terminal has room for the first metrics, and for the texts that tell the rows apart.
std::vector<const Column*> columnsWorthShowing(const ResultTable& table, const std::vector<int>& rows) {
    std::vector<const Column*> columns;
    int metrics = 0;
    for (const Column& column : table.columns()) {
        const auto hasValue = [&](int row) { return !std::isnan(column.values[row]); };
        const bool varies = std::any_of(rows.begin(), rows.end(),
                                        [&](int row) { return column.textAt(row) != column.textAt(rows[0]); });
        const bool routine =
            column.id == "part" || column.id == "sweep" || (column.id == "status" && !table.isStale(rows[0]));
        if (std::any_of(rows.begin(), rows.end(), hasValue) && (varies || !routine) &&
            (column.kind != Column::Kind::Metric || ++metrics <= 2)) {
            columns.push_back(&column);
        }
    }
    return columns;
}

void printResultTable(const ResultTable& table, const std::vector<int>& rows, Console& console) {
    std::string alignment;
    std::vector<std::vector<std::string>> lines(rows.size() + 1);
    for (const Column* column : columnsWorthShowing(table, rows)) {
        alignment += column->words.empty() ? 'r' : 'l';
        lines[0].push_back(column->id);
        for (std::size_t i = 0; i < rows.size(); ++i) {
            const double value = column->values[rows[i]];
            lines[i + 1].push_back(std::isnan(value) || isWhole(value) ? column->textAt(rows[i])
                                                                       : fmt::format("{:.5g}", value));
        }
    }
    console.printTable(alignment, lines);
    console.print("\nMetrics are emulated. Latency and resources are estimates of the HLS report.");
}

} // namespace

Option projectOption() {
    return {"--project", "FILE",
            "The project that gets the results; it is made if need be (default: SOURCE, if that is one)"};
}

bool hasDestination(const Arguments& arguments, const Workbench& bench) {
    return arguments.has("--project") || bench.project();
}

Destination openDestination(const Arguments& arguments, const Workbench& bench, const DataSet& data, Console& console) {
    ProjectState wanted = bench.project() ? bench.project()->savedState() : ProjectState();
    wanted.design = bench.design();
    wanted.dataHash = data.hash();
    if (const std::optional<DataSource> given = dataSourceOf(arguments, bench)) {
        wanted.data = given;
    }

    const fs::path path = arguments.text("--project");
    const std::shared_ptr<Project> project =
        arguments.has("--project") ? openOrCreate(path, bench, wanted) : bench.project();
    if (project->model()->hash != bench.model().hash) {
        fail("{}: this project holds another model; give the results a project of their own", path.string());
    }
    ProjectState state = project->savedState();
    const auto isMissing = [](const fs::path& file) { return !fs::exists(file); };
    const std::vector<fs::path> files = filesOf(state.data.value_or(DataSource()));
    const bool lost = !state.embedData && std::any_of(files.begin(), files.end(), isMissing);
    if (state.dataHash != wanted.dataHash || lost) {
        if (state.dataHash != wanted.dataHash && !project->sweeps().empty()) {
            console.notice("this is not the data that the project had; results on other data now count as stale");
        }
        state.data = wanted.data;
        state.dataHash = wanted.dataHash;
        project->save(state);
    }
    return {project, state};
}

Option projectArgument() {
    return {.name = "PROJECT", .help = "A .lutra project", .required = true};
}

ResultTable loadResults(const Project& project, Console& console) {
    const ProjectState state = project.savedState();
    Hash current = state.dataHash;
    try {
        current = state.data ? project.loadData(state, console.job("Checking the data")).hash() : current;
    } catch (const Error& error) {
        console.notice(fmt::format("whether the results are stale cannot be checked: {}", error.what()));
    }
    ResultTable table(shareRows(project.results()), project.sweeps(), current);
    const auto stale =
        std::count_if(table.rows().begin(), table.rows().end(), [&](const auto& row) { return row->data != current; });
    if (stale > 0) {
        console.notice(
            fmt::format("{} results are stale: they were measured on other data than the project has now", stale));
    }
    return table;
}

MarkedDesign findDesign(const Project& project, const std::string& name) {
    std::vector<std::string> names;
    for (const MarkedDesign& marked : project.markedDesigns()) {
        if (marked.name == name) {
            return marked;
        }
        names.push_back(marked.name);
    }
    std::map<Hash, std::string> matches;
    for (const Result& result : project.results()) {
        if (toHex(result.design).starts_with(name)) {
            matches[result.design] = result.name;
        }
    }
    if (matches.size() > 1) {
        fail("{} designs have a key that starts with '{}'; give more of it", matches.size(), name);
    }
    if (matches.empty()) {
        fail("{}: no design has the name or key '{}'{}", project.path().string(), name, didYouMean(name, names));
    }
    return {project.design(matches.begin()->first), matches.begin()->second};
}

void printResults(const ResultTable& table, const std::vector<int>& rows, const Arguments& arguments,
                  Console& console) {
    if (!arguments.has("--json")) {
        rows.empty() ? console.print("There are no results.") : printResultTable(table, rows, console);
        return;
    }
    auto list = nlohmann::ordered_json::array();
    for (const int row : rows) {
        nlohmann::ordered_json& entry = list.emplace_back();
        for (const Column& column : table.columns()) {
            entry[column.id] = jsonOf(column, row);
        }
        entry["pinned"] = table.row(row).pinned;
    }
    console.printJson(list);
}

} // namespace lutra::cli
