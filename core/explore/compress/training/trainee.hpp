#pragma once

#include "core/explore/compress/training/descent.hpp"
#include "core/explore/compress/training/free_scales.hpp"
#include "core/explore/compress/training/graph_builder.hpp"
#include "core/explore/compress/training/lut_prices.hpp"
#include "core/explore/compress/training/survey.hpp"

namespace lutra::training {

/// What all trainees of one network share.
struct Classroom {
    /// Fits the network's grids to the lessons.
    Classroom(ScalarNetwork student, Lessons rows);

    ScalarNetwork start;
    Lessons lessons;
    FreeScales scales;
    /// Of the network at the start.
    std::vector<Surroundings> surroundings;
};

/// What is left of a network, as it is seen before a stint.
struct Outlook {
    ScalarGraph graph;
    LutPrices prices;
    /// See channelShares.
    std::vector<float> channelLuts;
    /// One for each weight and bias. Its knee is its unit: the change that would alter its sum by the sum's own
    /// deviation. In those units no scale of a channel or of the data matters. Its rate is that unit, evened out.
    std::vector<WeightMove> moves;
    /// One for each grid that is learnt, with no rate yet.
    std::vector<GridMove> grids;
};

/// A network under training. A copy goes on by itself.
class Trainee {
public:
    /// The most and the fewest samples of one stint.
    static constexpr int longestStint = 100 * 4 * passSamples;
    static constexpr int shortestStint = 16 * 2 * passSamples;

    /// `classroom` must outlive the trainee. A stint takes `stintWork` if it can: workOf its graph, times its samples.
    Trainee(const Classroom& classroom, double stintWork, std::uint64_t seed, const Job& job);

    const Classroom& classroom() const { return *classroom_; }
    const std::vector<float>& values() const { return values_; }
    std::vector<float>& values() { return values_; }
    ScalarNetwork network() const { return {classroom_->start.graph, values_}; }
    /// The mean loss on some thousands of rows.
    double distortion() const;
    /// The same for other values, on as few rows as suit a look after each stint.
    double glanceAt(const ScalarGraph& graph, std::span<const float> values) const;

    /// Gives one in `trialChances` of the pruned weights a chance to return, and none for 0.
    Outlook lookAround(int trialChances = 0);
    /// The rate at which the noise of the steps adds about this much to the loss.
    float rateFor(const Outlook& outlook, double addedLoss) const;
    /// How much the loss depends on a weight, in no particular unit.
    float importanceOf(int parameter) const { return std::abs(values_[parameter]) * descent_.noiseOf(parameter); }
    /// Returns the values averaged over its steps. A stint that diverges is undone, and rates are lower for a while.
    std::vector<float> practise(const Outlook& outlook, Stint stint, const Job& job);
    /// Applies FreeScales::tidyingFactors.
    void tidyScales();
    /// Applies dropOffsets.
    void tidyOffsets();
    /// Lets a copy take another course.
    void reseed(std::uint64_t seed) { draws_ = Draws(seed); }

    /// Of all its stints, in the unit of `stintWork`.
    double workDone() const { return workDone_; }
    /// The graph has become so small that the last stint had all the samples that it could use.
    bool hasWorkToSpare() const { return hasWorkToSpare_; }

private:
    void evenOutRates(std::vector<WeightMove>& moves) const;
    /// For each move of a parameter that is not zero, what a rate of 1 adds to the loss. There is at least one.
    std::vector<float> noisesOf(const std::vector<WeightMove>& moves) const;
    int samplesFor(const ScalarGraph& graph) const;

    const Classroom* classroom_;
    double stintWork_;
    std::vector<float> values_;
    Descent descent_;
    Draws draws_;
    float caution_ = 1;
    double workDone_ = 0;
    bool hasWorkToSpare_ = false;
};

/// Lets all weights and biases move freely, at a rate in their units.
Stint freeStint(const Outlook& outlook, float rate);

} // namespace lutra::training
