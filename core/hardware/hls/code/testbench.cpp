#include "core/hardware/hls/code/testbench.hpp"

#include "core/base/resources.hpp"
#include "core/base/text.hpp"
#include "core/hardware/export/names.hpp"
#include "core/hardware/hls/code/code_text.hpp"

namespace lutra::hls {
namespace {

std::string orderOf(const FirmwarePort& port) {
    return port.port.order.empty() ? "nullptr" : port.name + "_order";
}

void writeOrders(CodeText& code, const Firmware& firmware) {
    for (const FirmwarePort& port : firmware.ports) {
        if (port.port.order.empty()) {
            continue;
        }
        std::vector<std::string> items;
        for (const int position : port.port.order) {
            items.push_back(std::to_string(position));
        }
        code.open("static const int {}[] =", orderOf(port));
        code.list(items);
        code.close(";");
        code.blank();
    }
}

void writeSampleLoop(CodeText& code, const Plan& plan, const Firmware& firmware) {
    std::vector<std::string> arguments;
    CodeText after = code.continuation();
    for (const FirmwarePort& port : firmware.ports) {
        const int size = plan.program.sizeOf(port.link.value);
        const bool streams = !port.streamType.empty();
        const std::string argument = arguments.emplace_back(streams ? port.name + "_port" : port.name);
        code.line("static {} {}[{}];", port.type, port.name, size);
        if (port.isInput) {
            code.line("bench.load({}, {});", port.name, orderOf(port));
        }
        if (streams) {
            code.line("{} {}(\"{}\");", port.streamType, argument, port.name);
            if (port.isInput) {
                code.line("lutra::write<{}>({}, {});", size, port.name, argument);
            } else {
                after.line("lutra::read<{}>({}, {});", size, argument, port.name);
            }
            after.line("bench.check_drained(\"{}\", {}.empty());", port.name, argument);
        }
        if (!port.isInput) {
            after.line("bench.check(\"{0}\", {0}, {1});", port.name, orderOf(port));
        }
    }
    code.blank();
    code.line("{}({});", firmware.project.top, join(arguments, ", "));
    code.blank();
    code.append(after);
}

std::string sourceOf(const Model& model, const Plan& plan, const Firmware& firmware) {
    CodeText code;
    code.line("{}#include \"firmware/network.h\"", bannerOf(model.name, "the test bench"));
    code.line("#include \"tb_data/bench.h\"");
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
