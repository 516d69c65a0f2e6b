#include "core/explore/compress/training/labels.hpp"

#include "core/base/utility.hpp"
#include "core/explore/compress/training/trainee.hpp"
#include "core/model/shape_inference.hpp"

#include <algorithm>
#include <cmath>

namespace lutra::training {
namespace {

Lessons lessonsFrom(const RowTable& inputs, const RowTable& targets, std::span<const int> rows) {
    const auto taken = [&](const RowTable& table) {
        RowTable part(rows.size(), table.columns);
        for (std::size_t row = 0; row < rows.size(); ++row) {
            std::ranges::copy(table[rows[row]], part[row].begin());
        }
        return part;
    };
    return {taken(inputs), taken(targets)};
}

std::vector<float> lossesOn(const ScalarGraph& graph, std::span<const float> values, const Lessons& lessons) {
    std::vector<float> losses;
    inspectBlocks(graph, values, lessons, 0, lessons.blocks(), [&](std::span<const SampleLanes> results) {
        losses.insert(losses.end(), results.back().of.begin(), results.back().of.end());
    });
    return losses;
}

/// The mean fall of the loss, less three of its standard errors.
double sureGain(std::span<const float> before, std::span<const float> after) {
    const auto count = static_cast<double>(before.size());
    double sum = 0;
    double squares = 0;
    for (std::size_t row = 0; row < before.size(); ++row) {
        sum += before[row] - after[row];
        squares += std::pow(before[row] - after[row], 2);
    }
    return (sum - 3 * std::sqrt(std::max(squares - sum * sum / count, 0.0))) / count;
}

} // namespace

std::optional<ScalarNetwork> improvedByLabels(const ScalarNetwork& network, const RowTable& inputs,
                                              const RowTable& targets, double stintWork, int seed, const Job& job) {
    constexpr std::size_t fewestRows = 2000;
    constexpr std::size_t mostTestRows = 8192;
    if (inputs.rows() < fewestRows) {
        return std::nullopt;
    }
    Draws draws(Hasher().add("labels").add(seed).value());
    std::vector<int> rows = countingTo(static_cast<int>(inputs.rows()));
    for (std::size_t row = 1; row < rows.size(); ++row) {
        std::swap(rows[row], rows[draws.below(row + 1)]);
    }
    const std::size_t testRows = std::min(rows.size() / 4, mostTestRows) / passSamples * passSamples;
    const Lessons test = lessonsFrom(inputs, targets, std::span(rows).first(testRows));
    const Classroom classroom(network, lessonsFrom(inputs, targets, std::span(rows).subspan(testRows)));
    const ScalarGraph& graph = classroom.start.graph;
    const std::vector<float> before = lossesOn(graph, network.values, test);

    // A stint sees each row at most twice, so that the best moment to stop is not missed.
    const double work = std::min(stintWork, 2 * static_cast<double>(rows.size()) * workOf(graph));
    Trainee trainee(classroom, work, draws.below(SIZE_MAX), job);
    std::optional<ScalarNetwork> best;
    double bestGain = 0;
    for (int stint = 0; stint < labelStints; ++stint) {
        const Outlook outlook = trainee.lookAround(1);
        const double addedLoss = 0.01 * (1 - static_cast<double>(stint) / labelStints) * trainee.distortion();
        trainee.practise(outlook, freeStint(outlook, trainee.rateFor(outlook, addedLoss)), job);
        if (const double gain = sureGain(before, lossesOn(graph, trainee.values(), test)); gain > bestGain) {
            bestGain = gain;
            best = trainee.network();
        }
        job.report((stint + 1.0) / labelStints);
    }
    return best;
}

RowTable outputsOf(const ScalarNetwork& network, const RowTable& inputs, int targetColumns) {
    const Lessons lessons(inputs, RowTable(inputs.rows(), targetColumns));
    RowTable outputs(0, sizeOf(network.graph.outputs));
    inspectBlocks(network.graph, network.values, lessons, 0, lessons.blocks(),
                  [&](std::span<const SampleLanes> results) {
                      for (int lane = 0; lane < passSamples && outputs.rows() < inputs.rows(); ++lane) {
                          for (const int output : network.graph.outputs) {
                              outputs.numbers.push_back(results[output].of[lane]);
                          }
                      }
                  });
    return outputs;
}

} // namespace lutra::training
