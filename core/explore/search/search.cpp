#include "core/explore/search/search.hpp"

#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/explore/results/pareto.hpp"
#include "core/explore/results/result_table.hpp"
#include "core/explore/search/search_descent.hpp"
#include "core/explore/sweep/point_designs.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lutra {
namespace {

constexpr int widestStart = 24;
/// Without a limit on the loss, a front starts from designs of this width.
constexpr int frontStartBits = 14;
/// The walk starts where so little of the allowed loss is used that every type has a bit or two to spare.
constexpr double startShare = 0.2;
/// Each step that is taken back lets the held-out rows steer a little, so there are few.
constexpr int mostRefusals = 6;

class Search {
public:
    Search(const Evaluator& evaluator, const SearchGoal& goal, const Job& job,
           const std::function<void(const Pick&)>& onPick)
        : evaluator_(evaluator), goal_(goal), job_(job), onPick_(onPick), judge_(evaluator, goal, job),
          limit_(goal.maxLoss.value_or(std::numeric_limits<double>::max())) {}

    SearchReport run() {
        try {
            findUniform();
            walk();
            job_.report(1);
        } catch (const Cancelled&) {
            report_.stopped = true;
        }
        conclude();
        return report_;
    }

private:
    Design fitted(const Ranges& ranges, int bits) const {
        return withPins(fitDesign(evaluator_.model(), goal_.base, ranges, FitOptions::ofWidth(bits)), goal_.pinned);
    }

    Ranges rangesOn(const Evaluator& rows) const {
        return measureRanges(rows.model(), goal_.base, rows.data()->inputs, job_.quiet());
    }

    void findUniform() {
        if (!goal_.maxLoss) {
            return;
        }
        const Ranges ranges = rangesOn(evaluator_);
        for (int bits = leastFitBits; bits <= mostFitBits; ++bits) {
            if (const Design design = fitted(ranges, bits); judge_.lossOnAllRows(design) <= limit_) {
                report_.uniform = judge_.confirm(tunedHardware(judge_, design, goal_));
                report_.uniformBits = bits;
                offer(*report_.uniform);
                return;
            }
        }
    }

    /// The narrowest uniform design with room to spare, or else the one of the least risk.
    Trial startingPoint() const {
        const Ranges ranges = rangesOn(judge_.searched());
        const int first =
            goal_.maxLoss ? std::clamp(report_.uniformBits + 1, leastFitBits, widestStart) : frontStartBits;
        Trial start = judge_.tryDesign(fitted(ranges, first));
        for (int bits = first + 1; bits <= widestStart && start.risk > startShare * limit_; ++bits) {
            if (const Trial wider = judge_.tryDesign(fitted(ranges, bits)); wider.risk < start.risk) {
                start = wider;
            }
        }
        // If even this design cannot be built, tuning it throws the reason.
        return judge_.tryDesign(
            tunedHardware(judge_, std::isinf(start.cost) ? fitted(ranges, first) : start.design, goal_));
    }

    void walk() {
        Trial here = startingPoint();
        step(here);
        const Descent descent(judge_, movesOf(judge_.searched(), here.design, goal_.pinned), limit_,
                              [&](const Trial& trial) { return step(trial); });
        while (true) {
            here = descent.descend(here);
            // Narrower types may leave room in the budget for other reuse factors.
            if (const Trial tuned = judge_.tryDesign(tunedHardware(judge_, here.design, goal_));
                tuned.cost < here.cost) {
                here = tuned;
                step(here);
                continue;
            }
            const bool refines = goal_.maxLoss && judge_.evaluations() < goal_.effort;
            const std::optional<Trial> traded = refines ? descent.trade(here) : std::nullopt;
            if (!traded) {
                return;
            }
            here = *traded;
        }
    }

    /// False for a step that looks harmless on the searched rows but breaks the limit: all after it would be in vain.
    bool step(const Trial& trial) {
        const Pick pick = judge_.confirm(trial.design);
        if (isWithinLoss_ && !meetsLoss(pick) && refusals_ < mostRefusals) {
            ++refusals_;
            return false;
        }
        isWithinLoss_ = meetsLoss(pick);
        offer(pick);
        if (goal_.wholeFront && goal_.objectives.size() > 1) {
            for (const Design& variant : uniformHardware(evaluator_, trial.design, goal_)) {
                offer(judge_.confirm(variant));
            }
        }
        // How long the walk will be is not known, so this only ever comes nearer to 1.
        const double tried = judge_.evaluations();
        job_.report(tried / (tried + goal_.effort / 3.0 + 1));
        return true;
    }

    /// Keeps a pick unless one that is at least as admissible is as good in every way.
    void offer(const Pick& pick) {
        const auto covers = [&](const Pick& other) {
            const auto noWorse = [&](const std::string& objective) {
                return objectiveOf(other.outcome, objective) <= objectiveOf(pick.outcome, objective);
            };
            return other.loss.value <= pick.loss.value && (isAdmissible(other) || !isAdmissible(pick)) &&
                   judge_.costOf(other.outcome) <= judge_.costOf(pick.outcome) &&
                   std::all_of(goal_.objectives.begin(), goal_.objectives.end(), noWorse);
        };
        if (std::none_of(picks_.begin(), picks_.end(), covers)) {
            picks_.push_back(pick);
            if (onPick_) {
                onPick_(pick);
            }
        }
    }

    /// All rows must meet the limit, and the held-out ones must not show that it is missed.
    bool meetsLoss(const Pick& pick) const {
        return pick.loss.value <= limit_ && !(pick.heldOutLoss.value - pick.heldOutLoss.margin.value_or(0) > limit_);
    }

    bool isAdmissible(const Pick& pick) const { return meetsLoss(pick) && judge_.overBudget(pick.outcome).empty(); }

