#include "core/explore/compress/compression.hpp"

#include "core/base/utility.hpp"
#include "core/explore/compress/limit_judge.hpp"
#include "core/explore/compress/output_stage.hpp"
#include "core/explore/diagnosis/fit.hpp"
#include "core/explore/results/pareto.hpp"

#include <algorithm>
#include <cmath>

namespace lutra {
namespace {

/// A longer training needs a time limit, which shows that the user expects to wait.
constexpr double longestUnasked = 600;

/// The losses to aim at, as shares of the limit. A design lands about a tenth beside its aim.
std::vector<double> aimsFor(const CompressionGoal& goal) {
    if (!goal.wholeFront) {
        return {0.55, 0.7, 0.88, 0.94, 0.95, 1.02, 1, 1.08, 0.98, 1.05};
    }
    return goal.limits.front().loss ? std::vector{0.1, 0.15, 0.22, 0.3, 0.42, 0.55, 0.7, 0.85, 0.95, 1.05}
                                    : std::vector{0.15, 0.25, 0.4, 0.6, 0.9, 1.3, 2.0, 3.0, 4.2, 6.0};
}

/// In the Verilog netlist if there can be one, and else under the design's own back end.
std::shared_ptr<const Estimate> lutEstimate(const Evaluator& evaluator, const Design& design, GraphEffort effort,
                                            const Job& job) {
    try {
        return evaluator.estimateOnly(underVerilog(design), job, effort).estimate;
    } catch (const Error&) {
        return evaluator.estimateOnly(design, job, effort).estimate;
    }
}

class Compression {
public:
    Compression(const Evaluator& evaluator, const CompressionGoal& goal, const Job& job,
                const CompressionWatcher& watcher)
        : evaluator_(evaluator), goal_(goal), watcher_(watcher), job_(job), relay_(job.stop, Stopper{stop_}),
          judge_(evaluator, goal, job.quiet()), stage_(evaluator.sharedModel(), evaluator.data()->output),
          upToLogits_(stage_.upToLogits()) {
        job_.stop = stop_.get_token();
        job_.progress = [this, &job](double share) {
            if (goal_.timeLimit && std::chrono::steady_clock::now() - started_ > *goal_.timeLimit) {
                stop_.request_stop();
            }
            job.report(share);
        };
    }

    CompressionReport run() {
        constexpr double trained = 0.9;
        const TrainingTask task = trainingTask();
        forecast(task);
        CompressionReport report;
        try {
            train(model(), task, job_.part(0, trained), [&](const TrainedDesign& made) { return test(made.design); });
            searchGraphsOfOffers();
            job_.report(1);
        } catch (const Cancelled&) {
            report.stopped = true;
        }
        conclude(report);
        return report;
    }

private:
    struct Stopper {
        std::stop_source source;
        void operator()() const { std::stop_source(source).request_stop(); }
    };

    const Model& model() const { return evaluator_.model(); }

    TrainingTask trainingTask() const {
        TrainingTask task = judge_.trainingTask();
        const Design base = withOriginalWeights(goal_.base, model());
        task.base = base;
        task.base.setEverywhere(knobs::strategy, "distributed");
        task.base = task.base.withLocksOf(base, model());
        task.aims = aimsFor(goal_);
        task.retreats = goal_.wholeFront ? std::vector<double>() : std::vector{0.5, 0.35, 0.2, 0.1};
        task.lossShare = [this](const Design& design, const Job& job) {
            return judge_.forecastShare(stage_.withFineTables(design), job);
        };
        return task;
    }

    void forecast(const TrainingTask& task) const {
        const double seconds = forecastTraining(model(), task).seconds / job_.workers();
        if (!goal_.timeLimit && seconds > longestUnasked) {
            fail("compressing this model would take about {} on {} thread{}; give a time limit to start all the same, "
                 "or lower the effort",
                 durationText(seconds), job_.workers(), job_.workers() == 1 ? "" : "s");
        }
        if (watcher_.onForecast) {
            watcher_.onForecast(seconds);
        }
    }

