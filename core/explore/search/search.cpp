#include "core/explore/search/search.hpp"

#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/explore/results/pareto.hpp"
#include "core/explore/search/hardware_tuner.hpp"
#include "core/explore/search/search_descent.hpp"
#include "core/explore/search/search_structure.hpp"
#include "core/explore/search/verilog_tuner.hpp"
#include "core/project/config/hls4ml_differences.hpp"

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

/// The largest share of a limit that the pick uses.
double worstShareOf(const Pick& pick) {
    double largest = 0;
    for (const PickLoss& loss : pick.losses) {
        largest = std::max(largest, shareOfLimit(loss.worst(), loss.limit));
    }
    return largest;
}

bool meetsLoss(const Pick& pick) {
    return worstShareOf(pick) <= 1;
}

/// The harm at which the limits should just be kept, going by one design near them.
double ceilingAfter(const Trial& trial, const Pick& pick) {
    constexpr double aim = 0.97;
    const double share = worstShareOf(pick);
    return trial.harm * (share > 0 ? std::clamp(aim / share, 0.4, 1.6) : 1);
}

class Search {
public:
    Search(const Evaluator& evaluator, const SearchGoal& goal, const Job& job,
           const std::function<void(const Pick&)>& onPick)
        : evaluator_(evaluator), goal_(goal), job_(job), onPick_(onPick), judge_(evaluator, goal, job),
          fits_(judge_, evaluator, goal.base, {}, job) {
        judge_.holdIntervalOf(fits_.ofWidth(frontStartBits));
    }

    SearchReport run() {
        try {
            walk(limitsLoss() ? startingPoint() : frontStartingPoint());
            searchGraphsOfOffers();
            job_.report(1);
        } catch (const Cancelled&) {
            report_.stopped = true;
        }
        conclude();
        return report_;
    }

private:
    /// The narrowest uniform design that keeps the limits or, if none does, the one that comes nearest.
    struct Uniform {
        Design design;
        /// The same with bits to spare, or the same again if it does not keep the limits.
        Design wider;
        int bits = frontStartBits;
        bool keepsLimits = false;
        bool refinesTables = false;
    };

    bool limitsLoss() const {
        return std::ranges::any_of(goal_.limits, [](const LossLimit& limit) { return limit.loss.has_value(); });
    }

    Uniform narrowestOf(const UniformFits& fits) const {
        Uniform nearest{fits.ofWidth(frontStartBits), fits.ofWidth(frontStartBits)};
        double least = HUGE_VAL;
        // A fit stops refining its tables at some point, and a fine limit may lie beyond that.
        for (const bool refinesTables : {false, true}) {
            const auto designOf = [&](int bits) {
                return refinesTables ? withFinestTables(evaluator_, fits.ofWidth(bits)) : fits.ofWidth(bits);
            };
            for (int bits = leastFitBits; bits <= mostFitBits - spareBits; ++bits) {
                const Design design = designOf(bits);
                const double share = judge_.heldOutShare(design);
                if (share <= 1 && meetsLoss(judge_.confirm(design))) {
                    return {design, designOf(bits + spareBits), bits, true, refinesTables};
                }
                if (share < least) {
                    least = share;
                    nearest = {design, design};
                }
            }
        }
        return nearest;
    }

    /// A uniform design with bits to spare, in the structure that promises most.
    Design startingPoint() {
        Uniform start = narrowestOf(fits_);
        judge_.weighHarmsAt(fits_.ofWidth(std::max(start.bits - 1, leastFitBits)));
        if (!start.keepsLimits) {
            return start.design;
        }
        const Pick pick = propose(tuner_.tuned(start.design));
        // Where locks hold every type, a fit has no width to speak of.
        const bool hasWidth = start.design.numericHash() != start.wider.numericHash();
        report_.uniform = start.refinesTables || !hasWidth ? std::nullopt : std::optional(pick);
        report_.uniformBits = start.bits;
        if (std::optional<UniformFits> fits = restructured(start, ceilingAfter(judge_.tryDesign(start.design), pick))) {
            if (Uniform other = narrowestOf(*fits); other.keepsLimits) {
                propose(tuner_.tuned(other.design));
                fits_ = std::move(*fits);
                start = std::move(other);
            }
        }
        passedHarm_ = judge_.tryDesign(start.design).harm;
        return std::isinf(judge_.costOf(start.wider)) ? start.design : start.wider;
    }

    Design frontStartingPoint() {
        const Uniform start{fits_.ofWidth(frontStartBits)};
        fits_ = restructured(start, judge_.tryDesign(start.design).harm).value_or(fits_);
        return fits_.ofWidth(frontStartBits);
    }

