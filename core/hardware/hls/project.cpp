#include "core/hardware/hls/project.hpp"

#include "core/base/resources.hpp"
#include "core/base/text.hpp"
#include "core/compile/program/node_queries.hpp"
#include "core/hardware/hls/code/names.hpp"
#include "core/hardware/hls/code/readme.hpp"
#include "core/hardware/hls/code/testbench.hpp"

#include <algorithm>
#include <array>

namespace lutra {
namespace {

/// Above this many operations, an optimised test bench saves more time than it takes to compile.
constexpr double mostUnoptimisedOperations = 1e6;

constexpr std::array templatePaths{"README.md", "Makefile", "build.tcl", "hls_config.cfg", "run_hls4ml.py"};

bool isAlphanumeric(char c) {
    return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

/// Whether `word` is in the text, and not as a part of a longer word.
bool holdsWord(std::string_view text, std::string_view word) {
    for (std::size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
        const std::size_t end = at + word.size();
        if ((at == 0 || !isAlphanumeric(text[at - 1])) && (end == text.size() || !isAlphanumeric(text[end]))) {
            return true;
        }
    }
    return false;
}

const std::string& checkedPartName(const Target& target) {
    const std::string& name = target.part.name;
    const auto isAllowed = [](char c) { return isAlphanumeric(c) || c == '-' || c == '_' || c == '.'; };
    if (name.empty() || !std::all_of(name.begin(), name.end(), isAllowed)) {
        fail("the part {} cannot be exported: a part's name has only letters, digits, '-', '_' and '.', as in "
             "xcvu13p-flga2577-2-e",
             hls::quotedName(name));
    }
    return name;
}

/// Only the template is searched for keys, never what replaces them.
std::string filled(std::string_view text, const hls::Fields& fields) {
    std::string result;
    for (std::size_t at = text.find('@'); at != std::string_view::npos; at = text.find('@')) {
        const std::size_t end = text.find('@', at + 1);
        const auto field =
            end == std::string_view::npos ? fields.end() : fields.find(text.substr(at + 1, end - at - 1));
        result.append(text.substr(0, at)).append(field == fields.end() ? "@" : field->second);
        text.remove_prefix((field == fields.end() ? at : end) + 1);
    }
    return result.append(text);
}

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

hls::Fields scriptFields(const Model& model, const Plan& plan, const Schedule& schedule, const TestInputs& inputs) {
    const std::size_t samples = hls::sampleCountOf(inputs);
    const double operations = static_cast<double>(samples) * operationsOf(plan.program, plan.program.nodes);
    std::vector<std::string> inputSizes;
    for (const Port& port : plan.program.inputs) {
        inputSizes.push_back(std::to_string(elementCount(port.shape)));
    }
    const Framework framework = model.framework;
    return {
        {"TOP", topFunctionOf(model)},
        {"PART", checkedPartName(schedule.target)},
        {"CLOCK", fmt::format("{}", schedule.target.clockNs)},
        {"REPORT", fmt::format("{}/csynth.rpt", reportFolderPath)},
        {"SAMPLES",
         fmt::format("{} {}", samples, inputs.arrays.empty() ? "seeded random samples" : "samples of the data")},
        {"OPTIMISATION", operations > mostUnoptimisedOperations ? "-O1" : "-O0"},
        {"FRAMEWORK", framework == Framework::Onnx     ? "onnx"
                      : framework == Framework::Keras2 ? "keras2"
                                                       : "keras3"},
        {"INPUT_SIZES", join(inputSizes, ", ")},
    };
}

} // namespace

const ProjectFile* HlsProject::findFile(std::string_view path) const {
    const auto found = std::find_if(files.begin(), files.end(), [&](const auto& file) { return file.path == path; });
    return found == files.end() ? nullptr : &*found;
}

const LayerCode* HlsProject::findLayer(LayerId layer) const {
    const auto found =
        std::find_if(layers.begin(), layers.end(), [&](const auto& code) { return code.layer == layer; });
    return found == layers.end() ? nullptr : &*found;
}

LayerId HlsProject::layerOfModule(std::string_view module) const {
    // The tools put words around a function's name, and one layer's name may start another's.
    const LayerCode* longest = nullptr;
    for (const LayerCode& code : layers) {
        if (holdsWord(module, code.function) &&
            (longest == nullptr || code.function.size() > longest->function.size())) {
            longest = &code;
        }
    }
    return longest != nullptr ? longest->layer : noLayer;
}

std::vector<std::string> constantProjectPaths() {
    std::vector<std::string> paths{networkSourcePath,      "firmware/network.h", "firmware/weights.h",
                                   "testbench.cpp",        "tb_data/bench.h",    "tb_data/inputs.txt",
                                   "tb_data/expected.txt", designFilePath,       hls4mlConfigPath};
    paths.insert(paths.end(), templatePaths.begin(), templatePaths.end());
    return paths;
}

std::string topFunctionOf(const Model& model) {
    return hls::toIdentifier(model.name) + "_top";
}

HlsProject generateFirmware(const Model& model, const Plan& plan, const Schedule& schedule) {
    return hls::writeFirmware(model, plan, schedule).project;
}

HlsProject generateHls(const Model& model, const Design& design, const Plan& plan, const TestInputs& inputs,
                       const ReadmeNotes& notes, const Job& job) {
    const Schedule scheduled = schedule(model, plan, design);
    hls::Fields fields = scriptFields(model, plan, scheduled, inputs);
    hls::Firmware firmware = hls::writeFirmware(model, plan, scheduled);
    HlsProject& project = firmware.project;
    project.model = model.hash;
    for (ProjectFile& file : hls::writeTestBench(model, plan, firmware, inputs, job)) {
        project.files.push_back(std::move(file));
    }
    fields.merge(hls::readmeFields(model, plan, scheduled, firmware, notes));
    for (const std::string path : templatePaths) {
        project.files.push_back({path, filled(resource("hls/project/" + path), fields)});
    }
    return std::move(project);
}

} // namespace lutra
