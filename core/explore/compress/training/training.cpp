#include "core/explore/compress/training/training.hpp"

#include "core/base/utility.hpp"
#include "core/compile/lower/lower.hpp"
#include "core/compile/program/node_queries.hpp"
#include "core/explore/compress/training/labels.hpp"
#include "core/explore/compress/training/ladder.hpp"
#include "core/explore/compress/training/made_rows.hpp"
#include "core/run/reference/reference.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

namespace lutra {
namespace {

using namespace training;

/// So many designs are made in a turn. The number is fixed, so that the number of threads changes nothing.
constexpr int climbers = 2;

double stintWorkOf(const TrainingTask& task) {
    // A stint then takes at most about 40 ms.
    constexpr double usualWork = 2.2e8;
    return usualWork * task.effort;
}

/// How many more turns start from the float model, if the first took this work. Networks that start with other draws
/// end a tenth larger or smaller.
int restartsFor(const TrainingTask& task, double firstWork) {
    constexpr double spareStints = 450;
    constexpr double usuallyMost = 3;
    const double work = firstWork * Ladder::stintsAgain / Ladder::stintsAtFirst;
    const double most = sizeOf(task.aims) > climbers ? usuallyMost * task.effort : 0;
    return static_cast<int>(std::min(spareStints * stintWorkOf(task) / work, most));
}

/// An upper bound on workOf a graph of these nodes.
double unrolledWorkOf(const Program& program, std::span<const Node> nodes) {
    constexpr double workOfAnElement = 7;
    double work = 0;
    for (const Node& node : nodes) {
        work += stepsOf(program, node) * unrolledWorkOf(program, bodyOf(node));
        if (!onlyCopies(node)) {
            const std::optional<Factors> factors = factorsOf(program, node);
            const Window* window = slidingWindowOf(node);
            const double each = factors ? factors->depth + workOfAnElement
                                        : workOfAnElement * (window != nullptr ? cellCount(*window) : 1);
            work += each * program.sizeOf(node.output);
        }
    }
    return work;
}

/// As many as memory and the work allow.
std::size_t rowCountFor(const Program& program, const TrainingTask& task) {
    constexpr double fewestRows = 2048;
    constexpr double mostRows = 65536;
    constexpr double mostNumbers = 1 << 23;
    double numbers = 0;
    for (const std::vector<Port>* ports : {&program.inputs, &program.outputs}) {
        for (const Port& port : *ports) {
            numbers += program.sizeOf(port.value);
        }
    }
    const double affordable = 30 * stintWorkOf(task) / (1 + unrolledWorkOf(program, program.nodes));
    return static_cast<std::size_t>(std::clamp(std::min(mostNumbers / numbers, affordable), fewestRows, mostRows));
}

/// At most `count` rows, spread evenly.
DataSet thinnedOut(const DataSet& rows, std::size_t count) {
    if (rows.samples() <= count) {
        return rows;
    }
    std::vector<std::size_t> kept;
    for (std::size_t row = 0; row < count; ++row) {
        kept.push_back(row * rows.samples() / count);
    }
    return rows.taken(kept);
}

/// By their event weights, within each class. A negative weight carries a row's error as far as a positive one does.
std::vector<double> frequenciesOf(const DataSet& rows) {
    // Rows that weigh next to nothing here may stand for some that weigh more.
    constexpr double evenShare = 0.2;
    const std::span<const double> weights = rows.weights();
    const std::span<const std::int32_t> classes = rows.sampleClasses();
    std::map<int, double> sums;
    std::map<int, double> counts;
    for (std::size_t row = 0; row < weights.size(); ++row) {
        sums[classOf(classes, row)] += std::abs(weights[row]);
        ++counts[classOf(classes, row)];
    }
    std::vector<double> frequencies;
    for (std::size_t row = 0; row < weights.size(); ++row) {
        const double mean = sums[classOf(classes, row)] / counts[classOf(classes, row)];
        frequencies.push_back(std::lerp(mean > 0 ? std::abs(weights[row]) / mean : 0, 1.0, evenShare));
    }
    return frequencies;
}

bool isFinite(std::span<const float> numbers) {
    return std::ranges::all_of(numbers, [](float number) { return std::isfinite(number); });
}

/// The float model, and the rows that it teaches on.
class Teacher {
public:
    Teacher(const Model& model, const TrainingTask& task, const Job& job)
        : task_(task), stripped_(model),
          head_(task.preserved == Preserved::Classes ? stripToLogits(stripped_, task.rows.output) : Function::Linear),
          program_(lowerExactly(stripped_)), rows_(thinnedOut(task.rows, rowCountFor(program_, task))),
          realInputs_(rows_.inputs), realOutputs_(runFloat(program_, rows_.inputs, job.quiet())) {
        if (!isFinite(realInputs_.numbers) || !isFinite(realOutputs_.numbers)) {
            fail("the rows, or the float model's outputs for them, hold numbers that are not finite");
        }
        const RowRecipe recipe{.count = rowCountFor(program_, task),
                               .frequencies = frequenciesOf(rows_),
                               .favoured =
                                   Objective(stripped_, head_, task, realOutputs_).tailRows(realInputs_, realOutputs_),
                               .strays = task.preserved == Preserved::AnomalyScore,
                               .seed = task.seed};
        inputs_ = makeRows(realInputs_, recipe, job.quiet());
        outputs_ = RowTable(runFloat(program_, inputs_.toArrays(model.inputShapes()), job.quiet()));
        for (std::size_t row = 0; row < inputs_.rows(); ++row) {
            // Noise may have led outside what a logarithm or a root accepts.
            if (!isFinite(outputs_[row])) {
                std::ranges::copy(realInputs_[row % realInputs_.rows()], inputs_[row].begin());
                std::ranges::copy(realOutputs_[row % realInputs_.rows()], outputs_[row].begin());
            }
        }
    }

