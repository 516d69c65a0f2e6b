#pragma once

#include "core/explore/results/comparison.hpp"
#include "core/workbench/workbench.hpp"

/// The verbs that take a closer look at some of a project's results. Each is judged with its own model.
namespace lutra {

/// There are no more colours to tell designs apart.
inline constexpr std::size_t mostCompared = 8;

/// The row whose design has this name, title or start of a key. Of several results of one design, a current one.
/// Throws an Error if there is none, or if several designs are meant.
int findResult(const ResultTable& table, const std::string& name);

/// Throws an Error if one of the rows has failed.
DesignComparison compareResults(const Workbench& bench, const ResultTable& table, const std::vector<int>& rows,
                                const Job& job = {});

/// The margins of these rows' losses of the metrics, by Result::id. Stale, outdated and failed rows get none.
std::map<RowId, LossMargins> marginsOfResults(const Workbench& bench, const ResultTable& table, std::vector<int> rows,
                                              const std::vector<std::string>& metrics, const Job& job = {});

} // namespace lutra
