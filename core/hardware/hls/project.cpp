#include "core/hardware/hls/project.hpp"

#include "core/base/resources.hpp"
#include "core/base/text.hpp"
#include "core/compile/program/node_queries.hpp"
#include "core/hardware/export/names.hpp"
#include "core/hardware/hls/code/axi_wrapper.hpp"
#include "core/hardware/hls/code/readme.hpp"
#include "core/hardware/hls/code/testbench.hpp"
#include "core/hardware/hls/twin.hpp"

#include <algorithm>
#include <array>

namespace lutra {
namespace {

/// Above this many operations, an optimised test bench saves more time than it takes to compile.
constexpr double mostUnoptimisedOperations = 1e6;

constexpr std::array templatePaths{"README.md", "Makefile", "build.tcl", "hls_config.cfg", "run_hls4ml.py"};

/// Roughly what C simulation does for one sample: a multiply or an element counts as one.
double operationsOf(const Program& program, std::span<const Node> nodes) {
    double operations = 0;
    for (const Node& node : nodes) {
        const std::optional<Factors> factors = factorsOf(program, node);
        operations += bodyOf(node).empty() ? program.sizeOf(node.output) * (factors ? factors->depth : 1.0)
                                           : stepsOf(program, node) * operationsOf(program, bodyOf(node));
    }
    return operations;
}

Fields scriptFields(const Model& model, const Plan& plan, const Schedule& schedule, const TestInputs& inputs) {
    const double operations = static_cast<double>(inputs.count()) * operationsOf(plan.program, plan.program.nodes);
    std::vector<std::string> inputSizes;
    for (const Port& port : plan.program.inputs) {
        inputSizes.push_back(std::to_string(elementCount(port.shape)));
    }
    const Framework framework = model.framework;
    return {
        {"PART", checkedPartName(schedule.target.part.name)},
        {"CLOCK", fmt::format("{}", schedule.target.clockNs)},
        {"REPORT", fmt::format("{}/csynth.rpt", reportFolderPath)},
        {"SAMPLES", inputs.describe()},
        {"OPTIMISATION", operations > mostUnoptimisedOperations ? "-O1" : "-O0"},
        {"FRAMEWORK", framework == Framework::Onnx     ? "onnx"
                      : framework == Framework::Keras2 ? "keras2"
                                                       : "keras3"},
        {"INPUT_SIZES", join(inputSizes, ", ")},
    };
}

} // namespace

std::vector<std::string> constantProjectPaths() {
    std::vector<std::string> paths{networkSourcePath,      "firmware/network.h", "firmware/weights.h",
                                   "testbench.cpp",        "tb_data/bench.h",    "tb_data/inputs.txt",
                                   "tb_data/expected.txt", designFilePath,       hls4mlConfigPath};
    paths.insert(paths.end(), templatePaths.begin(), templatePaths.end());
    std::ranges::move(constantTwinPaths(), std::back_inserter(paths));
    return paths;
}

FirmwareProject generateFirmware(const Model& model, const Plan& plan, const Schedule& schedule,
                                 const std::string& name) {
    return hls::writeFirmware(model, plan, schedule, exportNamesOf(model, name)).project;
}

FirmwareProject generateHls(const Model& model, const Plan& plan, const Schedule& schedule, const ProjectOrder& order,
                            const Job& job) {
    Fields fields = scriptFields(model, plan, schedule, order.inputs);
    hls::Firmware firmware = hls::writeFirmware(model, plan, schedule, exportNamesOf(model, order.options.name));
    FirmwareProject& project = firmware.project;
    project.model = model.hash;
    fields.emplace("TOP", project.top);
    for (ProjectFile& file : hls::writeTestBench(model, plan, firmware, order.inputs, job)) {
        project.files.push_back(std::move(file));
    }
    std::ranges::move(twinOfFirmware(model, plan, firmware, order.options), std::back_inserter(project.files));
    if (schedule.target.io == IoType::Stream) {
        std::ranges::move(hls::writeAxiWrapper(model, plan, firmware), std::back_inserter(project.files));
    }
    fields.merge(hls::readmeFields(model, plan, schedule, firmware, order.notes));
    for (const std::string path : templatePaths) {
        project.files.push_back({path, filled(resource("hls/project/" + path), fields)});
    }
    return std::move(project);
}

} // namespace lutra
