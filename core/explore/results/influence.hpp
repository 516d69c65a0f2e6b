#pragma once

#include "core/base/text_table.hpp"
#include "core/explore/results/result_table.hpp"

namespace lutra {

/// Which settings mattered in one sweep or search. Its columns are those of the table that it was made from.
struct SettingInfluence {
    /// "Sweep 1".
    std::string group;
    int rows = 0;
    /// Those that were varied.
    std::vector<const Column*> settings;
    /// The metrics and costs that varied with them.
    std::vector<const Column*> figures;
    /// For each figure and each setting: the share of the figure's variance that the setting explains by itself. What
    /// is left of 1 comes from settings that act together, or from others.
    std::vector<std::vector<double>> shares;
};

/// One for each group that has varied something within `rows`, the largest first. Groups start from different designs,
/// so their rows are never pooled. `figures` are ids of columns. Costs count by their logarithm, as factors do.
std::vector<SettingInfluence> influencesIn(const ResultTable& table, const std::vector<int>& rows,
                                           const std::vector<std::string>& figures);

/// The figures that are asked about unless the user names others.
std::vector<std::string> usualFigures(const std::string& metric);
/// "Sweep 1: AUC depends on bits (100%); Area on bits (61%), reuse (20%)."
std::string describe(const SettingInfluence& influence);
/// A line for each setting, and a column for each figure.
TextTable tableOf(const SettingInfluence& influence);

} // namespace lutra
