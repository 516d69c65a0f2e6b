#include "core/explore/compress/training/trainee.hpp"

#include "core/base/utility.hpp"
#include "core/explore/compress/training/offsets.hpp"

#include <algorithm>
#include <cmath>

namespace lutra::training {
namespace {

float medianOf(std::vector<float> numbers) {
    const auto middle = numbers.begin() + sizeOf(numbers) / 2;
    std::ranges::nth_element(numbers, middle);
    return *middle;
}

} // namespace

Classroom::Classroom(ScalarNetwork student, Lessons rows)
    : start(std::move(student)), lessons(std::move(rows)), scales(start.graph) {
    fitGrids(start.graph, start.values, lessons);
    surroundings = survey(start.graph, start.values, lessons, 0);
}

Trainee::Trainee(const Classroom& classroom, double stintWork, std::uint64_t seed, const Job& job)
    : classroom_(&classroom), stintWork_(0), values_(classroom.start.values), descent_(values_.size()), draws_(seed) {
    // A short stint that moves nothing shows how large the gradients are.
    const Outlook outlook = lookAround(1);
    Stint stint = freeStint(outlook, 0);
    stint.grids = outlook.grids;
    practise(outlook, std::move(stint), job);
    stintWork_ = stintWork;
}

double Trainee::distortion() const {
    constexpr int blocks = 128;
    const ScalarGraph graph = livePart(classroom_->start.graph, values_);
    return lossOn(graph, values_, classroom_->lessons, std::min(blocks, samplesFor(graph) / passSamples));
}

double Trainee::glanceAt(const ScalarGraph& graph, std::span<const float> values) const {
    return lossOn(graph, values, classroom_->lessons, std::max(samplesFor(graph) / passSamples / 12, 8));
}

int Trainee::samplesFor(const ScalarGraph& graph) const {
    return static_cast<int>(std::clamp<double>(stintWork_ / workOf(graph), shortestStint, longestStint));
}

Outlook Trainee::lookAround(int trialChances) {
    std::vector<bool> onTrial(values_.size());
    for (std::size_t parameter = 0; trialChances > 0 && parameter < values_.size(); ++parameter) {
        onTrial[parameter] = values_[parameter] == 0 && draws_.oneIn(trialChances);
    }
    Outlook outlook{livePart(classroom_->start.graph, values_, onTrial)};
    const ScalarGraph& graph = outlook.graph;
    outlook.prices = priceInLuts(graph, values_, 1);
    std::vector<float> strengths(values_.size());
    for (int parameter = 0; parameter < sizeOf(values_); ++parameter) {
        strengths[parameter] = importanceOf(parameter) * importanceOf(parameter);
    }
    outlook.channelLuts = channelShares(graph, outlook.prices, strengths);
    const std::vector<bool> isLive = parametersIn(graph);
    const std::vector<Surroundings> all =
        survey(graph, values_, classroom_->lessons, draws_.below(classroom_->lessons.blocks()));
    for (int parameter = 0; parameter < sizeOf(values_); ++parameter) {
        const ParameterRole role = graph.roleOf(parameter);
        if (!isLive[parameter]) {
            values_[parameter] = role == ParameterRole::Weight ? 0 : values_[parameter];
        } else if (role == ParameterRole::Weight || role == ParameterRole::Bias) {
            const Surroundings& own = all[parameter];
            // A sum whose scale matters must be able to grow back.
            const float least =
                classroom_->scales.isFree(parameter) ? 0 : 0.3F * classroom_->surroundings[parameter].sumSpread;
            const bool isSteady = own.inputSpread <= 1e-5F * std::abs(own.inputMean);
            const float unit =
                isSteady ? std::abs(values_[parameter]) : std::max(own.sumSpread, least) / own.inputSpread;
            if (unit > 0) {
                outlook.moves.push_back({.parameter = parameter,
                                         .rate = unit,
                                         .knee = unit,
                                         .bias = own.bias,
                                         .inputMean = own.bias == oneParameter ? 0 : own.inputMean});
            }
        }
    }
    evenOutRates(outlook.moves);
    for (int grid = 0; grid < sizeOf(graph.grids); ++grid) {
        if (const int step = graph.grids[grid].step; isLive[step] && graph.roleOf(step) == ParameterRole::Step) {
            // A grid that is far shorter than its input passes on no gradient, and so would never grow back.
            outlook.grids.push_back({.grid = grid, .leastReach = all[step].inputSpread / 4});
        }
    }
    return outlook;
}

std::vector<float> Trainee::noisesOf(const std::vector<WeightMove>& moves) const {
    // Steps that are scaled by the noise of their gradients add a quarter of rate times noise for each parameter.
    std::vector<float> noises{0};
    for (const WeightMove& move : moves) {
        if (values_[move.parameter] != 0) {
            noises.push_back(move.rate * descent_.noiseOf(move.parameter) / 4);
        }
    }
    return noises;
}

/// Each parameter should add as much noise as any other. Else the few on which most hangs would set the rate of all,
/// and those that could best be pruned would hardly move.
void Trainee::evenOutRates(std::vector<WeightMove>& moves) const {
    constexpr float leastFactor = 0.02F;
    constexpr float mostFactor = 3;
    const float usual = medianOf(noisesOf(moves));
    for (WeightMove& move : moves) {
        if (const float own = move.rate * descent_.noiseOf(move.parameter) / 4; usual > 0 && own > 0) {
            // The noise of a pruned weight is out of date.
            move.rate *= std::clamp(usual / own, leastFactor, values_[move.parameter] != 0 ? mostFactor : 1);
        }
    }
}

float Trainee::rateFor(const Outlook& outlook, double addedLoss) const {
    const std::vector<float> noises = noisesOf(outlook.moves);
    // The few that have just had a shock must not hold back the rest.
    const float most = 10 * medianOf(noises);
    double sum = 0;
    for (const float noise : noises) {
        sum += std::min(noise, most);
    }
    constexpr double highest = 0.015;
    return caution_ * static_cast<float>(addedLoss < highest * sum ? addedLoss / sum : highest);
}

std::vector<float> Trainee::practise(const Outlook& outlook, Stint stint, const Job& job) {
    const int samples = samplesFor(outlook.graph);
    stint.blocksPerStep = samples > longestStint / 2 ? 4 : 2;
    stint.steps = samples / (stint.blocksPerStep * passSamples);
    workDone_ += samples * workOf(outlook.graph);
    hasWorkToSpare_ = samples == longestStint;
    classroom_->scales.balance(stint.weights, values_);
    std::vector<float> values = values_;
    Descent descent = descent_;
    std::vector<float> averages = descent.run(outlook.graph, values, stint, classroom_->lessons, draws_, job.quiet());
    const auto lossWith = [&](std::span<const float> tried) {
        return lossOn(outlook.graph, tried, classroom_->lessons, 4);
    };
    if (std::ranges::all_of(values, [](float value) { return std::isfinite(value); }) &&
        lossWith(values) < 2 * lossWith(values_) + stint.tolerance) {
        caution_ = std::min(1.1F * caution_, 1.0F);
        values_ = std::move(values);
        descent_ = std::move(descent);
        return averages;
    }
    caution_ /= 2;
    return values_;
}

void Trainee::tidyScales() {
    const ScalarGraph& graph = classroom_->start.graph;
    const std::vector<float> factors = classroom_->scales.tidyingFactors(graph, values_);
    for (int parameter = 0; parameter < sizeOf(values_); ++parameter) {
        values_[parameter] *= factors[parameter];
        if (graph.roleOf(parameter) == ParameterRole::Weight || graph.roleOf(parameter) == ParameterRole::Bias) {
            descent_.rescale(parameter, factors[parameter]);
        }
    }
}

void Trainee::tidyOffsets() {
    const Lessons& lessons = classroom_->lessons;
    dropOffsets(livePart(classroom_->start.graph, values_), values_, lessons, draws_.below(lessons.blocks()));
}

Stint freeStint(const Outlook& outlook, float rate) {
    Stint stint{outlook.moves};
    for (WeightMove& move : stint.weights) {
        constexpr float mostUnits = 0.02F;
        move.rate = std::min(move.rate * rate, mostUnits * move.knee);
    }
    return stint;
}

} // namespace lutra::training
