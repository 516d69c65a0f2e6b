#include "core/explore/evaluation/evaluator.hpp"

#include "core/base/utility.hpp"
#include "core/compile/lower/lower.hpp"
#include "core/explore/diagnosis/settle.hpp"
#include "core/explore/evaluation/large_outputs.hpp"
#include "core/explore/evaluation/memo.hpp"
#include "core/hardware/machine/machine.hpp"
#include "core/model/anomaly_score.hpp"
#include "core/project/store/records.hpp"
#include "core/run/emulator/caching_emulator.hpp"
#include "core/run/reference/reference.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>

namespace lutra {
namespace {

/// Plans and outputs are large and soon made again; scores are small.
constexpr std::size_t plansKept = 16;
constexpr std::size_t outputsKept = 3;
constexpr std::size_t machinesKept = 4;
constexpr std::size_t floatScoresKept = 4;
constexpr std::size_t comparisonsKept = 4096;

struct Comparisons {
    Scores floatScores;
    Scores fixedScores;
    std::map<std::string, Loss, std::less<>> losses;
};

struct CountedMachine {
    std::shared_ptr<const Machine> machine;
    Estimate estimate;
};

Hash hashOf(const ScoreOptions& options, const WorkingPoint& point) {
    Hasher hasher;
    for (const std::string& id : options.metrics) {
        hasher.add(id);
    }
    return hasher.add(std::bit_cast<std::uint64_t>(point.share)).add(options.intervals ? 1 : 0).value();
}

/// The influences, a number for each sample, have done their work once the losses are known.
Comparisons compared(Scores floatScores, Scores fixedScores) {
    Comparisons result{std::move(floatScores), std::move(fixedScores)};
    for (auto& [id, fixedScore] : result.fixedScores) {
        Score& floatScore = result.floatScores.at(id);
        result.losses[id] = lossOf(metricOf(id), floatScore, fixedScore);
        floatScore.influence.reset();
        fixedScore.influence.reset();
    }
    return result;
}

/// The first value that is not finite, with its sample.
std::optional<std::pair<std::size_t, double>> firstNonFinite(const Array& output, const Job& job) {
    const auto step = ceilDivide<std::size_t>(1 << 18, output.sampleSize());
    for (std::size_t first = 0; first < output.samples(); first += step) {
        job.throwIfStopped();
        const Array block = output.slice(first, step);
        const std::span<const double> values = block.doubles();
        const auto bad = std::ranges::find_if(values, [](double value) { return !std::isfinite(value); });
        if (bad != values.end()) {
            return std::pair(first + (bad - values.begin()) / output.sampleSize(), *bad);
        }
    }
    return std::nullopt;
}

Notices nonFiniteOutputs(const Model& model, const std::vector<Array>& outputs, const Job& job) {
    Notices notices;
    for (std::size_t i = 0; i < outputs.size(); ++i) {
        if (const auto bad = firstNonFinite(outputs[i], job)) {
            notices.push_back(fmt::format("{}: in float, sample {} (from 0) gives {}, so some scores are undefined; "
                                          "check that the data is scaled as it was for training",
                                          model.layers[model.outputs[i].layer].name, bad->first, bad->second));
        }
    }
    return notices;
}

void append(Notices& notices, const Notices& more) {
    notices.insert(notices.end(), more.begin(), more.end());
}

const DataSet& required(const std::optional<DataSet>& data) {
    if (!data) {
        fail("there is no data to run the model on");
    }
    return *data;
}

} // namespace

struct Evaluator::Caches {
    Memo<std::shared_ptr<const Program>> exactProgram{1};
    Memo<std::vector<Array>> floatOutputs{1};
    Memo<Notices> floatNotices{1};
    Memo<Scores> floatScores{floatScoresKept};
    Memo<std::shared_ptr<const Plan>> plans{plansKept};
    Memo<CountedMachine> machines{machinesKept};
    Memo<std::vector<Array>> fixedOutputs{outputsKept};
    Memo<CountedRun> countedRuns{1};
    Memo<Design> movedDefaults{1};
    Memo<Comparisons> comparisons{comparisonsKept};
    std::optional<CachingEmulator> emulator;
    std::atomic<bool> hasRunFloat = false;
    std::atomic<std::size_t> emulations = 0;
};

Evaluator::Evaluator(std::shared_ptr<const Model> model, std::optional<DataSet> data,
                     std::optional<std::size_t> layerCacheBytes)
    : model_(std::move(model)), data_(std::move(data)), caches_(std::make_shared<Caches>()) {
    if (data_) {
        caches_->emulator.emplace(data_->inputs, layerCacheBytes.value_or(CachingEmulator::defaultBudget));
    }
}

Evaluator::Evaluator(const Evaluator& other, const WorkingPoint& point)
    : model_(other.model_), data_(other.data_), caches_(other.caches_) {
    if (data_) {
        data_->workingPoint = point;
    }
}

Evaluator::~Evaluator() = default;

Evaluation Evaluator::evaluate(const Design& design, const Job& job, const ScoreOptions& options,
                               GraphEffort effort) const {
    Evaluation evaluation = estimateOnly(design, job.quiet(), effort);
    addScores(evaluation, job, options);
    return evaluation;
}

Evaluation Evaluator::estimateOnly(const Design& design, const Job& job, GraphEffort effort) const {
    Evaluation evaluation = planned(design);
    evaluation.schedule = std::make_shared<const Schedule>(schedule(*model_, *evaluation.plan, design, effort, job));
    append(evaluation.notices, evaluation.schedule->notices);
    const Target& target = evaluation.schedule->target;
    if (!target.isVerilog()) {
        evaluation.estimate =
            std::make_shared<const Estimate>(estimate(*model_, *evaluation.plan, *evaluation.schedule));
        return evaluation;
    }
    // The parts file may have changed since, so the part's size is taken anew, and its family is in the key.
    Hasher key;
    key.add(hashOf(design)).add(static_cast<std::uint64_t>(effort)).add(static_cast<std::uint64_t>(target.part.family));
    CountedMachine counted = caches_->machines.get(key.value(), job, [&] {
        const auto machine =
            std::make_shared<const Machine>(buildMachine(*model_, *evaluation.plan, *evaluation.schedule, effort, job));
        return CountedMachine{machine, countedEstimate(*machine, target, effort)};
    });
    counted.estimate.target = target;
    evaluation.machine = std::move(counted.machine);
    evaluation.estimate = std::make_shared<const Estimate>(std::move(counted.estimate));
    return evaluation;
}

Evaluation Evaluator::glance(const Design& design, const Job& job, const ScoreOptions& options) const {
    Evaluation evaluation;
    try {
        evaluation = estimateOnly(design, job.quiet(), GraphEffort::Quick);
    } catch (const Error& refusal) {
        // What is wrong with the design itself is thrown again here.
        evaluation = outlined(design);
        evaluation.notices.emplace_back(refusal.what());
    }
    addScores(evaluation, job, options);
    return evaluation;
}

Evaluation Evaluator::outlined(const Design& design) const {
    Evaluation evaluation = planned(design);
    evaluation.schedule = std::make_shared<const Schedule>(outlineSchedule(*model_, *evaluation.plan, design));
    append(evaluation.notices, evaluation.schedule->notices);
    return evaluation;
}

Evaluation Evaluator::scoreOnly(const Design& design, const Job& job, const ScoreOptions& options) const {
    Evaluation evaluation = planned(design);
    addScores(evaluation, job, options);
    return evaluation;
}

Evaluation Evaluator::planned(const Design& design) const {
    if (addedScoreOf(design) != model_->score) {
        fail("this design has another anomaly score or cut than the current one; adopt it first");
    }
    Evaluation evaluation{.design = design, .plan = plan(design)};
    evaluation.notices = evaluation.plan->notices;
    return evaluation;
}

void Evaluator::addScores(Evaluation& evaluation, const Job& job, const ScoreOptions& options) const {
    if (!data_) {
        return;
    }
    for (const std::string& id : options.metrics) {
        requireMetric(id, *data_);
    }
    // Of derived outputs, the work is in the scoring.
    const auto scoringOf = [&](const Job& half) { return keepsOutputs() ? half.quiet() : half; };
    const double floatShare = caches_->hasRunFloat ? 0 : 0.5;
    const Job floatJob = job.part(0, floatShare);
    const Job fixedJob = job.part(floatShare, 1);
    const std::vector<Array> exact = floatOutputsToScore(floatJob);
    const Hash scoring = hashOf(options, data_->workingPoint);
    const Hash key = Hasher().add(evaluation.design.numericHash()).add(scoring).value();
    Comparisons result = caches_->comparisons.get(key, job, [&] {
        const Scores ofFloat = caches_->floatScores.get(
            scoring, job, [&] { return computeScores(*data_, exact, exact, options, scoringOf(floatJob)); });
        caches_->hasRunFloat = true;
        const std::vector<Array> outputs = fixedOutputsToScore(evaluation.design, fixedJob);
        return compared(ofFloat, computeScores(asReceivedBy(*evaluation.plan, *data_), outputs, exact, options,
                                               scoringOf(fixedJob), ofFloat));
    });
    const auto isUndefined = [](const auto& entry) { return !std::isfinite(entry.second.value); };
    if (keepsOutputs() || std::ranges::any_of(result.floatScores, isUndefined)) {
        append(evaluation.notices,
               caches_->floatNotices.get(0, job, [&] { return nonFiniteOutputs(*model_, exact, job); }));
    }
    evaluation.floatScores = std::move(result.floatScores);
    evaluation.fixedScores = std::move(result.fixedScores);
    evaluation.losses = std::move(result.losses);
}

std::shared_ptr<const Plan> Evaluator::plan(const Design& design) const {
    return caches_->plans.get(design.numericHash(), {},
                              [&] { return std::make_shared<const Plan>(compile(*model_, design)); });
}

const Program& Evaluator::exactProgram() const {
    return *sharedExactProgram();
}

std::shared_ptr<const Program> Evaluator::sharedExactProgram() const {
    return caches_->exactProgram.get(0, {}, [&] { return std::make_shared<const Program>(lowerExactly(*model_)); });
}

std::vector<Array> Evaluator::floatOutputs(const Job& job) const {
    return caches_->floatOutputs.get(0, job, [&] {
        std::vector<Array> outputs = runFloat(exactProgram(), required(data_).inputs, job);
        caches_->hasRunFloat = true;
        return outputs;
    });
}

std::vector<Array> Evaluator::fixedOutputs(const Design& design, const Job& job) const {
    required(data_);
    return caches_->fixedOutputs.get(design.numericHash(), job, [&] {
        // The points of a sweep would push out the layers of the design that the user is editing.
        const auto keep = job.background ? CachingEmulator::Keep::Nothing : CachingEmulator::Keep::Layers;
        std::vector<Array> outputs = caches_->emulator->run(*plan(design), job, keep).outputs;
        ++caches_->emulations;
        return outputs;
    });
}

bool Evaluator::keepsOutputs() const {
    return !hasLargeOutputs(*model_, required(data_).samples());
}

std::vector<Array> Evaluator::floatOutputsToScore(const Job& job) const {
    return keepsOutputs() ? floatOutputs(job) : derivedFloatOutputs(sharedExactProgram(), data_->inputs);
}

std::vector<Array> Evaluator::fixedOutputsToScore(const Design& design, const Job& job) const {
    return keepsOutputs() ? fixedOutputs(design, job) : derivedFixedOutputs(plan(design), data_->inputs);
}

CountedRun Evaluator::countedRun(const Design& design, const Job& job) const {
    const std::shared_ptr<const Plan> planned = plan(design);
    // By the values and not by the design: settling that moves nothing must not cost a second run.
    Hasher key;
    for (const BoundValue& value : planned->values) {
        key.add(value.hash);
    }
    return caches_->countedRuns.get(key.value(), job, [&] {
        return keepsOutputs() ? emulateCounting(*planned, data_->inputs, job)
                              : countedInPieces(planned, data_->inputs, job);
    });
}

Design Evaluator::movedDefaults(const Job& job) const {
    required(data_);
    return caches_->movedDefaults.get(0, job, [&] { return lutra::movedDefaults(*this, job); });
}

std::size_t Evaluator::emulations() const {
    return caches_->emulations;
}

} // namespace lutra
