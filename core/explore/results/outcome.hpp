#pragma once

#include "core/explore/evaluation/evaluator.hpp"
#include "core/project/store/project.hpp"

namespace lutra {

/// Gets the rows that have just been committed, on any one thread at a time.
using ResultListener = std::function<void(const std::vector<Result>&)>;

MetricValues valuesOf(const Scores& scores);
/// Of a whole evaluation, with estimate and scores.
Outcome outcomeOf(const Evaluation& evaluation);

/// A streamed design's HLS report has a latency of its own, so a design's report is told by the other figures.
bool isReportOf(const Comparison& report, Figures estimated);
/// A stored outcome as it stands now: its figures corrected by the reports, and its area of the part's present size.
Outcome priced(Outcome outcome, const Part& part, const std::vector<Comparison>& reports);

/// `design` without the settled defaults of layers that have since been given a type.
Design withoutIdleDefaults(const Design& design, const Model& model);

/// The metrics of the evaluator's model in float. It needs data.
MetricValues floatMetricsOf(const Evaluator& evaluator, const Job& job);

/// Adds a group of results on the evaluator's data, or finds it again, and stores the float reference beside it.
/// Throws an Error without data.
SweepRecord openGroup(Project& project, const Evaluator& evaluator, SweepRecord group, const Job& job);

/// The index of a design in a group that is no grid, so that storing it again adds nothing. Points are listed by
/// `turn`.
std::int64_t pointOf(const Design& design, std::int64_t turn = 0);

/// The pinned designs that have quick figures in some of these rows.
std::set<Hash> quickPins(const std::vector<std::shared_ptr<const Result>>& rows);
/// Gives the stored results of these designs the figures of their exports.
void searchGraphsOf(Project& project, const Evaluator& evaluator, const std::set<Hash>& designs, const Job& job = {});

/// Evaluates one design, and stores it named or pinned among the project's results.
Result keepDesign(Project& project, const Evaluator& evaluator, const MarkedDesign& design, const Job& job = {});
/// The same for a design that has been evaluated.
Result keepOutcome(Project& project, const Evaluator& evaluator, const MarkedDesign& design, const Outcome& outcome,
                   const Job& job);

} // namespace lutra
