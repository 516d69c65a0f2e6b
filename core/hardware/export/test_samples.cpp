#include "core/hardware/export/test_samples.hpp"

#include "core/base/text.hpp"
#include "core/run/emulator/scalar_twin.hpp"

#include <cmath>
#include <random>

namespace lutra {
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

std::string sampleLine(const Plan& plan, const std::vector<Port>& ports, const SampleCodes& codes,
                       const SpellCode& spell) {
    std::string line;
    for (const Port& port : ports) {
        for (int element = 0; element < plan.program.sizeOf(port.value); ++element) {
            line += spell(codes[port.value][port.positionOf(element)], plan.typeOf(port.value)) + ' ';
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
    if (inputs.count() == 0) {
        fail("the test bench needs at least one sample");
    }
}

} // namespace

std::size_t TestInputs::count() const {
    std::size_t least = samples;
    for (const Array& array : arrays) {
        least = std::min(least, array.samples());
    }
    return least;
}

std::string TestInputs::describe() const {
    return fmt::format("{} {}", count(), arrays.empty() ? "seeded random samples" : "samples of the data");
}

SampleFiles writeSamples(const Model& model, const Plan& plan, const TestInputs& inputs, const SpellCode& spell,
                         const Job& job) {
    requireFittingInputs(model, plan, inputs);
    std::vector<std::string> given(inputs.count());
    std::vector<std::string> expected(given.size());
    parallelFor(given.size(), job, [&](std::size_t sample, int) {
        const SampleCodes codes = runSample(plan, inputs, sample);
        given[sample] = sampleLine(plan, plan.program.inputs, codes, spell);
        expected[sample] = sampleLine(plan, plan.program.outputs, codes, spell);
    });
    return {join(given, ""), join(expected, "")};
}

} // namespace lutra
