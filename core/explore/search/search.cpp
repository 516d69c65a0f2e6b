#include "core/explore/search/search.hpp"

#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/explore/results/pareto.hpp"
#include "core/explore/search/hardware_tuner.hpp"
#include "core/explore/search/search_descent.hpp"
#include "core/explore/search/verilog_tuner.hpp"

#include <algorithm>
#include <cmath>

namespace lutra {
namespace {

/// The walk starts so many bits above the narrowest uniform design, so that every type has some to spare.
constexpr int spareBits = 2;
/// Without a limit on the loss, a front starts from designs of this width.
constexpr int frontStartBits = 14;
/// Each design near the limit that the held-out rows get to see may pass by luck, so they see few.
constexpr int mostRefusals = 4;
constexpr int refiningRounds = 4;
/// The descent tries about so many designs for each dial. Bounding the dials keeps it within the effort at any depth.
constexpr int designsPerDial = 25;
constexpr int fewestDials = 24;

class Search {
public:
    Search(const Evaluator& evaluator, const SearchGoal& goal, const Job& job,
           const std::function<void(const Pick&)>& onPick)
        : evaluator_(evaluator), goal_(goal), job_(job), onPick_(onPick), judge_(evaluator, goal, job),
          ranges_(measureRanges(evaluator.model(), goal.base, evaluator.data()->inputs, job.quiet())),
          limit_(goal.maxLoss.value_or(std::numeric_limits<double>::max())) {
        judge_.holdIntervalOf(fitted(frontStartBits));
    }

    SearchReport run() {
        try {
            walk(goal_.maxLoss ? startingPoint() : fitted(frontStartBits));
            searchGraphsOfOffers();
            job_.report(1);
        } catch (const Cancelled&) {
            report_.stopped = true;
        }
        conclude();
        return report_;
    }

private:
    Design fitted(int bits) const {
        const Model& model = evaluator_.model();
        Design design = fitDesign(model, goal_.base, ranges_, FitOptions::ofWidth(bits));
        for (const auto& [key, demand] : ranges_.demands) {
            FixedType type = fittedType(demand, bits);
            if (const int least = headroom_.leastIntegerBits(key, bits); type.integer < least) {
                type.integer = least;
                design.set(Scope::layer(model.layers[key.layer].name), key.knob, type);
            }
        }
        return design.withLocksOf(goal_.base, model);
    }

    /// A uniform design with bits to spare. If none keeps the limit, the one that comes nearest.
    Design startingPoint() {
        Design nearest = fitted(frontStartBits);
        double least = HUGE_VAL;
        // A fit stops refining its tables at some point, and a fine limit may lie beyond that.
        for (const bool refinesTables : {false, true}) {
            const auto designOf = [&](int bits) {
                return refinesTables ? withFinestTables(evaluator_, fitted(bits)) : fitted(bits);
            };
            for (int bits = leastFitBits; bits <= mostFitBits - spareBits; ++bits) {
                const Design design = designOf(bits);
                const double worstCase = judge_.heldOutWorstCase(design);
                if (worstCase <= limit_ && meetsLoss(judge_.confirm(design))) {
                    const Pick pick = judge_.confirm(tuner_.tuned(design));
                    offer(pick);
                    // Where locks hold every type, a fit has no width to speak of.
                    const bool hasWidth = design.numericHash() != designOf(bits + spareBits).numericHash();
                    report_.uniform = refinesTables || !hasWidth ? std::nullopt : std::optional(pick);
                    report_.uniformBits = bits;
                    passedHarm_ = judge_.tryDesign(design).harm;
                    const Design wider = designOf(bits + spareBits);
                    return std::isinf(judge_.costOf(wider)) ? design : wider;
                }
                if (worstCase < least) {
                    least = worstCase;
                    nearest = design;
                }
            }
        }
        return nearest;
    }

    /// Narrower types may well fit the budget at the interval that is wanted, so the walk to one design starts there.
    Design withFirstHardware(Design start) const {
        if (goal_.wholeFront || (goal_.budget.ii && !minimisesTime(goal_))) {
            return tuner_.tuned(start);
        }
        if (minimisesTime(goal_) && !judge_.target().isVerilog()) {
            start.setEverywhere(knobs::reuse, 1);
        }
        return start.withLocksOf(goal_.base, evaluator_.model());
    }

