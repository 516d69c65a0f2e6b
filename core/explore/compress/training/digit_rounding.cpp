#include "core/explore/compress/training/digit_rounding.hpp"

#include "core/base/utility.hpp"
#include "core/explore/compress/training/biases.hpp"

#include <algorithm>
#include <cmath>

namespace lutra::training {
namespace {

class DigitRounding {
public:
    DigitRounding(Trainee& trainee, const Bargain& bargain)
        : trainee_(trainee), bargain_(bargain), attempts_(trainee.values().size()) {}

    void run(const Job& job) {
        constexpr int admitting = roundingStints - mostDigits * stintsForAnAttempt;
        for (int stint = 0; stint < roundingStints; ++stint) {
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
        constexpr double noise = 0.15;
        constexpr float highestRate = 0.006F;
        constexpr double push = 2;
        const float rate = std::min(trainee_.rateFor(outlook, noise * bargain_.distortion), highestRate);
        Stint stint = pruningStint(outlook, rate, bargain_, 1);
        for (WeightMove& move : stint.weights) {
            if (const int digits = attempts_[move.parameter].digits; digits > 0) {
                move.anchor = rounded(move.parameter, digits);
                const float lastDigit = move.anchor - rounded(move.parameter, digits - 1);
                move.knee = (lastDigit != 0 ? std::abs(lastDigit) : move.knee) / 20;
                move.force = static_cast<float>(push * bargain_.perLut * outlook.prices.perDigit[move.parameter]);
            }
        }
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
        if (std::abs(value - move.anchor) <= move.knee / 2 || isLast) {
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

void roundToDigits(Trainee& trainee, const Bargain& bargain, const Job& job) {
    DigitRounding(trainee, bargain).run(job);
}

} // namespace lutra::training
