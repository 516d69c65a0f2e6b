#include "core/explore/search/loss_gauge.hpp"

#include "core/base/utility.hpp"
#include "core/explore/search/row_dealing.hpp"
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
/// Where no row changes sides, as many other rows may well hold so many that do.
constexpr double unseenEvents = 3;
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
    double squares = 0;
    double cubes = 0;
    for (const double pull : loss.pulls) {
        squares += (pull - mean) * (pull - mean);
        cubes += std::abs(pull - mean) * (pull - mean) * (pull - mean);
    }
    const double skew = squares == 0 ? 0 : marginErrors * cubes / squares / 2;
    return {loss.value, marginErrors * (skew + std::sqrt(squares * rows / (rows - 1) + skew * skew))};
}

/// NaN counts as the worst.
Loss worseOf(const Loss& a, const Loss& b) {
    return std::isnan(worstCaseOf(a)) || worstCaseOf(a) > worstCaseOf(b) ? a : b;
}

constexpr Loss noLossYet{-HUGE_VAL};

/// The same chances, dealt out in the order of the scores, and no weight below zero, so that no other order does
/// better.
ExpectedRows inOrderOf(const std::vector<double>& scores, ExpectedRows rows) {
    std::vector<double> sorted = rows.chances;
    std::ranges::sort(sorted, std::greater());
    auto next = sorted.begin();
    for (const std::uint32_t row : descendingOrder(scores)) {
        rows.chances[row] = *next++;
        rows.weights[row] = std::abs(rows.weights[row]);
    }
    return rows;
}

/// A threshold hangs on the order of the scores, so the long tail of an anomaly score counts by its logarithm.
double scoreDeparture(std::span<const double> fixed, std::span<const double> exact) {
    std::vector<double> sorted(exact.begin(), exact.end());
    std::ranges::sort(sorted);
    const double middle = sorted[sorted.size() / 2];
    const double spread = sorted[3 * sorted.size() / 4] - sorted[sorted.size() / 4];
    const auto tamed = [&](double score) { return std::asinh((score - middle) / (spread > 0 ? spread : 1)); };
    return std::inner_product(fixed.begin(), fixed.end(), exact.begin(), 0.0, std::plus(),
                              [&](double a, double b) { return std::pow(tamed(a) - tamed(b), 2); });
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

DataSet representativeRows(const DataSet& data, std::span<const std::size_t> rows) {
    DataSet some = data.taken(rows);
    if (std::vector<double> weights = mixRestorers(data, rows); !weights.empty()) {
        std::ranges::transform(some.weights(), weights, weights.begin(), std::multiplies());
        some.eventWeights = Array({}, std::move(weights));
    }
    return some;
}

} // namespace

GaugeBasis::GaugeBasis(const Evaluator& evaluator, const Metric& measured, std::optional<double> largestLoss,
                       const Job& job)
    : all(evaluator), metric(measured), limit(largestLoss), floatOutputs(evaluator.floatOutputs(job)) {
    const DataSet& data = *evaluator.data();
    if (!std::ranges::all_of(floatOutputs[data.output].doubles(), [](double value) { return std::isfinite(value); })) {
        fail("some outputs of the float model are not finite, so there is no loss to search by; check that the data "
             "is scaled as it was for training");
    }
    if (metric.needs == Metric::Needs::ClassLabels) {
        logits = Logits::of(floatOutputs[data.output]);
        chanceModels = {{.offsets = std::vector<double>(logits.classes)}};
    }
    weights = RowWeights::of(data, data.labels ? sizeOf(data.labels->names) : logits.classes);
    if (metric.needs == Metric::Needs::ClassLabels && data.labels) {
        requireMeaningfulLabels(data, floatOutputs);
        chanceModels = plausibleChanceModels(logits, data.labels->indices(), weights.ofRows);
    }
}

LossGauge::LossGauge(const GaugeBasis& basis, std::span<const std::size_t> rows,
                     std::optional<std::size_t> layerCacheBytes)
    : basis_(basis), evaluator_(basis.all.sharedModel(), representativeRows(*basis.all.data(), rows), layerCacheBytes),
      weights_(basis.weights.taken(rows)) {
    std::ranges::transform(mixRestorers(*basis.all.data(), rows), weights_.ofRows, weights_.ofRows.begin(),
                           std::multiplies());
    const DataSet& data = *evaluator_.data();
    const Metric& metric = basis.metric;
    if (effectiveRows(weights_.ofRows) < 2 || (data.labels && std::ranges::count(metricsFor(data), &metric) == 0)) {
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
    const double rate = evaluator_.data()->workingPoint.share;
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
        if (labels && (std::ranges::count(labels->indices(), signal) == 0 || weights_.ofClasses[signal] == 0)) {
            continue;
        }
        const std::vector<double> own = columnOf(scores.doubles(), scores.sampleSize(), column);
        RankedClass ranked{
            column, {}, {own, inOrderOf(own, ExpectedRows::of(signal, chances.front(), weights_)), wide}};
        for (const std::vector<double>& each : chances) {
            ranked.rankings.emplace_back(own, ExpectedRows::of(signal, each, weights_), band);
        }
        classes_.push_back(std::move(ranked));
    }
}