    /// Nothing if the base's own structure is the cheapest.
    std::optional<UniformFits> restructured(const Uniform& start, double harm) const {
        Structure structure = cheapestStructure(judge_, withFirstHardware(start.design), start.bits, harm, job_);
        if (structure.empty()) {
            return std::nullopt;
        }
        return UniformFits(judge_, evaluator_, goal_.base, std::move(structure), job_);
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
        const Moves moves(judge_, here.design, fits_.headroom(), std::max(goal_.effort / designsPerDial, fewestDials));
        if (moves.all().empty()) {
            report_.notices.emplace_back("every type is locked or trained, so the search has no width to vary");
        }
        propose(here.design);
        if (std::ranges::any_of(picks_, meetsLoss)) {
            here = descend(judge_, moves, here, [&](const Trial& trial) { return step(trial); });
        }
        Refiner refiner(judge_, moves, goal_.seed);
        for (int left = refiningRounds;; --left) {
            const Trial tuned = judge_.tryDesign(tuner_.tuned(here.design));
            const Pick pick = propose(tuned.design);
            const int tried = judge_.evaluations();
            if (left == 0 || tried >= goal_.effort || !limitsLoss()) {
                return;
            }
            here = refiner.refine(tuned, ceilingAfter(tuned, pick), tried + ceilDivide(goal_.effort - tried, left));
        }
    }

    StepVerdict step(const Trial& trial) {
        const Pick pick = propose(trial.design);
        // Below the harm of a design that has passed, a miss is the luck of single rows, and the walk goes on.
        if (!meetsLoss(pick) && trial.harm > passedHarm_) {
            // If only the labels speak against this step, that is its own bad luck and no sign of the limit.
            const auto breaks = [](const PickLoss& loss) {
                return shareOfLimit(worstCaseOf(loss.heldOut), loss.limit) > 1;
            };
            const double ceiling = std::ranges::any_of(pick.losses, breaks) ? ceilingAfter(trial, pick) : HUGE_VAL;
            return {.isTaken = false, .ceiling = ++refusals_ < mostRefusals ? ceiling : -1};
        }
        if (goal_.wholeFront && goal_.objectives.size() > 1) {
            for (const Design& variant : tuner_.uniformVariants(trial.design, !goal_.holdsInterval())) {
                propose(variant);
            }
        }
        return {};
    }

    /// Confirms a design and offers it. Its reuse factors may have become illegal, as narrower inputs leave an adder
    /// graph other ones.
    Pick propose(const Design& design) {
        Pick pick = judge_.confirm(goal_.holdsInterval() ? design : tuner_.withLegalReuse(design));
        offer(pick);
        return pick;
    }

    /// Keeps a pick unless one that is at least as admissible is as good in every way.
    void offer(const Pick& pick) {
        const auto covers = [&](const Pick& other) {
            const auto noWorse = [&](const std::string& objective) {
                return objectiveOf(other.outcome, objective) <= objectiveOf(pick.outcome, objective);
            };
            return other.loss().counted.value <= pick.loss().counted.value && (meetsLoss(other) || !meetsLoss(pick)) &&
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

    bool isAdmissible(const Pick& pick) const { return meetsLoss(pick) && judge_.overBudget(pick).empty(); }

    std::vector<int> admissibleFront() const {
        std::vector<std::vector<double>> values(goal_.objectives.size() + 1);
        std::vector<int> rows;
        for (int row = 0; row < sizeOf(picks_); ++row) {
            values[0].push_back(picks_[row].loss().counted.value);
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
        const Pick* nearest = cheapestThat(meetsLoss);
        const char* unlock = goal_.base.locks().empty() ? "" : ", or unlock some settings";
        if (nearest == nullptr) {
            const PickLoss loss =
                std::ranges::max(std::ranges::min(picks_, {}, worstShareOf).losses, {},
                                 [](const PickLoss& each) { return shareOfLimit(each.worst(), each.limit); });
            return fmt::format("the limit on the loss binds: going by these {} rows, the most precise design found may "
                               "lose {:.3g} of {}, and the limit is {}; raise it, or give more rows{}{}",
                               evaluator_.data()->samples(), loss.worst(), loss.limit.metric, *loss.limit.loss, unlock,
                               isHeldToHls4ml(goal_.base) ? ", or do not hold the design to hls4ml's bits" : "");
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
        report_.evaluations = judge_.evaluations();
        report_.searchedRows = judge_.searched().data()->samples();
        report_.heldOutRows = judge_.heldOutRows();
        for (const int row : admissibleFront()) {
            report_.front.push_back(picks_[row]);
        }
        if (const Pick* best = bestPick()) {
            report_.best = *best;
            noteHardwareOf(*best);
            std::ranges::move(structureNotices(evaluator_, goal_.base, best->design),
                              std::back_inserter(report_.notices));
        } else {
            report_.obstacle = obstacle();
        }
    }

    const Evaluator& evaluator_;
    const SearchGoal& goal_;
    const Job& job_;
    const std::function<void(const Pick&)>& onPick_;
    SearchJudge judge_;
    UniformFits fits_;
    HardwareTuner tuner_{judge_, goal_};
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
    checkLimits(goal.limits, goal.wholeFront);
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

} // namespace lutra
