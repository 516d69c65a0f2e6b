#include "core/explore/results/influence.hpp"

#include "core/base/text.hpp"
#include "core/base/utility.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lutra {
namespace {

constexpr std::size_t leastRowsForInfluence = 3;
/// A sentence names no setting that explains less.
constexpr double leastNamedShare = 0.05;

/// The rows' values of one setting, each as the number of its level.
struct SettingLevels {
    std::vector<int> ofRow;
    int count = 0;
};

/// With a level for nearly every row, a setting would seem to explain anything, so neighbours then share one.
SettingLevels levelsOf(const Column& setting, const std::vector<int>& rows, bool hasRivals) {
    std::vector<double> values;
    for (const int row : rows) {
        values.push_back(setting.values[row]);
    }
    std::ranges::sort(values);
    values.erase(std::unique(values.begin(), values.end()), values.end());
    const bool isTooFine = hasRivals && values.size() > 2 && 2 * values.size() > rows.size();
    SettingLevels levels{.count = isTooFine ? static_cast<int>(std::ceil(std::sqrt(values.size()))) : sizeOf(values)};
    for (const int row : rows) {
        const auto place = std::ranges::lower_bound(values, setting.values[row]) - values.begin();
        levels.ofRow.push_back(static_cast<int>(place * levels.count / sizeOf(values)));
    }
    return levels;
}

/// The mean of the values at each level, and the sum of squares that subtracting them would remove.
std::pair<std::vector<double>, double> levelMeans(const SettingLevels& levels, const std::vector<double>& values) {
    std::vector<double> means(levels.count);
    std::vector<int> counts(levels.count);
    for (std::size_t i = 0; i < values.size(); ++i) {
        means[levels.ofRow[i]] += values[i];
        ++counts[levels.ofRow[i]];
    }
    double squares = 0;
    for (int level = 0; level < levels.count; ++level) {
        means[level] /= counts[level];
        squares += counts[level] * means[level] * means[level];
    }
    return {means, squares};
}

std::vector<double> deviationsOf(const Column& figure, const std::vector<int>& rows) {
    const bool isLogarithmic = figure.kind == Column::Kind::Cost;
    const bool hasZero = std::ranges::any_of(rows, [&](int row) { return figure.values[row] <= 0; });
    std::vector<double> values;
    for (const int row : rows) {
        values.push_back(isLogarithmic ? std::log(figure.values[row] + (hasZero ? 1 : 0)) : figure.values[row]);
    }
    const double mean = std::accumulate(values.begin(), values.end(), 0.0) / sizeOf(values);
    for (double& value : values) {
        value -= mean;
    }
    return values;
}

/// The setting that explains most takes its part first, and the others share what it leaves. In a grid that gives the
/// main effects of an analysis of variance; in a random draw it keeps chance from crediting an idle setting.
std::vector<double> explainedShares(const std::vector<SettingLevels>& settings, std::vector<double> rest) {
    const double total = std::inner_product(rest.begin(), rest.end(), rest.begin(), 0.0);
    std::vector<double> shares(settings.size());
    for (;;) {
        std::vector<std::pair<std::vector<double>, double>> fits;
        for (const SettingLevels& levels : settings) {
            fits.push_back(levelMeans(levels, rest));
        }
        const auto best = std::ranges::max_element(fits, {}, [](const auto& fit) { return fit.second; });
        if (!(best->second > 1e-4 * total)) {
            return shares;
        }
        shares[best - fits.begin()] += best->second / total;
        for (std::size_t i = 0; i < rest.size(); ++i) {
            rest[i] -= best->first[settings[best - fits.begin()].ofRow[i]];
        }
    }
}

bool variesInAll(const Column& column, const std::vector<int>& rows) {
    return std::ranges::all_of(rows, [&](int row) { return std::isfinite(column.values[row]); }) &&
           std::ranges::any_of(rows, [&](int row) { return column.values[row] != column.values[rows.front()]; });
}

SettingInfluence influenceIn(const ResultTable& table, const std::vector<int>& rows,
                             const std::vector<std::string>& figures) {
    SettingInfluence influence{.rows = sizeOf(rows)};
    for (const Column& column : table.columns()) {
        if (column.isSetting() && variesInAll(column, rows)) {
            influence.settings.push_back(&column);
        }
    }
    std::vector<SettingLevels> levels;
    for (const Column* setting : influence.settings) {
        levels.push_back(levelsOf(*setting, rows, influence.settings.size() > 1));
    }
    for (const std::string& id : figures) {
        const Column* figure = table.find(id);
        if (figure != nullptr && figure->kind != Column::Kind::Knob && !levels.empty() && variesInAll(*figure, rows) &&
            std::ranges::count(influence.figures, figure) == 0) {
            influence.figures.push_back(figure);
            influence.shares.push_back(explainedShares(levels, deviationsOf(*figure, rows)));
        }
    }
    return influence;
}

std::string wholePercent(double share) {
    return fmt::format("{:.0f}%", 100 * std::max(share, 0.0));
}

} // namespace

