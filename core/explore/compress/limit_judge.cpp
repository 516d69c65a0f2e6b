#include "core/explore/compress/limit_judge.hpp"

#include "core/explore/search/row_dealing.hpp"
#include "core/read/data/truth.hpp"

#include <algorithm>
#include <cmath>

namespace lutra {
namespace {

using Needs = Metric::Needs;

constexpr std::size_t fewestRows = 32;
/// More would slow each test more than they would narrow its margin.
constexpr std::size_t mostConfirmingRows = 30000;
/// For an efficiency more are held out, if there are any, until about so many pass the threshold.
constexpr double wantedBeyondThreshold = 100;
constexpr std::size_t mostSteeringRows = 2048;
/// The share of unlabelled rows that count as anomalies.
constexpr double standInSignal = 0.1;
/// A design loses about so many times more on new rows than on those around which it was trained.
constexpr double optimism = 1.1;

/// The input that the output seems to reproduce, if there are no targets that say otherwise.
std::optional<int> reconstructedInput(const Model& model, const DataSet& data) {
    if (data.reconstruction) {
        return data.reconstruction->input;
    }
    const int size = elementCount(model.shapeOf(model.outputs[data.output]));
    const auto input = std::ranges::find(data.inputs, size, &Array::sampleSize);
    const bool may = !data.labels && !data.classAxis && mayDetectAnomalies(data, model) && input != data.inputs.end() &&
                     (!data.targets || data.targets->hash() == input->hash());
    return may ? std::optional(static_cast<int>(input - data.inputs.begin())) : std::nullopt;
}

bool floatCanStandIn(const Metric& metric, const Model& model, const DataSet& data) {
    const Shape& output = model.shapeOf(model.outputs[data.output]);
    if (data.labels) {
        return false;
    }
    if (metric.needs == Needs::AnomalyLabels) {
        const bool isOfDistance = metric.id.starts_with("anomaly_auc_");
        return reconstructedInput(model, data) ? isOfDistance || isEfficiency(metric)
                                               : !isOfDistance && elementCount(output) == 1 && !data.targets;
    }
    return metric.needs == Needs::ClassLabels && data.builtScore.empty() &&
           (data.classAxis ? ClassLayout::of(output, *data.classAxis).positions == 1
                           : output.size() == 1 && !data.targets);
}

std::vector<const Metric*> metricsOf(const CompressionGoal& goal, const Model& model, const DataSet& data) {
    const std::vector<const Metric*> allowed = compressionMetrics(model, data);
    std::vector<const Metric*> metrics;
    for (const LossLimit& limit : goal.limits) {
        const Metric* metric = limit.metric.empty() ? allowed.front() : &metricOf(limit.metric);
        metrics.push_back(std::ranges::count(allowed, metric) > 0 ? metric : &requireMetric(metric->id, data));
    }
    return metrics;
}

std::optional<Array> reconstructedIn(const Model& model, const DataSet& data) {
    const std::optional<int> input = reconstructedInput(model, data);
    return input ? std::optional(data.inputs[*input]) : std::nullopt;
}

/// Takes the rows that the float model scores highest for the signal.
void labelAnomalies(DataSet& data, const Evaluator& evaluator, const Job& job) {
    const Array outputs = evaluator.floatOutputs(job)[data.output];
    if (const std::optional<int> input = reconstructedInput(evaluator.model(), data)) {
        data.reconstruction = {.input = *input};
        data.targets = data.inputs[*input].reshaped(outputs.sampleShape());
    }
    const std::vector<std::uint32_t> order = rankingsOf(outputs, data.targets).front();
    std::vector<std::int32_t> classes(order.size());
    const auto signals = static_cast<std::size_t>(standInSignal * static_cast<double>(order.size()));
    for (std::size_t place = 0; place < signals; ++place) {
        classes[order[place]] = 1;
    }
    data.labels = Labels::of(Labels::Kind::Anomalies, order.size(), std::move(classes), {"normal", "anomaly"},
                             Labels::Order::Given);
}

bool anyNeeds(const std::vector<const Metric*>& metrics, Needs needs) {
    return std::ranges::count(metrics, needs, &Metric::needs) > 0;
}

DataSet judgedData(const Evaluator& evaluator, const std::vector<const Metric*>& metrics, const Job& job) {
    DataSet data = *evaluator.data();
    if (!(data.workingPoint.share > 0 && data.workingPoint.share < 1)) {
        fail("the background rate must lie between 0 and 1");
    }
    if (data.samples() < fewestRows) {
        fail("{} rows are too few to train on half of them and confirm on the rest; give at least {}, and some "
             "hundreds if you can",
             data.samples(), fewestRows);
    }
    if (!data.labels && anyNeeds(metrics, Needs::ClassLabels)) {
        if (anyNeeds(metrics, Needs::AnomalyLabels)) {
            fail("an output cannot score both classes and anomalies; limit metrics of one kind");
        }
        data.classAxis = data.classAxis.value_or(0);
    } else if (!data.labels && anyNeeds(metrics, Needs::AnomalyLabels)) {
        labelAnomalies(data, evaluator, job);
    }
    return data;
}

} // namespace

std::vector<const Metric*> compressionMetrics(const Model& model, const DataSet& data) {
    std::vector<const Metric*> metrics = metricsFor(data);
    std::vector<const Metric*> stoodIn;
    for (const Metric& metric : allMetrics()) {
        if (floatCanStandIn(metric, model, data)) {
            stoodIn.push_back(&metric);
        }
    }
    // An output that is not known to score classes may as well be a regression's.
    metrics.insert(data.classAxis || !data.builtScore.empty() ? metrics.begin() : metrics.end(), stoodIn.begin(),
                   stoodIn.end());
    return metrics;
}

LimitJudge::Gauges::Gauges(const LimitJudge& judge, const Metric& metric, std::optional<double> limit, const Job& job)
    : basis(judge.all_, metric, limit, job), fitted(basis, judge.steering_, 0), heldOut(basis, judge.heldOut_, 0) {
    const auto floatScore = [&] {
        const std::vector<Array>& outputs = basis.floatOutputs;
        return computeScores(*judge.all_.data(), outputs, outputs, basis.scoreOptions(), job).at(metric.id).value;
    };
    scale = limit ? *limit : usualCompressionLoss(metric, metric.higherIsBetter ? 1 : floatScore());
}

LimitJudge::LimitJudge(const Evaluator& evaluator, const CompressionGoal& goal, const Job& job)
    : goal_(goal), metrics_(metricsOf(goal, evaluator.model(), *evaluator.data())),
      lacksLabels_(!evaluator.data()->labels && (limits(Needs::ClassLabels) || limits(Needs::AnomalyLabels))),
      all_(evaluator.sharedModel(), judgedData(evaluator, metrics_, job), 0),
      fitted_(dealingOrder(*all_.data(), goal.seed)) {
    const auto forTail =
        static_cast<std::size_t>(limitsAnEfficiency() ? wantedBeyondThreshold / all_.data()->workingPoint.share : 0);
    heldOut_ = dealOut(*all_.data(), fitted_, std::min(fitted_.size() / 2, std::max(mostConfirmingRows, forTail)), 0.5);
    std::vector<std::size_t> rows = fitted_;
    steering_ = dealOut(*all_.data(), rows, mostSteeringRows, 1);
    for (std::size_t i = 0; i < metrics_.size(); ++i) {
        gauges_.emplace_back(*this, *metrics_[i], goal.limits[i].loss, job);
    }
}

bool LimitJudge::limits(Needs needs) const {
    return anyNeeds(metrics_, needs);
}

bool LimitJudge::limitsAnEfficiency() const {
    return std::ranges::any_of(metrics_, [](const Metric* metric) { return isEfficiency(*metric); });
}

TrainingTask LimitJudge::trainingTask() const {
    TrainingTask task{.rows = all_.data()->taken(fitted_), .seed = goal_.seed, .effort = goal_.effort};
    if (limits(Needs::AnomalyLabels)) {
        task.preserved = Preserved::AnomalyScore;
        task.tail = standInSignal;
    } else if (limits(Needs::ClassLabels) || limits(Needs::PixelLabels) || limits(Needs::ClassScores)) {
        task.preserved = Preserved::Classes;
    }
    if (limitsAnEfficiency()) {
        task.tail = task.rows.workingPoint.share;
    }
    // What the truth teaches counts as a loss against float, unless the held-out labels are enough to credit it.
    const auto labelsAreTooFew = [&](const Gauges& gauges) {
        constexpr double leastRowsAtStake = 50;
        return gauges.basis.metric.needs == Needs::ClassLabels &&
               gauges.scale * static_cast<double>(heldOut_.size()) < leastRowsAtStake;
    };
    task.learnsTruth = !limits(Needs::Nothing) && !limits(Needs::ClassScores) && !limits(Needs::AnomalyLabels) &&
                       !task.rows.eventWeights && std::ranges::none_of(gauges_, labelsAreTooFew);
    return task;
}

/// How many held-out rows of background lie above the working point's threshold.
double LimitJudge::rowsBeyondThreshold() const {
    const Evaluator& heldOut = gauges_.front().heldOut.evaluator();
    const DataSet& data = *heldOut.data();
    std::vector<std::uint32_t> background =
        rankingsOf(heldOut.floatOutputs()[data.output], reconstructedIn(heldOut.model(), data)).back();
    if (limits(Needs::AnomalyLabels)) {
        std::erase_if(background, [&](std::uint32_t row) { return data.labels->indices()[row] != 0; });
    }
    double room = 0;
    for (const std::uint32_t row : background) {
        room += data.workingPoint.share * weightOf(data.weights(), row);
    }
    double rows = 0;
    for (const std::uint32_t row : background) {
        const double weight = weightOf(data.weights(), row);
        if (weight > room) {
            return rows + room / weight;
        }
        room -= weight;
        ++rows;
    }
    return rows;
}

Notices LimitJudge::caveats() const {
    constexpr double enoughBeyondThreshold = 20;
    Notices notices;
    if (lacksLabels_ && limits(Needs::AnomalyLabels)) {
        notices.push_back(fmt::format("without labels, the {:.0f}% of the rows that the float model scores highest "
                                      "stand in for the signal; give rows of real signals to confirm the limit on them",
                                      100 * standInSignal));
    }
    const DataSet& data = *all_.data();
    const bool hasTail = limitsAnEfficiency() || limits(Needs::AnomalyLabels);
    if (const double passing = hasTail ? rowsBeyondThreshold() : HUGE_VAL; passing < enoughBeyondThreshold) {
        notices.push_back(fmt::format("the rows are too few to confirm the tail: at a background rate of {:g}, only "
                                      "about {:.2g} of the held-out rows pass the threshold; give {:.0f} rows or more",
                                      data.workingPoint.share, passing,
                                      2 * static_cast<double>(heldOut_.size()) * enoughBeyondThreshold / passing));
    }
    if (const Model& model = all_.model(); model.outputs.size() > 1 && !limits(Needs::Nothing)) {
        notices.push_back(fmt::format("the limits hold for the output '{}' only; one on relative_error covers all",
                                      model.layers[model.outputs[data.output].layer].name));
    }
    return notices;
}

double LimitJudge::largestShare(const Design& design, const Job& job, double (*lossOf)(const Loss&)) const {
    constexpr double hopeless = 1e6;
    double largest = 0;
    for (const Gauges& gauges : gauges_) {
        const double share = lossOf(gauges.fitted.lossOf(design, job)) / gauges.scale;
        largest = std::max(largest, share < hopeless ? share : hopeless);
    }
    return largest;
}

double LimitJudge::fittedShare(const Design& design, const Job& job) const {
    return largestShare(design, job, [](const Loss& loss) { return loss.value; });
}

double LimitJudge::forecastShare(const Design& design, const Job& job) const {
    return optimism * largestShare(design, job, worstCaseOf);
}

std::vector<CheckedLoss> LimitJudge::confirm(const Design& design, const Job& job) const {
    std::vector<CheckedLoss> losses;
    for (const Gauges& gauges : gauges_) {
        const Metric& metric = gauges.basis.metric;
        CheckedLoss& loss = losses.emplace_back(CheckedLoss{
            {metric.id, gauges.basis.limit}, gauges.fitted.lossOf(design, job), gauges.heldOut.lossOf(design, job)});
        if (metric.needs != Needs::ClassLabels || lacksLabels_) {
            continue;
        }
        const auto countedOn = [&](const Evaluator& rows) {
            return rows.scoreOnly(design, job, gauges.basis.scoreOptions()).losses.at(metric.id);
        };
        loss.onHeldOutLabels = countedOn(gauges.heldOut.evaluator());
        loss.onAllLabels = countedOn(all_);
        loss.heldOut = reconciled(metric, loss.heldOut, *loss.onHeldOutLabels);
        // Labels that are many enough to settle it also credit a design for what it has learnt from the others.
        const bool labelsSettleIt = loss.onHeldOutLabels->margin.value_or(HUGE_VAL) < gauges.scale / 2;
        if (labelsSettleIt && worstCaseOf(*loss.onHeldOutLabels) < worstCaseOf(loss.heldOut)) {
            loss.heldOut = *loss.onHeldOutLabels;
            loss.fitted = countedOn(gauges.fitted.evaluator());
        }
    }
    return losses;
}

double LimitJudge::shareOf(const std::vector<CheckedLoss>& losses) const {
    double largest = 0;
    for (std::size_t limit = 0; limit < losses.size(); ++limit) {
        largest = std::max(largest, losses[limit].worst() / gauges_[limit].scale);
    }
    return largest;
}

Departures LimitJudge::departures(const Design& design, const Job& job) const {
    const Evaluator& heldOut = gauges_.front().heldOut.evaluator();
    const DataSet& data = *heldOut.data();
    std::vector<double> weights(data.weights().begin(), data.weights().end());
    if (data.labels && data.labels->kind == Labels::Kind::Anomalies) {
        // The working point is a share of the background alone.
        weights.resize(data.samples(), 1);
        std::ranges::transform(weights, data.labels->indices(), weights.begin(),
                               [](double weight, std::int32_t label) { return label == 0 ? weight : 0; });
    }
    return departuresOf(heldOut.floatOutputs(job)[data.output], heldOut.fixedOutputs(design, job)[data.output],
                        heldOut_, reconstructedIn(heldOut.model(), data), data.workingPoint.share, weights);
}

} // namespace lutra
