#include "core/hardware/hls/twin.hpp"

#include "core/base/resources.hpp"
#include "core/hardware/export/readme_text.hpp"
#include "core/hardware/hls/code/top_call.hpp"

#include <algorithm>

namespace lutra {
namespace {

using hls::CodeText;
using hls::FirmwarePort;

constexpr const char* twinFolder = "twin/";

std::vector<FirmwarePort> portsOnSide(const hls::Firmware& firmware, bool isInput) {
    std::vector<FirmwarePort> ports = firmware.ports;
    std::erase_if(ports, [&](const FirmwarePort& port) { return port.isInput != isInput; });
    return ports;
}

const char* bundleOf(bool isInput) {
    return isInput ? "inputs" : "outputs";
}

std::string twinTypes(const Plan& plan, const hls::Firmware& firmware) {
    CodeText code;
    for (const FirmwarePort& port : firmware.ports) {
        code.line("typedef {} {}_t;", toString(plan.typeOf(port.link.value)), port.name);
    }
    for (const bool isInput : {true, false}) {
        code.blank();
        code.open("struct {}_t", bundleOf(isInput));
        for (const FirmwarePort& port : portsOnSide(firmware, isInput)) {
            code.line("{0}_t {0}[{1}];", port.name, elementCount(port.port.shape));
            code.remark(toString(port.port.shape));
        }
        code.close(";");
    }
    return code.text();
}

void writeTwinCopy(CodeText& code, const FirmwarePort& port) {
    const std::string order = hls::orderNameOf(port);
    const std::string inFirmware = fmt::format("{}[{}]", port.name, order.empty() ? "i" : order + "[i]");
    const std::string inBundle = fmt::format("{}.{}[i]", bundleOf(port.isInput), port.name);
    code.openLoop("i", static_cast<int>(elementCount(port.port.shape)));
    code.line("{} = {};", port.isInput ? inFirmware : inBundle, port.isInput ? inBundle : inFirmware);
    code.close();
}

std::string twinRunner(const Plan& plan, const hls::Firmware& firmware, const std::string& name) {
    CodeText code;
    hls::writeOrders(code, firmware);
    code.open("static void run_sample(const {0}_twin::inputs_t& inputs, {0}_twin::outputs_t& outputs)", name);
    for (const FirmwarePort& port : firmware.ports) {
        code.line("LUTRA_LARGE ::{} {}[{}];", port.type, port.name, plan.program.sizeOf(port.link.value));
    }
    for (const FirmwarePort& port : portsOnSide(firmware, true)) {
        writeTwinCopy(code, port);
    }
    hls::writeTopCall(code, plan, firmware);
    for (const FirmwarePort& port : portsOnSide(firmware, false)) {
        writeTwinCopy(code, port);
    }
    code.close();
    return code.text();
}

std::string twinConversions(const hls::Firmware& firmware) {
    CodeText code(1);
    for (const FirmwarePort& port : portsOnSide(firmware, true)) {
        code.line("inputs = lutra::take_numbers(inputs, given.{});", port.name);
    }
    code.line("lutra::run_sample(given, results);");
    for (const FirmwarePort& port : portsOnSide(firmware, false)) {
        code.line("outputs = lutra::give_numbers(results.{}, outputs);", port.name);
    }
    return code.text();
}

std::string twinPortTable(const Plan& plan, const hls::Firmware& firmware) {
    std::vector<TableRow> rows;
    for (const FirmwarePort& port : firmware.ports) {
        rows.push_back({markdownCode(port.name), port.isInput ? "in" : "out", toString(port.port.shape),
                        markdownCode(toString(plan.typeOf(port.link.value)))});
    }
    return markdownTable({"Port", "Direction", "Shape", "Type"}, rows);
}

std::string numbersOn(const std::vector<FirmwarePort>& ports) {
    std::size_t count = 0;
    for (const FirmwarePort& port : ports) {
        count += elementCount(port.port.shape);
    }
    return std::to_string(count);
}

/// CMS's models hand over a single port as a pointer to its first element. Several go as their bundle.
Fields cmsFields(const std::vector<FirmwarePort>& inputs, const std::vector<FirmwarePort>& outputs) {
    Fields fields{{"CMS_INPUT_TYPE", "inputs_t"},
                  {"CMS_INPUT", "inputs = *std::any_cast<inputs_t*>(input)"},
                  {"CMS_RESULT_TYPE", "outputs_t"},
                  {"CMS_RESULT", "*std::any_cast<outputs_t*>(result) = outputs"}};
    if (inputs.size() == 1) {
        fields["CMS_INPUT_TYPE"] = inputs[0].name + "_t";
        fields["CMS_INPUT"] = fmt::format("std::copy_n(std::any_cast<{0}_t*>(input), {1}, inputs.{0})", inputs[0].name,
                                          numbersOn(inputs));
    }
    if (outputs.size() == 1) {
        fields["CMS_RESULT_TYPE"] = outputs[0].name + "_t";
        fields["CMS_RESULT"] = fmt::format("std::copy_n(outputs.{0}, {1}, std::any_cast<{0}_t*>(result))",
                                           outputs[0].name, numbersOn(outputs));
    }
    return fields;
}

/// `network` is the firmware's source file, as seen from the twin's folder.
std::vector<ProjectFile> twinFiles(const Model& model, const Plan& plan, const hls::Firmware& firmware,
                                   const ExportOptions& options, const std::string& network) {
    const std::string name = exportNamesOf(model, options.name).stem;
    const std::vector<FirmwarePort> inputs = portsOnSide(firmware, true);
    const std::vector<FirmwarePort> outputs = portsOnSide(firmware, false);
    Fields fields{{"NAME", name},
                  {"NETWORK", network},
                  {"INPUT_COUNT", numbersOn(inputs)},
                  {"OUTPUT_COUNT", numbersOn(outputs)},
                  {"TYPES", twinTypes(plan, firmware)},
                  {"RUN", twinRunner(plan, firmware, name)},
                  {"NUMBERS", twinConversions(firmware)},
                  {"PORTS", twinPortTable(plan, firmware)}};
    fields.merge(cmsFields(inputs, outputs));

    std::vector<ProjectFile> files;
    const auto add = [&](const std::string& prefix, const std::string& file) {
        files.push_back({twinFolder + prefix + file, filled(resource("export/twin/" + file + ".in"), fields)});
    };
    for (const char* file : {"README.md", "twin.mk", "twin.cpp"}) {
        add("", file);
    }
    for (const char* header : {"predict.h", "ports.h"}) {
        add(name + '_', header);
    }
    if (options.hasCmsWrapper) {
        add("", "cms_model.cpp");
    }
    return files;
}

} // namespace

std::vector<std::string> constantTwinPaths() {
    return {"twin/README.md", "twin/twin.mk", "twin/twin.cpp"};
}

std::vector<ProjectFile> twinOfFirmware(const Model& model, const Plan& plan, const hls::Firmware& firmware,
                                        const ExportOptions& options) {
    return twinFiles(model, plan, firmware, options, fmt::format("../{}", networkSourcePath));
}

std::vector<ProjectFile> standAloneTwin(const Model& model, const Plan& plan, const ExportOptions& options) {
    // The Plan holds all that decides the bits, so the plainest schedule will do.
    const hls::Firmware firmware =
        hls::writeFirmware(model, plan, schedule(model, plan, Design()), exportNamesOf(model, options.name));
    std::vector<ProjectFile> files = twinFiles(model, plan, firmware, options, networkSourcePath);
    for (const ProjectFile& file : firmware.project.files) {
        files.push_back({twinFolder + file.path, file.content});
    }
    return files;
}

} // namespace lutra
