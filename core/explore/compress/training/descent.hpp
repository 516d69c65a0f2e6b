#pragma once

#include "core/base/job.hpp"
#include "core/explore/compress/training/draws.hpp"
#include "core/explore/compress/training/row_table.hpp"

#include <cmath>

namespace lutra::training {

/// How a weight or a bias may move. It is drawn to `anchor` by a penalty of force * log(distance + knee).
struct WeightMove {
    int parameter = 0;
    /// About how far a step takes it.
    float rate = 0;
    float anchor = 0;
    float force = 0;
    float knee = 1;
    /// A constant that is added to its gradient.
    float lean = 0;
    /// This bias moves with the weight so that the mean of the sum stays, given the mean of the weight's input.
    int bias = oneParameter;
    float inputMean = 0;
};

struct GridMove {
    int grid = 0;
    /// In bits.
    float rate = 0;
    /// The penalty for each bit.
    float price = 0;
    float leastReach = 0;
    /// Step and reach keep their ratio.
    bool keepsBits = false;
};

/// Some steps on one graph. Parameters without a move stay.
struct Stint {
    std::vector<WeightMove> weights;
    std::vector<GridMove> grids;
    /// How much the loss may rise beyond doubling before the stint counts as having diverged.
    double tolerance = HUGE_VAL;
    int steps = 0;
    int blocksPerStep = 1;
};

/// Adam, with the penalties applied as proximal steps, so that weights land exactly on their anchors.
class Descent {
public:
    explicit Descent(std::size_t parameters) : momenta_(parameters), squares_(parameters) {}

    /// Returns the values averaged over the steps, which takes out most of their noise. Nothing depends on the number
    /// of threads.
    std::vector<float> run(const ScalarGraph& graph, std::vector<float>& values, const Stint& stint,
                           const Lessons& lessons, Draws& draws, const Job& job);

    /// The recent root mean square of a parameter's gradient.
    float noiseOf(int parameter) const;
    /// For a weight that has been multiplied by a factor.
    void rescale(int parameter, float factor);

private:
    /// Takes in a gradient, and returns the inverse of noiseOf.
    float observe(int parameter, float gradient, float forgetting);
    void step(const ScalarGraph& graph, std::vector<float>& values, const Stint& stint, const float* gradient);

    std::vector<float> momenta_;
    std::vector<float> squares_;
    int steps_ = 0;
};

/// About the time that a pass takes for each sample, in that of one term.
double workOf(const ScalarGraph& graph);

} // namespace lutra::training
