#include "core/read/data/model_inputs.hpp"

#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/read/data/data_source.hpp"

#include <algorithm>
#include <random>

namespace lutra {
namespace {

constexpr std::size_t maxRandomValues = std::size_t{1} << 28;

Shape squeezed(Shape shape) {
    std::erase(shape, 1);
    return shape;
}

std::string remedyFor(const Sheet& sheet, const Shape& wanted) {
    const Shape given = squeezed(sheet.numbers.sampleShape());
    const Shape target = squeezed(wanted);
    const auto wantedSize = static_cast<std::size_t>(elementCount(wanted));
    if (std::is_permutation(given.begin(), given.end(), target.begin(), target.end())) {
        return "; transpose the axes into the model's order";
    }
    if (sheet.rows() * sheet.numbers.sampleSize() == wantedSize) {
        return "; a single sample also needs a first axis of length 1, or one line";
    }
    if (given.size() == 1 && sheet.rows() == wantedSize && sheet.lines.empty()) {
        return "; the samples must be on axis 0";
    }
    if (given.size() == 1 && given.front() > elementCount(wanted)) {
        if (!sheet.columnNames.empty()) {
            return fmt::format("; choose {} of the columns {}, as in {}:FIRST-LAST", wantedSize,
                               excerpt(join(sheet.columnNames, ", ")), sheet.name);
        }
        return fmt::format("; choose the columns, as in {}:1-{}", sheet.name, wantedSize);
    }
    return "";
}

/// The rows of the smallest embedding that takes the input's values as its indices.
std::optional<int> indexLimitOf(const Model& model, LayerId input) {
    std::vector<bool> carries(model.layers.size());
    carries[input] = true;
    std::optional<int> limit;
    for (std::size_t id = input + 1; id < model.layers.size(); ++id) {
        const Layer& layer = model.layers[id];
        if (layer.operands.empty() || layer.operands.front().layer == noLayer ||
            !carries[layer.operands.front().layer]) {
            continue;
        }
        if (const auto* embedding = std::get_if<layers::Embedding>(&layer.operation)) {
            limit = std::min(embedding->table.values.shape().front(), limit.value_or(maxTensorElements));
        }
        carries[id] = layer.activation.isIdentity() && (std::holds_alternative<layers::Identity>(layer.operation) ||
                                                        std::holds_alternative<layers::Rearrange>(layer.operation));
    }
    return limit;
}

void requireIndices(const Sheet& sheet, int least, int limit) {
    std::vector<double> sample(sheet.numbers.sampleSize());
    for (std::size_t row = 0; row < sheet.rows(); ++row) {
        sheet.numbers.read(row, 1, sample.data());
        for (const double value : sample) {
            if (value < least || value >= limit) {
                fail("{}: {}: {} is no index of the model's embedding, which has {} rows", sheet.name,
                     sheet.placeOf(row), value, limit);
            }
        }
    }
}

/// The sum of twelve uniform numbers. Unlike std::normal_distribution, it is the same in every standard library.
float nearlyNormal(std::mt19937_64& generator) {
    constexpr int unit = 1 << 16;
    int sum = 0;
    for (int draw = 0; draw < 3; ++draw) {
        const std::uint64_t bits = generator();
        for (int shift = 0; shift < 64; shift += 16) {
            sum += static_cast<int>(bits >> shift & (unit - 1));
        }
    }
    return static_cast<float>(sum - 6 * (unit - 1)) / unit;
}

} // namespace

bool canReshape(const Shape& given, const Shape& wanted) {
    return squeezed(given) == squeezed(wanted) ||
           (squeezed(given).size() == 1 && elementCount(given) == elementCount(wanted));
}

Array fitted(const Sheet& sheet, const Shape& wanted, const std::string& role) {
    if (!canReshape(sheet.numbers.sampleShape(), wanted)) {
        fail("{}: its shape is {}, but {} samples of shape {}{}", sheet.name, sheet.shapeText(), role, toString(wanted),
             remedyFor(sheet, wanted));
    }
    sheet.requireNumbers();
    return sheet.numbers.reshaped(wanted);
}

Array fittedInput(const Sheet& sheet, const Model& model, int input) {
    const Layer& layer = model.layers[model.inputs[input]];
    Array array = fitted(sheet, layer.outputShapes.front(), fmt::format("the model's input '{}' takes", layer.name));
    if (const auto limit = indexLimitOf(model, model.inputs[input])) {
        // ONNX counts negative indices from the end.
        requireIndices(sheet, model.framework == Framework::Onnx ? -*limit : 0, *limit);
    }
    return array;
}

void requireInputCount(const Model& model, std::size_t given) {
    if (given != model.inputs.size()) {
        std::vector<std::string> names;
        for (const LayerId input : model.inputs) {
            names.push_back(model.layers[input].name);
        }
        fail("the model takes one array for each of its inputs ({}), but got {}", join(names, ", "), given);
    }
}

DataSet fittedInputs(const std::vector<Sheet>& sheets, const Model& model) {
    DataSet data;
    for (const Sheet& sheet : sheets) {
        data.inputs.push_back(fittedInput(sheet, model, sizeOf(data.inputs)));
        if (sheet.rows() == 0) {
            fail("{}: it holds no samples", sheet.name);
        }
        if (sheet.rows() != data.samples()) {
            fail("{}: it has {} samples, but {} has {}", sheet.name, sheet.rows(), sheets.front().name, data.samples());
        }
    }
    return data;
}

std::vector<Array> randomInputs(const Model& model, const RandomInputs& random) {
    constexpr int smallWholeNumbers = 16;
    std::vector<Array> arrays;
    for (const LayerId input : model.inputs) {
        const auto& declared = std::get<layers::Input>(model.layers[input].operation);
        const std::size_t size = elementCount(declared.shape);
        if (random.samples < 1 || random.samples * size > maxRandomValues) {
            fail("the number of random samples must be from 1 to {} for input '{}'", maxRandomValues / size,
                 model.layers[input].name);
        }
        const int limit = indexLimitOf(model, input).value_or(declared.integral ? smallWholeNumbers : 0);
        std::mt19937_64 generator(Hasher().add(random.seed).add(arrays.size()).value());
        const auto values = std::make_shared<std::vector<float>>(random.samples * size);
        for (float& value : *values) {
            value = limit > 0 ? static_cast<float>(generator() % limit) : nearlyNormal(generator);
        }
        arrays.emplace_back(declared.shape, random.samples, Array::Element::Float32,
                            std::shared_ptr<const void>(values, values->data()));
    }
    return arrays;
}

} // namespace lutra
