#include "core/explore/results/result_table.hpp"

#include "core/base/quantity.hpp"
#include "core/base/text.hpp"
#include "core/base/text_table.hpp"
#include "core/base/utility.hpp"
#include "core/hardware/estimate/summary.hpp"
#include "core/run/metrics/metrics.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <unordered_map>

namespace lutra {
namespace {

constexpr double none = std::numeric_limits<double>::quiet_NaN();

/// Numbers among words sort by value, ahead of the rest.
bool wordBefore(const std::string& a, const std::string& b) {
    const auto rank = [](const std::string& word) {
        const double number = parseReal(word).value_or(none);
        return std::tuple(std::isnan(number) ? HUGE_VAL : number, std::string_view(word));
    };
    return rank(a) < rank(b);
}

/// A knob all of whose texts are numbers becomes a column of numbers.
template <typename TextOf>
Column wordColumn(Column column, const ResultTable::Rows& rows, TextOf textOf) {
    std::unordered_map<std::string, double> valueOf;
    std::vector<const double*> cells;
    for (const auto& row : rows) {
        const auto& text = textOf(*row);
        cells.push_back(text.empty() ? &none : &valueOf[text]);
    }
    bool numeric = column.kind == Column::Kind::Knob;
    for (auto& [word, value] : valueOf) {
        value = parseReal(word).value_or(none);
        numeric = numeric && std::isfinite(value);
        column.words.push_back(word);
    }
    if (numeric) {
        column.words.clear();
    }
    if (column.kind == Column::Kind::Knob) {
        std::sort(column.words.begin(), column.words.end(), wordBefore);
    } else {
        std::sort(column.words.begin(), column.words.end());
    }
    for (int i = 0; i < sizeOf(column.words); ++i) {
        valueOf[column.words[i]] = i;
    }
    for (const double* cell : cells) {
        column.values.push_back(*cell);
    }
    return column;
}

template <typename NumberOf>
Column numberColumn(Column column, const ResultTable::Rows& rows, const NumberOf& numberOf) {
    for (const auto& row : rows) {
        column.values.push_back(row->outcome.failed() ? none : static_cast<double>(numberOf(row->outcome)));
    }
    return column;
}

/// Of the coordinates that a search adds to say what it found; empty for those that a sweep varies.
std::string labelOfFinding(std::string_view coordinate) {
    static const std::map<std::string_view, std::string> labels{{searchedLossId, "Loss, searched"},
                                                                {heldOutLossId, "Loss, held out"},
                                                                {meanWeightBitsId, "Weight bits"},
                                                                {meanValueBitsId, "Value bits"}};
    return labels.contains(coordinate) ? labels.at(coordinate) : "";
}

RowId groupOf(const Result& row) {
    return row.sweeps.empty() ? 0 : row.sweeps.front();
}

std::string shortNameOf(const SweepRecord& group) {
    if (group.kind == "kept") {
        return "Kept";
    }
    return fmt::format("{} {}",
                       group.kind == "search"        ? "Search"
                       : group.kind == "compression" ? "Compression"
                                                     : "Sweep",
                       group.id);
}

std::vector<Column> knobColumns(const ResultTable::Rows& rows) {
    std::vector<std::string> knobs;
    for (const auto& row : rows) {
        for (const auto& [knob, value] : row->coordinates) {
            if (std::find(knobs.begin(), knobs.end(), knob) == knobs.end() && knob != knobs::part) {
                knobs.push_back(knob);
            }
        }
    }
    std::vector<Column> columns;
    for (const std::string& knob : knobs) {
        const std::string label = labelOfFinding(knob);
        columns.push_back(
            wordColumn({knob, label.empty() ? knob : label, Column::Kind::Knob}, rows, [&](const Result& row) {
                const auto found = std::find_if(row.coordinates.begin(), row.coordinates.end(),
                                                [&](const auto& coordinate) { return coordinate.first == knob; });
                return found == row.coordinates.end() ? std::string() : found->second;
            }));
    }
    return columns;
}

void addMetricColumns(std::vector<Column>& columns, const ResultTable::Rows& rows) {
    for (const auto& metric : allMetrics()) {
        Column column =
            numberColumn({metric.id, metric.label, Column::Kind::Metric, metric.higherIsBetter}, rows,
                         [&](const Outcome& of) { return findValue(of.metrics, metric.id).value_or(none); });
        if (std::any_of(column.values.begin(), column.values.end(), [](double value) { return !std::isnan(value); })) {
            columns.push_back(std::move(column));
        }
    }
}

std::string basisOf(const ShownCosts& costs) {
    const std::size_t reported = reportedLabels(costs.isReported).size();
    return std::string(reported == 0                   ? nameOf(costs.outcome.basis)
                       : reported == allFigures.size() ? "reported"
                                                       : "partly reported");
}

void addCostColumns(std::vector<Column>& columns, const ResultTable::Rows& rows,
                    const std::function<ShownCosts(const Result&)>& costsOf) {
    using enum Column::Kind;
    std::vector<Column> costs{{"area", "Area", Cost}};
    for (const Figure figure : allFigures) {
        costs.push_back({std::string(nameOf(figure)), std::string(labelOf(figure)), Cost});
    }
    costs.push_back({"latency_ns", "Latency, ns", Cost});
    std::vector<std::set<std::string_view>> basesOfColumns(costs.size());
    std::vector<std::string> basesOfRows;
    for (const auto& row : rows) {
        const ShownCosts shown = costsOf ? costsOf(*row) : ShownCosts{row->outcome};
        const Outcome& outcome = shown.outcome;
        std::size_t column = 0;
        const auto put = [&](double value, bool isReported) {
            if (!row->outcome.failed()) {
                basesOfColumns[column].insert(isReported ? "reported" : nameOf(outcome.basis));
            }
            costs[column++].values.push_back(row->outcome.failed() ? none : value);
        };
        put(outcome.area, shown.isReported.lut && shown.isReported.dsp);
        for (const Figure figure : allFigures) {
            put(static_cast<double>(outcome.figures[figure]), shown.isReported[figure]);
        }
        put(static_cast<double>(outcome.figures.latency) * outcome.clockNs, shown.isReported.latency);
        basesOfRows.push_back(row->outcome.failed() ? "" : basisOf(shown));
    }
    const Column basis = wordColumn({"basis", "Basis", Knob}, rows,
                                    [&, next = basesOfRows.begin()](const Result&) mutable { return *next++; });
    for (std::size_t column = 0; column < costs.size(); ++column) {
        const std::set<std::string_view>& bases = basesOfColumns[column];
        costs[column].basis =
            bases.empty() ? std::string(nameOf(CostBasis{})) : join({bases.begin(), bases.end()}, " or ");
    }
    const bool areAllEstimated =
        std::ranges::all_of(basis.words, [](const std::string& word) { return word == nameOf(CostBasis{}); });
    std::ranges::move(costs, std::back_inserter(columns));
    if (!areAllEstimated) {
        columns.push_back(basis);
    }
    columns.push_back(wordColumn({"part", "Part", Knob}, rows, [](const Result& row) { return row.outcome.part; }));
}

/// One term of a query, as a test of a row.
using RowTest = std::function<bool(int)>;

RowTest wordTest(const std::vector<const Column*>& columns, const std::function<bool(const std::string&)>& accepts) {
    std::vector<std::vector<bool>> accepted;
    for (const Column* column : columns) {
        accepted.emplace_back();
        for (const std::string& word : column->words) {
            accepted.back().push_back(accepts(lowered(word)));
        }
    }
    return [columns, accepted](int row) {
        for (std::size_t i = 0; i < columns.size(); ++i) {
            if (const double value = columns[i]->values[row];
                value >= 0 && accepted[i][static_cast<std::size_t>(value)]) {
                return true;
            }
        }
        return false;
    };
}

RowTest parseTerm(const ResultTable& table, std::string_view term) {
    std::vector<const Column*> worded;
    for (const Column& column : table.columns()) {
        if (!column.words.empty() && column.id != "design" && column.id != "engine") {
            worded.push_back(&column);
        }
    }
    const std::size_t sign = term.find_first_of("<>=");
    if (sign == std::string_view::npos || sign == 0) {
        return wordTest(worded, [&](const std::string& word) { return word.find(lowered(term)) != std::string::npos; });
    }
    const Column* column = &table.column(term.substr(0, sign));
    const char relation = term[sign];
    const bool orEqual = term.substr(sign + 1).starts_with('=');
    const std::string_view operand = term.substr(sign + (orEqual ? 2 : 1));
    if (!column->words.empty() && relation == '=') {
        return wordTest({column}, [&](const std::string& word) { return word == lowered(operand); });
    }
    const std::optional<double> bound = parseAmount(operand);
    if (!bound || !column->words.empty()) {
        fail("'{}' does not compare two numbers; write it as in auc>0.94 or lut<=50k, without blanks", term);
    }
    return [column, relation, orEqual, bound = *bound](int row) {
        const double value = column->values[row];
        return value == bound    ? orEqual || relation == '='
               : relation == '<' ? value < bound
                                 : relation == '>' && value > bound;
    };
}

} // namespace

bool Column::isSetting() const {
    return kind == Kind::Knob && id != "sweep" && id != "basis" && id != searchedLossId && id != heldOutLossId;
}

bool Column::isEfficiency() const {
    const Metric* metric = findMetric(id);
    return metric != nullptr && lutra::isEfficiency(*metric);
}

std::string Column::textAt(int row) const {
    const double value = values[row];
    return std::isnan(value) ? "" : words.empty() ? fmt::format("{}", value) : words[static_cast<std::size_t>(value)];
}

ResultTable::ResultTable(Rows rows, const std::vector<SweepRecord>& sweeps, Hash currentData,
                         const std::optional<FloatScore>& reference,
                         const std::function<ShownCosts(const Result&)>& costsOf,
                         const std::vector<StoredModel>& models)
    : rows_(std::move(rows)), currentData_(currentData) {
    using enum Column::Kind;
    columns_.push_back(wordColumn({"name", "Name", Text}, rows_, [](const Result& row) { return row.name; }));
    if (std::ranges::any_of(rows_, [&](const auto& row) { return row->model != rows_.front()->model; })) {
        columns_.push_back(wordColumn({"model", "Model", Knob}, rows_, [&](const Result& row) {
            const auto found = std::ranges::find(models, row.model, &StoredModel::number);
            return found == models.end() ? std::string() : found->title();
        }));
    }
    for (Column& column : knobColumns(rows_)) {
        columns_.push_back(std::move(column));
    }
    addMetricColumns(columns_, rows_);
    addCostColumns(columns_, rows_, costsOf);
    if (const Column* metric = reference ? find(reference->metric) : nullptr) {
        Column loss{"loss", metric->label + " loss", Metric};
        for (int index = 0; index < rowCount(); ++index) {
            const auto other = reference->byModelAndEngine.find({row(index).model, row(index).engine});
            const bool hasOwn = other != reference->byModelAndEngine.end();
            const double gain = metric->values[index] - (hasOwn ? other->second : reference->value);
            loss.values.push_back(isStale(index) ? none : metric->higherIsBetter ? 0 - gain : gain);
        }
        columns_.push_back(std::move(loss));
    }

    std::map<RowId, std::string> sweepNames;
    std::map<std::string, std::string> captions;
    for (const SweepRecord& sweep : sweeps) {
        sweepNames[sweep.id] = fmt::format("{}: {}", sweep.id, sweep.name);
        captions[sweepNames[sweep.id]] = groupCaptions_[sweep.id] = shortNameOf(sweep);
    }
    columns_.push_back(wordColumn({"sweep", "Sweep", Knob}, rows_,
                                  [&](const Result& row) -> const std::string& { return sweepNames[groupOf(row)]; }));
    for (const std::string& word : columns_.back().words) {
        columns_.back().captions.push_back(captions[word]);
    }
    columns_.push_back(wordColumn({"status", "Status", Text}, rows_, [&](const Result& row) {
        return std::string(row.outcome.failed()          ? "failed"
                           : row.data != currentData     ? "stale"
                           : row.engine != engineVersion ? "outdated"
                                                         : "ok");
    }));
    columns_.push_back(
        wordColumn({"error", "Error", Text}, rows_, [](const Result& row) { return row.outcome.error; }));
    columns_.push_back(
        wordColumn({"design", "Design", Text}, rows_, [](const Result& row) { return toHex(row.design); }));
    columns_.push_back(
        wordColumn({"engine", "Engine", Text}, rows_, [](const Result& row) { return std::to_string(row.engine); }));
}

const Column* ResultTable::find(std::string_view id) const {
    const auto found =
        std::find_if(columns_.begin(), columns_.end(), [&](const Column& column) { return column.id == id; });
    return found == columns_.end() ? nullptr : &*found;
}

const Column& ResultTable::column(std::string_view id) const {
    if (const Column* found = find(id)) {
        return *found;
    }
    std::vector<std::string> ids;
    for (const Column& known : columns_) {
        ids.push_back(known.id);
    }
    fail("there is no column '{}'{}", id, didYouMean(id, ids));
}

std::vector<int> ResultTable::filtered(const RowFilter& filter) const {
    std::vector<RowTest> tests;
    for (const RangeFilter& range : filter.ranges) {
        if (const Column* column = find(range.column)) {
            tests.emplace_back(
                [=](int row) { return column->values[row] >= range.low && column->values[row] <= range.high; });
        }
    }
    for (const std::string_view term : split(filter.query, ' ')) {
        if (!term.empty() && !rows_.empty()) {
            tests.push_back(parseTerm(*this, term));
        }
    }
    if (!filter.hiddenSweeps.empty()) {
        tests.emplace_back([&](int index) {
            const std::vector<RowId>& sweeps = row(index).sweeps;
            return sweeps.empty() || std::any_of(sweeps.begin(), sweeps.end(), [&](RowId sweep) {
                       return std::count(filter.hiddenSweeps.begin(), filter.hiddenSweeps.end(), sweep) == 0;
                   });
        });
    }
    std::vector<int> passed;
    for (int index = 0; index < rowCount(); ++index) {
        if (std::all_of(tests.begin(), tests.end(), [&](const RowTest& test) { return test(index); })) {
            passed.push_back(index);
        }
    }
    return passed;
}

std::vector<int> ResultTable::comparable(std::vector<int> rows) const {
    std::erase_if(rows, [&](int index) { return isStale(index); });
    std::pair leading(false, 0);
    for (const int index : rows) {
        leading = std::max(leading, {!isOutdated(index), row(index).engine});
    }
    std::erase_if(rows, [&](int index) { return row(index).engine != leading.second; });
    return rows;
}

std::vector<int> ResultTable::frontOf(const std::vector<Objective>& objectives, const std::vector<int>& rows) const {
    std::vector<int> front;
    for (const bool isCounted : {false, true}) {
        std::vector<int> alike = rows;
        std::erase_if(alike, [&](int index) { return row(index).outcome.basis.isCounted != isCounted; });
        std::ranges::copy(paretoFront(objectives, std::move(alike)), std::back_inserter(front));
    }
    return front;
}

std::string ResultTable::titleOf(int index) const {
    const Result& result = row(index);
    if (!result.name.empty()) {
        return result.name;
    }
    std::vector<std::string> swept;
    for (const auto& [knob, value] : result.coordinates) {
        if (labelOfFinding(knob).empty() && (knob != retrainedCoordinate.first || !swept.empty())) {
            swept.push_back(fmt::format("{} {}", knob, value));
        }
    }
    const std::string group = captionOf(groupOf(result));
    if (!swept.empty() || group.empty()) {
        return swept.empty() ? fmt::format("Result {}", result.id) : join(swept, ", ");
    }
    const auto isNoLater = [&](const auto& other) {
        return groupOf(*other) == groupOf(result) && other->id <= result.id;
    };
    return fmt::format("{}, design {}", group, std::ranges::count_if(rows_, isNoLater));
}

std::string ResultTable::captionOf(RowId group) const {
    return groupCaptions_.contains(group) ? groupCaptions_.at(group) : "";
}

std::string describeCosts(const std::vector<CostBasis>& bases) {
    std::vector<std::string> kinds;
    for (const CostBasis basis : bases) {
        if (std::ranges::count(kinds, describe(basis)) == 0) {
            kinds.emplace_back(describe(basis));
        }
    }
    return fmt::format("Latency and resources are {}.",
                       kinds.empty() ? std::string(describe(CostBasis{})) : join(kinds, ", or "));
}

ResultTable::Rows shareRows(std::vector<Result> results) {
    ResultTable::Rows rows;
    for (Result& result : results) {
        rows.push_back(std::make_shared<const Result>(std::move(result)));
    }
    return rows;
}

ResultTable::Rows merged(ResultTable::Rows rows, const std::vector<Result>& results) {
    std::map<RowId, const Result*> fresh;
    for (const Result& result : results) {
        fresh[result.id] = &result;
    }
    for (auto& row : rows) {
        if (const auto replacement = fresh.extract(row->id)) {
            row = std::make_shared<const Result>(*replacement.mapped());
        }
    }
    for (const auto& [id, result] : fresh) {
        rows.push_back(std::make_shared<const Result>(*result));
    }
    return rows;
}

void sortRows(std::vector<int>& rows, const Column& column, bool descending) {
    const auto valued =
        std::stable_partition(rows.begin(), rows.end(), [&](int row) { return !std::isnan(column.values[row]); });
    std::stable_sort(rows.begin(), valued, [&](int a, int b) {
        return descending ? column.values[a] > column.values[b] : column.values[a] < column.values[b];
    });
}

std::string toCsv(const ResultTable& table, const std::vector<int>& rows, const std::vector<ExtraColumn>& extra) {
    std::string csv;
    for (const Column& column : table.columns()) {
        csv += csvText(column.id) + ',';
    }
    for (const auto& [heading, texts] : extra) {
        csv += csvText(heading) + ',';
    }
    const auto endLine = [&] { csv.replace(csv.empty() ? 0 : csv.size() - 1, 1, "\n"); };
    endLine();
    for (std::size_t line = 0; line < rows.size(); ++line) {
        for (const Column& column : table.columns()) {
            csv += (column.words.empty() ? column.textAt(rows[line]) : csvText(column.textAt(rows[line]))) + ',';
        }
        for (const auto& [heading, texts] : extra) {
            csv += csvText(texts[line]) + ',';
        }
        endLine();
    }
    return csv;
}

} // namespace lutra