/// The effective rows of each class that has any. Without labels, those to expect.
std::vector<double> LossGauge::classSizes() const {
    const std::optional<Labels>& labels = evaluator_.data()->labels;
    std::vector<double> sizes(weights_.ofClasses.size());
    if (labels) {
        std::vector<std::vector<double>> ofClasses(sizes.size());
        for (std::size_t row = 0; row < rows(); ++row) {
            ofClasses[labels->indices()[row]].push_back(weights_.ofRows[row]);
        }
        std::ranges::transform(ofClasses, sizes.begin(), effectiveRows);
        std::erase(sizes, 0.0);
        return sizes;
    }
    const double worth = effectiveRows(weights_.ofRows) / static_cast<double>(rows());
    const std::vector<double> chances = basis_.chanceModels.front().chancesOf(logits_);
    for (std::size_t i = 0; i < chances.size(); ++i) {
        sizes[i % sizes.size()] += worth * chances[i];
    }
    std::ranges::replace_if(sizes, [](double size) { return size < 1; }, 1.0);
    return sizes;
}

/// What one row that changes sides does to the metric; 0 if the metric has no such steps.
double LossGauge::resolution() const {
    const DataSet& data = *evaluator_.data();
    const Metric& metric = basis_.metric;
    const double samples = data.eventWeights ? effectiveRows(data.weights()) : static_cast<double>(rows());
    if (!metric.higherIsBetter || metric.needs == Metric::Needs::Nothing) {
        return 0;
    }
    const bool ranks = method_ == Method::Ranking || metric.needs == Metric::Needs::AnomalyLabels;
    if (!ranks) {
        return 1 / samples / ClassLayout::of(floatOutputs_[data.output].sampleShape(), *data.classAxis).positions;
    }
    const std::vector<double> sizes = classSizes();
    const double signal = std::ranges::min(sizes);
    const double background = std::min(std::reduce(sizes.begin(), sizes.end()) - signal, samples);
    const double share = !isEfficiency(metric) ? 1 : method_ == Method::Ranking ? data.workingPoint.share : 0;
    const double averaged = isOfWorstClass(metric) ? 1 : std::max(sizeOf(classes_), 1);
    return 1 / (signal * std::max(share * background, 1.0) * averaged);
}

Loss LossGauge::lossOf(const Design& design, const Job& job) const {
    const std::vector<Array> outputs = evaluator_.fixedOutputs(design, job);
    Loss loss = lossOf(design, outputs, 1, job);
    // That none of a few rows changed sides says little. With errors so many times larger, so many times more do.
    if (magnification_ > 1) {
        const Loss larger = lossOf(design, magnified(outputs, floatOutputs_, magnification_), magnification_, job);
        loss.margin = std::max(*loss.margin, worstCaseOf(larger) / magnification_ - loss.value);
    }
    const int scored = evaluator_.data()->output;
    if (worstCaseOf(loss) == 0 && !std::ranges::equal(outputs[scored].doubles(), floatOutputs_[scored].doubles())) {
        loss.margin = *loss.margin + unseenEvents * resolution() / magnification_;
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
                                                               weights_, magnification)));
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
    SampledLoss loss{lutra::lossOf(metric, floatScore_, score).value,
                     {score.influence->begin(), score.influence->end()}};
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
    const std::span<const double> weights = evaluator_.data()->weights();
    std::vector<double> errors(rows());
    for (std::size_t output = 0; output < outputs.size(); ++output) {
        const std::span<const double> fixed = outputs[output].doubles();
        const std::span<const double> exact = floatOutputs_[output].doubles();
        const std::size_t size = outputs[output].sampleSize();
        for (std::size_t i = 0; i < fixed.size(); ++i) {
            const bool counts = weightOf(weights, i / size) != 0;
            errors[i / size] = std::max(errors[i / size], counts ? std::abs(fixed[i] - exact[i]) : 0);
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

double LossGauge::squaredDeparture(const Array& fixed, const Array& exact) const {
    const DataSet& data = *evaluator_.data();
    const bool ranks = basis_.metric.needs == Metric::Needs::AnomalyLabels;
    if (ranks && !data.targets) {
        return scoreDeparture(fixed.doubles(), exact.doubles());
    }
    // The rare events that decide an anomaly trigger's threshold often weigh the least.
    const std::span<const double> weights = ranks ? std::span<const double>() : data.weights();
    const double* first = fixed.doubles().data();
    const double* right = exact.doubles().data();
    const std::size_t size = exact.sampleSize();
    double sum = 0;
    for (std::size_t row = 0; row < rows(); ++row) {
        const double weight = std::abs(weightOf(weights, row));
        for (std::size_t i = row * size; i < (row + 1) * size; ++i) {
            sum += weight * (first[i] - right[i]) * (first[i] - right[i]);
        }
    }
    return sum;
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
            harm += squaredDeparture(outputs[output], floatOutputs_[output]);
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
