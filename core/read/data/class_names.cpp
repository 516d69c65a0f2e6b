#include "core/read/data/class_names.hpp"

#include "core/base/text.hpp"
#include "core/base/utility.hpp"

#include <algorithm>
#include <set>

namespace lutra {
namespace {

/// A column of words cannot show by itself that it has a heading. Surplus words on top that never recur are one.
std::size_t headingRows(const Sheet& sheet, std::size_t samples) {
    constexpr std::size_t mostRows = 5;
    const std::vector<std::string>& words = sheet.words.at(0);
    if (sheet.lines.empty() || words.size() <= samples || words.size() - samples > mostRows) {
        return 0;
    }
    const auto body = words.end() - static_cast<std::ptrdiff_t>(samples);
    return std::find_first_of(body, words.end(), words.begin(), body) == words.end() ? body - words.begin() : 0;
}

std::vector<std::string> sortedNames(const Sheet& sheet, std::span<const std::string> words, int classes,
                                     bool singleScore) {
    constexpr std::size_t mostListed = 12;
    const std::set<std::string> distinct(words.begin(), words.end());
    std::vector<std::string> names(distinct.begin(), distinct.end());
    if (sizeOf(names) != classes) {
        names.resize(std::min(names.size(), mostListed));
        std::transform(names.begin(), names.end(), names.begin(), excerpt);
        fail("{}: the labels name {} classes ({}{}), but the model tells {} apart; {}", sheet.name, distinct.size(),
             join(names, ", "), distinct.size() > mostListed ? ", ..." : "", classes,
             sizeOf(distinct) < classes ? "list all of the model's classes in order (--classes)"
                                        : "check their spelling");
    }
    if (singleScore && (lowered(names.back()) == "normal" || lowered(names.back()) == "background")) {
        std::swap(names.front(), names.back());
    }
    return names;
}

} // namespace

NamedClasses indexClassNames(const Sheet& sheet, std::size_t samples, std::vector<std::string> order, int classes,
                             bool singleScore, Notices& notices) {
    const std::size_t first = headingRows(sheet, samples);
    const std::span words = std::span(sheet.words.at(0)).subspan(first);
    if (const auto empty = std::find(words.begin(), words.end(), ""); empty != words.end()) {
        fail("{}: {}: the label is empty", sheet.name, sheet.placeOf(first + (empty - words.begin())));
    }
    if (order.empty()) {
        order = sortedNames(sheet, words, classes, singleScore);
        notices.push_back(fmt::format("{}: the classes are taken in the order {}; if the model's order is another, "
                                      "list them (--classes)",
                                      sheet.name, join(order, ", ")));
    }
    std::map<std::string_view, int> indexOf;
    for (int index = 0; index < sizeOf(order); ++index) {
        indexOf[order[index]] = index;
    }
    std::vector<std::int32_t> indices;
    for (const std::string& word : words) {
        const auto found = indexOf.find(word);
        if (found == indexOf.end()) {
            fail("{}: {}: '{}' is not one of the classes {}", sheet.name, sheet.placeOf(first + indices.size()),
                 excerpt(word), join(order, ", "));
        }
        indices.push_back(found->second);
    }
    return {std::move(indices), std::move(order)};
}

} // namespace lutra
