#include "tests/benchmarks/measurements.hpp"

#include "core/base/utility.hpp"
#include "core/compile/lower/lower.hpp"
#include "core/explore/compress/training/student.hpp"
#include "core/explore/compress/training/trainee.hpp"
#include "core/explore/diagnosis/findings.hpp"
#include "core/explore/diagnosis/trace.hpp"
#include "core/explore/evaluation/evaluator.hpp"
#include "core/run/emulator/emulator.hpp"
#include "core/run/reference/reference.hpp"
#include "tests/benchmarks/floor.hpp"

#include <algorithm>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace lutra::benchmarks {
namespace {

std::int64_t multipliesIn(const Program& program, const std::vector<Node>& nodes) {
    std::int64_t total = 0;
    for (const Node& node : nodes) {
        if (const auto* scan = std::get_if<primitives::Scan>(&node.primitive)) {
            total += program.shapeOf(scan->sequence)[0] * multipliesIn(program, scan->body);
        } else if (const auto* contract = std::get_if<primitives::Contract>(&node.primitive)) {
            const std::int64_t depth = program.sizeOf(contract->weights) / program.shapeOf(contract->weights).back();
            total += depth * program.sizeOf(node.output);
        } else if (const auto* product = std::get_if<primitives::MatMul>(&node.primitive)) {
            total += std::int64_t{program.shapeOf(product->left).back()} * program.sizeOf(node.output);
        }
    }
    return total;
}

std::int64_t heapBytes() {
#ifdef __GLIBC__
    const auto heap = mallinfo2();
    return static_cast<std::int64_t>(heap.uordblks + heap.hblkhd);
#else
    return 0;
#endif
}

Work emulation(const Subject& subject) {
    return [&subject, plan = compile(*subject.model, subject.design)](int) {
        emulate(plan, subject.data.inputs, subject.job);
    };
}

Work floatRun(const Subject& subject) {
    return [&subject, program = lowerExactly(*subject.model)](int) {
        runFloat(program, subject.data.inputs, subject.job);
    };
}

template <Products Kind>
Work bareProducts(const Subject& subject) {
    const auto count = multipliesOf(subject) * static_cast<std::int64_t>(subject.data.samples());
    return [count](int) { [[maybe_unused]] const volatile int sink = multiplyBare(Kind, count); };
}

/// The first steps of a compression, while nothing is pruned, on as many samples as the data has.
Work trainingSteps(const Subject& subject) {
    using namespace training;
    const Model& model = *subject.model;
    const DataSet rows = subject.data.slice(0, 4096);
    const RowTable inputs(rows.inputs);
    const RowTable outputs(runFloat(lowerExactly(model), rows.inputs));
    const Objective objective(model, Function::Linear, {}, outputs);
    const auto classroom = std::make_shared<const Classroom>(Student(model, model, {}, objective).network(),
                                                             Lessons(inputs, objective.targetsFor(inputs, outputs)));
    const Outlook outlook = Trainee(*classroom, 0, 1, subject.job).lookAround(1);
    Stint stint = freeStint(outlook, 1e-3F);
    stint.grids = outlook.grids;
    stint.blocksPerStep = 4;
    stint.steps = static_cast<int>(subject.data.samples()) / (stint.blocksPerStep * passSamples);
    return [&subject, classroom, graph = outlook.graph, stint](int) {
        std::vector<float> values = classroom->start.values;
        Draws draws(1);
        Descent(values.size()).run(graph, values, stint, classroom->lessons, draws, subject.job);
    };
}

/// From the design to the findings.
Work tracing(const Subject& subject) {
    return [&subject](int) {
        const auto plan = std::make_shared<const Plan>(compile(*subject.model, subject.design));
        diagnose(*subject.model, traceModel(*subject.model, plan, subject.data.inputs, {}, subject.job));
    };
}

void estimatePlan(const Subject& subject, const Plan& plan) {
    estimate(*subject.model, plan, schedule(*subject.model, plan, subject.design));
}

Work estimation(const Subject& subject) {
    return [&subject, plan = compile(*subject.model, subject.design)](int) { estimatePlan(subject, plan); };
}

Work planAndEstimation(const Subject& subject) {
    return [&subject](int) { estimatePlan(subject, compile(*subject.model, subject.design)); };
}

/// From a new result type for one layer to the AUC and the estimate. Repetitions use ap_fixed<15,6>, <14,6> and so on.
Work editOf(const Subject& subject, LayerId layer) {
    const ScoreOptions options{.metrics = {"auc"}};
    const auto evaluator = std::make_shared<const Evaluator>(subject.model, subject.data);
    evaluator->evaluate(subject.design, subject.job, options);
    return [&subject, evaluator, options, layer](int repetition) {
        constexpr int widths = 8;
        Design design = subject.design;
        design.set(Scope::layer(subject.model->layers[layer].name), knobs::result,
                   FixedType{15 - repetition % widths, 6 + repetition / widths});
        evaluator->evaluate(design, subject.job, options);
    };
}

Work editOfInput(const Subject& subject) {
    return editOf(subject, subject.model->inputs.front());
}

Work editOfLastLayer(const Subject& subject) {
    return editOf(subject, subject.model->outputs.front().layer);
}

} // namespace

const std::map<std::string, Measurement>& measurements() {
    static const std::map<std::string, Measurement> all{
        {"emulate", emulation},
        {"float", floatRun},
        {"exact-floor", bareProducts<Products::Exact>},
        {"truncated-floor", bareProducts<Products::Truncated>},
        {"float-floor", bareProducts<Products::Float>},
        {"train", trainingSteps},
        {"trace", tracing},
        {"estimate", estimation},
        {"plan-estimate", planAndEstimation},
        {"edit-input", editOfInput},
        {"edit-last", editOfLastLayer},
    };
    return all;
}

std::int64_t multipliesOf(const Subject& subject) {
    const Program program = lowerExactly(*subject.model);
    return multipliesIn(program, program.nodes);
}

std::int64_t workingBytesOf(const Subject& subject) {
    const Plan plan = compile(*subject.model, subject.design);
    std::int64_t most = 0;
    Job job = subject.job;
    job.progress = [&](double) { most = std::max(most, heapBytes()); };
    const std::vector<Array> outputs = emulate(plan, subject.data.inputs, job);
    return most - heapBytes();
}

} // namespace lutra::benchmarks
