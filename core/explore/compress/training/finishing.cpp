#include "core/explore/compress/training/finishing.hpp"

#include "core/base/number/cast.hpp"
#include "core/base/utility.hpp"
#include "core/explore/compress/training/biases.hpp"

#include <algorithm>
#include <cmath>

namespace lutra::training {
namespace {

float nearestPowerOfTwo(float value) {
    return std::exp2(std::round(std::log2(value)));
}

/// Rounds the weights a few at a time, the weightiest first, while the others learn to make up for it. Each is drawn to
/// the nearest number of one signed digit by what another digit would cost. If the loss holds it back, it tries two.
class DigitRounding {
public:
    DigitRounding(Trainee& trainee, const Bargain& bargain)
        : trainee_(trainee), bargain_(bargain), attempts_(trainee.values().size()) {}

    void run(const Job& job) {
        const int admitting = 30;
        for (int stint = 0; stint < admitting + mostDigits * stintsForAnAttempt; ++stint) {
            Outlook outlook = trainee_.lookAround();
            std::erase_if(outlook.moves, [&](const WeightMove& move) { return attempts_[move.parameter].isDone; });
            if (std::ranges::all_of(outlook.moves, [&](const WeightMove& move) { return isBias(move.parameter); })) {
                break;
            }
            admit(outlook, std::max(admitting - stint, 1));
            practise(outlook, job);
        }
    }

private:
    static constexpr int mostDigits = 6;
    static constexpr int stintsForAnAttempt = 2;

    struct Attempt {
        /// 0 while the weight waits.
        int digits = 0;
        int stints = 0;
        bool isDone = false;
    };

    const ScalarGraph& graph() const { return trainee_.classroom().start.graph; }
    bool isBias(int parameter) const { return graph().roleOf(parameter) == ParameterRole::Bias; }

    void admit(const Outlook& outlook, int stintsLeft) {
        std::vector<int> waiting;
        for (const WeightMove& move : outlook.moves) {
            if (!isBias(move.parameter) && attempts_[move.parameter].digits == 0) {
                waiting.push_back(move.parameter);
            }
        }
        std::ranges::stable_sort(waiting, std::greater(), [&](int weight) { return trainee_.importanceOf(weight); });
        for (const int weight : std::span(waiting).first(ceilDivide(sizeOf(waiting), stintsLeft))) {
            attempts_[weight].digits = 1;
        }
    }

    float rounded(int parameter, int digits) const {
        return withinLockedType(graph(), parameter, nearestWithDigits(trainee_.values()[parameter], digits));
    }

    void practise(const Outlook& outlook, const Job& job) {
        const float rate = trainee_.rateFor(outlook, 0.3 * bargain_.distortion);
        Stint stint = pruningStint(outlook, std::min(rate, 0.006F), bargain_.perLut * 1, 1);
        for (WeightMove& move : stint.weights) {
            if (const int digits = attempts_[move.parameter].digits; digits > 0) {
                move.anchor = rounded(move.parameter, digits);
                const float lastDigit = move.anchor - rounded(move.parameter, digits - 1);
                move.knee = 0.05F * (lastDigit != 0 ? std::abs(lastDigit) : move.knee);
                move.force = static_cast<float>(1 * bargain_.perLut * outlook.prices.perDigit[move.parameter]);
            }
        }
        stint.tolerance = bargain_.distortion;
        trainee_.practise(outlook, stint, job);
        for (const WeightMove& move : stint.weights) {
            judge(move);
        }
    }

    void judge(const WeightMove& move) {
        Attempt& attempt = attempts_[move.parameter];
        if (attempt.digits == 0) {
            return;
        }
        float& value = trainee_.values()[move.parameter];
        const bool isLast = attempt.digits == mostDigits || move.anchor == rounded(move.parameter, mostDigits);
        if (std::abs(value - move.anchor) <= move.knee * 0.5 || isLast) {
            trainee_.values()[move.bias] += (value - move.anchor) * move.inputMean;
            value = move.anchor;
            attempt.isDone = true;
        } else if (++attempt.stints == stintsForAnAttempt) {
            attempt = {attempt.digits + 1};
        }
    }

    Trainee& trainee_;
    const Bargain& bargain_;
    std::vector<Attempt> attempts_;
};

} // namespace

void settleGrids(Trainee& trainee, const Bargain& bargain, int stints, const Job& job) {
    const ScalarGraph& graph = trainee.classroom().start.graph;
    const FreeScales& scales = trainee.classroom().scales;
    const auto roundGrids = [&](bool freeOnesToo) {
        for (const ScalarGrid& grid : graph.grids) {
            float& step = trainee.values()[grid.step];
            float& reach = trainee.values()[grid.reach];
            if (!freeOnesToo && scales.isFree(grid.step)) {
                const float levels = nearestPowerOfTwo(reach / step);
                step = std::sqrt(step * reach / levels);
                reach = step * levels;
            } else {
                step = nearestPowerOfTwo(step);
                reach = std::max(nearestPowerOfTwo(reach), grid.isSigned ? step : 2 * step);
            }
        }
    };
    roundGrids(false);
    for (int done = 0; done < 2 * stints; ++done) {
        if (done == stints) {
            trainee.tidyScales();
            roundGrids(true);
        }
        const Outlook outlook = trainee.lookAround();
        const float rate = trainee.rateFor(outlook, 0.5 * bargain.distortion);
        Stint stint = pruningStint(outlook, rate, bargain.perLut, std::min(1.0, (done + 1.0) / stints));
        stint.tolerance = bargain.distortion;
        for (const GridMove& move : outlook.grids) {
            if (done < stints && scales.isFree(graph.grids[move.grid].step)) {
                stint.grids.push_back({.grid = move.grid, .rate = 0.005F, .keepsBits = true});
            }
        }
        trainee.practise(outlook, std::move(stint), job);
    }
}

void finish(Trainee& trainee, const Bargain& bargain, const Job& job) {
    settleGrids(trainee, bargain, 8, job);
    DigitRounding(trainee, bargain).run(job);
    for (const float rate : {0.003F, 0.0005F}) {
        Outlook outlook = trainee.lookAround();
        std::erase_if(outlook.moves, [&](const WeightMove& move) {
            return outlook.graph.roleOf(move.parameter) != ParameterRole::Bias;
        });
        trainee.practise(
            outlook, freeStint(outlook, std::min(rate, trainee.rateFor(outlook, rate * bargain.distortion * 10))), job);
    }
    roundBiases(livePart(trainee.classroom().start.graph, trainee.values()), trainee.values());
}

} // namespace lutra::training
