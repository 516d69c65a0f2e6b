#include "core/explore/trigger/turn_on.hpp"

#include "core/base/quantity.hpp"
#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/run/metrics/scorer.hpp"

#include <algorithm>
#include <cmath>

namespace lutra {
namespace {

constexpr int mostBins = 1000;

/// The finite values of the samples that belong to any signal, in ascending order.
std::vector<double> valuesOfSignals(const std::vector<double>& values, const DataSet& data,
                                    const TriggerReport& report) {
    std::vector<bool> isSignal(data.labels->names.size());
    for (const SignalReport& each : report.signalReports) {
        isSignal[each.signal] = true;
    }
    std::vector<double> taken;
    const std::span<const std::int32_t> labels = data.labels->indices();
    for (std::size_t row = 0; row < values.size(); ++row) {
        if (isSignal[labels[row]] && std::isfinite(values[row])) {
            taken.push_back(values[row]);
        }
    }
    std::ranges::sort(taken);
    return taken;
}

/// Multiples of 1, 2 or 5 times a power of ten, which leave out the farthest values at each end.
std::vector<double> roundEdgesFor(const std::vector<double>& ascending, int count) {
    constexpr double shareLeftOut = 0.005;
    const auto leftOut = static_cast<std::size_t>(shareLeftOut * static_cast<double>(ascending.size()));
    const double low = ascending[leftOut];
    const double high = ascending[ascending.size() - 1 - leftOut];
    const bool areWhole = std::ranges::all_of(ascending, [](double value) { return value == std::floor(value); });
    const double width = high > low ? (high - low) / count : std::max(std::abs(low), 1.0);
    const double wanted = std::max({width, areWhole ? 1.0 : 0.0, 1e-12 * std::abs(high)});
    const double exponent = std::floor(std::log10(wanted));
    const double decade = std::pow(10, std::abs(exponent));
    // A quotient gives the 0.3 that a file holds, which 3 times 0.1 does not.
    const auto scaled = [&](double units) { return exponent < 0 ? units / decade : units * decade; };
    const double units = wanted / scaled(1);
    const double step = units < 1.5 ? 1 : units < 3.5 ? 2 : units < 7.5 ? 5 : 10;
    const double first = std::floor(low / scaled(step));
    std::vector<double> edges{scaled(step * first)};
    while (edges.back() <= high) {
        edges.push_back(scaled(step * (first + sizeOf(edges))));
    }
    return edges;
}

std::optional<std::size_t> binOf(double value, const std::vector<double>& edges) {
    if (!(value >= edges.front() && value <= edges.back())) {
        return std::nullopt;
    }
    return std::upper_bound(edges.begin(), edges.end() - 1, value) - edges.begin() - 1;
}

/// Scores one set of outputs for one signal after another.
class SignalScores {
public:
    SignalScores(DataSet data, std::vector<Array> outputs, const Job& job)
        : data_(std::move(data)), outputs_(std::move(outputs)),
          scorer_(data_, outputs_, outputs_, options_, job, noScores_) {}

    const std::vector<double>& of(int signal) {
        // All signals of an anomaly trigger share one score.
        if (scores_.empty() || data_.labels->kind != Labels::Kind::Anomalies) {
            scores_ = scorer_.scoresFor(signal);
        }
        return scores_;
    }

private:
    DataSet data_;
    std::vector<Array> outputs_;
    ScoreOptions options_;
    Scores noScores_;
    Scorer scorer_;
    std::vector<double> scores_;
};

} // namespace

Binning parseBinning(std::string_view text) {
    if (trimmed(text).empty()) {
        return {};
    }
    if (const std::optional<long long> count = parseInteger(text); count && *count >= 1 && *count <= mostBins) {
        return {.count = static_cast<int>(*count)};
    }
    Binning binning;
    for (const std::string_view edge : split(text, ',')) {
        binning.edges.push_back(parseAmount(edge).value_or(NAN));
    }
    const auto isOutOfOrder = [](double low, double high) { return !(low < high); };
    if (binning.edges.size() < 2 || std::ranges::adjacent_find(binning.edges, isOutOfOrder) != binning.edges.end()) {
        fail("'{}' gives no bins; give their number, up to {}, or rising edges such as 0,20,40,80", text, mostBins);
    }
    return binning;
}

TurnOn turnOnAlong(const std::vector<double>& values, const Binning& binning, const TriggerReport& report,
                   const Evaluator& evaluator, const Design& design, const Job& job) {
    const DataSet& data = evaluator.data().value();
    if (values.size() != data.samples()) {
        fail("it has {} values, but the data has {} samples", values.size(), data.samples());
    }
    const std::vector<double> ascending = valuesOfSignals(values, data, report);
    if (ascending.empty()) {
        fail("it has no number for any sample of a signal");
    }
    TurnOn turnOn{.edges = binning.edges.empty() ? roundEdgesFor(ascending, binning.count) : binning.edges};
    SignalScores ofFloat(data, evaluator.floatOutputsToScore(job.quiet()), job.part(0, 0.5));
    SignalScores ofDesign(asReceivedBy(*evaluator.plan(design), data),
                          evaluator.fixedOutputsToScore(design, job.quiet()), job.part(0.5, 1));
    const std::span<const std::int32_t> labels = data.labels->indices();
    for (const SignalReport& each : report.signalReports) {
        job.throwIfStopped();
        const std::vector<double>& exact = ofFloat.of(each.signal);
        const std::vector<double>& fixed = ofDesign.of(each.signal);
        TurnOn::Curve curve{each.name, std::vector<TurnOn::Bin>(turnOn.edges.size() - 1)};
        std::vector<std::pair<ShareTally, ShareTally>> tallies(curve.bins.size());
        for (std::size_t row = 0; row < values.size(); ++row) {
            if (const auto bin = labels[row] == each.signal ? binOf(values[row], turnOn.edges) : std::nullopt) {
                ++curve.bins[*bin].samples;
                tallies[*bin].first.add(weightOf(data.weights(), row), exact[row] > each.cuts[0].passing.threshold);
                tallies[*bin].second.add(weightOf(data.weights(), row), fixed[row] > each.cuts[1].passing.threshold);
            }
        }
        for (std::size_t bin = 0; bin < tallies.size(); ++bin) {
            curve.bins[bin].inFloat = tallies[bin].first.share();
            curve.bins[bin].inDesign = tallies[bin].second.share();
        }
        turnOn.curves.push_back(std::move(curve));
    }
    return turnOn;
}

} // namespace lutra