    /// Returns the design's share of the limits.
    double test(const Design& trained) {
        const Job job = job_.quiet();
        CompressedDesign tested;
        tested.design = withoutIdleDefaults(
            stage_.withCheapTables(trained, [&](const Design& design) { return judge_.fittedShare(design, job); }),
            model());
        tested.losses = judge_.confirm(tested.design, job);
        tested.departures = judge_.departures(tested.design, job);
        designs_.push_back(withCosts(std::move(tested), GraphEffort::Quick));
        tell(designs_.back());
        return judge_.shareOf(designs_.back().losses);
    }

    void tell(const CompressedDesign& design) const {
        if (watcher_.onDesign) {
            watcher_.onDesign(design);
        }
    }

    CompressedDesign withCosts(CompressedDesign tested, GraphEffort effort) const {
        const Job job = job_.quiet();
        const Target target = targetOf(tested.design);
        tested.estimated = outcomeOf(evaluator_.evaluate(tested.design, job, {}, effort));
        tested.outcome = priced(tested.estimated, target.part, goal_.reports);
        tested.overBudget = overBudget(tested.outcome.figures, withinPart(goal_.budget), target);
        const std::shared_ptr<const Estimate> whole = lutEstimate(evaluator_, tested.design, effort, job);
        tested.luts = whole->hls.total.lut;
        tested.lutBasis = whole->basis();
        tested.logitLuts = lutEstimate(upToLogits_, stage_.withoutStage(tested.design), effort, job)->hls.total.lut;
        return tested;
    }

    /// Indices of the designs, from the most LUTs to the fewest, and so from the least loss to the most.
    std::vector<int> front() const {
        std::vector<int> rows;
        std::vector<double> losses;
        std::vector<double> luts;
        for (int row = 0; row < sizeOf(designs_); ++row) {
            losses.push_back(designs_[row].losses.front().heldOut.value);
            luts.push_back(static_cast<double>(designs_[row].logitLuts));
            if (designs_[row].meetsGoal()) {
                rows.push_back(row);
            }
        }
        return paretoFront({{losses}, {luts}}, rows);
    }

    /// The full figures may change the order, and then another design is on offer.
    void searchGraphsOfOffers() {
        std::set<int> searched;
        for (;;) {
            const std::optional<int> best = smallestThatMeetsGoal(designs_);
            const std::vector<int> offers = goal_.wholeFront || !best ? front() : std::vector{*best};
            const auto next = std::ranges::find_if(offers, [&](int row) { return !searched.contains(row); });
            if (next == offers.end()) {
                return;
            }
            searched.insert(*next);
            designs_[*next] = withCosts(designs_[*next], GraphEffort::Full);
            tell(designs_[*next]);
        }
    }

    std::string obstacle(bool stopped) const {
        if (designs_.empty() || (stopped && std::ranges::none_of(designs_, &CompressedDesign::keepsLimits))) {
            return "it was stopped before it had found a design that keeps the limits";
        }
        const auto excessOf = [](const CheckedLoss& loss) { return loss.worst() / loss.limit.loss.value_or(HUGE_VAL); };
        const auto worstOf = [&](const CompressedDesign& design) {
            return std::ranges::max(design.losses, {}, excessOf);
        };
        const CompressedDesign nearest = std::ranges::min(designs_, {}, [&](const CompressedDesign& design) {
            return design.keepsLimits() ? std::pair(0.0, design.logitLuts)
                                        : std::pair(excessOf(worstOf(design)), design.logitLuts);
        });
        if (!nearest.keepsLimits()) {
            const CheckedLoss loss = worstOf(nearest);
            return fmt::format("the limit on the loss binds: going by these {} rows, the most precise design found may "
                               "lose {:.3g} of {}, and the limit is {}; raise it, or give more rows{}",
                               evaluator_.data()->samples(), loss.worst(), loss.limit.metric, *loss.limit.loss,
                               goal_.base.locks().empty() ? "" : ", or unlock some settings");
        }
        const Target target = targetOf(nearest.design);
        return fmt::format("the budget binds: in the smallest design within the loss, {} ({}); raise the budget, allow "
                           "more loss, or take a larger part{}",
                           excessOver(nearest.outcome.figures, goal_.budget, target), describe(nearest.outcome.basis),
                           target.isVerilog() ? "" : " or the Verilog back end");
    }

