#include "core/hardware/adders/annealing.hpp"

#include "core/base/utility.hpp"
#include "core/hardware/adders/sum_rebuilder.hpp"

namespace lutra::adders {

namespace {

constexpr int percentDissolved = 4;
constexpr std::int64_t movesPerReport = 4096;

/// An input or a shared sum, perhaps a vacant one.
int pickTermNode(const SumNetwork& network, Dice& dice) {
    const int node = dice.below(network.size());
    const Terms& terms = network[node].terms;
    return network.isOutput(node) && !terms.empty() ? terms[dice.below(sizeOf(terms))].node : node;
}

/// Falls evenly to a quarter. The last few moves go only downhill.
int temperatureAt(std::int64_t move, std::int64_t moves, int first) {
    return move > moves - moves / 32 ? 0 : first - static_cast<int>(first * move * 3 / (4 * moves));
}

} // namespace

void anneal(SumNetwork& network, std::int64_t moves, int temperature, const Job& job) {
    Dice dice;
    SumRebuilder rebuilder(network, dice);
    for (std::int64_t move = 0; move < moves; ++move) {
        if (move % movesPerReport == 0) {
            job.report(static_cast<double>(move) / static_cast<double>(moves));
            job.throwIfStopped();
        }
        if (move == moves / 2) {
            network.countChainsOfOutputs();
        }
        const int node = pickTermNode(network, dice);
        const Terms& uses = network[node].uses;
        if (uses.empty()) {
            continue;
        }
        const int mostCost = network.cost() + dice.exponential(temperatureAt(move, moves, temperature));
        if (network.isShared(node) && dice.percent(percentDissolved)) {
            network.dissolve(node);
        } else {
            const AdderTerm use = uses[dice.below(sizeOf(uses))];
            rebuilder.rebuild(use.node, {node, use.shift, use.negative});
        }
        network.keepIfCostsAtMost(mostCost);
    }
}

} // namespace lutra::adders
