#include "core/explore/results/comparison.hpp"

#include "core/explore/results/result_text.hpp"

#include <algorithm>
#include <cmath>

namespace lutra {
namespace {

constexpr const char* noValue = "–";

/// "u<8,3,RND,SAT>".
std::string compactType(std::string text) {
    for (const auto& [word, shorter] :
         {std::pair<std::string_view, const char*>("ap_ufixed<", "u<"), {"ap_fixed<", "<"}, {"AP_", ""}}) {
        for (std::size_t at = text.find(word); at != std::string::npos; at = text.find(word)) {
            text.replace(at, word.size(), shorter);
        }
    }
    return text.empty() ? noValue : text;
}

class ComparisonWriter {
public:
    ComparisonWriter(const ResultSet& results, const std::vector<int>& rows, const DesignComparison& comparison)
        : results_(results), table_(results.table), rows_(rows), comparison_(comparison),
          floats_(floatModelsOf(table_, rows)) {}

    TextTable write() && {
        addHeadings();
        addFigures(Column::Kind::Metric, "Emulated", true);
        addCosts();
        addDifferences();
        return std::move(text_);
    }

private:
    void addHeadings() {
        text_.headings = {""};
        for (const FloatModel& model : floats_) {
            text_.headings.push_back(model.title);
        }
        const std::vector<std::string> titles = titlesOf(table_, rows_);
        for (std::size_t design = 0; design < rows_.size(); ++design) {
            text_.headings.push_back(titles[design] + (table_.isStale(rows_[design]) ? ", stale" : ""));
        }
        text_.alignment = 'l' + std::string(text_.headings.size() - 1, 'r');
        text_.note = describeFigures(table_, rows_) + " A ± gives the paired 95% confidence interval.";
        if (std::ranges::any_of(table_.columns(), &Column::isEfficiency)) {
            text_.note += ' ' + describeWorkingPoint(results_);
        }
    }

    /// With empty cells for the float models.
    TextTable::Row& addLine(const std::string& label) {
        TextTable::Row& line = text_.rows.emplace_back(1 + floats_.size());
        line.front().text = label;
        return line;
    }

    void addCosts() {
        const auto counted =
            std::ranges::count_if(rows_, [&](int row) { return table_.row(row).outcome.basis.isCounted; });
        // A count and an estimate of the HLS report measure different things, so neither beats the other.
        const bool isRanked = counted == 0 || counted == std::ssize(rows_);
        const Column* basis = table_.find("basis");
        const auto allAre = [&](std::string_view word) {
            return std::ranges::all_of(rows_, [&](int row) { return basis->textAt(row) == word; });
        };
        const bool areEstimated = basis == nullptr || allAre("estimated");
        const bool needsBasis = !areEstimated && !allAre("counted");
        addFigures(Column::Kind::Cost,
                   areEstimated ? "Estimated"
                   : needsBasis ? "Latency and resources"
                                : "Counted",
                   isRanked);
        if (needsBasis) {
            addFigure(*basis, false);
        }
    }

    void addFigures(Column::Kind kind, const char* heading, bool isRanked) {
        text_.rows.push_back({{heading, true}});
        for (const Column& column : table_.columns()) {
            const auto hasValue = [&](int row) { return !std::isnan(column.values[row]); };
            if (column.kind == kind && column.id != "loss" && std::ranges::any_of(rows_, hasValue)) {
                addFigure(column, isRanked);
                if (const Column* loss = table_.find("loss"); loss != nullptr && column.id == results_.metric) {
                    addFigure(*loss, isRanked);
                }
            }
        }
    }

    void addFigure(const Column& column, bool isRanked) {
        const int decimals = decimalsFor(table_, rows_);
        const bool isLoss = column.id == "loss";
        TextTable::Row& line = addLine(headingOf(column));
        for (std::size_t i = 0; i < floats_.size() && !isLoss; ++i) {
            line[1 + i].text =
                valueText(column, results_.floatValue(column.id, floats_[i].number).value_or(NAN), decimals);
        }
        std::vector<int> ranked = rows_;
        sortRows(ranked, column, column.higherIsBetter);
        const double best = column.values[ranked.front()];
        for (std::size_t design = 0; design < rows_.size(); ++design) {
            const int row = rows_[design];
            const double value = column.values[row];
            std::string text = std::isnan(value) ? noValue : valueText(column, value, decimals);
            const LossMargins& margins = comparison_.margins[design];
            if (isLoss && !std::isnan(value) && !table_.isOutdated(row) && margins.contains(results_.metric)) {
                text += " ± " + valueText(column, margins.at(results_.metric), decimals);
            }
            line.push_back({text, isRanked && value == best && column.values[ranked.back()] != best});
        }
    }

    void addDifferences() {
        text_.rows.push_back({{comparison_.differences.empty() ? "No setting differs" : "Settings that differ", true}});
        for (const SettingDifference& difference : comparison_.differences) {
            const std::string knob = findKnob(difference.knob) != nullptr ? knobLabel(difference.knob) : "Weights";
            TextTable::Row& line = addLine(difference.layer.empty() ? knob : difference.layer + " · " + knob);
            for (const std::string& value : difference.values) {
                line.push_back({compactType(value)});
            }
        }
    }

    const ResultSet& results_;
    const ResultTable& table_;
    const std::vector<int>& rows_;
    const DesignComparison& comparison_;
    std::vector<FloatModel> floats_;
    TextTable text_;
};

} // namespace

TextTable comparisonTable(const ResultSet& results, const std::vector<int>& rows, const DesignComparison& comparison) {
    return ComparisonWriter(results, rows, comparison).write();
}

std::string comparisonCsv(const ResultTable& table, const std::vector<int>& rows, const DesignComparison& comparison) {
    std::vector<ExtraColumn> settings;
    for (const SettingDifference& difference : comparison.differences) {
        settings.emplace_back("setting " + difference.name(), difference.values);
    }
    return toCsv(table, rows, settings);
}

} // namespace lutra
