#include "core/hardware/hls/code/testbench.hpp"

#include "core/base/resources.hpp"
#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/hardware/hls/code/code_text.hpp"
#include "core/run/emulator/scalar_twin.hpp"

#include <cmath>
#include <random>

namespace lutra::hls {
namespace {

/// Uniform over the input's type, and narrowed by up to seven octaves from sample to sample, so that the outputs of
/// most models leave their saturated ends.
std::vector<double> randomSample(const FixedType& type, int size, std::size_t sample, std::size_t port) {
    constexpr int octaves = 8;
    constexpr int fractionBits = 53;
    std::mt19937_64 random(Hasher().add(sample).add(port).value());
    std::vector<double> values(size);
    for (double& value : values) {
        const double share = std::ldexp(static_cast<double>(random() >> (64 - fractionBits)), -fractionBits);
        const int narrowing = std::min(static_cast<int>(sample % octaves), std::max(type.width - 2, 0));
        value = std::ldexp(type.lowest() + share * (type.highest() - type.lowest()), -narrowing);
    }
    return values;
}

SampleCodes runSample(const Plan& plan, const TestInputs& inputs, std::size_t sample) {
    std::vector<std::vector<double>> values;
    for (std::size_t port = 0; port < plan.program.inputs.size(); ++port) {
        const ValueId value = plan.program.inputs[port].value;
        values.push_back(inputs.arrays.empty()
                             ? randomSample(plan.typeOf(value), plan.program.sizeOf(value), sample, port)
                             : inputs.arrays[port].slice(sample, 1).toVector());
    }
    return runScalarTwin(plan, {values.begin(), values.end()});
}

std::string lineOf(const Plan& plan, const std::vector<Port>& ports, const SampleCodes& codes) {
    std::string line;
    for (const Port& port : ports) {
        for (int element = 0; element < plan.program.sizeOf(port.value); ++element) {
            line += exactDecimal(codes[port.value][port.positionOf(element)], plan.typeOf(port.value).fraction()) + ' ';
        }
    }
    line.back() = '\n';
    return line;
}

void requireFittingInputs(const Model& model, const Plan& plan, const TestInputs& inputs) {
    if (!inputs.arrays.empty() && inputs.arrays.size() != model.inputs.size()) {
        fail("the model has {} inputs, and the test bench was given {}", model.inputs.size(), inputs.arrays.size());
    }
    for (std::size_t port = 0; port < inputs.arrays.size(); ++port) {
        const Shape& shape = plan.program.inputs[port].shape;
        if (inputs.arrays[port].sampleSize() != elementCount(shape)) {
            fail("{}: the test bench was given samples of shape {}, not {}", model.layers[model.inputs[port]].name,
                 toString(inputs.arrays[port].sampleShape()), toString(shape));
        }
    }
    if (sampleCountOf(inputs) == 0) {
        fail("the test bench needs at least one sample");
    }
}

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
    code.line("{}({});", firmware.project.topFunction, join(arguments, ", "));
    code.blank();
    code.append(after);
}

std::string sourceOf(const Model& model, const Plan& plan, const Firmware& firmware) {
    CodeText code;
    code.line("{}#include \"firmware/network.h\"", bannerOf(model, "the test bench"));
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

std::size_t sampleCountOf(const TestInputs& inputs) {
    std::size_t samples = inputs.samples;
    for (const Array& array : inputs.arrays) {
        samples = std::min(samples, array.samples());
    }
    return samples;
}

std::vector<ProjectFile> writeTestBench(const Model& model, const Plan& plan, const Firmware& firmware,
                                        const TestInputs& inputs, const Job& job) {
    requireFittingInputs(model, plan, inputs);
    std::vector<std::string> given(sampleCountOf(inputs));
    std::vector<std::string> expected(given.size());
    parallelFor(given.size(), job, [&](std::size_t sample, int) {
        const SampleCodes codes = runSample(plan, inputs, sample);
        given[sample] = lineOf(plan, plan.program.inputs, codes);
        expected[sample] = lineOf(plan, plan.program.outputs, codes);
    });
    return {{"testbench.cpp", sourceOf(model, plan, firmware)},
            {"tb_data/bench.h", std::string(resource("hls/project/bench.h"))},
            {"tb_data/inputs.txt", join(given, "")},
            {"tb_data/expected.txt", join(expected, "")}};
}

} // namespace lutra::hls