    void walk(const Design& start) {
        Trial here = judge_.tryDesign(withFirstHardware(start));
        const Moves moves(judge_, here.design, headroom_, std::max(goal_.effort / designsPerDial, fewestDials));
        if (moves.all().empty()) {
            report_.notices.emplace_back("every type is locked or trained, so the search has no width to vary");
        }
        Pick pick = judge_.confirm(here.design);
        offer(pick);
        if (std::ranges::any_of(picks_, [&](const Pick& each) { return meetsLoss(each); })) {
            here = descend(judge_, moves, here, [&](const Trial& trial) { return step(trial); });
        }
        Refiner refiner(judge_, moves, goal_.seed);
        for (int left = refiningRounds;; --left) {
            const Trial tuned = judge_.tryDesign(tuner_.tuned(here.design));
            pick = judge_.confirm(tuned.design);
            offer(pick);
            const int tried = judge_.evaluations();
            if (left == 0 || tried >= goal_.effort || !goal_.maxLoss) {
                return;
            }
            here = refiner.refine(tuned, ceilingAfter(tuned, pick), tried + ceilDivide(goal_.effort - tried, left));
        }
    }

    /// The harm at which the limit should just be kept, going by one design near it.
    double ceilingAfter(const Trial& trial, const Pick& pick) const {
        constexpr double aim = 0.97;
        const double loss = worstLossOf(pick);
        return trial.harm * (loss > 0 ? std::clamp(aim * limit_ / loss, 0.4, 1.6) : 1);
    }

    StepVerdict step(const Trial& trial) {
        const Pick pick = judge_.confirm(trial.design);
        offer(pick);
        // Below the harm of a design that has passed, a miss is the luck of single rows, and the walk goes on.
        if (!meetsLoss(pick) && trial.harm > passedHarm_) {
            // If only the labels speak against this step, that is its own bad luck and no sign of the limit.
            const double ceiling = worstCaseOf(pick.heldOutLoss) > limit_ ? ceilingAfter(trial, pick) : HUGE_VAL;
            return {.isTaken = false, .ceiling = ++refusals_ < mostRefusals ? ceiling : -1};
        }
        if (goal_.wholeFront && goal_.objectives.size() > 1) {
            for (const Design& variant : tuner_.uniformVariants(trial.design, !goal_.holdsInterval())) {
                offer(judge_.confirm(variant));
            }
        }
        return {};
    }

    /// Keeps a pick unless one that is at least as admissible is as good in every way.
    void offer(const Pick& pick) {
        const auto covers = [&](const Pick& other) {
            const auto noWorse = [&](const std::string& objective) {
                return objectiveOf(other.outcome, objective) <= objectiveOf(pick.outcome, objective);
            };
            return other.loss.value <= pick.loss.value && (meetsLoss(other) || !meetsLoss(pick)) &&
                   std::ranges::all_of(goal_.objectives, noWorse) &&
                   judge_.standingOf(other) <= judge_.standingOf(pick);
        };
        if (std::ranges::none_of(picks_, covers)) {
            picks_.push_back(pick);
            if (onPick_ && isAdmissible(pick)) {
                onPick_(pick);
            }
        }
        // How long the descent will be is not known, so this only ever comes nearer to 1.
        const double tried = judge_.evaluations();
        job_.report(tried / (std::max<double>(tried, goal_.effort) + designsPerDial * fewestDials / 2.0));
    }

    static double worstLossOf(const Pick& pick) {
        return std::max({worstCaseOf(pick.heldOutLoss), pick.searchedLoss.value, pick.loss.value});
    }

    bool meetsLoss(const Pick& pick) const { return !goal_.maxLoss || worstLossOf(pick) <= limit_; }
    bool isAdmissible(const Pick& pick) const { return meetsLoss(pick) && judge_.overBudget(pick).empty(); }

