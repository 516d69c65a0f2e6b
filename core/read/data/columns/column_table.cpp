#include "core/read/data/columns/column_table.hpp"

#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/read/data/joined_arrays.hpp"
#include "core/read/data/npy/npy.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <ranges>

namespace lutra {
namespace {

Json toJson(const ColumnGroups& groups) {
    Json list = Json::array();
    for (const std::vector<TakenColumn>& group : groups) {
        Json& parts = list.emplace_back(Json::array());
        for (const TakenColumn& taken : group) {
            parts.push_back({{"column", taken.column}, {"first", taken.first}, {"shape", taken.shape}});
        }
    }
    return list;
}

} // namespace

ColumnTable::ColumnTable(ColumnFile file, std::string tree, const Job& job)
    : file_(std::move(file)), tree_(std::move(tree)),
      outline_{.name = file_.path.string() + (tree_.empty() ? "" : ":" + tree_)} {
    naming(outline_.name, [&] {
        const Json answer = file_.reader->ask(file_.format, file_.path, {{"verb", "describe"}, {"tree", tree_}}, job);
        for (const Json& column : answer.at("columns")) {
            columns_.push_back({column.at("name"), column.at("shape").get<Shape>(), column.at("element")});
            outline_.columnNames.push_back(columns_.back().name);
            if (columns_.back().isText()) {
                outline_.words.try_emplace(sizeOf(columns_) - 1);
            }
        }
        if (columns_.empty() || answer.at("rows") < 1) {
            fail("it holds no {}", columns_.empty() ? "column of numbers or text" : "samples");
        }
        outline_.numbers = Array({sizeOf(columns_)}, answer.at("rows"), Array::Element::Float64, nullptr);
    });
}

void ColumnTable::requireReadable(const ColumnGroups& groups) const {
    const bool isAlone = columnsIn(groups).size() == 1;
    for (const std::vector<TakenColumn>& group : groups) {
        for (const TakenColumn& taken : group) {
            const StoredColumn& column = columns_[taken.column];
            if (column.isText() && !isAlone) {
                fail("column '{}' holds text; name only columns of numbers", column.name);
            }
            if (taken.shape != group.front().shape) {
                fail("the values of '{}' and '{}' cannot take turns, as they differ in number; give them one length, "
                     "as in pt+eta[:4]",
                     columns_[group.front().column].name, column.name);
            }
        }
    }
}

/// Also gives `groups` the lengths that the first row has settled.
Sheet ColumnTable::receive(ColumnGroups& groups, const Job& job) const {
    Sheet sheet{.name = outline_.name};
    std::vector<Array> pieces;
    std::size_t rows = 0;
    const auto finish = [&](const Json& columns) {
        auto said = columns.begin();
        for (TakenColumn& taken : groups | std::views::join) {
            const Json& column = *said++;
            taken.shape = column.at("shape").get<Shape>();
            if (column.at("padded") > 0 || (column.at("cut") > 0 && !taken.isSliced)) {
                sheet.notices.push_back(
                    fmt::format("{}: '{}' is brought to {} values; of {} rows, {} are cut and {} padded with zeros",
                                sheet.name, columns_[taken.column].name, elementCount(taken.shape), rows,
                                column.at("cut").get<std::size_t>(), column.at("padded").get<std::size_t>()));
            }
        }
    };
    const auto take = [&](const Json& answer, std::string npy) {
        if (answer.contains("columns")) {
            finish(answer.at("columns"));
            return false;
        }
        if (answer.contains("words")) {
            const Json& words = answer.at("words");
            sheet.words[0].insert(sheet.words[0].end(), words.begin(), words.end());
            pieces.emplace_back(Shape{1}, std::vector(words.size(), std::numeric_limits<double>::quiet_NaN()));
        } else {
            pieces.push_back(readNpy(FileBytes::of(std::move(npy))).numbers);
        }
        rows += pieces.back().samples();
        job.report(static_cast<double>(rows) / static_cast<double>(outline_.rows()));
        return true;
    };
    file_.reader->ask(file_.format, file_.path, {{"verb", "read"}, {"tree", tree_}, {"groups", toJson(groups)}}, job,
                      take);
    if (rows != outline_.rows()) {
        fail("it gave {} of its {} rows; it is damaged, or has changed while it was read", rows, outline_.rows());
    }
    sheet.numbers = joined(std::move(pieces));
    return sheet;
}

void ColumnTable::nameValues(Sheet& sheet, const ColumnGroups& groups) const {
    for (const std::vector<TakenColumn>& group : groups) {
        for (int value = 0; value < elementCount(group.front().shape); ++value) {
            for (const TakenColumn& taken : group) {
                const std::string& name = columns_[taken.column].name;
                sheet.columnNames.push_back(taken.shape.empty() ? name
                                                                : fmt::format("{}[{}]", name, taken.first + value));
                sheet.columnNumbers.push_back(taken.column + 1);
            }
        }
    }
}

Sheet ColumnTable::read(ColumnGroups groups, const std::optional<Shape>& wanted, const Job& job) const {
    Sheet sheet = naming(outline_.name, [&] {
        groups = wanted ? fittedTo(*wanted, groups) : groups;
        requireReadable(groups);
        return receive(groups, job);
    });
    const Shape& first = groups.front().front().shape;
    const bool wantsRows = wanted && std::ranges::count(*wanted, 1) + 1 >= sizeOf(*wanted);
    if (columnsIn(groups).size() > 1 || first.empty()) {
        nameValues(sheet, groups);
    } else if (!wantsRows) {
        sheet.numbers = sheet.numbers.reshaped(first);
    }
    const auto isLoneList = [](const auto& group) { return group.size() == 1 && !group.front().shape.empty(); };
    if (wantsRows && std::ranges::count_if(groups, isLoneList) > 1) {
        sheet.notices.push_back(fmt::format("{}: the model gets one list after another; to give it one object after "
                                            "another, join the columns with +, as in pt+eta+phi",
                                            sheet.name));
    }
    return sheet;
}

std::vector<std::vector<std::string>> ColumnTable::peek(const std::vector<int>& columns, int rows,
                                                        const Job& job) const {
    return naming(outline_.name, [&] {
        const Json request{{"verb", "peek"}, {"tree", tree_}, {"columns", columns}, {"rows", rows}};
        return file_.reader->ask(file_.format, file_.path, request, job)
            .at("cells")
            .get<std::vector<std::vector<std::string>>>();
    });
}

} // namespace lutra
