#include "core/hardware/hls/code/readme.hpp"

#include "core/base/text.hpp"
#include "core/hardware/estimate/estimate.hpp"
#include "core/hardware/hls/code/names.hpp"
#include "core/hardware/hls/warnings.hpp"

namespace lutra::hls {
namespace {

using Row = std::vector<std::string>;

/// Text that stays text, and stays in its line and its cell.
std::string markdownText(std::string_view text) {
    std::string escaped;
    for (const char c : text) {
        if (std::string_view("\\`*_[]<>|&$~").find(c) != std::string_view::npos) {
            escaped += '\\';
        }
        escaped += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
    }
    return escaped;
}

std::string asCode(const std::string& text) {
    return '`' + text + '`';
}

std::string tableOf(const Row& head, const std::vector<Row>& rows) {
    const auto line = [](const Row& row) { return "| " + join(row, " | ") + " |\n"; };
    std::string table = line(head) + line(Row(head.size(), "---"));
    for (const Row& row : rows) {
        table += line(row);
    }
    return table;
}

std::string portTable(const Model& model, const Plan& plan, const Firmware& firmware) {
    std::vector<Row> rows;
    for (const FirmwarePort& port : firmware.ports) {
        const FixedType& type = plan.typeOf(port.link.value);
        std::string shape = toString(plan.program.shapeOf(port.link.value));
        if (!port.port.order.empty()) {
            shape += fmt::format(", from {} in the model file", toString(port.port.shape));
        }
        rows.push_back({asCode(port.name), port.isInput ? "in" : "out", markdownText(model.layers[port.layer].name),
                        shape, asCode(toString(type)),
                        fmt::format("{} of {} x {} bits", port.link.words, port.link.lanes, type.width)});
    }
    return tableOf({"Port", "Direction", "Layer", "Shape", "Type", "Words a sample"}, rows);
}

Row withFigures(Row row, const Figures& figures) {
    for (const Figure figure : allFigures) {
        row.push_back(std::to_string(figures[figure]));
    }
    return row;
}

Row withFigureLabels(Row row) {
    for (const Figure figure : allFigures) {
        row.emplace_back(labelOf(figure));
    }
    return row;
}

std::string figureTable(const Estimate& estimated) {
    return tableOf(withFigureLabels({"Stage"}),
                   {withFigures({"HLS report"}, estimated.hls.total), withFigures({"likely from"}, estimated.hls.low),
                    withFigures({"likely up to"}, estimated.hls.high),
                    withFigures({"Vivado synthesis"}, estimated.synthesis.total)}) +
           "\nLatency and II are in cycles.\n";
}

std::string layerTable(const Model& model, const Schedule& schedule, const Estimate& estimated,
                       const HlsProject& project) {
    std::vector<Row> rows;
    for (const LayerCode& code : project.layers) {
        const auto setting = [&](const char* knob) {
            const EffectiveSetting* found = schedule.findSetting(code.layer, knob);
            return found != nullptr ? toString(found->value) : "";
        };
        const Figures* figures = estimated.findLayer(code.layer);
        rows.push_back(withFigures({markdownText(model.layers[code.layer].name), asCode(code.function),
                                    setting(knobs::strategy), setting(knobs::reuse)},
                                   figures != nullptr ? *figures : Figures{}));
    }
    return tableOf(withFigureLabels({"Layer", "Function", "Strategy", "Reuse"}), rows);
}

std::string listOf(const Notices& points) {
    std::string list;
    for (const std::string& point : points) {
        list += "- " + markdownText(point) + '\n';
    }
    return list;
}

std::string sectionOf(std::string_view title, const Notices& points) {
    return points.empty() ? "" : fmt::format("\n## {}\n\n{}", title, listOf(points));
}

std::string scoreText(const ReadmeNotes& notes) {
    if (notes.scoredOn.empty()) {
        return "The design was exported without data, so it has no score, and its types were not checked for "
               "overflow.\n";
    }
    std::vector<Row> rows;
    for (const ReadmeNotes::Score& score : notes.scores) {
        rows.push_back({score.metric, fmt::format("{:#.4g}", score.inFloat), fmt::format("{:#.4g}", score.inFixed)});
    }
    return fmt::format(
        "Emulated bit for bit on {}.\n\n{}\n{}", notes.scoredOn, tableOf({"Metric", "Float", "This design"}, rows),
        notes.wraps.empty() ? "No type wraps on these samples.\n" : "**Values overflow:**\n\n" + listOf(notes.wraps));
}

} // namespace

Fields readmeFields(const Model& model, const Plan& plan, const Schedule& schedule, const Firmware& firmware,
                    const ReadmeNotes& notes) {
    const Estimate estimated = estimate(model, plan, schedule);
    const bool streams = schedule.target.io == IoType::Stream;
    Notices warnings;
    for (const ExportWarning& warning : notes.warnings) {
        warnings.push_back(warning.message + (warning.remedy ? ". " + warning.remedy->label : ""));
    }
    return {
        {"MODEL", markdownText(quotedName(model.name))},
        {"IO", streams ? "streamed ports (io_stream)" : "parallel ports (io_parallel)"},
        {"SCORE", scoreText(notes)},
        {"PORTS", portTable(model, plan, firmware)},
        {"PROTOCOL",
         streams ? "Ports are AXI4-Stream without side channels. Elements pass in row-major order, and the "
                   "first of a word is in its lowest bits. The last results of a burst come out without further input."
                 : "Ports have a valid signal (`ap_vld`), and elements are in row-major order. An input of "
                   "up to 4096 bits is one word, with its first element in the lowest bits; each element "
                   "of a wider input, and of an output, has a port of its own."},
        {"SCOPE", firmware.scope},
        {"BASIS", std::string(estimateBasis())},
        {"FIGURES", figureTable(estimated)},
        {"LAYERS", layerTable(model, schedule, estimated, firmware.project)},
        {"REMARKS", sectionOf("Warnings", warnings) + sectionOf("In hls4ml", notes.hls4ml)},
    };
}

} // namespace lutra::hls
