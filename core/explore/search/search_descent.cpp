#include "core/explore/search/search_descent.hpp"

#include <algorithm>
#include <cmath>

namespace lutra {
namespace {

/// How many designs are tried at once. It is fixed, so that the walk is the same on any number of threads.
constexpr std::size_t batchSize = 4;
/// A saving of less than this share is not worth a setting of its own.
constexpr double leastSaving = 2e-4;
/// Costs fall in steps, as when a product leaves a DSP block, so a move is repeated until it saves something.
constexpr int longestStride = 3;
constexpr std::size_t tradesTried = 32;

Trial hopeless() {
    return {{}, HUGE_VAL, HUGE_VAL, HUGE_VAL};
}

/// The harm that a step does for each unit that it saves; less is better.
double priceOf(const Trial& from, const Trial& to) {
    // A step that seems to do no harm is ranked by what it saves.
    const double floor = 1e-3 * from.harm + 1e-300;
    return std::max(to.harm - from.harm, floor) / (from.cost - to.cost);
}

} // namespace

Descent::Descent(const SearchJudge& judge, std::vector<Move> moves, double riskLimit,
                 std::function<bool(const Trial&)> onStep)
    : judge_(judge), moves_(std::move(moves)), riskLimit_(riskLimit), onStep_(std::move(onStep)) {}

Trial Descent::descend(Trial from) const {
    // Prices mostly rise as the walk goes on, so only the moves that were cheapest are tried again at each step.
    struct Offer {
        const Move* move = nullptr;
        double price = 0;
        /// Its result from the present design, if that is known.
        std::optional<Trial> trial;
    };
    std::vector<Offer> offers;
    for (const Move& move : moves_) {
        if (move.saves()) {
            offers.push_back({&move});
        }
    }
    while (true) {
        std::stable_sort(offers.begin(), offers.end(),
                         [](const Offer& a, const Offer& b) { return a.price < b.price; });
        if (!offers.empty() && offers.front().trial && std::isfinite(offers.front().price)) {
            if (!onStep_(*offers.front().trial)) {
                offers.erase(offers.begin());
                continue;
            }
            from = *offers.front().trial;
            for (Offer& offer : offers) {
                offer.trial.reset();
            }
        }
        std::vector<Offer*> batch;
        for (Offer& offer : offers) {
            if (!offer.trial && batch.size() < batchSize) {
                batch.push_back(&offer);
            }
        }
        if (batch.empty()) {
            return from;
        }
        const auto trials = judge_.tryAll(batch.size(), [&](std::size_t i) { return tryMove(from, *batch[i]->move); });
        for (std::size_t i = 0; i < batch.size(); ++i) {
            batch[i]->price = improves(trials[i], from) ? priceOf(from, trials[i]) : HUGE_VAL;
            batch[i]->trial = trials[i];
        }
    }
}

std::optional<Trial> Descent::trade(const Trial& from) const {
    const std::vector<Trial> singles =
        judge_.tryAll(moves_.size(), [&](std::size_t i) { return tryMove(from, moves_[i]); });
    struct Pair {
        std::size_t give = 0;
        std::size_t take = 0;
        double cost = 0;
    };
    std::vector<Pair> pairs;
    for (std::size_t give = 0; give < moves_.size(); ++give) {
        for (std::size_t take = 0; take < moves_.size() && !moves_[give].saves(); ++take) {
            const double cost = singles[give].cost + singles[take].cost - from.cost;
            const double risk = singles[give].risk + singles[take].risk - from.risk;
            // A gift that lowers the risk but not the harm only fits the noise of these rows.
            if (moves_[take].saves() && singles[give].harm < from.harm && improves({{}, cost, risk}, from)) {
                pairs.push_back({give, take, cost});
            }
        }
    }
    std::stable_sort(pairs.begin(), pairs.end(), [](const Pair& a, const Pair& b) { return a.cost < b.cost; });
    pairs.resize(std::min(pairs.size(), tradesTried));
    std::optional<Trial> best;
    for (const Trial& trial : judge_.tryAll(
             pairs.size(), [&](std::size_t i) { return tryMove(singles[pairs[i].give], moves_[pairs[i].take]); })) {
        if (improves(trial, best ? *best : from)) {
            best = trial;
        }
    }
    return best && onStep_(*best) ? best : std::nullopt;
}

Trial Descent::tryMove(const Trial& from, const Move& move) const {
    std::optional<Design> design = from.design;
    for (int stride = 0; stride < longestStride; ++stride) {
        design = moved(judge_.searched(), *design, move);
        if (!design) {
            break;
        }
        if (!move.saves() || judge_.costOf(*design) < from.cost - leastSaving) {
            return judge_.tryDesign(*design);
        }
    }
    return hopeless();
}

bool Descent::improves(const Trial& trial, const Trial& on) const {
    return trial.cost < on.cost - leastSaving && trial.risk <= riskLimit_;
}

} // namespace lutra
