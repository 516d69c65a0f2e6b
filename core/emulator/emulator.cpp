#include "core/emulator/emulator.hpp"

#include "core/block/routine.hpp"
#include "core/emulator/scalar_twin.hpp"

namespace lutra {

std::vector<Array> emulate(const Plan& plan, const std::vector<Array>& inputs, const Job& job) {
    const std::size_t samples = checkInputs(plan.program, inputs);
    std::vector<std::vector<double>> values;
    for (const Port& port : plan.program.outputs) {
        values.emplace_back(samples * plan.program.sizeOf(port.value));
    }
    parallelFor(samples, job, [&](std::size_t sample, int) {
        std::vector<std::vector<double>> data;
        for (const Array& input : inputs) {
            data.push_back(input.slice(sample, 1).toVector());
        }
        const SampleCodes codes = runScalarTwin(plan, {data.begin(), data.end()});
        for (std::size_t output = 0; output < values.size(); ++output) {
            const Port& port = plan.program.outputs[output];
            for (int element = 0, size = plan.program.sizeOf(port.value); element < size; ++element) {
                values[output][sample * size + element] =
                    toReal(codes[port.value][port.positionOf(element)], plan.typeOf(port.value).fraction());
            }
        }
    });
    std::vector<Array> outputs;
    for (std::size_t output = 0; output < values.size(); ++output) {
        outputs.emplace_back(plan.program.outputs[output].shape, std::move(values[output]));
    }
    return outputs;
}

} // namespace lutra
