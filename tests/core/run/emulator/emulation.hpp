#pragma once

#include "core/base/utility.hpp"
#include "core/compile/lower/lower.hpp"
#include "core/run/emulator/scalar_twin.hpp"

namespace lutra::testing {

struct TypeSetting {
    const char* layer;
    const char* knob;
    const char* type;
};

inline Design designWith(std::initializer_list<TypeSetting> types) {
    Design design;
    for (const TypeSetting& setting : types) {
        design.set(Scope::layer(setting.layer), setting.knob, parseFixedType(setting.type));
    }
    return design;
}

inline SampleCodes twinCodes(const Plan& plan, const std::vector<Array>& inputs, std::size_t sample) {
    std::vector<std::span<const double>> spans;
    for (const Array& input : inputs) {
        spans.push_back(input.doubles().subspan(sample * input.sampleSize(), input.sampleSize()));
    }
    return runScalarTwin(plan, spans);
}

/// For each output, the values of all samples in the model file's layout.
using Outputs = std::vector<std::vector<double>>;

inline Outputs twinOutputs(const Plan& plan, const std::vector<Array>& inputs) {
    Outputs outputs(plan.program.outputs.size());
    for (std::size_t sample = 0; sample < inputs.front().samples(); ++sample) {
        const SampleCodes codes = twinCodes(plan, inputs, sample);
        for (int output = 0; output < sizeOf(outputs); ++output) {
            const Port& port = plan.program.outputs[output];
            for (int element = 0; element < sizeOf(codes[port.value]); ++element) {
                outputs[output].push_back(
                    toReal(codes[port.value][port.positionOf(element)], plan.typeOf(port.value).fraction()));
            }
        }
    }
    return outputs;
}

inline Outputs valuesOf(const std::vector<Array>& arrays) {
    Outputs outputs;
    for (const Array& array : arrays) {
        outputs.push_back(array.toVector());
    }
    return outputs;
}

} // namespace lutra::testing