std::vector<SettingInfluence> influencesIn(const ResultTable& table, const std::vector<int>& rows,
                                           const std::vector<std::string>& figures) {
    std::map<RowId, std::vector<int>> groups;
    for (const int row : rows) {
        for (const RowId group : table.row(row).outcome.failed() ? std::vector<RowId>() : table.row(row).sweeps) {
            groups[group].push_back(row);
        }
    }
    std::vector<SettingInfluence> influences;
    for (const auto& [group, members] : groups) {
        if (SettingInfluence influence = influenceIn(table, members, figures);
            members.size() >= leastRowsForInfluence && !influence.figures.empty()) {
            influence.group = table.captionOf(group);
            influences.push_back(std::move(influence));
        }
    }
    std::ranges::stable_sort(influences, std::greater(), &SettingInfluence::rows);
    return influences;
}

std::vector<std::string> usualFigures(const std::string& metric) {
    return {metric, "area", "latency", "ii", "lut", "dsp"};
}

std::string describe(const SettingInfluence& influence) {
    std::vector<std::string> clauses;
    for (std::size_t figure = 0; figure < std::min<std::size_t>(influence.figures.size(), 3); ++figure) {
        const std::vector<double>& shares = influence.shares[figure];
        std::vector<std::size_t> order(shares.size());
        std::iota(order.begin(), order.end(), 0);
        std::ranges::stable_sort(order, std::greater(), [&](std::size_t setting) { return shares[setting]; });
        std::vector<std::string> named;
        for (const std::size_t setting : order) {
            if (shares[setting] >= leastNamedShare) {
                named.push_back(
                    fmt::format("{} ({})", influence.settings[setting]->label, wholePercent(shares[setting])));
            }
        }
        clauses.push_back(fmt::format("{}{} on {}", influence.figures[figure]->label, figure == 0 ? " depends" : "",
                                      named.empty() ? "no setting alone" : firstFewOf(named)));
    }
    return fmt::format("{}: {}.", influence.group, join(clauses, "; "));
}

TextTable tableOf(const SettingInfluence& influence) {
    TextTable table{
        .headings = {"Setting"},
        .alignment = 'l' + std::string(influence.figures.size(), 'r'),
        .note = fmt::format("{}, {} results: the share of each figure's variance that a setting explains by itself.",
                            influence.group, influence.rows)};
    for (const Column* setting : influence.settings) {
        table.rows.push_back({{setting->label}});
    }
    table.rows.push_back({{"Together, or other"}});
    for (std::size_t figure = 0; figure < influence.figures.size(); ++figure) {
        const std::vector<double>& shares = influence.shares[figure];
        table.headings.push_back(influence.figures[figure]->label);
        for (std::size_t setting = 0; setting < shares.size(); ++setting) {
            table.rows[setting].push_back({wholePercent(shares[setting]), shares[setting] == std::ranges::max(shares) &&
                                                                              shares[setting] >= leastNamedShare});
        }
        table.rows.back().push_back({wholePercent(1 - std::accumulate(shares.begin(), shares.end(), 0.0))});
    }
    return table;
}

} // namespace lutra
