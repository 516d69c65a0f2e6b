#include "core/explore/evaluation/large_outputs.hpp"

#include "core/base/utility.hpp"
#include "core/read/data/data_set.hpp"
#include "core/run/emulator/emulator.hpp"
#include "core/run/reference/reference.hpp"

#include <algorithm>

namespace lutra {
namespace {

/// Float and a few designs are kept at a time, so the memory is some times this.
constexpr std::size_t mostValuesKept = std::size_t{1} << 24;

template <typename Run>
std::vector<Array> derivedOutputs(const Program& program, const std::vector<Array>& inputs, const Run& run) {
    std::vector<Array> outputs;
    for (const Port& port : program.outputs) {
        outputs.push_back(Array::derived(port.shape, inputs,
                                         [run, index = outputs.size()](const std::vector<Array>& rows, const Job& job) {
                                             return run(rows, job)[index];
                                         }));
    }
    return outputs;
}

std::size_t valuesPerSample(const std::vector<Shape>& shapes) {
    std::size_t values = 0;
    for (const Shape& shape : shapes) {
        values += elementCount(shape);
    }
    return values;
}

} // namespace

bool hasLargeOutputs(const Model& model, std::size_t samples) {
    return samples * valuesPerSample(model.outputShapes()) > mostValuesKept;
}

std::vector<Array> derivedFloatOutputs(const std::shared_ptr<const Program>& program,
                                       const std::vector<Array>& inputs) {
    return derivedOutputs(*program, inputs,
                          [program](const auto& rows, const Job& job) { return runFloat(*program, rows, job); });
}

std::vector<Array> derivedFixedOutputs(const std::shared_ptr<const Plan>& plan, const std::vector<Array>& inputs) {
    return derivedOutputs(plan->program, inputs,
                          [plan](const auto& rows, const Job& job) { return emulate(*plan, rows, job); });
}

CountedRun countedInPieces(const std::shared_ptr<const Plan>& plan, const std::vector<Array>& inputs, const Job& job) {
    CountedRun run{derivedFixedOutputs(plan, inputs), std::vector<std::uint64_t>(plan->values.size())};
    std::vector<Shape> shapes;
    std::ranges::transform(plan->program.outputs, std::back_inserter(shapes), &Port::shape);
    const DataSet data{.inputs = inputs};
    const std::size_t step = ceilDivide(mostValuesKept / 8, valuesPerSample(shapes));
    for (std::size_t first = 0; first < data.samples(); first += step) {
        job.report(static_cast<double>(first) / static_cast<double>(data.samples()));
        const CountedRun piece = emulateCounting(*plan, data.slice(first, step).inputs, job.quiet());
        std::ranges::transform(run.overflows, piece.overflows, run.overflows.begin(), std::plus());
    }
    return run;
}

} // namespace lutra
