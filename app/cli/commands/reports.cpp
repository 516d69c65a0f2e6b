#include "app/cli/firmware_steps.hpp"
#include "app/cli/handover.hpp"
#include "core/base/text.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace lutra::cli {
namespace {

RowId reportNumber(std::string_view option, const std::string& text) {
    const std::optional<long long> number = parseInteger(text);
    if (!number) {
        throw UsageError(fmt::format("{} takes the number of a report, not '{}'", option, text));
    }
    return *number;
}

void saveReportDesign(const std::vector<ListedReport>& reports, const Arguments& arguments, Console& console) {
    const RowId id = reportNumber("--design", arguments.text("--design"));
    const auto report = std::ranges::find(reports, id, &ListedReport::id);
    if (report == reports.end()) {
        fail("the project has no report {}", id);
    }
    deliver(report->design, arguments);
    console.notice(fmt::format("{} holds the design of report {}", arguments.text("--output"), id));
}

void printReports(const std::vector<ListedReport>& reports, const Design& current, Console& console) {
    for (const ListedReport& report : reports) {
        console.print("{}Report {}: {}, of the design {}{}{}", &report == reports.data() ? "" : "\n", report.id,
                      report.total.label, toHex(hashOf(report.design)), report.design == current ? " (current)" : "",
                      report.corrects ? "" : "; it corrects no estimate");
        printFigures(report, console);
    }
    if (reports.empty()) {
        console.print("The project has no reports.");
    }
}

void manageReports(const Arguments& arguments, Console& console) {
    if (arguments.has("--design") != arguments.has("--output")) {
        throw UsageError("--design and --output go together");
    }
    if (!namesProject(arguments.text("PROJECT"))) {
        fail("{}: this is not a project, and only a project holds reports", arguments.text("PROJECT"));
    }
    std::vector<RowId> removed;
    for (const std::string& text : arguments.all("--remove")) {
        removed.push_back(reportNumber("--remove", text));
    }
    const Workbench bench = Workbench::open(arguments.text("PROJECT"));
    std::vector<ListedReport> reports = listReports(bench, console.job("Listing the reports"));
    if (arguments.has("--design")) {
        saveReportDesign(reports, arguments, console);
    }
    removeReports(bench, removed);
    std::erase_if(reports, [&](const ListedReport& report) { return std::ranges::count(removed, report.id) > 0; });
    if (!arguments.has("--json")) {
        printReports(reports, bench.design(), console);
        return;
    }
    nlohmann::ordered_json json = nlohmann::ordered_json::array();
    for (const ListedReport& report : reports) {
        json.push_back({{"id", report.id},
                        {"name", report.total.label},
                        {"design", toHex(hashOf(report.design))},
                        {"current", report.design == bench.design()},
                        {"corrects", report.corrects}});
        json.back().update(reportJson(report));
    }
    console.printJson(json);
}

} // namespace

Command reportsCommand() {
    return {.name = "reports",
            .summary = "List the vendor reports that a project holds, or remove some",
            .example = "lutra-cli reports tagger.lutra --remove 2",
            .options = {{.name = "PROJECT", .help = "A .lutra project", .required = true},
                        {.name = "--remove",
                         .value = "N",
                         .help = "Remove the report of this number; repeats",
                         .repeats = true},
                        {"--design", "N", "Write the design of this report to --output"},
                        {"--output", "FILE", "A config file for that design"}},
            .run = manageReports};
}

} // namespace lutra::cli
