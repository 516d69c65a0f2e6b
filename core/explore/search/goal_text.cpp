#include "core/base/text.hpp"
#include "core/explore/search/search_judge.hpp"

namespace lutra {

std::string SearchGoal::title() const {
    std::vector<std::string> parts{(wholeFront ? "front of " : "least ") + join(objectives, " and "), describe(limits),
                                   toString(budget)};
    std::erase(parts, "");
    return join(parts, ", ");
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
    text += fmt::format("The best is confirmed on {} held-out rows.", report.heldOutRows);
    const std::string& objective = goal.objectives.front();
    if (report.uniform && objectiveOf(report.uniform->outcome, objective) > 0) {
        text += fmt::format(" Its {} {} is {:.2f} times that of the narrowest uniform design that loses little enough "
                            "({} bits).",
                            best.outcome.basis.isCounted ? "counted" : "estimated", objective,
                            objectiveOf(best.outcome, objective) / objectiveOf(report.uniform->outcome, objective),
                            report.uniformBits);
    }
    return text;
}

std::vector<GoalLine> goalLinesOf(const Pick& pick, const SearchGoal& goal) {
    std::vector<GoalLine> lines;
    for (const PickLoss& loss : pick.losses) {
        lines.push_back({metricOf(loss.limit.metric).label + " loss", fmt::format("{:.3g}", loss.counted.value),
                         loss.limit.loss ? fmt::format("{}", *loss.limit.loss) : "",
                         fmt::format("on new rows expect {:.3g}, and hardly more than {:.3g}", loss.heldOut.value,
                                     worstCaseOf(loss.heldOut))});
    }
    const Target target = targetOf(goal.base);
    const Budget budget = withinPart(goal.budget);
    for (const Figure figure : {Figure::Lut, Figure::Ff, Figure::Dsp, Figure::Bram18, Figure::Latency, Figure::Ii}) {
        if ((figure == Figure::Ff || figure == Figure::Bram18) && !goal.budget[figure]) {
            continue;
        }
        const auto textOf = [&](std::int64_t count) {
            const bool isTime = figure == Figure::Latency || figure == Figure::Ii;
            return isTime ? fmt::format("{} ({:.6g} ns)", count, static_cast<double>(count) * target.clockNs)
                          : std::to_string(count);
        };
        const std::optional<std::int64_t> allowed = allowanceOf(budget, figure, target);
        lines.push_back({std::string(labelOf(figure)), textOf(pick.outcome.figures[figure]),
                         allowed ? textOf(*allowed) : "",
                         fmt::format("{}{}", describe(pick.outcome.basis),
                                     allowed && !goal.budget[figure] ? "; the limit is the part's" : "")});
    }
    return lines;
}

} // namespace lutra
