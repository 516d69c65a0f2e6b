#include "core/hardware/verilog/project.hpp"

#include "core/base/resources.hpp"
#include "core/base/text.hpp"
#include "core/hardware/export/names.hpp"
#include "core/hardware/hls/twin.hpp"
#include "core/hardware/stream/stream_network.hpp"
#include "core/hardware/verilog/open_tools.hpp"
#include "core/hardware/verilog/port_fields.hpp"
#include "core/hardware/verilog/stream_ports.hpp"

#include <algorithm>
#include <array>

namespace lutra {
namespace {

constexpr std::array verilogTemplatePaths{"README.md",
                                          "Makefile",
                                          "component.vhd",
                                          "testbench/clock.v",
                                          "testbench/main.cpp",
                                          "scripts/yosys.ys",
                                          "scripts/count_cells.py",
                                          "scripts/vivado.tcl",
                                          "scripts/constraints.xdc"};
constexpr const char* verilogBenchPath = "testbench/testbench.v";
constexpr const char* hexInputsPath = "tb_data/inputs.hex";
constexpr const char* hexExpectedPath = "tb_data/expected.hex";
/// Optimising doubles the time to compile and takes nine tenths off that of a cycle. Both grow with the design, so the
/// cycles alone decide whether it pays.
constexpr std::int64_t mostUnoptimisedCycles = 80'000;

/// Roughly. The bench of a stream sends at least the samples that it times, and the other sends all of them twice.
std::int64_t benchCyclesOf(const Machine& machine, const TestInputs& inputs) {
    const auto samples = static_cast<std::int64_t>(inputs.count());
    const StreamNetwork* network = machine.streams();
    const std::int64_t sent = network != nullptr ? std::max<std::int64_t>(samples, network->timedSamples) : 2 * samples;
    return sent * machine.interval + machine.latency;
}

std::string hexadecimalCode(Wide code, const FixedType& type) {
    return fmt::format("{:x}", static_cast<UnsignedWide>(code & (shiftLeft(1, type.width) - 1)));
}

std::string moduleTable(const Model& model, const Estimate& counted, const FirmwareProject& project) {
    std::vector<TableRow> rows;
    for (const LayerCode& code : project.layers) {
        const Figures* figures = counted.findLayer(code.layer);
        rows.push_back(withFigures({markdownText(model.layers[code.layer].name), markdownCode(code.function)},
                                   figures != nullptr ? *figures : Figures{}));
    }
    rows.push_back(withFigures({"**All**", markdownCode(project.top)}, counted.hls.total));
    return markdownTable(withFigureLabels({"Layer", "Module"}), rows);
}

Fields projectFields(const Model& model, const Machine& machine, const Estimate& counted, const ProjectOrder& order,
                     const FirmwareProject& project) {
    return {{"TOP", project.top},
            {"OPTIMISATION", benchCyclesOf(machine, order.inputs) > mostUnoptimisedCycles ? "-O1" : "-O0"},
            {"MODEL", markdownText(quotedName(model.name))},
            {"PART", checkedPartName(counted.target.part.name)},
            {"CLOCK", fmt::format("{}", counted.target.clockNs)},
            {"DELAY", fmt::format("{:.1f}", machine.longestStageNs)},
            {"REPORT", yosysReportPath},
            {"SAMPLE_COUNT", std::to_string(order.inputs.count())},
            {"SAMPLES", order.inputs.describe()},
            {"SCORE", scoreText(order.notes)},
            {"LAYERS", moduleTable(model, counted, project)},
            {"REMARKS", warningsSection(order.notes)}};
}

} // namespace

std::vector<std::string> constantVerilogPaths() {
    std::vector<std::string> paths{verilogBenchPath, hexInputsPath, hexExpectedPath, designFilePath};
    paths.insert(paths.end(), verilogTemplatePaths.begin(), verilogTemplatePaths.end());
    std::ranges::move(constantTwinPaths(), std::back_inserter(paths));
    return paths;
}

FirmwareProject generateVerilog(const Model& model, const Plan& plan, const Machine& machine, const Estimate& counted,
                                const ProjectOrder& order, const Job& job) {
    FirmwareProject project = generateRtl(model, plan, machine, exportNamesOf(model, order.options.name));
    Fields fields = projectFields(model, machine, counted, order, project);
    fields.merge(verilog::portFields(model, plan, machine));
    const std::string portFolder = machine.streams() != nullptr ? "verilog/stream/" : "verilog/parallel/";
    fields.emplace("BENCH_CHECKS", filled(resource("verilog/testbench/checks.v"), fields));
    fields.emplace("INTERFACE", filled(resource(portFolder + "ports.md"), fields));
    project.files.push_back({verilogBenchPath, filled(resource(portFolder + "testbench.v"), fields)});
    if (machine.streams() != nullptr) {
        project.files.push_back(verilog::orderFile(plan));
    }
    SampleFiles samples = writeSamples(model, plan, order.inputs, hexadecimalCode, job);
    project.files.push_back({hexInputsPath, std::move(samples.inputs)});
    project.files.push_back({hexExpectedPath, std::move(samples.expected)});
    for (const std::string path : verilogTemplatePaths) {
        project.files.push_back({path, filled(resource("verilog/" + path), fields)});
    }
    std::ranges::move(standAloneTwin(model, plan, order.options), std::back_inserter(project.files));
    return project;
}

} // namespace lutra
