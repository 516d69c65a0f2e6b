#include "core/explore/search/search_judge.hpp"

#include "core/base/utility.hpp"
#include "core/explore/search/row_dealing.hpp"

#include <algorithm>
#include <cmath>

namespace lutra {
namespace {

/// More rows than these would slow the search more than they would steady it.
constexpr std::size_t mostSearchedRows = 4096;
constexpr std::size_t mostHeldOutRows = 100000;
constexpr double budgetPenalty = 10;
/// Where the objectives do not tell two designs apart, the smaller wins.
constexpr double areaTieBreak = 0.01;
constexpr double roomWeight = 0.2;
constexpr double tinyArea = 1e-9;

const Metric& metricOfGoal(const SearchGoal& goal, const DataSet& data) {
    return goal.metric.empty() ? *metricsFor(data).front() : requireMetric(goal.metric, data);
}

} // namespace

bool minimisesTime(const SearchGoal& goal) {
    return std::ranges::any_of(goal.objectives, [](const std::string& objective) {
        return findFigure(objective) == Figure::Ii || findFigure(objective) == Figure::Latency;
    });
}

double objectiveOf(const Outcome& outcome, std::string_view objective) {
    const std::optional<Figure> figure = findFigure(objective);
    return figure ? static_cast<double>(outcome.figures[*figure]) : outcome.area;
}

SearchJudge::SearchJudge(const Evaluator& evaluator, const SearchGoal& goal, const Job& job)
    : goal_(goal), job_(job.quiet()), target_(targetOf(goal.base)), budget_(withinPart(goal.budget)),
      basis_(evaluator, metricOfGoal(goal, *evaluator.data()), goal.maxLoss, job_) {
    std::vector<std::size_t> rows = dealingOrder(*evaluator.data(), goal.seed);
    searched_.emplace(basis_, dealOut(rows, std::min(rows.size() / 2, mostSearchedRows)), std::nullopt);
    heldOut_.emplace(basis_, dealOut(rows, mostHeldOutRows), 0);
}

int SearchJudge::evaluations() const {
    const std::lock_guard lock(mutex_);
    return sizeOf(harms_);
}

void SearchJudge::throwIfOver() const {
    job_.throwIfStopped();
    if (goal_.timeLimit && std::chrono::steady_clock::now() - started_ > *goal_.timeLimit) {
        throw Cancelled();
    }
}

Costing SearchJudge::costingOf(Evaluation evaluation) const {
    const Outcome estimated = outcomeOf(evaluation);
    if (!goal_.reports.empty()) {
        evaluation.estimate = std::make_shared<const Estimate>(corrected(*evaluation.estimate, goal_.reports));
    }
    return {estimated, outcomeOf(evaluation)};
}

std::optional<Costing> SearchJudge::estimateOf(const Design& design) const {
    throwIfOver();
    try {
        return costingOf(searched().estimateOnly(design, job_, GraphEffort::Quick));
    } catch (const Error&) {
        return std::nullopt;
    }
}

double SearchJudge::costOf(const Design& design) const {
    const std::optional<Costing> costing = estimateOf(design);
    const Standing standing = costing ? standingOf(*costing) : Standing();
    // Area that a step frees may later buy a lower reuse factor.
    const double room = costing && minimisesTime(goal_) ? roomWeight * std::log(costing->outcome.area + tinyArea) : 0;
    return standing.cost + room + budgetPenalty * standing.overshoot;
}

void SearchJudge::holdIntervalOf(const Design& design) {
    if (goal_.holdsInterval()) {
        heldInterval_ =
            searched().estimateOnly(design, {.threads = job_.threads}, GraphEffort::Quick).estimate->hls.total.ii;
    }
}

Standing SearchJudge::standingOf(const Costing& costing) const {
    const Outcome& outcome = costing.outcome;
    Standing standing{.overshoot = 0, .cost = areaTieBreak * std::log(outcome.area + tinyArea)};
    standing.slowdown = heldInterval_ ? std::max<std::int64_t>(costing.estimated.figures.ii - *heldInterval_, 0) : 0;
    for (const std::string& objective : goal_.objectives) {
        standing.cost += std::log(objectiveOf(outcome, objective) + (findFigure(objective) ? 1 : tinyArea));
    }
    for (const Figure figure : overBudget(costing)) {
        const auto allowed = static_cast<double>(*allowanceOf(budget_, figure, target_));
        // The step keeps a design that is barely over from passing for one that fits.
        standing.overshoot += 1 + std::log1p(static_cast<double>(outcome.figures[figure])) - std::log1p(allowed);
    }
    return standing;
}

std::vector<Figure> SearchJudge::overBudget(const Costing& costing) const {
    return lutra::overBudget(costing.outcome.figures, budget_, target_);
}

/// An accumulator that the search has narrowed no longer grows with its operands, and no rows can show it to be safe.
bool SearchJudge::mayWrapSums(const Design& design) const {
    const std::shared_ptr<const Plan> plan = searched().plan(design);
    for (ValueId id = 0; id < sizeOf(plan->values); ++id) {
        const Value& value = plan->program.values[id];
        if (plan->values[id].mayOverflow && plan->typeOf(id).overflow == Overflow::Wrap && !value.knob.empty() &&
            knobOf(value.knob).holds == Knob::Holds::Accumulator) {
            const Layer& layer = searched().model().layers[value.layer];
            if (design.resolve(layer, value.knob).origin == Origin::Layer && !design.isLocked(layer, value.knob)) {
                return true;
            }
        }
    }
    return false;
}

Trial SearchJudge::tryDesign(const Design& design) const {
    const double cost = costOf(design);
    if (std::isinf(cost) || mayWrapSums(design)) {
        return {design};
    }
    const Hash key = design.numericHash();
    std::unique_lock lock(mutex_);
    if (!harms_.contains(key)) {
        lock.unlock();
        const double harm = searched_->harmOf(design, job_);
        lock.lock();
        harms_[key] = harm;
    }
    return {design, cost, harms_[key]};
}

double SearchJudge::heldOutWorstCase(const Design& design) const {
    try {
        return worstCaseOf(heldOut_->lossOf(design, job_));
    } catch (const Error&) {
        return HUGE_VAL;
    }
}

Pick SearchJudge::confirm(const Design& design) const {
    const Evaluation evaluation = basis_.all.evaluate(withoutIdleDefaults(design, searched().model()), job_,
                                                      {.intervals = true}, GraphEffort::Quick);
    Pick pick{costingOf(evaluation), evaluation.design};
    pick.loss = evaluation.losses.at(metric().id);
    pick.searchedLoss = searched_->lossOf(design, job_);
    pick.heldOutLoss = heldOut_->lossOf(design, job_);
    if (!basis_.chanceModels.empty()) {
        pick.heldOutLoss = reconciled(metric(), pick.heldOutLoss, pick.loss);
    }
    return pick;
}

Pick SearchJudge::withSearchedGraphs(Pick pick) const {
    throwIfOver();
    const Costing full = costingOf(basis_.all.evaluate(pick.design, job_, {.intervals = true}));
    pick.estimated = full.estimated;
    pick.outcome = full.outcome;
    return pick;
}

} // namespace lutra
