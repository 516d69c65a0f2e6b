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
#include <utility>

namespace lutra {
namespace {

using namespace training;

/// Ladders take turns at the aims. Their number is fixed, so that the number of threads changes nothing.
constexpr int ladderCount = 2;

double stintWorkOf(const TrainingTask& task) {
    // The default ladders then take at most about half a minute each.
    constexpr double usualWork = 2.2e8;
    return usualWork * task.effort;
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
                               .favoured =
                                   Objective(stripped_, head_, task, realOutputs_).tailRows(realInputs_, realOutputs_),
                               .strays = task.preserved == Preserved::Reconstruction,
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
        if (const std::optional<RowTable> truth = objective.trueOutputs(rows_, realOutputs_)) {
            const RowTable targets = objective.targetsFor(realInputs_, *truth);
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

} // namespace

TrainingForecast forecastTraining(const Model& model, const TrainingTask& task) {
    const Program program = lowerExactly(model);
    const double work = unrolledWorkOf(program, program.nodes);
    double stints = task.rows.labels || task.rows.targets ? labelStints : 0;
    for (int ladder = 0; ladder < ladderCount; ++ladder) {
        stints += Ladder::mostStints(ceilDivide(sizeOf(task.aims) - ladder, ladderCount));
    }
    // A term is multiplied once forward and twice backward.
    const double multiplyAdds =
        3 * stints * std::clamp(stintWorkOf(task), work * Trainee::shortestStint, work * Trainee::longestStint);
    constexpr double usualMultiplyAddsPerSecond = 2e10;
    return {multiplyAdds, multiplyAdds / usualMultiplyAddsPerSecond};
}

void train(const Model& model, const TrainingTask& task, const Job& job,
           const std::function<void(const TrainedDesign&)>& onDesign) {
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

    std::vector<Ladder> ladders;
    for (int ladder = 0; ladder < ladderCount; ++ladder) {
        const Hash seed = Hasher().add("ladder").add(task.seed).add(ladder).value();
        ladders.emplace_back(task, student, Trainee(classroom, stintWorkOf(task), seed, job));
    }
    // The first designs take about three times as long as the others.
    const int turns = ceilDivide(sizeOf(task.aims), ladderCount);
    const auto shareAfter = [&](int done) {
        return preparing + (done > 0 ? (1 - preparing) * (done + 2) / (turns + 2) : 0);
    };
    for (int turn = 0; turn < turns; ++turn) {
        const std::span<const double> aims = std::span(task.aims).subspan(turn * ladderCount);
        std::vector<TrainedDesign> designs(std::min(sizeOf(aims), ladderCount));
        const Job part = job.part(shareAfter(turn), shareAfter(turn + 1));
        bool isFirstOnCaller = true;
        parallelFor(designs.size(), job.quiet(), [&](std::size_t ladder, int worker) {
            const bool reports = worker == 0 && std::exchange(isFirstOnCaller, false);
            designs[ladder] = ladders[ladder].climbTo(aims[ladder], reports ? part : job.quiet());
        });
        std::ranges::for_each(designs, std::cref(onDesign));
        part.report(1);
    }
}

} // namespace lutra
