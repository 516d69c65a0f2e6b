#include "core/read/data/data_source.hpp"

#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/read/data/model_inputs.hpp"
#include "core/read/data/source_reader.hpp"
#include "core/read/data/truth.hpp"

namespace lutra {
namespace {

void requireInputCount(const Model& model, std::size_t given) {
    if (given != model.inputs.size()) {
        std::vector<std::string> names;
        for (const LayerId input : model.inputs) {
            names.push_back(model.layers[input].name);
        }
        fail("the model takes one array for each of its inputs ({}), but got {}", join(names, ", "), given);
    }
}

DataSet fitInputs(const Model& model, const std::vector<Sheet>& sheets) {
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

Array fittedWeights(const Sheet& sheet, std::size_t samples) {
    if (sheet.numbers.sampleSize() != 1) {
        fail("{0}: event weights are one number for each sample, but it has the shape {1}; name their column, as in "
             "{0}:{2}",
             sheet.name, sheet.shapeText(), sheet.columns());
    }
    sheet.requireNumbers();
    if (sheet.rows() != samples) {
        fail("{}: it has {} event weights, but the inputs have {} samples", sheet.name, sheet.rows(), samples);
    }
    return {{}, sheet.numbers.toVector()};
}

} // namespace

ArraySource parseArraySource(std::string_view text) {
    std::error_code ignored;
    for (std::size_t end = text.size(); end != std::string_view::npos && end > 0; end = text.rfind(':', end - 1)) {
        if (std::filesystem::is_regular_file(text.substr(0, end), ignored)) {
            return {text.substr(0, end), std::string(text.substr(std::min(end + 1, text.size())))};
        }
    }
    // There is no such file. A colon in second place follows a drive's letter.
    const std::size_t colon = text.find(':', 2);
    return {text.substr(0, colon), colon == std::string_view::npos ? "" : std::string(text.substr(colon + 1))};
}

std::string toString(const ArraySource& source) {
    return source.path.string() + (source.selector.empty() ? "" : ":" + source.selector);
}

SamplesAndTruth readSamples(const DataSource& source, const Model& model, const Job& job) {
    if (source.inputs.empty()) {
        return {{.inputs = randomInputs(model, source.random)},
                {.classNames = source.classNames, .output = source.output}};
    }
    requireInputCount(model, source.inputs.size());
    SourceSheets sheets = readSheets(source, model, job);
    DataSet data = fitInputs(model, sheets.inputs);
    if (sheets.eventWeights) {
        data.eventWeights = fittedWeights(*sheets.eventWeights, data.samples());
    }
    data.notices = std::move(sheets.notices);
    return {std::move(data), {std::move(sheets.labels), std::move(sheets.targets), source.classNames, source.output}};
}

DataSet makeDataSet(const Model& model, const std::vector<Array>& inputs, const std::optional<Array>& labels,
                    const std::optional<Array>& targets) {
    requireInputCount(model, inputs.size());
    std::vector<Sheet> sheets;
    for (const Array& input : inputs) {
        sheets.push_back({.name = fmt::format("input {}", sheets.size() + 1), .numbers = input});
    }
    const auto sheetOf = [](const char* name, const std::optional<Array>& array) {
        return array ? std::optional(Sheet{.name = name, .numbers = *array}) : std::nullopt;
    };
    return withTruth(fitInputs(model, sheets), model, {sheetOf("labels", labels), sheetOf("targets", targets)});
}

} // namespace lutra
