#include "core/explore/search/search_judge.hpp"

#include "core/base/utility.hpp"
#include "core/explore/diagnosis/type_key.hpp"
#include "core/explore/search/row_dealing.hpp"
#include "core/project/config/hls4ml_differences.hpp"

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

/// A limit that is hardly touched by one design may still bind on another.
constexpr double leastHarmShare = 0.02;

const Metric& metricOfLimit(const LossLimit& limit, const DataSet& data) {
    return limit.metric.empty() ? *metricsFor(data).front() : requireMetric(limit.metric, data);
}

/// Whether all that counts is which class has the highest score.
bool goesByWinner(const Metric& metric) {
    return metric.id == "accuracy" || metric.needs == Metric::Needs::ClassScores ||
           metric.needs == Metric::Needs::PixelLabels;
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

bool endsInPlainSoftmax(const Model& model, LayerId layer) {
    const Activation& activation = model.layers[layer].activation;
    return activation.function == Function::Softmax && !activation.quantiser && model.consumers()[layer].empty();
}

double shareOfLimit(double loss, const LossLimit& limit) {
    if (!limit.loss || loss == 0) {
        return 0;
    }
    return std::isnan(loss) ? HUGE_VAL : loss / *limit.loss;
}

double PickLoss::worst() const {
    return std::max({worstCaseOf(heldOut), searched.value, counted.value});
}

SearchJudge::Gauges::Gauges(const Evaluator& evaluator, const LossLimit& wanted,
                            std::span<const std::size_t> searchedRows, std::span<const std::size_t> heldOutRows,
                            const Job& job)
    : basis(evaluator, metricOfLimit(wanted, *evaluator.data()), wanted.loss, job), limit{basis.metric.id, wanted.loss},
      searched(basis, searchedRows, std::nullopt), heldOut(basis, heldOutRows, 0) {}

// The gauges measure how far the outputs are from float's probabilities. Where only the winner counts, logits are as
// good as a softmax of them that loses nothing.
Design SearchJudge::Gauges::gauged(const Design& design) const {
    if (!goesByWinner(basis.metric)) {
        return design;
    }
    constexpr int fineTable = 4096;
    constexpr FixedType fineResult{32, 1, false, Rounding::Rnd, Overflow::Sat};
    const Model& model = basis.all.model();
    const std::shared_ptr<const Plan> plan = searched.evaluator().plan(design);
    Design restored = design;
    for (const EffectiveSetting& setting : plan->settings) {
        const auto knob = [&](const char* name) { return TypeKey{setting.layer, setting.knob}.sibling(name).knob; };
        if (setting.value == Setting("skip") && endsInPlainSoftmax(model, setting.layer) &&
            plan->findSetting(setting.layer, knob(knobs::result))->automatic) {
            const Scope scope = Scope::layer(model.layers[setting.layer].name);
            restored.set(scope, setting.knob, "precise");
            restored.set(scope, knob(knobs::tableSize), fineTable);
            restored.set(scope, knob(knobs::result), fineResult);
        }
    }
    return restored;
}

SearchJudge::SearchJudge(const Evaluator& evaluator, const SearchGoal& goal, const Job& job)
    : goal_(goal), job_(job.quiet()), target_(targetOf(goal.base)), budget_(withinPart(goal.budget)), all_(evaluator) {
    const DataSet& data = *evaluator.data();
    std::vector<std::size_t> rows = dealingOrder(data, goal.seed);
    const std::vector<std::size_t> searchedRows = dealOut(data, rows, std::min(rows.size() / 2, mostSearchedRows), 0.5);
    const std::vector<std::size_t> heldOutRows = dealOut(data, rows, mostHeldOutRows, 1);
    for (const LossLimit& limit : goal.limits) {
        gauges_.emplace_back(evaluator, limit, searchedRows, heldOutRows, job_);
    }
}

std::vector<const Metric*> SearchJudge::metrics() const {
    std::vector<const Metric*> all;
    for (const Gauges& gauges : gauges_) {
        all.push_back(&gauges.basis.metric);
    }
    return all;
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
        requireMatch(all_.model(), design, *searched().plan(design));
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

std::vector<double> SearchJudge::harmsOf(const Design& design) const {
    const Hash key = design.numericHash();
    std::unique_lock lock(mutex_);
    if (!harms_.contains(key)) {
        lock.unlock();
        std::vector<double> harms;
        for (const Gauges& gauges : gauges_) {
            harms.push_back(gauges.searched.harmOf(gauges.gauged(design), job_));
        }
        lock.lock();
        harms_[key] = std::move(harms);
    }
    return harms_[key];
}

void SearchJudge::weighHarmsAt(const Design& design) {
    if (gauges_.size() == 1 || std::isinf(costOf(design))) {
        return;
    }
    const std::vector<double> harms = harmsOf(design);
    for (std::size_t i = 0; i < harms.size(); ++i) {
        Gauges& gauges = gauges_[i];
        const double share =
            shareOfLimit(worstCaseOf(gauges.searched.lossOf(gauges.gauged(design), job_)), gauges.limit);
        const double counted = gauges.limit.loss ? std::clamp(share, leastHarmShare, 1 / leastHarmShare) : 1;
        gauges.harmWeight = harms[i] > 0 ? counted / harms[i] : 1;
    }
}

Trial SearchJudge::tryDesign(const Design& design) const {
    const double cost = costOf(design);
    if (std::isinf(cost) || mayWrapSums(design)) {
        return {design};
    }
    Trial trial{design, cost, 0};
    const std::vector<double> harms = harmsOf(design);
    for (std::size_t i = 0; i < harms.size(); ++i) {
        trial.harm += gauges_[i].harmWeight * harms[i];
    }
    return trial;
}

double SearchJudge::heldOutShare(const Design& design) const {
    try {
        requireMatch(all_.model(), design, *searched().plan(design));
        double largest = 0;
        for (const Gauges& gauges : gauges_) {
            const Loss loss = gauges.heldOut.lossOf(gauges.gauged(design), job_);
            largest = std::max(largest, shareOfLimit(worstCaseOf(loss), gauges.limit));
        }
        return largest;
    } catch (const Error&) {
        return HUGE_VAL;
    }
}

Pick SearchJudge::confirm(const Design& design) const {
    const Evaluation evaluation =
        all_.evaluate(withoutIdleDefaults(design, all_.model()), job_, {.intervals = true}, GraphEffort::Quick);
    requireMatch(all_.model(), design, *evaluation.plan);
    Pick pick{costingOf(evaluation), evaluation.design};
    for (const Gauges& gauges : gauges_) {
        const Design gauged = gauges.gauged(design);
        PickLoss loss{gauges.limit, evaluation.losses.at(gauges.limit.metric), gauges.searched.lossOf(gauged, job_),
                      gauges.heldOut.lossOf(gauged, job_)};
        if (!gauges.basis.chanceModels.empty()) {
            loss.heldOut = reconciled(gauges.basis.metric, loss.heldOut, loss.counted);
        }
        pick.losses.push_back(std::move(loss));
    }
    return pick;
}

Pick SearchJudge::withSearchedGraphs(Pick pick) const {
    throwIfOver();
    const Costing full = costingOf(all_.evaluate(pick.design, job_, {.intervals = true}));
    pick.estimated = full.estimated;
    pick.outcome = full.outcome;
    return pick;
}

} // namespace lutra
