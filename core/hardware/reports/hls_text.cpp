#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/hardware/reports/formats.hpp"
#include "core/hardware/reports/text_tables.hpp"

#include <algorithm>

namespace lutra::reports {
namespace {

/// What stands between quotes on the title line.
std::string topIn(std::string_view text, std::string_view title) {
    const std::string_view rest = text.substr(text.find(title));
    const std::vector<std::string_view> pieces = split(rest.substr(0, rest.find('\n')), '\'');
    return pieces.size() > 2 ? std::string(pieces[1]) : "";
}

Report headingOf(std::string_view text, std::string_view title) {
    return {.tool = text.find("Vivado HLS Report") != std::string_view::npos ? "vivado_hls" : "vitis_hls",
            .version = std::string(firstWord(fieldIn(text, "Version"))),
            .part = std::string(fieldIn(text, "Target device")),
            .top = topIn(text, title)};
}

void readResources(const TextTable& table, const TableRow& row, Measurement& measured) {
    const auto count = [&](std::initializer_list<std::string_view> headings) {
        const std::string_view cell = cellOf(row, table.column(headings));
        return cell == "-" ? std::optional<std::int64_t>(0) : leadingCount(cell);
    };
    measured.figures.lut = count({"LUT"});
    measured.figures.ff = count({"FF"});
    measured.figures.dsp = count({"DSP", "DSP48E"});
    measured.figures.bram18 = count({"BRAM_18K", "BRAM"});
    measured.uram = count({"URAM"});
}

/// The first pair of min and max is the latency in cycles, and the last is the interval.
void readCycles(const TextTable& table, const TableRow& row, Measurement& measured) {
    std::vector<std::size_t> least;
    std::vector<std::size_t> most;
    for (std::size_t column = 0; !table.head.empty() && column < table.head.back().size(); ++column) {
        const std::string_view heading = cellOf(table.head.back(), column);
        if (heading == "min" || heading == "max") {
            (heading == "min" ? least : most).push_back(column);
        }
    }
    if (least.size() >= 2 && most.size() >= 2) {
        measured.latencyMin = leadingCount(cellOf(row, least.front()));
        measured.figures.latency = leadingCount(cellOf(row, most.front()));
        measured.iiMin = leadingCount(cellOf(row, least.back()));
        measured.figures.ii = leadingCount(cellOf(row, most.back()));
    }
}

void readInstances(const TextTable& table, Report& report) {
    for (const TableRow& row : table.body) {
        const std::string instance(cellOf(row, 0));
        const std::string module(cellOf(row, 1));
        if (module.empty()) {
            continue;
        }
        auto known = std::find_if(report.modules.begin(), report.modules.end(),
                                  [&](const auto& m) { return m.instance == instance; });
        Measurement& measured = known != report.modules.end()
                                    ? known->measured
                                    : report.modules.emplace_back(ReportedModule{instance, module}).measured;
        if (table.column({"LUT"})) {
            readResources(table, row, measured);
        } else {
            readCycles(table, row, measured);
        }
    }
}

void requireResources(const Report& report) {
    if (!report.total.figures.lut) {
        fail("the C synthesis report has no total of resources; it may be cut short");
    }
}

} // namespace

Report parseSynthesisText(std::string_view text) {
    Report report = headingOf(text, "HLS Report for");
    for (const TextTable& table : tablesIn(text)) {
        if (table.body.empty()) {
            continue;
        }
        if (table.column({"Clock"}) && table.column({"Target"})) {
            report.clockNs = leadingNumber(cellOf(table.body.front(), table.column({"Target"})));
            report.estimatedClockNs = leadingNumber(cellOf(table.body.front(), table.column({"Estimated"})));
        } else if (table.column({"Instance"}) && table.column({"Module"}) &&
                   (table.column({"LUT"}) || table.mentions("Latency"))) {
            readInstances(table, report);
        } else if (table.mentions("Latency") && table.column({"min"}) == 0U) {
            readCycles(table, table.body.front(), report.total);
        } else if (table.row({"Total"}) != nullptr && table.row({"Available"}) != nullptr) {
            readResources(table, *table.row({"Total"}), report.total);
            readResources(table, *table.row({"Available"}), report.available);
        }
    }
    requireResources(report);
    return report;
}

Report parseSynthesisSummary(std::string_view text) {
    Report report = headingOf(text, "Synthesis Summary Report");
    for (const TextTable& table : tablesIn(text)) {
        if (!table.mentions("Modules") || !table.column({"LUT"})) {
            continue;
        }
        for (const TableRow& row : table.body) {
            // Functions are marked with a plus, and indented by one blank for each caller.
            const bool isTop = row.front().starts_with("+ ");
            if (!isTop && !row.front().starts_with(" + ")) {
                continue;
            }
            const std::string_view marked = cellOf(row, 0).substr(1);
            const std::string name(trimmed(marked.substr(0, marked.find('*'))));
            Measurement& measured =
                isTop ? report.total : report.modules.emplace_back(ReportedModule{name, name}).measured;
            readResources(table, row, measured);
            measured.figures.latency = leadingCount(cellOf(row, table.column({"Latency (cycles)", "(cycles)"})));
            measured.figures.ii = leadingCount(cellOf(row, table.column({"Interval"})));
        }
    }
    requireResources(report);
    return report;
}

Report parseCosimulation(std::string_view text) {
    Report report{.stage = ReportStage::Cosimulation};
    for (const TextTable& table : tablesIn(text)) {
        for (const std::string_view language : {"VHDL", "Verilog"}) {
            const TableRow* row = table.row({language});
            if (row != nullptr && cellOf(*row, 1) != "NA" && report.status != "Fail") {
                report.rtl = language;
                report.status = cellOf(*row, 1);
                readCycles(table, *row, report.total);
            }
        }
    }
    if (report.status.empty()) {
        fail("the co-simulation report has no result for Verilog or VHDL; it may be cut short");
    }
    return report;
}

} // namespace lutra::reports
