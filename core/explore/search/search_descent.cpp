#include "core/explore/search/search_descent.hpp"

#include "core/base/utility.hpp"

#include <algorithm>
#include <cmath>

namespace lutra {
namespace {

/// How many designs are tried at once. It is fixed, so that the walk is the same on any number of threads.
constexpr std::size_t stepsAtOnce = 3;
constexpr std::size_t combinationsAtOnce = 12;
/// A saving of less than this share is not worth a setting of its own.
constexpr double leastSaving = 2e-4;
/// Costs fall in steps, as when a product leaves a DSP block, so a move is repeated until it saves something.
constexpr int longestStride = 3;
constexpr int mostCombined = 4;
constexpr int combinationsDrawn = 4000;
constexpr double tinyHarm = 1e-300;

/// The harm that a step does for each unit that it saves; less is better.
double priceOf(const Trial& from, const Trial& to) {
    // A step that seems to do no harm is ranked by what it saves.
    return std::max(to.harm - from.harm, 1e-3 * from.harm + tinyHarm) / (from.cost - to.cost);
}

Trial stride(const SearchJudge& judge, const Moves& moves, const Trial& from, const Move& move) {
    std::optional<Design> design = from.design;
    for (int steps = 0; steps < longestStride && design; ++steps) {
        design = moves.applied(*design, {move});
        if (design && judge.costOf(*design) < from.cost - leastSaving) {
            return judge.tryDesign(*design);
        }
    }
    return {};
}

/// Less is better. Harm above the ceiling outweighs any saving.
double meritOf(double cost, double harm, double ceiling) {
    constexpr double penalty = 1000;
    return cost + penalty * std::log(std::max((harm + tinyHarm) / (ceiling + tinyHarm), 1.0));
}

} // namespace

Trial descend(const SearchJudge& judge, const Moves& moves, Trial from,
              const std::function<StepVerdict(const Trial&)>& judgeStep) {
    // Prices mostly rise as the walk goes on, so only the moves that were cheapest are tried again at each step.
    struct Offer {
        Move move;
        double price = 0;
        /// Its result from the present design, if that is known.
        std::optional<Trial> trial;
    };
    std::vector<Offer> offers;
    for (const Move& move : moves.all()) {
        if (move.saves()) {
            offers.push_back({move});
        }
    }
    for (double ceiling = HUGE_VAL; !offers.empty() && ceiling >= 0;) {
        if (const std::optional<Trial> cheapest = offers.front().trial) {
            const StepVerdict verdict = judgeStep(*cheapest);
            ceiling = std::min(ceiling, verdict.ceiling);
            if (verdict.isTaken) {
                from = *cheapest;
                std::ranges::for_each(offers, [](Offer& offer) { offer.trial.reset(); });
            } else {
                offers.erase(offers.begin());
            }
        }
        std::vector<Offer*> batch;
        for (Offer& offer : offers) {
            if (!offer.trial && batch.size() < stepsAtOnce) {
                batch.push_back(&offer);
            }
        }
        const auto trials =
            judge.tryAll(batch.size(), [&](std::size_t i) { return stride(judge, moves, from, batch[i]->move); });
        for (std::size_t i = 0; i < batch.size(); ++i) {
            batch[i]->trial = trials[i];
            batch[i]->price = priceOf(from, trials[i]);
        }
        std::erase_if(offers, [&](const Offer& offer) {
            return offer.trial && (std::isinf(offer.trial->cost) || !(offer.trial->harm <= ceiling));
        });
        std::ranges::stable_sort(offers, {}, &Offer::price);
    }
    return from;
}

Refiner::Refiner(const SearchJudge& judge, const Moves& moves, int seed)
    : judge_(judge), moves_(moves), random_(seed), effects_(moves.all().size()) {}

Trial Refiner::refine(Trial from, double ceiling, int evaluations) {
    const auto merit = [&](const Trial& trial) { return meritOf(trial.cost, trial.harm, ceiling); };
    tried_.clear();
    while (judge_.evaluations() < evaluations) {
        measureMoves(from);
        const std::vector<Combination> combinations = promisingCombinations(from, ceiling);
        if (combinations.empty()) {
            break;
        }
        const auto trials =
            judge_.tryAll(combinations.size(), [&](std::size_t i) { return tryCombination(from, combinations[i]); });
        const auto best = std::ranges::min_element(trials, {}, merit);
        tried_.insert(combinations.begin(), combinations.end());
        if (merit(*best) < merit(from) - leastSaving) {
            from = *best;
            tried_.clear();
            for (const int moved : combinations[best - trials.begin()]) {
                for (std::size_t i = 0; i < effects_.size(); ++i) {
                    effects_[i] = moves_.all()[i].dial == moves_.all()[moved].dial ? std::nullopt : effects_[i];
                }
            }
        }
    }
    return from;
}

void Refiner::measureMoves(const Trial& from) {
    effects_ = judge_.tryAll(effects_.size(), [&](std::size_t i) -> std::optional<Effect> {
        if (effects_[i]) {
            return effects_[i];
        }
        const Trial trial = tryCombination(from, {static_cast<int>(i)});
        return Effect{trial.cost - from.cost, trial.harm - from.harm};
    });
}

std::vector<Refiner::Combination> Refiner::promisingCombinations(const Trial& from, double ceiling) {
    std::vector<int> useful;
    for (int i = 0; i < sizeOf(effects_); ++i) {
        if (effects_[i]->cost < -leastSaving || effects_[i]->harm < 0) {
            useful.push_back(i);
        }
    }
    std::set<std::pair<double, Combination>> best;
    Combination combination;
    for (int draw = 0; draw < combinationsDrawn && !useful.empty(); ++draw) {
        combination.clear();
        Effect sum{from.cost, from.harm};
        for (int count = 0; count <= draw % mostCombined; ++count) {
            const int index = useful[random_() % useful.size()];
            const auto sharesDial = [&](int other) { return moves_.all()[other].dial == moves_.all()[index].dial; };
            if (std::none_of(combination.begin(), combination.end(), sharesDial)) {
                combination.push_back(index);
                sum = {sum.cost + effects_[index]->cost, sum.harm + effects_[index]->harm};
            }
        }
        const bool helps = from.harm > ceiling ? sum.harm < from.harm : sum.cost < from.cost - leastSaving;
        const double merit = meritOf(sum.cost, sum.harm, ceiling);
        if (helps && (best.size() < combinationsAtOnce || merit < best.rbegin()->first)) {
            std::ranges::sort(combination);
            if (!tried_.contains(combination) && best.emplace(merit, combination).second &&
                best.size() > combinationsAtOnce) {
                best.erase(std::prev(best.end()));
            }
        }
    }
    std::vector<Combination> combinations;
    for (const auto& [merit, each] : best) {
        combinations.push_back(each);
    }
    return combinations;
}

Trial Refiner::tryCombination(const Trial& from, const Combination& combination) const {
    std::vector<Move> moves;
    for (const int index : combination) {
        moves.push_back(moves_.all()[index]);
    }
    const std::optional<Design> design = moves_.applied(from.design, moves);
    return design ? judge_.tryDesign(*design) : Trial();
}

} // namespace lutra