    void conclude(CompressionReport& report) const {
        report.designs = sizeOf(designs_);
        report.fittedRows = judge_.fittedRows();
        report.heldOutRows = judge_.heldOutRows();
        report.lacksLabels = judge_.lacksLabels();
        report.notices = judge_.caveats();
        for (const int row : front()) {
            report.front.push_back(designs_[row]);
        }
        if (const std::optional<int> best = smallestThatMeetsGoal(designs_)) {
            report.best = designs_[*best];
        } else {
            report.obstacle = obstacle(report.stopped);
        }
    }

    const Evaluator& evaluator_;
    const CompressionGoal& goal_;
    const CompressionWatcher& watcher_;
    std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
    /// The caller's, but stopped by the time limit too.
    Job job_;
    std::stop_source stop_;
    std::stop_callback<Stopper> relay_;
    LimitJudge judge_;
    OutputStage stage_;
    Evaluator upToLogits_;
    std::vector<CompressedDesign> designs_;
};

} // namespace

double CheckedLoss::worst() const {
    const double most = std::max({fitted.value, worstCaseOf(heldOut), onAllLabels.value_or(fitted).value});
    return std::isnan(worstCaseOf(heldOut)) ? HUGE_VAL : most;
}

bool CompressedDesign::isCountedUnderAnotherBackEnd() const {
    return lutBasis.isCounted && !targetOf(design).isVerilog();
}

bool CompressedDesign::keepsLimits() const {
    return std::ranges::all_of(losses, &CheckedLoss::isKept);
}

std::optional<int> smallestThatMeetsGoal(const std::vector<CompressedDesign>& designs) {
    const auto smallest = std::ranges::min_element(designs, {}, [](const CompressedDesign& design) {
        return std::tuple(!design.meetsGoal(), design.logitLuts, design.losses.front().heldOut.value);
    });
    return smallest != designs.end() && smallest->meetsGoal()
               ? std::optional(static_cast<int>(smallest - designs.begin()))
               : std::nullopt;
}

double usualCompressionLoss(const Metric& metric, double floatScore) {
    // Of a metric from 0 to 1, and as a share of one that has the units of the data.
    constexpr double loss = 0.005;
    constexpr double share = 0.05;
    return metric.higherIsBetter ? loss : share * (floatScore > 0 ? floatScore : 1);
}

void checkGoal(const CompressionGoal& goal) {
    checkLimits(goal.limits, goal.wholeFront);
    if (std::ranges::count(goal.limits, 0.0, &LossLimit::loss) > 0) {
        fail("a compression needs a largest loss above 0");
    }
    checkBudget(goal.budget, targetOf(goal.base).part);
}

CompressionReport compress(const Evaluator& evaluator, const CompressionGoal& goal, const Job& job,
                           const CompressionWatcher& watcher) {
    checkGoal(goal);
    if (!evaluator.data()) {
        fail("a compression needs data; attach some first");
    }
    return Compression(evaluator, goal, job, watcher).run();
}

Design underVerilog(Design design) {
    design.set(Scope::model(), knobs::backend, "verilog");
    return design;
}

Design withOriginalWeights(const Design& design, const Model& model) {
    Design original = withoutPrecision(design);
    if (design.isRetrained()) {
        // The training narrowed the ports to the types that it learnt.
        for (const LayerId input : model.inputs) {
            original.erase(Scope::layer(model.layers[input].name), knobs::port);
        }
    }
    original = original.withLocksOf(design, model);
    original.settleLike(design);
    original.setWeights({});
    return original;
}

} // namespace lutra