    const Model& stripped() const { return stripped_; }
    Objective objective() const { return {stripped_, head_, task_, outputs_}; }

    /// If the labels improve the network, it teaches in place of the float model.
    Classroom classroomFor(const ScalarNetwork& network, const Objective& objective, const Job& job) const {
        if (const std::optional<RowTable> truth = objective.trueOutputs(rows_, realOutputs_);
            truth && task_.learnsTruth) {
            const RowTable targets = objective.targetsFor(realInputs_, *truth, &realOutputs_);
            if (const auto better =
                    improvedByLabels(network, realInputs_, targets, stintWorkOf(task_), task_.seed, job)) {
                return {*better,
                        {inputs_, objective.targetsFor(inputs_, outputsOf(*better, inputs_, targets.columns))}};
            }
        }
        return {network, {inputs_, objective.targetsFor(inputs_, outputs_)}};
    }

private:
    const TrainingTask& task_;
    Model stripped_;
    Function head_;
    Program program_;
    DataSet rows_;
    RowTable realInputs_;
    RowTable realOutputs_;
    RowTable inputs_{0, 0};
    RowTable outputs_{0, 0};
};

/// The turns of a training, each of which adds a rung for each climber.
class Ascent {
public:
    Ascent(const TrainingTask& task, Ladder ladder, const std::function<double(const TrainedDesign&)>& test)
        : task_(task), ladder_(std::move(ladder)), test_(test) {}

    void run(const Job& job) {
        constexpr double firstShare = 0.15;
        const int turns = ceilDivide(sizeOf(task_.aims), climbers);
        take(0, &Ladder::climbOn, job.part(0, turns > 1 ? firstShare : 1));
        const int restarts = restartsFor(task_, ladder_.rungs().front().thinning.trainee().workDone());
        // Restarts take the place of the second turn.
        const int next = restarts > 0 ? 2 : 1;
        const double stints = restarts * Ladder::stintsAgain + (turns - next) * Ladder::stintsOn;
        const Job rest = job.part(firstShare, 1);
        int done = 0;
        const auto partOf = [&](int own) {
            done += own;
            return rest.part((done - own) / stints, done / stints);
        };
        for (int restart = 0; restart < restarts; ++restart) {
            take(1, &Ladder::climbAgain, partOf(Ladder::stintsAgain));
        }
        for (int turn = next; turn < turns; ++turn) {
            take(turn, &Ladder::climbOn, partOf(Ladder::stintsOn));
        }
        for (std::span left(task_.retreats); !left.empty() && !hasKeptLimit();) {
            const std::span aims = left.first(std::min(sizeOf(left), climbers));
            climbTo(aims, &Ladder::climbOn, job.part(1, 1));
            left = left.subspan(aims.size());
        }
    }

private:
    using Climb = Rung (Ladder::*)(double, std::uint64_t, const Job&) const;

