#include "core/explore/results/result_text.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace lutra {
namespace {

std::string withThousands(double whole) {
    std::string digits = fmt::format("{:.0f}", std::abs(whole));
    for (std::size_t end = digits.size(); end > 3; end -= 3) {
        digits.insert(end - 3, ",");
    }
    return (whole < 0 ? "-" : "") + digits;
}

bool hasValueIn(const Column& column, const std::vector<int>& rows) {
    return std::ranges::any_of(rows, [&](int row) { return !std::isnan(column.values[row]); });
}

bool differsIn(const Column& column, const std::vector<int>& rows) {
    return std::ranges::any_of(rows, [&](int row) { return column.textAt(row) != column.textAt(rows.front()); });
}

std::vector<const Column*> columnsForTalk(const ResultSet& results, const std::vector<int>& rows) {
    const ResultTable& table = results.table;
    std::vector<const Column*> columns;
    const auto add = [&](const Column* column) {
        if (column != nullptr && hasValueIn(*column, rows) && std::ranges::count(columns, column) == 0) {
            columns.push_back(column);
        }
    };
    // The titles say what was swept.
    for (const Column* column : {table.find("model"), table.find("part")}) {
        add(column != nullptr && differsIn(*column, rows) ? column : nullptr);
    }
    for (const std::string& id :
         {results.metric, std::string("loss"), std::string("accuracy"), std::string("anomaly_efficiency")}) {
        add(table.find(id));
    }
    for (const auto& [metric, limit] : results.lossLimits) {
        add(table.find(metric));
    }
    for (const char* id : {"latency", "latency_ns", "ii", "lut", "ff", "dsp", "bram18", "basis"}) {
        add(table.find(id));
    }
    const Column& status = table.column("status");
    add(std::ranges::all_of(rows, [&](int row) { return status.textAt(row) == "ok"; }) ? nullptr : &status);
    return columns;
}

} // namespace

std::string valueText(const Column& column, double value, int decimals) {
    if (std::isnan(value)) {
        return {};
    }
    if (!column.words.empty()) {
        return column.words[static_cast<std::size_t>(value)];
    }
    const double size = std::abs(value);
    if (column.kind != Column::Kind::Metric && (value == std::floor(value) || size >= 1e3)) {
        return withThousands(value);
    }
    const bool isShare = column.higherIsBetter || column.id == "loss" || column.id == "area" ||
                         column.id == searchedLossId || column.id == heldOutLossId;
    if (isShare && size < 10 && (value == 0 || size >= std::pow(10.0, -decimals) / 2)) {
        return fmt::format("{:.{}f}", value, decimals);
    }
    return size >= 1e3 && size < 1e12 ? withThousands(value) : fmt::format("{:.{}g}", value, size < 1e-4 ? 2 : 4);
}

int decimalsFor(const ResultTable& table, const std::vector<int>& rows) {
    const Column* loss = table.find("loss");
    const auto showsInFour = [&](int row) { return std::abs(loss->values[row]) >= 1e-3; };
    return loss == nullptr || std::ranges::any_of(rows, showsInFour) ? 4 : screenDecimals;
}

std::string headingOf(const Column& column) {
    return column.id == "latency" || column.id == "ii" ? column.label + ", cycles" : column.label;
}

std::vector<std::string> titlesOf(const ResultTable& table, const std::vector<int>& rows) {
    std::vector<std::string> titles;
    for (const int row : rows) {
        titles.push_back(table.titleOf(row));
    }
    const auto tellApart = [&](const auto& qualifierOf) {
        std::map<std::string, std::set<std::string>> qualifiers;
        for (std::size_t i = 0; i < rows.size(); ++i) {
            qualifiers[titles[i]].insert(qualifierOf(table.row(rows[i])));
        }
        for (std::size_t i = 0; i < rows.size(); ++i) {
            titles[i] += qualifiers[titles[i]].size() > 1 ? ", " + qualifierOf(table.row(rows[i])) : "";
        }
    };
    tellApart([](const Result& row) { return fmt::format("model {}", row.model); });
    tellApart(
        [](const Result& row) { return row.sweeps.empty() ? "kept" : fmt::format("sweep {}", row.sweeps.front()); });
    tellApart([](const Result& row) { return fmt::format("result {}", row.id); });
    return titles;
}

std::string describeFigures(const ResultTable& table, const std::vector<int>& rows) {
    const Column* basis = table.find("basis");
    std::vector<CostBasis> bases;
    bool isAnyReported = false;
    for (const int row : rows) {
        if (const Outcome& outcome = table.row(row).outcome; !outcome.failed()) {
            bases.push_back(outcome.basis);
            isAnyReported = isAnyReported || (basis != nullptr && basis->textAt(row).ends_with("reported"));
        }
    }
    return fmt::format("Metrics are emulated. {}{}", describeCosts(bases),
                       isAnyReported ? " Where the basis says so, they are as the design's own HLS report gave them."
                                     : "");
}

std::string describeWorkingPoint(const ResultSet& results) {
    return fmt::format("Efficiencies are at a background rate of {}.", toString(results.workingPoint));
}

std::vector<FloatModel> floatModelsOf(const ResultTable& table, const std::vector<int>& rows) {
    const Column* titles = table.find("model");
    std::vector<FloatModel> models;
    for (const int row : rows) {
        const ModelNumber number = table.row(row).model;
        if (!table.isStale(row) && std::ranges::count(models, number, &FloatModel::number) == 0) {
            models.push_back({number, titles == nullptr ? "Float" : "Float, " + titles->textAt(row)});
        }
    }
    return models;
}

TextTable tableForTalk(const ResultSet& results, const std::vector<int>& rows) {
    const ResultTable& table = results.table;
    TextTable talk{.headings = {"Design"}, .alignment = "l", .note = describeFigures(table, rows)};
    if (rows.empty()) {
        return talk;
    }
    const std::vector<const Column*> columns = columnsForTalk(results, rows);
    const int decimals = decimalsFor(table, rows);
    for (const Column* column : columns) {
        talk.headings.push_back(headingOf(*column));
        talk.alignment += column->words.empty() ? 'r' : 'l';
    }
    if (std::ranges::any_of(columns, &Column::isEfficiency)) {
        talk.note += ' ' + describeWorkingPoint(results);
    }
    const auto addRow = [&](const std::string& title, const auto& valueIn) {
        TextTable::Row& line = talk.rows.emplace_back(1, TextTable::Cell{title});
        for (const Column* column : columns) {
            line.push_back({valueText(*column, valueIn(*column), decimals)});
        }
    };
    for (const FloatModel& model : floatModelsOf(table, rows)) {
        addRow(model.title, [&](const Column& column) {
            return column.id == "loss" ? NAN : results.floatValue(column.id, model.number).value_or(NAN);
        });
    }
    const std::vector<std::string> titles = titlesOf(table, rows);
    for (std::size_t i = 0; i < rows.size(); ++i) {
        addRow(titles[i], [&](const Column& column) { return column.values[rows[i]]; });
    }
    return talk;
}

} // namespace lutra
