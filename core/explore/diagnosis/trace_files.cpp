#include "core/explore/diagnosis/trace_files.hpp"

#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/compile/lower/lower.hpp"
#include "core/read/data/array_files.hpp"
#include "core/read/data/data_file.hpp"
#include "core/run/emulator/emulator.hpp"
#include "core/run/reference/reference.hpp"

namespace lutra {
namespace {

constexpr std::string_view floatPrefix = "float/";
constexpr std::string_view fixedPrefix = "fixed/";

/// Makes every layer's outputs the Program's, and returns their names.
std::vector<std::string> exposeLayers(Program& program, const Model& model, std::string_view prefix) {
    std::vector<std::string> names;
    program.outputs.clear();
    for (std::size_t layer = 0; layer < model.layers.size(); ++layer) {
        for (std::size_t output = 0; output < program.layerOutputs[layer].size(); ++output) {
            if (const Port& port = program.layerOutputs[layer][output]; !program.isConstant(port.value)) {
                program.outputs.push_back(port);
                names.push_back(fmt::format("{}{}{}", prefix, model.layers[layer].name,
                                            output > 0 ? fmt::format(":{}", output) : ""));
            }
        }
    }
    return names;
}

void requireRoom(const std::filesystem::path& path, const Program& program, std::size_t samples) {
    std::uintmax_t bytesEach = 0;
    for (const Port& port : program.outputs) {
        bytesEach += 2 * sizeof(double) * program.sizeOf(port.value);
    }
    if (bytesEach * samples > maxFileBytes) {
        fail("{}: the layers' outputs for {} samples would take more than {} GiB; trace at most {} samples",
             path.string(), samples, maxFileBytes >> 30, maxFileBytes / bytesEach);
    }
}

void append(std::vector<NamedArray>& arrays, const std::vector<std::string>& names, const std::vector<Array>& values) {
    for (std::size_t i = 0; i < names.size(); ++i) {
        arrays.push_back({names[i], values[i]});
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
    Program exact = lowerExactly(model);
    Plan exposed = plan;
    const std::vector<std::string> floatNames = exposeLayers(exact, model, floatPrefix);
    const std::vector<std::string> fixedNames = exposeLayers(exposed.program, model, fixedPrefix);
    requireRoom(path, exact, inputs.front().samples());
    std::vector<NamedArray> arrays;
    append(arrays, floatNames, runFloat(exact, inputs, job.part(0, 0.5)));
    append(arrays, fixedNames, emulate(exposed, inputs, job.part(0.5, 1)));
    writeNpz(path, arrays);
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