    bool hasKeptLimit() const {
        return std::ranges::any_of(ladder_.rungs(), [](const Rung& rung) { return rung.testedShare <= 1; });
    }

    /// Until a design has kept the limit, none aims much higher than the first did.
    double aimAt(int index) const {
        const bool isSafe = ladder_.rungs().empty() || hasKeptLimit();
        return isSafe ? task_.aims[index] : std::min(task_.aims[index], 1.3 * task_.aims[index % climbers]);
    }

    void take(int turn, Climb climb, const Job& job) {
        std::vector<double> aims;
        for (int index = turn * climbers; index < std::min(sizeOf(task_.aims), (turn + 1) * climbers); ++index) {
            aims.push_back(aimAt(index));
        }
        climbTo(aims, climb, job);
    }

    void climbTo(std::span<const double> aims, Climb climb, const Job& job) {
        std::vector<std::optional<Rung>> rungs(aims.size());
        bool isFirstOnCaller = true;
        parallelFor(rungs.size(), job.quiet(), [&](std::size_t climber, int worker) {
            const bool reports = worker == 0 && std::exchange(isFirstOnCaller, false);
            const Hash seed = Hasher().add("rung").add(task_.seed).add(ladder_.rungs().size() + climber).value();
            rungs[climber] = (ladder_.*climb)(aims[climber], seed, reports ? job : job.quiet());
            rungs[climber]->aim = aims[climber];
        });
        for (std::optional<Rung>& rung : rungs) {
            const double share = test_(rung->trained);
            rung->testedShare = std::isnan(share) ? HUGE_VAL : std::max(share, 0.0);
            ladder_.add(std::move(*rung));
        }
        job.report(1);
    }

    const TrainingTask& task_;
    Ladder ladder_;
    const std::function<double(const TrainedDesign&)>& test_;
};

} // namespace

TrainingForecast forecastTraining(const Model& model, const TrainingTask& task) {
    const Program program = lowerExactly(model);
    const double work = unrolledWorkOf(program, program.nodes);
    const double stintWork = std::clamp(stintWorkOf(task), work * Trainee::shortestStint, work * Trainee::longestStint);
    const int restarts = restartsFor(task, Ladder::stintsAtFirst * stintWork);
    const int stints = climbers * (Ladder::stintsAtFirst + restarts * Ladder::stintsAgain) +
                       std::max(sizeOf(task.aims) - climbers, 0) * Ladder::stintsOn +
                       (task.learnsTruth && (task.rows.labels || task.rows.targets) ? labelStints : 0);
    // A term is multiplied once forward and twice backward.
    const double multiplyAdds = 3 * stints * stintWork;
    constexpr double usualMultiplyAddsPerSecond = 2e10;
    return {multiplyAdds, multiplyAdds / usualMultiplyAddsPerSecond};
}

void train(const Model& model, const TrainingTask& task, const Job& job,
           const std::function<double(const TrainedDesign&)>& test) {
    if (task.rows.samples() == 0) {
        fail("there are no rows to train on");
    }
    constexpr double preparing = 0.05;
    const Teacher teacher(model, task, job);
    const Objective objective = teacher.objective();
    const Student student(model, teacher.stripped(), task.base, objective);
    if (std::ranges::count(student.network().graph.parameters, ParameterRole::Weight, &ParameterTraits::role) == 0) {
        fail("'{}' has no weights that could be retrained", model.name);
    }
    const Classroom classroom = teacher.classroomFor(student.network(), objective, job.part(0, preparing));
    Trainee start(classroom, stintWorkOf(task), Hasher().add("start").add(task.seed).value(), job);
    Ascent(task, Ladder(task, student, std::move(start)), test).run(job.part(preparing, 1));
}

} // namespace lutra
