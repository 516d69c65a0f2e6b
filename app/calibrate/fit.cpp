#include "app/calibrate/fit.hpp"

#include "app/calibrate/least_squares.hpp"
#include "app/calibrate/row_circuit.hpp"
#include "core/base/utility.hpp"

#include <algorithm>
#include <cmath>

namespace lutra::calibrate {
namespace {

constexpr double sweepWeight = 0.1;
constexpr double foreignKernelWeight = 0.1;
/// Of a design's layers together, and of its FIFOs, beside its totals.
constexpr double layersWeight = 2;
constexpr double fifosWeight = 0.1;
/// Differences far below these say nothing about a design.
constexpr ExactFigures negligible{.latency = 2, .ii = 2, .lut = 500, .ff = 500, .dsp = 2, .bram18 = 2};
constexpr LeastSquaresOptions fitOptions{.outlierScale = 0.2, .ridge = 5e-4};

/// The search moves in the logarithms of the constants, which keeps them positive.
CostConstants constantsAt(const std::vector<double>& point) {
    CostConstants constants;
    for (std::size_t axis = 0; axis < point.size(); ++axis) {
        constants.*namedConstants()[axis].member *= std::exp(point[axis]);
    }
    return constants;
}

void addResiduals(const ExactFigures& estimated, const Results& reported, double weight, std::vector<Residual>& all) {
    for (const Figure figure : allFigures) {
        if (reported[figure]) {
            all.push_back(
                {std::log((estimated[figure] + negligible[figure]) / (*reported[figure] + negligible[figure])),
                 weight});
        }
    }
}

void addResiduals(const Sample& sample, const CostConstants& constants, double weight, std::vector<Residual>& all) {
    const CircuitCost cost = costOf(sample.circuit, constants);
    addResiduals(cost.total, sample.row.hls, weight, all);
    const double layerWeight = weight * std::min(1.0, layersWeight / sizeOf(sample.row.layers));
    ExactFigures fifos;
    for (std::size_t layer = 0; layer < cost.stages.size(); ++layer) {
        addResiduals(cost.stages[layer], sample.row.layers[layer].results, layerWeight, all);
        for (const Figure figure : resourceFigures) {
            fifos[figure] += layer > 0 ? cost.inputs[layer][figure] : 0;
        }
    }
    addResiduals(fifos, sample.row.fifos, weight * fifosWeight, all);
}

/// The median over real networks, since some were too large for their part and had multipliers moved into LUTs.
double synthesisRatio(const std::vector<const Sample*>& samples, Figure figure) {
    std::vector<double> ratios;
    for (const Sample* sample : samples) {
        const Row& row = sample->row;
        if (sample->isRealNetwork() && row.hls[figure] > 0.0 && row.synthesis[figure] > 0.0) {
            ratios.push_back(*row.synthesis[figure] / *row.hls[figure]);
        }
    }
    std::sort(ratios.begin(), ratios.end());
    return ratios.empty() ? 1 : ratios[ratios.size() / 2];
}

} // namespace

std::vector<Sample> samplesOf(std::vector<Row> rows) {
    std::vector<Sample> samples;
    for (Row& row : rows) {
        try {
            Circuit built = circuitOf(row);
            samples.push_back({std::move(row), std::move(built)});
        } catch (const Error& error) {
            fail("row '{}': {}", row.id, error.what());
        }
    }
    return samples;
}

std::vector<double> weightsOf(const std::vector<const Sample*>& samples) {
    std::map<std::pair<std::string, std::string>, double> repeats;
    for (const Sample* sample : samples) {
        ++repeats[{sample->row.group, sample->row.architecture}];
    }
    std::map<std::string, double> groupTotals;
    for (const auto& [key, count] : repeats) {
        groupTotals[key.first] += std::sqrt(count);
    }
    std::vector<double> weights;
    for (const Sample* sample : samples) {
        const Row& row = sample->row;
        const double share = 1 / std::sqrt(repeats[{row.group, row.architecture}]) / groupTotals[row.group];
        weights.push_back(share * (sample->isRealNetwork() ? 1 : sweepWeight));
    }
    return weights;
}

Calibration fit(const std::vector<const Sample*>& samples) {
    const std::vector<double> weights = weightsOf(samples);
    const auto residualsAt = [&](const std::vector<double>& point) {
        const CostConstants constants = constantsAt(point);
        std::vector<Residual> residuals;
        for (std::size_t i = 0; i < samples.size(); ++i) {
            addResiduals(*samples[i], constants,
                         weights[i] * (samples[i]->row.hasForeignKernels ? foreignKernelWeight : 1), residuals);
        }
        return residuals;
    };
    Calibration calibration{.constants = constantsAt(minimise(residualsAt, sizeOf(namedConstants()), fitOptions))};
    for (const Figure figure : resourceFigures) {
        calibration.synthesisRatio[figure] = synthesisRatio(samples, figure);
    }
    for (const Sample* sample : samples) {
        if (!sample->row.hasForeignKernels) {
            calibration.covered.include(extentOf(sample->circuit));
        }
    }
    return calibration;
}

} // namespace lutra::calibrate
