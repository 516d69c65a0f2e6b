#include "core/read/data/data_source.hpp"

#include "core/read/data/model_inputs.hpp"
#include "core/read/data/truth.hpp"

namespace lutra {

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
    return withTruth(fittedInputs(sheets, model), model, {sheetOf("labels", labels), sheetOf("targets", targets)});
}

} // namespace lutra