    std::vector<Pick> admissibleFront() const {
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
        std::vector<Pick> front;
        for (const int row : paretoFront(objectives, rows)) {
            front.push_back(picks_[row]);
        }
        return front;
    }

    const Pick* cheapestThat(const std::function<bool(const Pick&)>& holds) const {
        const Pick* cheapest = nullptr;
        for (const Pick& pick : picks_) {
            if (holds(pick) &&
                (cheapest == nullptr || judge_.costOf(pick.outcome) < judge_.costOf(cheapest->outcome))) {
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
        if (nearest == nullptr) {
            const auto lessLoss = [](const Pick& a, const Pick& b) { return a.loss.value < b.loss.value; };
            return fmt::format("the limit on the loss binds: the most precise design found loses {:.3g} of {}, and the "
                               "limit is {}; raise it{}",
                               std::min_element(picks_.begin(), picks_.end(), lessLoss)->loss.value, judge_.metric(),
                               limit_, goal_.pinned.entries().empty() ? "" : ", or pin fewer settings");
        }
        std::vector<std::string> parts;
        for (const Figure figure : judge_.overBudget(nearest->outcome)) {
            parts.push_back(fmt::format("{} is {} against a limit of {}", labelOf(figure),
                                        nearest->outcome.figures[figure],
                                        *allowanceOf(goal_.budget, figure, targetOf(goal_.base))));
        }
        return fmt::format("the budget binds: in the nearest design within the loss, {}; raise the budget, or allow "
                           "more loss",
                           join(parts, ", and "));
    }

    void conclude() {
        report_.metric = judge_.metric();
        report_.evaluations = judge_.evaluations();
        report_.searchedRows = judge_.searched().data()->samples();
        report_.heldOutRows = judge_.heldOutRows();
        report_.front = admissibleFront();
        const Pick* best = cheapestThat([&](const Pick& pick) { return isAdmissible(pick); });
        if (best == nullptr) {
            report_.obstacle = obstacle();
            return;
        }
        report_.best = *best;
        if (report_.heldOutRows == 0) {
            report_.notices.emplace_back("there are too few rows to hold any out, so the result is not confirmed");
        }
        if (best->loss.value + best->loss.margin.value_or(0) > limit_) {
            report_.notices.push_back(fmt::format(
                "{} rows fix the loss only to ±{:.2g}, so on other data it may be above {}; more rows would tell",
                evaluator_.data()->samples(), best->loss.margin.value_or(0), limit_));
        }
    }

    const Evaluator& evaluator_;
    const SearchGoal& goal_;
    const Job& job_;
    const std::function<void(const Pick&)>& onPick_;
    SearchJudge judge_;
    double limit_;
    /// Of the design that the walk is at.
    bool isWithinLoss_ = false;
    int refusals_ = 0;
    std::vector<Pick> picks_;
    SearchReport report_;
};

std::string lossText(const Loss& loss) {
    return fmt::format("{:.3g}", loss.value) + (loss.margin ? fmt::format(" ± {:.2g}", *loss.margin) : "");
}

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
}

Design pinsOf(const Design& design, const std::vector<std::string>& pinnedKnobs) {
    Design pins;
    for (const std::string& knob : pinnedKnobs) {
        pins.set(Scope::model(), knob, design.resolve(knob).value);
        for (const auto& [key, value] : design.entries()) {
            if (knobOf(key.knob).name == knob) {
                pins.set(key.scope, key.knob, value);
            }
        }
    }
    return pins;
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
    return Search(evaluator, goal, job, onPick).run();
}

SearchReport runSearch(Project& project, const Evaluator& evaluator, const SearchGoal& goal, const Job& job,
                       const ResultListener& listener) {
    checkGoal(goal);
    const std::string definition =
        fmt::format("{}; metric {}; seed {}; effort {}; base {}; pinned {}", goal.title(), goal.metric, goal.seed,
                    goal.effort, toHex(hashOf(goal.base)), toHex(hashOf(goal.pinned)));
    const SweepRecord group =
        openGroup(project, evaluator, {.name = goal.title(), .kind = "search", .definition = definition}, job);
    const auto store = [&](const Pick& pick) {
        const Coordinates losses{{searchedLossId, fmt::format("{:.4g}", pick.searchedLoss.value)},
                                 {heldOutLossId, fmt::format("{:.4g}", pick.heldOutLoss.value)}};
        const auto rows = project.addPoints(group.id, {{pointOf(pick.design), losses, pick.design, pick.outcome}});
        if (listener) {
            listener(rows);
        }
    };
    SearchReport report = search(evaluator, goal, job, store);
    if (report.best && !goal.wholeFront) {
        const std::vector<MarkedDesign> marks = project.markedDesigns();
        if (std::none_of(marks.begin(), marks.end(),
                         [&](const MarkedDesign& mark) { return mark.design == report.best->design; })) {
            project.mark({report.best->design, fmt::format("Best of search {}", group.id), true});
        }
        store(*report.best);
    }
    return report;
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
    text += fmt::format("The best loses {} of {} on all rows: {} on the {} searched", lossText(best.loss),
                        report.metric, lossText(best.searchedLoss), report.searchedRows);
    text += report.heldOutRows > 0
                ? fmt::format(", and {} on the {} held out.", lossText(best.heldOutLoss), report.heldOutRows)
                : ".";
    const std::string& objective = goal.objectives.front();
    if (report.uniform && objectiveOf(report.uniform->outcome, objective) > 0) {
        text += fmt::format(
            " Its estimated {} is {:.2f} times that of the smallest uniform design, which has {} bits.", objective,
            objectiveOf(best.outcome, objective) / objectiveOf(report.uniform->outcome, objective), report.uniformBits);
    }
    return text;
}

} // namespace lutra
