#include "core/read/data/columns/column_layout.hpp"

#include "core/base/text.hpp"
#include "core/base/utility.hpp"

#include <algorithm>
#include <ranges>

namespace lutra {
namespace {

struct ListSlice {
    int first = 0;
    int count = 0;
};

/// Takes "[3]", "[:4]" or "[2:6]" off the end of an item.
std::optional<ListSlice> takeSlice(std::string_view& item, const Sheet& outline) {
    const std::size_t open = item.rfind('[');
    if (!item.ends_with(']') || open == std::string_view::npos) {
        return std::nullopt;
    }
    const std::string_view inside = item.substr(open + 1, item.size() - open - 2);
    const std::size_t colon = inside.find(':');
    const auto first = colon == 0 ? 0 : parseInteger(inside.substr(0, colon)).value_or(-1);
    const auto last =
        colon == std::string_view::npos ? first : std::max(parseInteger(inside.substr(colon + 1)).value_or(0), 0LL) - 1;
    if (first < 0 || last < first || last >= maxTensorElements) {
        fail("{}: '{}' names no values; write [0] for the first of each list, or [:4] for the first four", outline.name,
             excerpt(item));
    }
    item = item.substr(0, open);
    return ListSlice{static_cast<int>(first), static_cast<int>(last - first + 1)};
}

void applySlice(TakenColumn& taken, const ListSlice& slice, const StoredColumn& stored, const Sheet& outline) {
    if (stored.shape.empty()) {
        fail("{}: column '{}' holds no lists to take a part of", outline.name, stored.name);
    }
    if (stored.shape.front() != jagged && slice.first >= stored.shape.front()) {
        fail("{}: column '{}' has {} values, which count from 0; its name alone takes them all", outline.name,
             stored.name, stored.shape.front());
    }
    taken.first = slice.first;
    taken.shape.front() = slice.count;
    taken.isSliced = true;
}

ColumnGroups groupsOfItem(std::string_view item, const Sheet& outline, const std::vector<StoredColumn>& stored) {
    // A name may hold any of the signs itself.
    const auto isName = [&] { return findName(outline.columnNames, item).has_value(); };
    const std::optional<ListSlice> slice = isName() ? std::nullopt : takeSlice(item, outline);
    const std::vector<std::string_view> members = isName() || item.empty() ? std::vector{item} : split(item, '+');
    std::vector<TakenColumn> taken;
    for (const std::string_view member : members) {
        for (const int column : outline.findColumns(member)) {
            taken.push_back({.column = column, .shape = stored[column].shape});
            if (slice) {
                applySlice(taken.back(), *slice, stored[column], outline);
            }
        }
    }
    if (members.size() > 1) {
        return {taken};
    }
    ColumnGroups groups;
    for (const TakenColumn& column : taken) {
        groups.push_back({column});
    }
    return groups;
}

bool isOpenEnded(const TakenColumn& taken) {
    return !taken.shape.empty() && taken.shape.front() == jagged;
}

/// The values of a column, or of each entry of an open-ended one. Nothing if its inner lists are jagged too.
std::optional<std::int64_t> valuesIn(const TakenColumn& taken) {
    const Shape known(taken.shape.begin() + (isOpenEnded(taken) ? 1 : 0), taken.shape.end());
    return std::ranges::count(known, jagged) > 0 ? std::nullopt : std::optional<std::int64_t>(elementCount(known));
}

/// For a sample of several axes, into which a wrong order of the values would fit without a sign.
ColumnGroups arrangedAlong(const Shape& axes, ColumnGroups groups) {
    const auto isLoneList = [](const auto& group) { return group.size() == 1 && !group.front().shape.empty(); };
    const int count = sizeOf(groups);
    if (count > 1 && std::ranges::all_of(groups, isLoneList)) {
        if (count == axes.back()) {
            auto all = groups | std::views::join;
            return {std::vector(all.begin(), all.end())};
        }
        if (count != axes.front()) {
            fail("the model takes samples of shape {}, and so {} columns of lists, one for each feature; {} are named",
                 toString(axes), axes.back(), count);
        }
    }
    for (const std::vector<TakenColumn>& group : groups) {
        if (group.size() > 1 && sizeOf(group) != axes.back()) {
            fail("the model takes samples of shape {}, so + must join {} columns, and not {}", toString(axes),
                 axes.back(), group.size());
        }
    }
    return groups;
}

/// All open-ended columns get the same length.
void shareRoom(int size, ColumnGroups& groups) {
    std::int64_t fixed = 0;
    std::int64_t perEntry = 0;
    for (const TakenColumn& taken : groups | std::views::join) {
        const std::optional<std::int64_t> values = valuesIn(taken);
        if (!values) {
            return;
        }
        (isOpenEnded(taken) ? perEntry : fixed) += *values;
    }
    if (perEntry == 0) {
        return;
    }
    if (fixed >= size || (size - fixed) % perEntry != 0) {
        fail("the model takes {} values, the columns of fixed size give {}, and no length of the jagged ones makes up "
             "the rest; name the columns and their lengths, as in pt[:4]",
             size, fixed);
    }
    for (TakenColumn& taken : groups | std::views::join) {
        if (isOpenEnded(taken)) {
            taken.shape.front() = static_cast<int>((size - fixed) / perEntry);
        }
    }
}

} // namespace

std::string StoredColumn::typeText() const {
    std::string text = element;
    for (const int extent : shape) {
        text += extent == jagged ? "[]" : fmt::format("[{}]", extent);
    }
    return text;
}

ColumnGroups groupsOf(const std::vector<int>& chosen, const std::vector<StoredColumn>& stored) {
    ColumnGroups groups;
    for (const int column : chosen) {
        groups.push_back({{.column = column, .shape = stored[column].shape}});
    }
    return groups;
}

ColumnGroups parseColumnGroups(std::string_view list, const Sheet& outline, const std::vector<StoredColumn>& stored) {
    ColumnGroups groups;
    for (const std::string_view item : findName(outline.columnNames, list) ? std::vector{list} : split(list, ',')) {
        std::ranges::move(groupsOfItem(trimmed(item), outline, stored), std::back_inserter(groups));
    }
    return groups;
}

std::vector<int> columnsIn(const ColumnGroups& groups) {
    std::vector<int> columns;
    for (const TakenColumn& taken : groups | std::views::join) {
        columns.push_back(taken.column);
    }
    return columns;
}

ColumnGroups fittedTo(const Shape& wanted, ColumnGroups groups) {
    Shape axes = wanted;
    std::erase(axes, 1);
    if (axes.size() > 1) {
        groups = arrangedAlong(axes, std::move(groups));
    }
    if (Shape& shape = groups.front().front().shape; columnsIn(groups).size() == 1 && shape.size() == axes.size()) {
        std::ranges::transform(shape, axes, shape.begin(),
                               [](int own, int axis) { return own == jagged ? axis : own; });
    }
    shareRoom(elementCount(wanted), groups);
    return groups;
}

} // namespace lutra
