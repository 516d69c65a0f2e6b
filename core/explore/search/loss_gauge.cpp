#include "core/explore/search/loss_gauge.hpp"

#include "core/base/utility.hpp"
#include "core/run/metrics/label_matching.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lutra {
namespace {

/// Standard errors. A single test would do with 1.3, but several designs near the limit get their chance to pass.
constexpr double marginErrors = 2;
/// Errors are magnified until the limit amounts to so many rows that change sides.
constexpr double countableEvents = 8;
constexpr double mostMagnification = 1024;
/// The largest error is forecast for so many new rows.
constexpr double forecastRows = 1e6;

bool isOfWorstClass(const Metric& metric) {
    return metric.id.starts_with("worst_");
}

/// A loss that rests on few rows is more often too low than too high, so its margin grows with their weight.
Loss withMargin(const SampledLoss& loss) {
    const auto rows = static_cast<double>(loss.pulls.size());
    const double mean = std::accumulate(loss.pulls.begin(), loss.pulls.end(), 0.0) / rows;
    double squares = std::numeric_limits<double>::min();
    double cubes = 0;
    for (const double pull : loss.pulls) {
        squares += (pull - mean) * (pull - mean);
        cubes += std::abs(pull - mean) * (pull - mean) * (pull - mean);
    }
    const double skew = marginErrors * cubes / squares / 2;
    return {loss.value, marginErrors * (skew + std::sqrt(squares * rows / (rows - 1) + skew * skew))};
}

/// NaN counts as the worst.
Loss worseOf(const Loss& a, const Loss& b) {
    return std::isnan(worstCaseOf(a)) || worstCaseOf(a) > worstCaseOf(b) ? a : b;
}

constexpr Loss noLossYet{-HUGE_VAL};

/// The same chances, dealt out in the order of the scores, so that no other order does better.
std::vector<double> inOrderOf(const std::vector<double>& scores, std::vector<double> chances) {
    std::vector<double> sorted = chances;
    std::ranges::sort(sorted, std::greater());
    auto next = sorted.begin();
    for (const std::uint32_t row : descendingOrder(scores)) {
        chances[row] = *next++;
    }
    return chances;
}

std::vector<Array> magnified(const std::vector<Array>& outputs, const std::vector<Array>& exact, double factor) {
    std::vector<Array> arrays;
    for (std::size_t i = 0; i < outputs.size(); ++i) {
        std::vector<double> values = outputs[i].toVector();
        std::ranges::transform(values, exact[i].doubles(), values.begin(),
                               [&](double fixed, double right) { return right + factor * (fixed - right); });
        arrays.emplace_back(outputs[i].sampleShape(), std::move(values));
    }
    return arrays;
}

} // namespace

bool isEfficiency(const Metric& metric) {
    return metric.id.ends_with("efficiency");
}

GaugeBasis::GaugeBasis(const Evaluator& evaluator, const Metric& measured, std::optional<double> largestLoss,
                       const Job& job, double rate)
    : all(evaluator), metric(measured), limit(largestLoss), backgroundRate(rate),
      floatOutputs(evaluator.floatOutputs(job)) {
    const DataSet& data = *evaluator.data();
    if (!std::ranges::all_of(floatOutputs[data.output].doubles(), [](double value) { return std::isfinite(value); })) {
        fail("some outputs of the float model are not finite, so there is no loss to search by; check that the data "
             "is scaled as it was for training");
    }
    if (metric.needs == Metric::Needs::ClassLabels) {
        logits = Logits::of(floatOutputs[data.output]);
        chanceModels = {{.offsets = std::vector<double>(logits.classes)}};
        if (data.labels) {
            requireMeaningfulLabels(data, floatOutputs);
            chanceModels = plausibleChanceModels(logits, data.labels->indices());
        }
    }
}

LossGauge::LossGauge(const GaugeBasis& basis, std::span<const std::size_t> rows,
                     std::optional<std::size_t> layerCacheBytes)
    : basis_(basis), evaluator_(basis.all.sharedModel(), basis.all.data()->taken(rows), layerCacheBytes) {
    const DataSet& data = *evaluator_.data();
    const Metric& metric = basis.metric;
    if (rows.size() < 2 || (data.labels && std::ranges::count(metricsFor(data), &metric) == 0)) {
        fail("there are too few rows to search on half of them and confirm the {} on the rest; give more data",
             metric.id);
    }
    for (const Array& output : basis.floatOutputs) {
        floatOutputs_.push_back(output.taken(rows));
    }
    if (!basis.chanceModels.empty()) {
        logits_ = basis.logits.taken(rows);
        method_ = metric.id == "accuracy" ? Method::Accuracy : Method::Ranking;
    } else if (metric.id == "max_error") {
        method_ = Method::Extreme;
    } else {
        floatScore_ = computeScores(data, floatOutputs_, floatOutputs_, basis.scoreOptions()).at(metric.id);
    }
    if (method_ == Method::Ranking) {
        prepareRankings();
    }
    if (basis.limit && resolution() > 0) {
        magnification_ = std::clamp(countableEvents * resolution() / *basis.limit, 1.0, mostMagnification);
    }
}

