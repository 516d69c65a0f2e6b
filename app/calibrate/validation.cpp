#include "app/calibrate/validation.hpp"

#include "core/base/utility.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

namespace lutra::calibrate {
namespace {

constexpr double rangeShare = 0.8;

/// Architectures are dealt out family by family, so that each fold has some of each.
std::map<std::string, int> foldsOf(const std::vector<Sample>& samples, int folds) {
    std::set<std::pair<std::string, std::string>> architectures;
    for (const Sample& sample : samples) {
        if (sample.isRealNetwork()) {
            architectures.emplace(sample.row.family, sample.row.architecture);
        }
    }
    std::map<std::string, int> foldOf;
    for (const auto& [family, architecture] : architectures) {
        foldOf.emplace(architecture, sizeOf(foldOf) % folds);
    }
    return foldOf;
}

/// Estimates beside the reported figures that there are.
struct Pairs {
    std::vector<const Sample*> samples;
    std::vector<double> estimated;
    std::vector<double> reported;
};

using Filter = std::function<bool(const Sample&)>;

bool anySample(const Sample& /*sample*/) {
    return true;
}

Pairs pairsOf(const std::vector<HeldOut>& heldOut, Figure figure, bool afterSynthesis, const Filter& wanted) {
    Pairs pairs;
    for (const auto& [sample, estimate] : heldOut) {
        const std::optional<double>& reported = (afterSynthesis ? sample->row.synthesis : sample->row.hls)[figure];
        if (reported && wanted(*sample)) {
            pairs.samples.push_back(sample);
            pairs.estimated.push_back(
                static_cast<double>((afterSynthesis ? estimate.synthesis : estimate.hls).total[figure]));
            pairs.reported.push_back(*reported);
        }
    }
    return pairs;
}

double spreadOf(const Pairs& pairs) {
    const std::vector<double> weights = weightsOf(pairs.samples);
    std::vector<std::pair<double, double>> factors;
    for (std::size_t i = 0; i < weights.size(); ++i) {
        const double ratio = (pairs.estimated[i] + 1) / (pairs.reported[i] + 1);
        factors.emplace_back(std::max(ratio, 1 / ratio), weights[i]);
    }
    std::sort(factors.begin(), factors.end());
    double share = 0;
    for (const auto& [factor, weight] : factors) {
        share += weight;
        if (share >= rangeShare) {
            return factor;
        }
    }
    return 1;
}

std::vector<double> centredRanks(const std::vector<double>& values) {
    std::vector<double> sorted = values;
    std::sort(sorted.begin(), sorted.end());
    std::vector<double> ranks;
    for (const double value : values) {
        const auto [first, last] = std::equal_range(sorted.begin(), sorted.end(), value);
        ranks.push_back(static_cast<double>((first - sorted.begin()) - (sorted.end() - last)));
    }
    return ranks;
}

std::string errorCell(const Pairs& pairs) {
    std::vector<double> errors;
    double smape = 0;
    for (std::size_t i = 0; i < pairs.reported.size(); ++i) {
        const double difference = std::abs(pairs.estimated[i] - pairs.reported[i]);
        smape += 2 * difference / (pairs.estimated[i] + pairs.reported[i] + 1) / sizeOf(pairs.reported);
        if (pairs.reported[i] > 0) {
            errors.push_back(difference / pairs.reported[i]);
        }
    }
    if (errors.empty()) {
        return "-";
    }
    std::sort(errors.begin(), errors.end());
    const double median = (errors[errors.size() / 2] + errors[(errors.size() - 1) / 2]) / 2;
    return fmt::format("{:.0f} / {:.0f} / {:.2f}", 100 * median, 100 * smape,
                       rankCorrelation(pairs.estimated, pairs.reported));
}

std::string errorLine(const std::vector<HeldOut>& heldOut, std::string_view title, bool afterSynthesis,
                      const Filter& wanted) {
    std::string cells;
    std::size_t designs = 0;
    for (const Figure figure : allFigures) {
        const Pairs pairs = pairsOf(heldOut, figure, afterSynthesis, wanted);
        designs = std::max(designs, pairs.samples.size());
        cells += fmt::format(" {} |", errorCell(pairs));
    }
    return fmt::format("| {} | {} |{}\n", title, designs, cells);
}

} // namespace

std::vector<HeldOut> crossValidate(const std::vector<Sample>& samples, int folds) {
    const std::map<std::string, int> foldOf = foldsOf(samples, folds);
    if (foldOf.size() < 2) {
        fail("cross-validation needs two architectures or more whose source.group is \"projects\"");
    }
    std::vector<HeldOut> heldOut;
    for (int fold = 0; fold < std::min(folds, sizeOf(foldOf)); ++fold) {
        std::vector<const Sample*> training;
        std::vector<const Sample*> testing;
        for (const Sample& sample : samples) {
            const auto found = foldOf.find(sample.row.architecture);
            (found != foldOf.end() && found->second == fold ? testing : training).push_back(&sample);
        }
        const Calibration calibration = fit(training);
        for (const Sample* sample : testing) {
            if (sample->isRealNetwork()) {
                heldOut.push_back({sample, estimate(sample->circuit, calibration)});
            }
        }
    }
    return heldOut;
}

Calibration calibrate(const std::vector<Sample>& samples, const std::vector<HeldOut>& heldOut) {
    std::vector<const Sample*> all;
    for (const Sample& sample : samples) {
        all.push_back(&sample);
    }
    Calibration calibration = fit(all);
    for (const Figure figure : allFigures) {
        calibration.denseSpread[figure] =
            spreadOf(pairsOf(heldOut, figure, false, [](const Sample& s) { return isDenseOnly(s.circuit); }));
        calibration.otherSpread[figure] =
            spreadOf(pairsOf(heldOut, figure, false, [](const Sample& s) { return !isDenseOnly(s.circuit); }));
        calibration.synthesisSpread[figure] = spreadOf(pairsOf(heldOut, figure, true, anySample));
    }
    return calibration;
}

std::string errorTable(const std::vector<HeldOut>& heldOut) {
    std::string table = "| Networks | Designs |";
    std::string rule = "| --- | --- |";
    for (const Figure figure : allFigures) {
        table += fmt::format(" {} |", labelOf(figure));
        rule += " --- |";
    }
    table += '\n' + rule + '\n';
    std::set<std::string> families;
    for (const HeldOut& entry : heldOut) {
        families.insert(entry.sample->row.family);
    }
    families.erase("");
    for (const std::string& family : families) {
        table += errorLine(heldOut, family, false, [&](const Sample& s) { return s.row.family == family; });
    }
    return table + errorLine(heldOut, "all", false, anySample) +
           errorLine(heldOut, "all on released kernels", false,
                     [](const Sample& s) { return !s.row.hasForeignKernels; }) +
           errorLine(heldOut, "all, after synthesis", true, anySample);
}

double rankCorrelation(const std::vector<double>& a, const std::vector<double>& b) {
    const std::vector<double> x = centredRanks(a);
    const std::vector<double> y = centredRanks(b);
    double xy = 0;
    double xx = 0;
    double yy = 0;
    for (std::size_t i = 0; i < x.size(); ++i) {
        xy += x[i] * y[i];
        xx += x[i] * x[i];
        yy += y[i] * y[i];
    }
    return xx * yy > 0 ? xy / std::sqrt(xx * yy) : 0;
}

} // namespace lutra::calibrate
