#include "core/explore/compress/training/finishing.hpp"

#include "core/explore/compress/training/biases.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace lutra::training {
namespace {

float nearestPowerOfTwo(float value) {
    return std::exp2(std::round(std::log2(value)));
}

void roundToPowersOfTwo(const ScalarGrid& grid, std::vector<float>& values) {
    constexpr float finestStep = 0x1p-40F;
    const float step = values[grid.step] = nearestPowerOfTwo(std::max(values[grid.step], finestStep));
    values[grid.reach] = std::max(nearestPowerOfTwo(values[grid.reach]), grid.isSigned ? step : 2 * step);
}

/// Step and reach give way alike.
void roundToWholeBits(const ScalarGrid& grid, std::vector<float>& values) {
    const float levels = nearestPowerOfTwo(values[grid.reach] / values[grid.step]);
    values[grid.step] = std::sqrt(values[grid.step] * values[grid.reach] / levels);
    values[grid.reach] = values[grid.step] * levels;
}

/// An input arrives clamped to the longest reach of its channels. A channel with that reach needs no logic of its own,
/// which may well pay for a bit or two more.
void stretchInputs(Trainee& trainee) {
    const Outlook outlook = trainee.lookAround();
    std::map<int, float> reaches;
    for (const GridMove& move : outlook.grids) {
        const ScalarGrid& grid = outlook.graph.grids[move.grid];
        reaches[grid.port] = std::max(reaches[grid.port], trainee.values()[grid.reach]);
    }
    for (const GridMove& move : outlook.grids) {
        const ScalarGrid& grid = outlook.graph.grids[move.grid];
        float& reach = trainee.values()[grid.reach];
        const float addedLuts = std::log2(reaches[grid.port] / reach) * outlook.prices.perBitOfGrid[move.grid];
        if (grid.port >= 0 && addedLuts < outlook.prices.ofClamping[move.grid]) {
            reach = reaches[grid.port];
        }
    }
}

/// `noise` is the share of the distortion that the steps may add.
void tuneBiases(Trainee& trainee, const Bargain& bargain, double noise, const Job& job) {
    Outlook outlook = trainee.lookAround();
    std::erase_if(outlook.moves,
                  [&](const WeightMove& move) { return outlook.graph.roleOf(move.parameter) != ParameterRole::Bias; });
    const float rate = std::min(trainee.rateFor(outlook, noise * bargain.distortion), static_cast<float>(noise / 10));
    trainee.practise(outlook, freeStint(outlook, rate), job);
}

} // namespace

void settleGrids(Trainee& trainee, const Bargain& bargain, int stints, const Job& job) {
    const std::vector<ScalarGrid>& grids = trainee.classroom().start.graph.grids;
    const FreeScales& scales = trainee.classroom().scales;
    for (const ScalarGrid& grid : grids) {
        (scales.isFree(grid.step) ? roundToWholeBits : roundToPowersOfTwo)(grid, trainee.values());
    }
    stretchInputs(trainee);
    for (int done = 0; done < stints; ++done) {
        constexpr double noise = 0.3;
        const Outlook outlook = trainee.lookAround();
        const float rate = trainee.rateFor(outlook, noise * bargain.distortion);
        Stint stint = pruningStint(outlook, rate, bargain, 1);
        for (const GridMove& move : outlook.grids) {
            if (scales.isFree(grids[move.grid].step)) {
                stint.grids.push_back({.grid = move.grid, .rate = rate, .keepsBits = true});
            }
        }
        trainee.practise(outlook, std::move(stint), job);
    }
    trainee.tidyScales();
    for (const ScalarGrid& grid : grids) {
        roundToPowersOfTwo(grid, trainee.values());
    }
}

void finish(Trainee& trainee, const Bargain& bargain, const Job& job) {
    settleGrids(trainee, bargain, settlingStints, job);
    roundToDigits(trainee, bargain, job);
    for (const double noise : {0.03, 0.005}) {
        tuneBiases(trainee, bargain, noise, job);
    }
    roundBiases(livePart(trainee.classroom().start.graph, trainee.values()), trainee.values());
}

} // namespace lutra::training