void LossGauge::prepareRankings() {
    const Array& scores = floatOutputs_[evaluator_.data()->output];
    const double rate = basis_.backgroundRate;
    // Other rows put the threshold elsewhere, so an efficiency is averaged over the rates around it.
    const BackgroundBand band =
        isEfficiency(basis_.metric) ? BackgroundBand{rate / 2, 2 * rate, true} : BackgroundBand();
    const BackgroundBand wide = band.failsTies ? BackgroundBand{rate / 4, 8 * rate, true} : band;
    std::vector<std::vector<double>> chances;
    for (const ChanceModel& model : basis_.chanceModels) {
        chances.push_back(model.chancesOf(logits_));
    }
    const std::optional<Labels>& labels = basis_.all.data()->labels;
    for (int column = 0; column < scores.sampleSize(); ++column) {
        const int signal = scores.sampleSize() == 1 ? 1 : column;
        if (labels && std::ranges::count(labels->indices(), signal) == 0) {
            continue;
        }
        const std::vector<double> own = columnOf(scores.doubles(), scores.sampleSize(), column);
        RankedClass ranked{column, {}, {own, inOrderOf(own, columnOf(chances.front(), logits_.classes, signal)), wide}};
        for (const std::vector<double>& each : chances) {
            ranked.rankings.emplace_back(own, columnOf(each, logits_.classes, signal), band);
        }
        classes_.push_back(std::move(ranked));
    }
}

/// The rows of each class that has any. Without labels, those to expect.
std::vector<double> LossGauge::classSizes() const {
    const std::optional<Labels>& labels = evaluator_.data()->labels;
    std::vector<double> sizes(labels ? labels->names.size() : logits_.classes);
    if (labels) {
        for (const std::int32_t label : labels->indices()) {
            ++sizes[label];
        }
        std::erase(sizes, 0.0);
        return sizes;
    }
    const std::vector<double> chances = basis_.chanceModels.front().chancesOf(logits_);
    for (std::size_t i = 0; i < chances.size(); ++i) {
        sizes[i % sizes.size()] += chances[i];
    }
    std::ranges::replace_if(sizes, [](double size) { return size < 1; }, 1.0);
    return sizes;
}

/// What one row that changes sides does to the metric; 0 if the metric has no such steps.
double LossGauge::resolution() const {
    const DataSet& data = *evaluator_.data();
    const Metric& metric = basis_.metric;
    const auto samples = static_cast<double>(rows());
    if (!metric.higherIsBetter) {
        return 0;
    }
    const bool ranks = method_ == Method::Ranking || metric.needs == Metric::Needs::AnomalyLabels;
    if (!ranks) {
        return 1 / samples / ClassLayout::of(floatOutputs_[data.output].sampleShape(), *data.classAxis).positions;
    }
    const double signal = std::ranges::min(classSizes());
    const double share = !isEfficiency(metric) ? 1 : method_ == Method::Ranking ? basis_.backgroundRate : 0;
    const double averaged = isOfWorstClass(metric) ? 1 : std::max(sizeOf(classes_), 1);
    return 1 / (signal * std::max(share * (samples - signal), 1.0) * averaged);
}

Loss LossGauge::lossOf(const Design& design, const Job& job) const {
    const std::vector<Array> outputs = evaluator_.fixedOutputs(design, job);
    Loss loss = lossOf(design, outputs, 1, job);
    // That none of a few rows changed sides says little. With errors so many times larger, so many times more do.
    if (magnification_ > 1) {
        const Loss larger = lossOf(design, magnified(outputs, floatOutputs_, magnification_), magnification_, job);
        loss.margin = std::max(*loss.margin, worstCaseOf(larger) / magnification_ - loss.value);
    }
    return loss;
}

Loss LossGauge::lossOf(const Design& design, const std::vector<Array>& outputs, double magnification,
                       const Job& job) const {
    const int scored = evaluator_.data()->output;
    switch (method_) {
    case Method::Ranking:
        return rankingLoss(outputs[scored]);
    case Method::Counting:
        return countedLoss(design, outputs, job);
    case Method::Extreme:
        return extremeLoss(outputs);
    case Method::Accuracy:
        break;
    }
    Loss worst = noLossYet;
    for (const ChanceModel& model : basis_.chanceModels) {
        worst = worseOf(worst, withMargin(expectedAccuracyLoss(floatOutputs_[scored], outputs[scored], logits_, model,
                                                               magnification)));
    }
    return worst;
}

