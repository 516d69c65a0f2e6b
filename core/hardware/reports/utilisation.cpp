#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/hardware/reports/formats.hpp"
#include "core/hardware/reports/text_tables.hpp"

#include <cmath>

namespace lutra::reports {
namespace {

/// Reads one column of the tables of site types. Later tables repeat the sites for each die, so the first counts.
Measurement sitesIn(const std::vector<TextTable>& tables, std::string_view heading) {
    // `blocks` is how many of our units one site is.
    const auto count = [&](std::initializer_list<std::string_view> names,
                           double blocks = 1) -> std::optional<std::int64_t> {
        for (const TextTable& table : tables) {
            if (const TableRow* row = table.row(names); row != nullptr && table.column({"Site Type"})) {
                const auto sites = leadingNumber(cellOf(*row, table.column({heading})));
                return sites ? std::optional<std::int64_t>(std::llround(*sites * blocks)) : std::nullopt;
            }
        }
        return std::nullopt;
    };
    return {.figures = {.lut = count({"Slice LUTs", "CLB LUTs"}),
                        .ff = count({"Slice Registers", "CLB Registers", "Registers"}),
                        .dsp = count({"DSPs", "DSP Slices"}),
                        .bram18 = count({"Block RAM Tile"}, 2)},
            .uram = count({"URAM"})};
}

Measurement instanceIn(const TextTable& table, const TableRow& row) {
    const auto count = [&](std::initializer_list<std::string_view> headings) {
        return leadingCount(cellOf(row, table.column(headings)));
    };
    return {.figures = {.lut = count({"Total LUTs"}),
                        .ff = count({"FFs"}),
                        .dsp = count({"DSP Blocks", "DSP48 Blocks"}),
                        .bram18 = 2 * count({"RAMB36"}).value_or(0) + count({"RAMB18"}).value_or(0)},
            .uram = count({"URAM"})};
}

/// Each level is indented by two blanks, and an instance's own logic is named in brackets.
void readHierarchy(const TextTable& table, Report& report) {
    report.total = instanceIn(table, table.body.front());
    const std::size_t topIndent = table.body.front().front().find_first_not_of(' ');
    for (const TableRow& row : table.body) {
        if (row.front().find_first_not_of(' ') == topIndent + 2 && !cellOf(row, 0).starts_with('(')) {
            report.modules.push_back(
                {std::string(cellOf(row, 0)), std::string(cellOf(row, 1)), instanceIn(table, row)});
        }
    }
}

} // namespace

Report parseUtilisation(std::string_view text) {
    const std::vector<TextTable> tables = tablesIn(text);
    const std::string_view tool = fieldIn(text, "Tool Version");
    const std::size_t version = tool.find("v.");
    Report report{.stage = ReportStage::Synthesis,
                  .tool = "vivado",
                  .version = std::string(version == std::string_view::npos ? "" : firstWord(tool.substr(version + 2))),
                  .part = std::string(fieldIn(text, "Device")),
                  .top = std::string(fieldIn(text, "Design")),
                  .total = sitesIn(tables, "Used"),
                  .available = sitesIn(tables, "Available"),
                  .status = std::string(fieldIn(text, "Design State"))};
    const std::string state = lowered(report.status);
    if (state.find("place") != std::string::npos || state.find("route") != std::string::npos) {
        report.stage = ReportStage::Implementation;
    }
    for (const TextTable& table : tables) {
        if (table.column({"Total LUTs"}) && !table.body.empty()) {
            readHierarchy(table, report);
        }
    }
    for (const Figure figure : resourceFigures) {
        if (!report.total.figures[figure]) {
            fail("the utilisation report has no count of {}; it may be cut short", labelOf(figure));
        }
    }
    return report;
}

} // namespace lutra::reports
