#pragma once

#include "core/explore/evaluation/evaluator.hpp"
#include "core/project/store/project.hpp"

namespace lutra {

/// Gets the rows that have just been committed, on any one thread at a time.
using ResultListener = std::function<void(const std::vector<Result>&)>;

MetricValues valuesOf(const Scores& scores);
/// Of a whole evaluation, with estimate and scores.
Outcome outcomeOf(const Evaluation& evaluation);

/// Adds a group of results on the evaluator's data, or finds it again, and stores the float reference beside it.
/// Throws an Error without data.
SweepRecord openGroup(Project& project, const Evaluator& evaluator, SweepRecord group, const Job& job);

/// The index of a design in a group whose points have no order, so that storing it again adds nothing.
std::int64_t pointOf(const Design& design);

/// Evaluates one design, and stores it named or pinned among the project's results.
Result keepDesign(Project& project, const Evaluator& evaluator, const MarkedDesign& design, const Job& job = {});

} // namespace lutra
