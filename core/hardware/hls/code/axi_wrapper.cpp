#include "core/hardware/hls/code/axi_wrapper.hpp"

#include "core/base/resources.hpp"
#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/hardware/export/names.hpp"
#include "core/hardware/schedule/axi_beats.hpp"

#include <algorithm>

namespace lutra::hls {
namespace {

/// The samples that can be under way at once. More would wait at the input.
constexpr int packetEndDepth = 256;

std::string layoutOf(const FirmwarePort& port) {
    return port.name + "_layout";
}

std::string beatStreamOf(const FirmwarePort& port) {
    return fmt::format("hls::stream<{}::beat_t>", layoutOf(port));
}

std::vector<std::string> axiParameters(const Firmware& firmware) {
    std::vector<std::string> parameters;
    for (const FirmwarePort& port : firmware.ports) {
        parameters.push_back(fmt::format("{}& {}", beatStreamOf(port), port.name));
    }
    return parameters;
}

std::string axiHeader(const Model& model, const Plan& plan, const Firmware& firmware) {
    CodeText layouts;
    for (const FirmwarePort& port : firmware.ports) {
        const AxiBeats beats = axiBeatsOf(plan, port.link);
        layouts.line("// Beats a sample: {}", toString(beats, plan.typeOf(port.link.value)));
        layouts.line("typedef lutra::axi_port<{}, {}, {}, {}, {}, {}> {};", port.type, port.link.lanes, beats.count,
                     beats.bits, beats.lanes, beats.slotBits, layoutOf(port));
    }
    CodeText declaration;
    declaration.line("void {}({});", axiTopOf(firmware), join(axiParameters(firmware), ", "));
    return fmt::format("{0}#ifndef LUTRA_{1}_{2}_H\n#define LUTRA_{1}_{2}_H\n\n#include \"lutra/axi.h\"\n"
                       "#include \"network.h\"\n\n{3}\n{4}\n#endif\n",
                       bannerOf(model.name, "the ports for a DMA engine"), axiTopOf(firmware), firmware.scope.design,
                       firmware.scope.around(layouts.text()), firmware.scope.aroundTop(declaration.text()));
}

std::string axiSource(const Model& model, const Firmware& firmware) {
    CodeText code;
    code.openFunction("void " + axiTopOf(firmware), axiParameters(firmware));
    for (const FirmwarePort& port : firmware.ports) {
        code.pragma("interface axis port={}", port.name);
    }
    code.pragma("interface ap_ctrl_none port=return");
    code.pragma("dataflow");
    code.line("hls::stream<bool> ends[{}];", std::ranges::count(firmware.ports, false, &FirmwarePort::isInput));
    code.pragma("stream variable=ends depth={}", packetEndDepth);
    CodeText receives = code.continuation();
    CodeText sends = code.continuation();
    std::vector<std::string> streams;
    for (int outputs = 0; const FirmwarePort& port : firmware.ports) {
        const std::string& words = streams.emplace_back(port.name + "_words");
        code.line("{0} {1}(\"{1}\");", port.streamType, words);
        if (port.isInput) {
            receives.line("lutra::receive<{}>({}, {}{});", layoutOf(port), port.name, words,
                          sizeOf(streams) == 1 ? ", ends" : "");
        } else {
            sends.line("lutra::send<{}>({}, ends[{}], {});", layoutOf(port), words, outputs++, port.name);
        }
    }
    code.blank();
    code.append(receives);
    code.line("::{}({});", firmware.project.top, join(streams, ", "));
    code.append(sends);
    code.close();
    return fmt::format("{}#include \"axi_ports.h\"\n\n{}", bannerOf(model.name, "the top function for a DMA engine"),
                       firmware.scope.aroundTop(code.text()));
}

} // namespace

std::string axiTopOf(const Firmware& firmware) {
    return firmware.project.top + axiTopSuffix;
}

std::vector<ProjectFile> writeAxiWrapper(const Model& model, const Plan& plan, const Firmware& firmware) {
    return {{axiHeaderPath, axiHeader(model, plan, firmware)},
            {axiSourcePath, axiSource(model, firmware)},
            {"firmware/lutra/axi.h", std::string(resource("hls/kernels/axi.h"))},
            {"stand_in/ap_axi_sdata.h", std::string(resource("hls/project/ap_axi_sdata.h"))}};
}

void writeAxiCall(CodeText& code, const Firmware& firmware, const std::vector<std::string>& streams) {
    code.line("hls::stream<bool> ends;");
    CodeText after = code.continuation();
    std::vector<std::string> arguments;
    for (int index = 0; const FirmwarePort& port : firmware.ports) {
        const std::string& beats = arguments.emplace_back(port.name + "_beats");
        const std::string& words = streams[index++];
        code.line("{} {};", beatStreamOf(port), beats);
        if (port.isInput) {
            code.line("ends.write(bench.ends_packet());");
            code.line("lutra::send<{}>({}, ends, {});", layoutOf(port), words, beats);
        } else {
            after.line("bench.check_last(\"{}\", lutra::unpack<{}>({}, {}));", port.name, layoutOf(port), beats, words);
        }
    }
    code.line("::{}({});", axiTopOf(firmware), join(arguments, ", "));
    code.append(after);
}

} // namespace lutra::hls
