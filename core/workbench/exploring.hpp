#pragma once

#include "core/explore/results/result_set.hpp"
#include "core/explore/search/search.hpp"
#include "core/explore/sweep/sweep.hpp"
#include "core/workbench/destination.hpp"

namespace lutra {

/// The design settled on the bench's data: the types that a sweep or a search does not vary must hold it too.
Design settledOn(Workbench bench, const Design& design, const Job& job);

/// Makes the sweep's record in the destination, or finds it again.
SweepRecord beginSweep(const Workbench& bench, const SweepSpec& spec, Destination& destination, const Job& job = {});
/// Computes the points that the destination lacks; see runSweep.
SweepSummary sweepDesigns(const Workbench& bench, SweepSpec spec, Destination& destination, const Job& job = {},
                          const ResultListener& listener = {});
/// What the sweep makes of the locks of its base, if there are any.
Notices lockNotices(const SweepSpec& spec);
/// The same for a search from this design.
Notices lockNotices(const Design& base);

/// What a search starts from in every front end: the bench's design, metric and budget, and no largest loss yet.
SearchGoal usualGoal(const Workbench& bench);
/// A limit to suggest, for a metric in which the float model has this score.
double usualLoss(const Metric& metric, double floatScore);
/// Searches by estimates that the reports correct. The designs that meet the goal are stored as they are found, and
/// the best is pinned; if there is none, the destination is not touched.
SearchReport searchDesigns(const Workbench& bench, SearchGoal goal, Destination& destination, const Job& job = {},
                           const ResultListener& listener = {});

/// What a search came to, in words. A project remembers that of its latest.
struct SearchSummary {
    std::string title;
    std::string text;
    /// Both are empty for a whole front, or if no design meets the goal.
    std::optional<Design> best;
    std::vector<GoalLine> lines;
};
SearchSummary summaryOf(const SearchReport& report, const SearchGoal& goal);
/// Nothing if that search has been removed, or its results are not current for the bench, whose project must exist.
std::optional<SearchSummary> latestSearch(const Workbench& bench);
void forgetLatestSearch(Project& project);
/// Those of the latest search that found a design. They outlast its summary.
LossLimits latestLimits(const Project& project);

/// The bench's project must exist. `rows` are its results, which need not be read again while they are kept up to date.
/// Their figures are corrected by the reports, and those that are not of the bench's data are stale.
ResultSet resultsOf(const Workbench& bench, ResultTable::Rows rows);

/// Which results to list, and in which order. Columns are named by their ids.
struct ResultQuery {
    /// As RowFilter::query.
    std::string where;
    /// If there are any, only the Pareto front over them.
    std::vector<std::string> front;
    /// The best in this column comes first.
    std::string sortBy;
};
/// Throws an Error for a query that makes no sense. `notices` learns of rows that are stale or outdated.
std::vector<int> chosenRows(const ResultTable& table, const ResultQuery& query, Notices& notices);

/// A design by its name, or by the start of its key.
MarkedDesign findDesign(const Project& project, const std::string& name);

} // namespace lutra
