#include "core/explore/search/search_judge.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

namespace lutra {
namespace {

/// One row in so many is held out.
constexpr std::size_t heldOutEvery = 4;
/// More rows than this would slow the search more than they would steady it.
constexpr std::size_t mostSearchedRows = 8192;
constexpr std::size_t fewestRowsToSplit = 40;
/// The allowance for noise, as a share of half the 95% interval.
constexpr double caution = 0.25;
constexpr double budgetPenalty = 10;
/// Where the objectives do not tell two designs apart, the smaller wins.
constexpr double areaTieBreak = 0.01;

/// Shuffled, and then class by class, so that every nth row makes a fair sample of each.
std::vector<std::size_t> dealingOrder(const DataSet& data, int seed) {
    std::vector<std::size_t> rows(data.samples());
    std::iota(rows.begin(), rows.end(), 0);
    // std::shuffle differs between standard libraries.
    std::mt19937_64 random(seed);
    for (std::size_t i = rows.size(); i > 1; --i) {
        std::swap(rows[i - 1], rows[random() % i]);
    }
    if (data.labels && data.labels->kind != Labels::Kind::Pixels) {
        const std::span<const std::int32_t> classes = data.labels->indices();
        std::stable_sort(rows.begin(), rows.end(),
                         [&](std::size_t a, std::size_t b) { return classes[a] < classes[b]; });
    }
    return rows;
}

} // namespace

double objectiveOf(const Outcome& outcome, std::string_view objective) {
    const std::optional<Figure> figure = findFigure(objective);
    return figure ? static_cast<double>(outcome.figures[*figure]) : outcome.area;
}

SearchJudge::SearchJudge(const Evaluator& evaluator, const SearchGoal& goal, const Job& job)
    : all_(evaluator), goal_(goal), job_(job.quiet()), target_(targetOf(goal.base)) {
    const DataSet& data = *evaluator.data();
    metric_ = goal.metric.empty() ? metricsFor(data).front()->id : requireMetric(goal.metric, data).id;
    const std::size_t total = data.samples();
    const std::size_t wanted =
        total < fewestRowsToSplit ? total : std::min(total - total / heldOutEvery, mostSearchedRows);
    const std::vector<std::size_t> order = dealingOrder(data, goal.seed);
    std::vector<std::size_t> searched;
    std::vector<std::size_t> heldOut;
    for (std::size_t i = 0; i < total; ++i) {
        (searched.size() * total < (i + 1) * wanted ? searched : heldOut).push_back(order[i]);
    }
    searched_ = std::make_unique<Evaluator>(evaluator.sharedModel(), data.taken(searched));
    if (!heldOut.empty()) {
        heldOut_ = std::make_unique<Evaluator>(evaluator.sharedModel(), data.taken(heldOut));
    }
}

int SearchJudge::evaluations() const {
    const std::lock_guard lock(mutex_);
    return static_cast<int>(losses_.size());
}

double SearchJudge::costOf(const Design& design) const {
    job_.throwIfStopped();
    if (goal_.timeLimit && std::chrono::steady_clock::now() - started_ > *goal_.timeLimit) {
        throw Cancelled();
    }
    try {
        return costOf(outcomeOf(searched_->estimateOnly(design)));
    } catch (const Error&) {
        return HUGE_VAL;
    }
}

double SearchJudge::costOf(const Outcome& outcome) const {
    constexpr double tinyArea = 1e-9;
    double cost = areaTieBreak * std::log(outcome.area + tinyArea);
    for (const std::string& objective : goal_.objectives) {
        cost += std::log(objectiveOf(outcome, objective) + (findFigure(objective) ? 1 : tinyArea));
    }
    for (const Figure figure : overBudget(outcome)) {
        const auto allowed = static_cast<double>(*allowanceOf(goal_.budget, figure, target_));
        // The step keeps a design that is barely over from passing for one that fits.
        cost += budgetPenalty * (1 + std::log1p(static_cast<double>(outcome.figures[figure])) - std::log1p(allowed));
    }
    return cost;
}

std::vector<Figure> SearchJudge::overBudget(const Outcome& outcome) const {
    return lutra::overBudget(outcome.figures, goal_.budget, target_);
}

Trial SearchJudge::tryDesign(const Design& design) const {
    const double cost = costOf(design);
    const Loss loss = std::isinf(cost) ? Loss{HUGE_VAL} : searchedLoss(design);
    if (!std::isfinite(loss.value)) {
        return {design, HUGE_VAL, HUGE_VAL, HUGE_VAL};
    }
    const double margin = loss.margin && std::isfinite(*loss.margin) ? *loss.margin : 0;
    const double disturbance = margin + std::abs(loss.value) * (margin > 0 ? caution : 1);
    return {design, cost, loss.value + caution * margin, disturbance * disturbance};
}

std::vector<Trial> SearchJudge::tryAll(std::size_t count, const std::function<Trial(std::size_t)>& make) const {
    std::vector<Trial> trials(count);
    parallelFor(count, job_, [&](std::size_t index, int) { trials[index] = make(index); });
    return trials;
}

double SearchJudge::lossOnAllRows(const Design& design) const {
    try {
        return all_.scoreOnly(design, job_, {.metrics = {metric_}}).losses.at(metric_).value;
    } catch (const Error&) {
        return HUGE_VAL;
    }
}

Pick SearchJudge::confirm(const Design& design) const {
    const Evaluation evaluation = all_.evaluate(design, job_, {.intervals = true});
    const Loss searched = searchedLoss(design);
    return {design, outcomeOf(evaluation), evaluation.losses.at(metric_), searched,
            heldOut_ ? lossOn(*heldOut_, design) : searched};
}

Loss SearchJudge::lossOn(const Evaluator& rows, const Design& design) const {
    return rows.scoreOnly(design, job_, {.metrics = {metric_}, .intervals = true}).losses.at(metric_);
}

Loss SearchJudge::searchedLoss(const Design& design) const {
    const Hash key = design.numericHash();
    std::unique_lock lock(mutex_);
    if (const auto known = losses_.find(key); known != losses_.end()) {
        return known->second;
    }
    lock.unlock();
    const Loss loss = lossOn(*searched_, design);
    lock.lock();
    return losses_[key] = loss;
}

} // namespace lutra
