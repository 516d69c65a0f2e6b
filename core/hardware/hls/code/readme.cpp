#include "core/hardware/hls/code/readme.hpp"

#include "core/base/resources.hpp"
#include "core/base/text.hpp"
#include "core/hardware/estimate/estimate.hpp"
#include "core/hardware/export/names.hpp"
#include "core/hardware/hls/code/axi_wrapper.hpp"
#include "core/hardware/schedule/axi_beats.hpp"

namespace lutra::hls {
namespace {

std::string portTable(const Model& model, const Plan& plan, const Firmware& firmware) {
    std::vector<TableRow> rows;
    for (const FirmwarePort& port : firmware.ports) {
        const FixedType& type = plan.typeOf(port.link.value);
        rows.push_back({markdownCode(port.name), port.isInput ? "in" : "out",
                        markdownText(model.layers[port.layer].name), portShapeText(plan.program, port.port),
                        markdownCode(toString(type)),
                        fmt::format("{} of {} x {} bits", port.link.words, port.link.lanes, type.width)});
    }
    return markdownTable({"Port", "Direction", "Layer", "Shape", "Type", "Words a sample"}, rows);
}

std::string dmaSection(const Plan& plan, const Firmware& firmware) {
    std::vector<TableRow> rows;
    for (const FirmwarePort& port : firmware.ports) {
        rows.push_back({markdownCode(port.name), toString(axiBeatsOf(plan, port.link), plan.typeOf(port.link.value))});
    }
    return filled(resource("hls/project/dma.md"), {{"TOP", firmware.project.top},
                                                   {"AXI_TOP", axiTopOf(firmware)},
                                                   {"BEATS", markdownTable({"Port", "Beats a sample"}, rows)},
                                                   {"RULES", std::string(resource("export/axi_rules.md"))}});
}

std::string figureTable(const Estimate& estimated) {
    return markdownTable(withFigureLabels({"Stage"}), {withFigures({"HLS report"}, estimated.hls.total),
                                                       withFigures({"likely from"}, estimated.hls.low),
                                                       withFigures({"likely up to"}, estimated.hls.high),
                                                       withFigures({"Vivado synthesis"}, estimated.synthesis.total)}) +
           "\nLatency and II are in cycles.\n";
}

std::string layerTable(const Model& model, const Schedule& schedule, const Estimate& estimated,
                       const FirmwareProject& project) {
    std::vector<TableRow> rows;
    for (const LayerCode& code : project.layers) {
        const auto setting = [&](const char* knob) {
            const EffectiveSetting* found = schedule.findSetting(code.layer, knob);
            return found != nullptr ? toString(found->value) : "";
        };
        const std::string parallel = setting(knobs::parallel);
        const Figures* figures = estimated.findLayer(code.layer);
        rows.push_back(withFigures(
            {markdownText(model.layers[code.layer].name), markdownCode(code.function),
             setting(knobs::strategy) + (parallel.empty() || parallel == "1" ? "" : ", " + parallel + " at once"),
             setting(knobs::reuse)},
            figures != nullptr ? *figures : Figures{}));
    }
    return markdownTable(withFigureLabels({"Layer", "Function", "Strategy", "Reuse"}), rows);
}

} // namespace

Fields readmeFields(const Model& model, const Plan& plan, const Schedule& schedule, const Firmware& firmware,
                    const ReadmeNotes& notes) {
    const Estimate estimated = estimate(model, plan, schedule);
    const bool streams = schedule.target.io == IoType::Stream;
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
        {"DMA", streams ? dmaSection(plan, firmware) : ""},
        {"SCOPE", firmware.scope.model + "::" + firmware.scope.design},
        {"BASIS", std::string(estimateBasis())},
        {"FIGURES", figureTable(estimated)},
        {"LAYERS", layerTable(model, schedule, estimated, firmware.project)},
        {"REMARKS", warningsSection(notes) + markdownSection("In hls4ml", notes.hls4ml)},
    };
}

} // namespace lutra::hls
