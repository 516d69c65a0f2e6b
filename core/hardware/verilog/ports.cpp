#include "core/hardware/verilog/ports.hpp"

#include "core/base/text.hpp"
#include "core/hardware/export/names.hpp"

namespace lutra::verilog {

std::vector<TensorPort> tensorPortsOf(const Model& model, const Plan& plan) {
    const std::vector<std::string> layers = layerNamesOf(model);
    NameTable names;
    std::vector<TensorPort> ports;
    const auto add = [&](LayerId layer, bool isInput, const Port& port) {
        ports.push_back(
            {names.claim(layers[layer] + (isInput ? "_in" : "_out")), layer, isInput, plan.typeOf(port.value), port});
    };
    for (std::size_t index = 0; index < model.inputs.size(); ++index) {
        add(model.inputs[index], true, plan.program.inputs[index]);
    }
    for (std::size_t index = 0; index < model.outputs.size(); ++index) {
        const Port& port = plan.program.outputs[index];
        const LayerId layer = model.outputs[index].layer;
        add(layer == noLayer ? plan.program.values[port.value].layer : layer, false, port);
    }
    return ports;
}

std::string vhdlPortsOf(const std::vector<TopSignal>& signals) {
    std::vector<std::string> lines;
    for (const TopSignal& signal : signals) {
        lines.push_back(fmt::format("{} : {} std_logic{}", signal.name, signal.isInput ? "in" : "out",
                                    signal.bits > 0 ? fmt::format("_vector({} downto 0)", signal.bits - 1) : ""));
    }
    return join(lines, ";\n            ");
}

std::string meaningOfCodes(const FixedType& type) {
    return fmt::format("{} code x 2^{}", type.isSigned ? "signed" : "unsigned", -type.fraction());
}

std::vector<std::string> layerNamesOf(const Model& model) {
    NameTable taken;
    std::vector<std::string> names;
    for (const Layer& layer : model.layers) {
        names.push_back(taken.claim(toIdentifier(layer.name)));
    }
    return names;
}

} // namespace lutra::verilog
