#include "core/hardware/hls/code/testbench.hpp"

#include "core/base/resources.hpp"
#include "core/base/text.hpp"
#include "core/hardware/export/names.hpp"
#include "core/hardware/hls/code/axi_wrapper.hpp"
#include "core/hardware/hls/code/top_call.hpp"

namespace lutra::hls {
namespace {

std::string orderOrNull(const FirmwarePort& port) {
    return port.port.order.empty() ? "nullptr" : orderNameOf(port);
}

bool hasStreams(const Firmware& firmware) {
    return !firmware.ports.front().streamType.empty();
}

void writeEitherCall(CodeText& code, const Firmware& firmware, const std::vector<std::string>& streams) {
    code.directive("ifdef LUTRA_AXI");
    writeAxiCall(code, firmware, streams);
    code.directive("else");
    writePlainCall(code, firmware, streams);
    code.directive("endif");
}

void writeSampleLoop(CodeText& code, const Plan& plan, const Firmware& firmware) {
    for (const FirmwarePort& port : firmware.ports) {
        code.line("static {} {}[{}];", port.type, port.name, plan.program.sizeOf(port.link.value));
        if (port.isInput) {
            code.line("bench.load({}, {});", port.name, orderOrNull(port));
        }
    }
    code.blank();
    writeTopCall(code, plan, firmware, hasStreams(firmware) ? writeEitherCall : writePlainCall);
    code.blank();
    for (const FirmwarePort& port : firmware.ports) {
        if (hasStreams(firmware)) {
            code.line("bench.check_drained(\"{}\", {}.empty());", port.name, streamNameOf(port));
        }
        if (!port.isInput) {
            code.line("bench.check(\"{0}\", {0}, {1});", port.name, orderOrNull(port));
        }
    }
}

std::string sourceOf(const Model& model, const Plan& plan, const Firmware& firmware) {
    CodeText code;
    code.line("{}#include \"firmware/network.h\"", bannerOf(model.name, "the test bench"));
    code.line("#include \"tb_data/bench.h\"");
    if (hasStreams(firmware)) {
        code.line("#ifdef LUTRA_AXI\n#include \"{}\"\n#endif", axiHeaderPath);
    }
    code.blank();
    writeOrders(code, firmware);
    code.open("int main()");
    code.line("lutra::bench bench;");
    code.open("while (bench.next_sample())");
    writeSampleLoop(code, plan, firmware);
    code.close();
    code.line("return bench.finish();");
    code.close();
    return code.text();
}

} // namespace

std::vector<ProjectFile> writeTestBench(const Model& model, const Plan& plan, const Firmware& firmware,
                                        const TestInputs& inputs, const Job& job) {
    const SampleFiles samples = writeSamples(
        model, plan, inputs, [](Wide code, const FixedType& type) { return exactDecimal(code, type.fraction()); }, job);
    return {{"testbench.cpp", sourceOf(model, plan, firmware)},
            {"tb_data/bench.h", std::string(resource("hls/project/bench.h"))},
            {"tb_data/inputs.txt", samples.inputs},
            {"tb_data/expected.txt", samples.expected}};
}

} // namespace lutra::hls