Loss LossGauge::rankingLoss(const Array& scores) const {
    Loss worst = noLossYet;
    std::vector<SampledLoss> means(basis_.chanceModels.size(), {0, std::vector<double>(rows())});
    const double share = 1.0 / sizeOf(classes_);
    for (const RankedClass& ranked : classes_) {
        const std::vector<double> own = columnOf(scores.doubles(), scores.sampleSize(), ranked.column);
        const std::vector<std::uint32_t> order = descendingOrder(own);
        for (std::size_t model = 0; model < means.size(); ++model) {
            const SampledLoss loss = ranked.rankings[model].lossOf(own, order);
            // On new rows another class may be the worst.
            worst = isOfWorstClass(basis_.metric) ? worseOf(worst, withMargin(loss)) : worst;
            means[model].value += share * loss.value;
            std::ranges::transform(means[model].pulls, loss.pulls, means[model].pulls.begin(),
                                   [&](double sum, double pull) { return sum + share * pull; });
        }
    }
    for (const SampledLoss& mean : means) {
        worst = worseOf(worst, withMargin(mean));
    }
    return worst;
}

Loss LossGauge::countedLoss(const Design& design, const std::vector<Array>& outputs, const Job& job) const {
    const Metric& metric = basis_.metric;
    const Score score = computeScores(asReceivedBy(*evaluator_.plan(design), *evaluator_.data()), outputs,
                                      floatOutputs_, basis_.scoreOptions(), job)
                            .at(metric.id);
    if (!score.influence || !floatScore_.influence) {
        return {HUGE_VAL, 0};
    }
    SampledLoss loss{lutra::lossOf(metric, floatScore_, score).value, *score.influence};
    std::ranges::transform(loss.pulls, *floatScore_.influence, loss.pulls.begin(), std::minus());
    Loss counted = withMargin(loss);
    // A gain on these rows is luck, and pays for nothing.
    *counted.margin -= std::min(counted.value, 0.0);
    // An error without bounds also grows by the rare rows that these lack.
    constexpr double unseenShare = 0.05;
    *counted.margin += metric.higherIsBetter ? 0 : unseenShare * std::abs(counted.value);
    return counted;
}

/// More rows hold larger errors. Their tail is taken to fall off exponentially, at the rate of the largest seen.
Loss LossGauge::extremeLoss(const std::vector<Array>& outputs) const {
    std::vector<double> errors(rows());
    for (std::size_t output = 0; output < outputs.size(); ++output) {
        const std::span<const double> fixed = outputs[output].doubles();
        const std::span<const double> exact = floatOutputs_[output].doubles();
        const std::size_t size = outputs[output].sampleSize();
        for (std::size_t i = 0; i < fixed.size(); ++i) {
            errors[i / size] = std::max(errors[i / size], std::abs(fixed[i] - exact[i]));
        }
    }
    std::ranges::sort(errors, std::greater());
    const auto count = static_cast<double>(rows());
    const auto tail = static_cast<int>(std::sqrt(count));
    const double scale = std::accumulate(errors.begin(), errors.begin() + tail, 0.0) / tail - errors[tail];
    // A rate that is taken from so few errors is often too low.
    constexpr double rateAllowance = 1.5;
    return {errors.front(), rateAllowance * scale * (std::log(std::max(forecastRows / count, 1.0)) + marginErrors)};
}

double LossGauge::harmOf(const Design& design, const Job& job) const {
    const std::vector<Array> outputs = evaluator_.fixedOutputs(design, job);
    const int scored = evaluator_.data()->output;
    double harm = 0;
    for (const RankedClass& ranked : classes_) {
        const std::vector<double> own =
            columnOf(outputs[scored].doubles(), outputs[scored].sampleSize(), ranked.column);
        harm += std::abs(ranked.forHarm.lossOf(own, descendingOrder(own)).value);
    }
    for (int output = 0; output < sizeOf(outputs) && classes_.empty(); ++output) {
        if (output == scored || basis_.metric.needs == Metric::Needs::Nothing) {
            const std::span<const double> fixed = outputs[output].doubles();
            harm = std::inner_product(fixed.begin(), fixed.end(), floatOutputs_[output].doubles().begin(), harm,
                                      std::plus(), [](double a, double b) { return (a - b) * (a - b); });
        }
    }
    return harm;
}

Loss reconciled(const Metric& metric, Loss expected, const Loss& counted) {
    // The true loss may differ from the expected by this share, and by whatever of the labels' excess is beyond noise.
    // An efficiency hangs on the few rows at one threshold, where the probabilities are least tested.
    const double doubt = isEfficiency(metric) ? 0.4 : 0.15;
    const double noise = std::pow(counted.margin.value_or(0) / marginErrors, 2);
    const double excess = std::max(counted.value - expected.value, 0.0);
    const double spread = std::pow(doubt * expected.value, 2) + std::max(excess * excess - noise, 0.0);
    const double trust = spread > 0 ? spread / (spread + noise) : 0;
    expected.margin = trust * excess + std::hypot(*expected.margin, marginErrors * std::sqrt(trust * noise));
    return expected;
}

} // namespace lutra
