#include "core/read/data/class_names.hpp"

#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/read/data/text/encoding.hpp"

#include <algorithm>

namespace lutra {
namespace {

/// The name of each spelling's class: of those that differ only in letter case, the commonest.
std::map<std::string_view, std::string_view> namesOfSpellings(std::span<const std::string> words, int scores) {
    std::map<std::string_view, std::size_t> counts;
    for (const std::string& word : words) {
        ++counts[word];
    }
    std::map<std::string, std::string_view> commonest;
    for (const auto& [word, count] : counts) {
        std::string_view& name = commonest.try_emplace(caseless(word), word).first->second;
        name = count > counts.at(name) ? word : name;
    }
    std::map<std::string_view, std::string_view> names;
    for (const auto& [word, count] : counts) {
        names[word] = sizeOf(counts) == scores ? word : commonest.at(caseless(word));
    }
    return names;
}

/// The length of the "flavour_" that pandas.get_dummies puts before each class.
std::size_t prefixLength(const std::vector<std::string>& names) {
    std::string_view common = names.front();
    for (const std::string& name : names) {
        common = common.substr(0, std::ranges::mismatch(common, name).in1 - common.begin());
    }
    return common.rfind('_') + 1;
}

} // namespace

std::size_t headingRows(const Sheet& sheet, std::size_t samples) {
    constexpr std::size_t mostRows = 5;
    const std::vector<std::string>& words = sheet.words.at(0);
    if (sheet.lines.empty() || words.size() <= samples || words.size() - samples > mostRows) {
        return 0;
    }
    const auto body = words.end() - static_cast<std::ptrdiff_t>(samples);
    return std::find_first_of(body, words.end(), words.begin(), body) == words.end() ? body - words.begin() : 0;
}

NamedClasses classesOfWords(const Sheet& sheet, std::size_t samples, const std::vector<std::string>& listed,
                            int scores) {
    const std::size_t first = headingRows(sheet, samples);
    const std::span words = std::span(sheet.words.at(0)).subspan(first);
    const auto placeOf = [&](std::string_view word) {
        return sheet.placeOf(first + (std::ranges::find(words, word) - words.begin()));
    };
    const auto nameOf = namesOfSpellings(words, scores);
    if (nameOf.contains("")) {
        fail("{}: {}: the label is empty", sheet.name, placeOf(""));
    }
    NamedClasses classes{.names = listed, .order = listed.empty() ? Labels::Order::Open : Labels::Order::Listed};
    std::map<std::string_view, int> indexOf;
    for (const auto& [word, name] : nameOf) {
        if (listed.empty() && word == name) {
            indexOf[word] = sizeOf(classes.names);
            classes.names.emplace_back(word);
        } else if (const auto index = findName(listed, word)) {
            indexOf[word] = *index;
        } else if (!listed.empty()) {
            fail("{}: {}: '{}' is not one of the classes {}", sheet.name, placeOf(word), excerpt(word),
                 join(listed, ", "));
        }
    }
    for (const std::string& word : words) {
        classes.indices.push_back(indexOf.at(listed.empty() ? nameOf.at(word) : word));
    }
    return classes;
}

std::optional<NamedClasses> classesOfListedNumbers(const Sheet& sheet, const std::vector<std::string>& listed) {
    std::vector<std::optional<double>> numbers(listed.size());
    std::ranges::transform(listed, numbers.begin(), parseReal);
    if (listed.empty() || !std::ranges::all_of(numbers, &std::optional<double>::has_value)) {
        return std::nullopt;
    }
    NamedClasses classes{.names = listed, .order = Labels::Order::Listed};
    for (const double value : sheet.numbers.toVector()) {
        const auto found = std::find(numbers.begin(), numbers.end(), value);
        if (found == numbers.end()) {
            return std::nullopt;
        }
        classes.indices.push_back(static_cast<std::int32_t>(found - numbers.begin()));
    }
    return classes;
}

NamedClasses classesOfColumns(const Sheet& sheet, std::vector<std::int32_t> columns,
                              const std::vector<std::string>& listed) {
    const std::vector<std::string>& names = sheet.columnNames;
    if (names.empty() ||
        std::ranges::all_of(names, [](const std::string& name) { return parseInteger(name).has_value(); })) {
        return {std::move(columns), names};
    }
    if (listed.empty()) {
        return {std::move(columns), names, Labels::Order::Open};
    }
    const std::size_t prefix = prefixLength(names);
    std::vector<int> places;
    std::optional<int> stranger;
    bool moves = false;
    for (int column = 0; column < sizeOf(names); ++column) {
        std::optional<int> place = findName(listed, names[column]);
        place = place ? place : findName(listed, names[column].substr(prefix));
        stranger = place ? stranger : column;
        moves = moves || place.value_or(column) != column;
        places.push_back(place.value_or(column));
    }
    if (stranger && moves) {
        fail("{}: {} is not one of the classes {}", sheet.name, sheet.columnText(*stranger), join(listed, ", "));
    }
    std::ranges::transform(columns, columns.begin(), [&](std::int32_t column) { return places[column]; });
    // A list of other names only renames the columns.
    return {std::move(columns), stranger ? names : listed, Labels::Order::Listed};
}

bool putBackgroundFirst(NamedClasses& classes) {
    std::optional<int> background;
    for (const char* name : {"background", "normal", "bkg", "bg", "qcd", "sm", "zerobias", "minbias"}) {
        const auto found = findName(classes.names, name);
        if (found && background) {
            fail("both '{}' and '{}' sound like the background; give them one label, or list the classes with the "
                 "background first",
                 classes.names[*background], classes.names[*found]);
        }
        background = found ? found : background;
    }
    if (background) {
        reorder(classes, placesWithFirst(*background, sizeOf(classes.names)));
    }
    return background.has_value();
}

void reorder(NamedClasses& classes, const std::vector<int>& places) {
    const std::vector<std::string> names = classes.names;
    for (std::size_t index = 0; index < names.size(); ++index) {
        classes.names[places[index]] = names[index];
    }
    std::ranges::transform(classes.indices, classes.indices.begin(), [&](std::int32_t index) { return places[index]; });
}

std::vector<int> placesWithFirst(int first, int count) {
    std::vector<int> places;
    for (int index = 0; index < count; ++index) {
        places.push_back(index == first ? 0 : index + (index < first ? 1 : 0));
    }
    return places;
}

} // namespace lutra
