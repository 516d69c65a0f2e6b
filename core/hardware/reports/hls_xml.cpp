#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/hardware/reports/formats.hpp"
#include "core/hardware/reports/text_tables.hpp"

#include <pugixml.hpp>

namespace lutra::reports {
namespace {

std::string textAt(pugi::xml_node node, const char* path) {
    return std::string(trimmed(node.first_element_by_path(path).child_value()));
}

Measurement resourcesIn(pugi::xml_node resources) {
    const auto count = [&](const char* name) { return leadingCount(resources.child_value(name)); };
    return {.figures = {.lut = count("LUT"),
                        .ff = count("FF"),
                        .dsp = count("DSP") ? count("DSP") : count("DSP48E"),
                        .bram18 = count("BRAM_18K")},
            .uram = count("URAM")};
}

/// Of the whole profile or of one module.
Measurement measurementIn(pugi::xml_node node) {
    Measurement measured = resourcesIn(node.first_element_by_path("AreaEstimates/Resources"));
    const pugi::xml_node cycles = node.first_element_by_path("PerformanceEstimates/SummaryOfOverallLatency");
    measured.latencyMin = leadingCount(cycles.child_value("Best-caseLatency"));
    measured.figures.latency = leadingCount(cycles.child_value("Worst-caseLatency"));
    if (!cycles.child("Interval-max").empty()) {
        measured.iiMin = leadingCount(cycles.child_value("Interval-min"));
        measured.figures.ii = leadingCount(cycles.child_value("Interval-max"));
    } else if (const auto ends = split(cycles.child_value("PipelineInitiationInterval"), '~'); !ends.empty()) {
        measured.iiMin = leadingCount(ends.front());
        measured.figures.ii = leadingCount(ends.back());
    }
    return measured;
}

/// Only Vitis's csynth.xml lists them.
std::vector<ReportedModule> modulesIn(pugi::xml_node profile) {
    std::vector<ReportedModule> modules;
    for (const pugi::xml_node instance :
         profile.first_element_by_path("RTLDesignHierarchy/TopModule/InstancesList").children("Instance")) {
        const std::string name = textAt(instance, "ModuleName");
        const pugi::xml_node module =
            profile.child("ModuleInformation").find_child([&](pugi::xml_node m) { return textAt(m, "Name") == name; });
        modules.push_back(
            {.instance = textAt(instance, "InstName"), .module = name, .measured = measurementIn(module)});
    }
    return modules;
}

} // namespace

Report parseSynthesisXml(std::string_view text) {
    pugi::xml_document document;
    if (const pugi::xml_parse_result parsed = document.load_buffer(text.data(), text.size()); !parsed) {
        fail("the XML is damaged or cut short at byte {}: {}", parsed.offset, parsed.description());
    }
    const pugi::xml_node profile = document.child("profile");
    const pugi::xml_node resources = profile.first_element_by_path("AreaEstimates/Resources");
    Report report{.tool = resources.child("DSP48E").empty() ? "vitis_hls" : "vivado_hls",
                  .version = textAt(profile, "ReportVersion/Version"),
                  .part = textAt(profile, "UserAssignments/Part"),
                  .top = textAt(profile, "UserAssignments/TopModelName"),
                  .clockNs = leadingNumber(textAt(profile, "UserAssignments/TargetClockPeriod")),
                  .estimatedClockNs = leadingNumber(
                      textAt(profile, "PerformanceEstimates/SummaryOfTimingAnalysis/EstimatedClockPeriod")),
                  .total = measurementIn(profile),
                  .available = resourcesIn(profile.first_element_by_path("AreaEstimates/AvailableResources")),
                  .modules = modulesIn(profile)};
    if (!report.total.figures.lut) {
        fail("the XML has no AreaEstimates, so it is not a C synthesis report; choose csynth.xml in syn/report");
    }
    return report;
}

} // namespace lutra::reports