    std::vector<int> admissibleFront() const {
        std::vector<std::vector<double>> values(goal_.objectives.size() + 1);
        std::vector<int> rows;
        for (int row = 0; row < sizeOf(picks_); ++row) {
            values[0].push_back(picks_[row].loss.value);
            for (std::size_t i = 0; i < goal_.objectives.size(); ++i) {
                values[i + 1].push_back(objectiveOf(picks_[row].outcome, goal_.objectives[i]));
            }
            if (isAdmissible(picks_[row])) {
                rows.push_back(row);
            }
        }
        std::vector<Objective> objectives;
        for (const std::vector<double>& column : values) {
            objectives.push_back({column});
        }
        return paretoFront(objectives, rows);
    }

    const Pick* bestPick() const {
        return cheapestThat([&](const Pick& pick) { return isAdmissible(pick); });
    }

    /// A pick that is on offer and still has quick figures.
    std::optional<int> quickOffer() const {
        std::vector<int> offers = goal_.wholeFront ? admissibleFront() : std::vector<int>();
        if (const Pick* best = bestPick()) {
            offers.push_back(static_cast<int>(best - picks_.data()));
        }
        const auto quick = std::ranges::find_if(offers, [&](int row) { return picks_[row].outcome.basis.isQuick; });
        return quick == offers.end() ? std::nullopt : std::optional(*quick);
    }

    /// The full figures may break the budget or change the order, and then another pick is on offer.
    void searchGraphsOfOffers() {
        while (const std::optional<int> row = quickOffer()) {
            picks_[*row] = judge_.withSearchedGraphs(picks_[*row]);
            if (onPick_ && isAdmissible(picks_[*row])) {
                onPick_(picks_[*row]);
            }
        }
        if (report_.uniform && report_.uniform->outcome.basis.isQuick) {
            report_.uniform = judge_.withSearchedGraphs(*report_.uniform);
        }
    }

    const Pick* cheapestThat(const std::function<bool(const Pick&)>& holds) const {
        const Pick* cheapest = nullptr;
        for (const Pick& pick : picks_) {
            if (holds(pick) && (cheapest == nullptr || judge_.standingOf(pick) < judge_.standingOf(*cheapest))) {
                cheapest = &pick;
            }
        }
        return cheapest;
    }

    std::string obstacle() const {
        if (picks_.empty()) {
            return "the search was stopped before it had found a design";
        }
        const Pick* nearest = cheapestThat([&](const Pick& pick) { return meetsLoss(pick); });
        const char* unlock = goal_.base.locks().empty() ? "" : ", or unlock some settings";
        if (nearest == nullptr) {
            return fmt::format("the limit on the loss binds: going by these {} rows, the most precise design found may "
                               "lose {:.3g} of {}, and the limit is {}; raise it, or give more rows{}",
                               evaluator_.data()->samples(), worstLossOf(std::ranges::min(picks_, {}, worstLossOf)),
                               judge_.metric().id, limit_, unlock);
        }
        return fmt::format("the budget binds: in the nearest design within the loss, {}; raise the budget, take a "
                           "larger part, allow more loss{}",
                           excessOver(nearest->outcome.figures, goal_.budget, judge_.target()),
                           *unlock == 0 ? ", or try the other I/O type" : unlock);
    }

    void noteHardwareOf(const Pick& best) {
        const Part& part = judge_.target().part;
        if (!part.hasCapacity()) {
            report_.notices.push_back(
                fmt::format("the size of the part {} is not known, so the design may not fit it, and its area is a "
                            "share of the default part; add the part to {}",
                            part.name, userPartsFile().string()));
        }
        for (const Figure figure : resourceFigures) {
            if (const double share = shareOf(best.outcome.figures, part, figure); share > 1) {
                report_.notices.push_back(fmt::format("the design keeps your budget, but does not fit {}: it takes "
                                                      "{:.0f}% of its {}",
                                                      part.name, 100 * share, labelOf(figure)));
            }
        }
        if (const std::int64_t slowdown = judge_.standingOf(best).slowdown; slowdown > 0) {
            report_.notices.push_back(fmt::format("the II rose from {} to {} cycles, for the design to fit the {}",
                                                  best.estimated.figures.ii - slowdown, best.estimated.figures.ii,
                                                  goal_.budget == Budget() ? "part" : "budget and the part"));
        }
    }

    void conclude() {
        report_.metric = judge_.metric().id;
        report_.evaluations = judge_.evaluations();
        report_.searchedRows = judge_.searched().data()->samples();
        report_.heldOutRows = judge_.heldOutRows();
        for (const int row : admissibleFront()) {
            report_.front.push_back(picks_[row]);
        }
        if (const Pick* best = bestPick()) {
            report_.best = *best;
            noteHardwareOf(*best);
        } else {
            report_.obstacle = obstacle();
        }
    }

