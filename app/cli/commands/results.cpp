#include "app/cli/data_options.hpp"
#include "app/cli/handover.hpp"
#include "app/cli/project_options.hpp"
#include "app/cli/table_forms.hpp"
#include "core/base/text.hpp"
#include "core/explore/results/influence.hpp"
#include "core/explore/results/result_text.hpp"
#include "core/project/config/config_file.hpp"
#include "core/workbench/comparing.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

namespace lutra::cli {
namespace {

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
        const bool routine = column.id == "part" || column.id == "sweep" || column.id == "engine" ||
                             (column.id == "status" && column.textAt(rows[0]) == "ok");
        if (std::any_of(rows.begin(), rows.end(), hasValue) && (varies || !routine) &&
            (column.kind != Column::Kind::Metric || column.id == "loss" || ++metrics <= 2)) {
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
    console.print("\n{}", describeFigures(table, rows));
}

nlohmann::ordered_json jsonOf(const ResultTable& table, const std::vector<int>& rows) {
    auto list = nlohmann::ordered_json::array();
    for (const int row : rows) {
        nlohmann::ordered_json& entry = list.emplace_back();
        for (const Column& column : table.columns()) {
            entry[column.id] = jsonOf(column, row);
        }
        entry["pinned"] = table.row(row).pinned;
    }
    return list;
}

void printResults(const ResultSet& results, const std::vector<int>& rows, const Arguments& arguments,
                  Console& console) {
    if (arguments.has("--json")) {
        console.printJson(jsonOf(results.table, rows));
    } else if (arguments.has("--csv")) {
        console.write(toCsv(results.table, rows));
    } else if (asksForTalk(arguments)) {
        printTextTable(tableForTalk(results, rows), arguments, console);
    } else {
        rows.empty() ? console.print("There are no results.") : printResultTable(results.table, rows, console);
    }
}

void printComparison(const Workbench& bench, const ResultSet& results, const Arguments& arguments, Console& console) {
    std::vector<int> rows;
    for (const std::string& name : arguments.all("--compare")) {
        rows.push_back(findResult(results.table, name));
    }
    const DesignComparison comparison = compareResults(bench, results.table, rows, console.job("Comparing"));
    if (arguments.has("--json")) {
        nlohmann::ordered_json list = jsonOf(results.table, rows);
        for (std::size_t design = 0; design < rows.size(); ++design) {
            list[design]["margins"] = comparison.margins[design];
            list[design]["settings"] = nlohmann::ordered_json::object();
            for (const SettingDifference& difference : comparison.differences) {
                list[design]["settings"][difference.name()] = difference.values[design];
            }
        }
        console.printJson(list);
    } else if (arguments.has("--csv")) {
        console.write(comparisonCsv(results.table, rows, comparison));
    } else {
        printTextTable(comparisonTable(results, rows, comparison), arguments, console);
    }
}

nlohmann::ordered_json jsonOf(const std::vector<SettingInfluence>& influences) {
    auto list = nlohmann::ordered_json::array();
    for (const SettingInfluence& influence : influences) {
        list.push_back({{"group", influence.group}, {"results", influence.rows}});
        for (std::size_t figure = 0; figure < influence.figures.size(); ++figure) {
            for (std::size_t setting = 0; setting < influence.settings.size(); ++setting) {
                list.back()["shares"][influence.figures[figure]->id][influence.settings[setting]->id] =
                    influence.shares[figure][setting];
            }
        }
    }
    return list;
}

void printInfluences(const ResultSet& results, const std::vector<int>& rows, const Arguments& arguments,
                     Console& console) {
    const std::vector<SettingInfluence> influences =
        influencesIn(results.table, results.table.comparable(rows), usualFigures(results.metric));
    if (arguments.has("--json")) {
        console.printJson(jsonOf(influences));
        return;
    }
    if (influences.empty()) {
        console.print("No sweep or search has varied a setting over three or more of these results.");
    }
    for (const SettingInfluence& influence : influences) {
        console.write(&influence == influences.data() ? "" : "\n");
        printTextTable(tableOf(influence), arguments, console);
    }
}

std::vector<Result> storedResults(const Project& project, const Arguments& arguments) {
    std::vector<Result> results = project.results();
    if (const auto sweep = arguments.integer("--sweep", 1, largestInt)) {
        if (std::ranges::count(project.sweeps(), *sweep, &SweepRecord::id) == 0) {
            fail("{}: the project has no sweep {}", project.path().string(), *sweep);
        }
        std::erase_if(results, [&](const Result& result) { return std::ranges::count(result.sweeps, *sweep) == 0; });
    }
    return results;
}

Options dataOptionsOfResults() {
    Options data = inputOptions() + truthOptions();
    std::erase_if(data, [](const Option& option) { return option.name == "--settle"; });
    return data;
}

/// Results are current if they were scored as the options say, or else as the project does.
Workbench benchWithData(const Arguments& arguments, Console& console) {
    Workbench bench = Workbench::open(arguments.text("PROJECT"));
    applyDesignOptions(arguments, console, bench);
    const bool namesData =
        std::ranges::any_of(dataOptionsOfResults(), [&](const Option& option) { return arguments.has(option.name); });
    try {
        const Notices notices = loadNamedOrSavedData(arguments, bench, console.job("Checking the data"));
        console.notices(namesData ? notices : Notices());
    } catch (const Error& error) {
        if (namesData) {
            throw;
        }
        console.notice(fmt::format("whether the results are stale cannot be checked: {}", error.what()));
    }
    return bench;
}

std::vector<int> rowsToList(const ResultTable& table, const Arguments& arguments, Console& console) {
    ResultQuery query{.where = join(arguments.all("--where"), " "), .sortBy = arguments.text("--sort")};
    for (const std::string& ids : arguments.all("--front")) {
        const std::vector<std::string_view> words = split(ids, ',');
        query.front.assign(words.begin(), words.end());
    }
    try {
        Notices notices;
        std::vector<int> rows = chosenRows(table, query, notices);
        console.notices(notices);
        return rows;
    } catch (const Error& error) {
        throw UsageError(error.what());
    }
}

void results(const Arguments& arguments, Console& console) {
    allowOneOf({"--csv", "--json", "--markdown", "--latex"}, arguments);
    allowOneOf({"--design", "--compare", "--influence"}, arguments);
    allowOneOf({"--csv", "--influence"}, arguments);
    for (const char* choice : {"--where", "--front", "--sort"}) {
        allowOneOf({"--compare", choice}, arguments);
    }
    if (arguments.has("--output") && !arguments.has("--design")) {
        throw UsageError("--output takes the design that --design names");
    }
    const std::shared_ptr<Project> project = Project::open(arguments.text("PROJECT"));
    if (arguments.has("--design")) {
        if (const Design design = findDesign(*project, arguments.text("--design")).design;
            !deliver(design, arguments)) {
            console.write(toConfigText(design));
        }
        return;
    }
    const Workbench bench = benchWithData(arguments, console);
    const ResultSet all = resultsOf(bench, shareRows(storedResults(*bench.project(), arguments)));
    if (arguments.has("--compare")) {
        printComparison(bench, all, arguments, console);
    } else {
        (arguments.has("--influence") ? printInfluences : printResults)(all, rowsToList(all.table, arguments, console),
                                                                        arguments, console);
    }
}

} // namespace

Command resultsCommand() {
    return {.name = "results",
            .summary = "List the results that a project holds",
            .example = "lutra-cli results p.lutra --where 'auc>0.94' --front auc,area",
            .options = Options{projectArgument(),
                               {"--csv", "", "Print every column as CSV"},
                               {"--markdown", "", "Print the main columns, and a row for float, as Markdown"},
                               {"--latex", "", "The same as a LaTeX tabular"},
                               {.name = "--compare",
                                .value = "NAME",
                                .help = "Set this design, by name or key, beside float and the others; repeats",
                                .repeats = true},
                               {"--influence", "", "Say which settings mattered in each sweep"},
                               {.name = "--where",
                                .value = "TEST",
                                .help = "Keep the rows that pass, such as 'lut<=50k'; repeats",
                                .repeats = true},
                               {"--sweep", "N", "Keep the rows of the sweep or search of this number"},
                               {"--front", "A,B,...", "Keep the Pareto front over these columns"},
                               {"--sort", "COLUMN", "Put the best in this column first"},
                               {"--score", "mse|mae|squares", "Results with this anomaly score count as current"},
                               {"--config", "FILE", "Results with this design's anomaly score count as current"},
                               {"--design", "NAME", "Print this design, by name or key, as a file for --config"},
                               {"--output", "FILE", "Write that design to a file"}} +
                       dataOptionsOfResults(),
            .run = results};
}

} // namespace lutra::cli
