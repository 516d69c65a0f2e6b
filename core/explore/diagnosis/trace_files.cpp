#include "core/explore/diagnosis/trace_files.hpp"

#include "core/base/text.hpp"
#include "core/explore/diagnosis/reference_program.hpp"
#include "core/model/model.hpp"
#include "core/read/data/data_file.hpp"
#include "core/read/data/npz_writer.hpp"
#include "core/run/emulator/fixed_routine.hpp"
#include "core/run/reference/float_routine.hpp"

#include <algorithm>

namespace lutra {
namespace {

constexpr std::string_view floatPrefix = "float/";
constexpr std::string_view fixedPrefix = "fixed/";

/// Makes every layer's outputs the Program's, and lists them.
void exposeLayers(Program& program, const Model& model, std::string_view prefix,
                  std::vector<NpzWriter::Entry>& entries) {
    program.outputs.clear();
    for (std::size_t layer = 0; layer < model.layers.size(); ++layer) {
        for (std::size_t output = 0; output < program.layerOutputs[layer].size(); ++output) {
            if (const Port& port = program.layerOutputs[layer][output]; !program.isConstant(port.value)) {
                program.outputs.push_back(port);
                const std::string suffix = output > 0 ? fmt::format(":{}", output) : "";
                entries.push_back({fmt::format("{}{}{}", prefix, model.layers[layer].name, suffix), port.shape});
            }
        }
    }
}

/// The float and the fixed Program with every layer's outputs, and the list of those in that order.
struct ExposedLayers {
    ExposedLayers(const Model& model, const Plan& planned, std::size_t samples)
        : exact(referenceProgram(model, planned)), plan(planned), options{.lanes = lanesFor(planned.program, samples)} {
        exposeLayers(exact, model, floatPrefix, entries);
        exposeLayers(plan.program, model, fixedPrefix, entries);
    }

    Program exact;
    Plan plan;
    RoutineOptions options;
    std::vector<NpzWriter::Entry> entries;
};

/// Appends the Program's outputs to the entries from `firstEntry` on, a few megabytes at a time.
void writeOutputs(NpzWriter& writer, std::size_t firstEntry, const Routine& routine, const Program& program,
                  const std::vector<Array>& inputs, const Job& job) {
    constexpr std::size_t chunkValues = 1 << 20;
    std::size_t blockValues = 0;
    for (const Port& port : program.outputs) {
        blockValues += static_cast<std::size_t>(routine.lanes) * program.sizeOf(port.value);
    }
    const std::size_t chunk = std::max<std::size_t>(chunkValues / blockValues, 1) * routine.lanes;
    const std::size_t samples = inputs.front().samples();
    for (std::size_t first = 0; first < samples; first += chunk) {
        std::vector<Array> some = inputs;
        for (Array& input : some) {
            input = input.slice(first, std::min(chunk, samples - first));
        }
        for (std::size_t entry = firstEntry; const Array& output : runRoutine(routine, program, some, job.quiet())) {
            writer.append(entry++, output);
        }
        job.report(static_cast<double>(first) / static_cast<double>(samples));
    }
}

Shape withoutSingleAxes(Shape shape) {
    std::erase(shape, 1);
    return shape;
}

Array readReference(const DataFile& file, const std::filesystem::path& path, const std::string& name,
                    const Layer& layer) {
    const Sheet sheet = file.read(name);
    sheet.requireNumbers();
    const Shape& given = sheet.numbers.sampleShape();
    const Shape& wanted = layer.outputShapes.front();
    if (withoutSingleAxes(given) != withoutSingleAxes(wanted) && given != Shape{elementCount(wanted)}) {
        fail("{}: '{}' has samples of shape {}, but that layer gives {}", path.string(), name, toString(given),
             toString(wanted));
    }
    return sheet.numbers;
}

} // namespace

void writeTraceArrays(const std::filesystem::path& path, const Model& model, const Plan& plan,
                      const std::vector<Array>& inputs, const Job& job) {
    const auto [exact, exposed, options, entries] = ExposedLayers(model, plan, inputs.front().samples());
    NpzWriter writer(path, entries, inputs.front().samples());
    writeOutputs(writer, 0, makeFloatRoutine(exact, options), exact, inputs, job.part(0, 0.4));
    writeOutputs(writer, exact.outputs.size(), makeFixedRoutine(exposed, options), exposed.program, inputs,
                 job.part(0.4, 0.8));
    writer.finish();
}

std::vector<NamedArray> traceArrays(const Model& model, const Plan& plan, const std::vector<Array>& inputs,
                                    const Job& job) {
    const auto [exact, exposed, options, entries] = ExposedLayers(model, plan, inputs.front().samples());
    std::vector<NamedArray> arrays;
    for (const auto& outputs :
         {runRoutine(makeFloatRoutine(exact, options), exact, inputs, job.part(0, 0.5)),
          runRoutine(makeFixedRoutine(exposed, options), exposed.program, inputs, job.part(0.5, 1))}) {
        for (const Array& output : outputs) {
            arrays.push_back({entries[arrays.size()].name, output});
        }
    }
    return arrays;
}

LayerReferences readLayerReferences(const std::filesystem::path& path, const Model& model, Notices& notices) {
    const DataFile file(path);
    LayerReferences references;
    std::vector<std::string> strangers;
    for (const StoredArray& array : file.arrays()) {
        LayerId layer = model.find(array.name);
        if (layer == noLayer && array.name.starts_with(floatPrefix)) {
            layer = model.find(array.name.substr(floatPrefix.size()));
        }
        if (layer != noLayer) {
            references[layer] = readReference(file, path, array.name, model.layers[layer]);
        } else if (!array.name.starts_with(fixedPrefix)) {
            strangers.push_back(array.name);
        }
    }
    if (references.empty()) {
        fail("{}: no array is named after a layer of the model, such as '{}'; save the outputs with "
             "numpy.savez(file, **outputs_by_layer_name)",
             path.string(), model.layers.back().name);
    }
    if (!strangers.empty()) {
        notices.push_back(fmt::format("{}: the model has no layer named {}", path.string(), join(strangers, ", ")));
    }
    return references;
}

} // namespace lutra
