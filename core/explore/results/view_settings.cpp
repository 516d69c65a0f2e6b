#include "core/explore/results/view_settings.hpp"

#include "core/base/text.hpp"

namespace lutra {
namespace {

constexpr const char* hiddenKey = "explore.hidden";

template <typename Settings>
auto textsOf(Settings& settings) {
    return std::array{std::pair("explore.query", &settings.filter.query),
                      std::pair("explore.x", &settings.x),
                      std::pair("explore.y", &settings.y),
                      std::pair("explore.colour", &settings.colour),
                      std::pair("explore.sort", &settings.sortBy),
                      std::pair("explore.title", &settings.title),
                      std::pair("explore.limit", &settings.limit)};
}

template <typename Settings>
auto flagsOf(Settings& settings) {
    return std::array{std::pair("explore.front_only", &settings.frontOnly), std::pair("explore.log_x", &settings.logX),
                      std::pair("explore.log_y", &settings.logY),
                      std::pair("explore.descending", &settings.descending)};
}

} // namespace

std::map<std::string, std::string> toViewValues(const ViewSettings& settings) {
    std::map<std::string, std::string> values;
    for (const auto& [key, text] : textsOf(settings)) {
        values[key] = *text;
    }
    for (const auto& [key, flag] : flagsOf(settings)) {
        values[key] = *flag ? "1" : "0";
    }
    std::vector<std::string> hidden;
    for (const RowId sweep : settings.filter.hiddenSweeps) {
        hidden.push_back(std::to_string(sweep));
    }
    values[hiddenKey] = join(hidden, ",");
    return values;
}

ViewSettings viewSettingsFrom(const std::map<std::string, std::string>& values) {
    ViewSettings settings;
    for (const auto& [key, text] : textsOf(settings)) {
        *text = values.contains(key) ? values.at(key) : *text;
    }
    for (const auto& [key, flag] : flagsOf(settings)) {
        *flag = values.contains(key) ? values.at(key) == "1" : *flag;
    }
    const std::string hidden = values.contains(hiddenKey) ? values.at(hiddenKey) : "";
    for (const std::string_view word : split(hidden, ',')) {
        if (const auto sweep = parseInteger(word)) {
            settings.filter.hiddenSweeps.push_back(*sweep);
        }
    }
    return settings;
}

} // namespace lutra