    const Evaluator& evaluator_;
    const SearchGoal& goal_;
    const Job& job_;
    const std::function<void(const Pick&)>& onPick_;
    SearchJudge judge_;
    Ranges ranges_;
    Headroom headroom_{judge_.metric(), ranges_};
    HardwareTuner tuner_{judge_, goal_};
    double limit_;
    double passedHarm_ = 0;
    int refusals_ = 0;
    std::vector<Pick> picks_;
    SearchReport report_;
};

} // namespace

std::vector<std::string> searchObjectives() {
    std::vector<std::string> names{"area"};
    for (const Figure figure : allFigures) {
        names.emplace_back(nameOf(figure));
    }
    return names;
}

void checkGoal(const SearchGoal& goal) {
    if (!goal.metric.empty()) {
        metricOf(goal.metric);
    }
    if (goal.maxLoss ? !std::isfinite(*goal.maxLoss) || *goal.maxLoss < 0 : !goal.wholeFront) {
        fail("a search for one design needs a largest loss of 0 or more");
    }
    const std::vector<std::string> known = searchObjectives();
    if (goal.objectives.empty()) {
        fail("a search needs something to minimise: {}", join(known, ", "));
    }
    for (const std::string& objective : goal.objectives) {
        if (std::find(known.begin(), known.end(), objective) == known.end()) {
            fail("'{}' is not one of {}{}", objective, join(known, ", "), didYouMean(objective, known));
        }
    }
    checkBudget(goal.budget, targetOf(goal.base).part);
}

bool SearchGoal::holdsInterval() const {
    return !budget.ii && !minimisesTime(*this);
}

std::string SearchGoal::title() const {
    std::string text = (wholeFront ? "front of " : "least ") + join(objectives, " and ");
    if (maxLoss) {
        text += fmt::format(", {}{}loss ≤ {}", metric, metric.empty() ? "" : " ", *maxLoss);
    }
    return budget == Budget() ? text : text + ", " + toString(budget);
}

SearchReport search(const Evaluator& evaluator, const SearchGoal& goal, const Job& job,
                    const std::function<void(const Pick&)>& onPick) {
    checkGoal(goal);
    if (!evaluator.data()) {
        fail("a search needs data; attach some first");
    }
    SearchGoal started = goal;
    if (targetOf(goal.base).isVerilog()) {
        started.base = withStartingPace(evaluator, goal, job.quiet());
    }
    return Search(evaluator, started, job, onPick).run();
}

std::string describe(const SearchReport& report, const SearchGoal& goal) {
    if (!report.best) {
        return fmt::format("No design meets the goal: {}.", report.obstacle);
    }
    std::string text = fmt::format("{} {} designs. ", report.stopped ? "Stopped after" : "Tried", report.evaluations);
    if (goal.wholeFront) {
        return text + fmt::format("The front has {} of them, each confirmed on {} held-out rows.", report.front.size(),
                                  report.heldOutRows);
    }
    const Pick& best = *report.best;
    text += fmt::format("The best takes {} LUTs, {} DSPs and {} cycles at an II of {}. It loses {:.3g} of {} on all "
                        "rows. On new rows expect {:.3g}, and hardly more than {:.3g}, going by the {} held out.",
                        best.outcome.figures.lut, best.outcome.figures.dsp, best.outcome.figures.latency,
                        best.outcome.figures.ii, best.loss.value, report.metric, best.heldOutLoss.value,
                        worstCaseOf(best.heldOutLoss), report.heldOutRows);
    const std::string& objective = goal.objectives.front();
    if (report.uniform && objectiveOf(report.uniform->outcome, objective) > 0) {
        text += fmt::format(" Its {} {} is {:.2f} times that of the narrowest uniform design that keeps the "
                            "limit, which has {} bits.",
                            best.outcome.basis.isCounted ? "counted" : "estimated", objective,
                            objectiveOf(best.outcome, objective) / objectiveOf(report.uniform->outcome, objective),
                            report.uniformBits);
    }
    return text;
}

} // namespace lutra
