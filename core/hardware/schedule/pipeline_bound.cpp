#include "core/hardware/schedule/pipeline_bound.hpp"

#include "core/base/one_of.hpp"
#include "core/base/utility.hpp"
#include "core/hardware/schedule/slices.hpp"

#include <algorithm>
#include <cmath>

namespace lutra {
namespace {

/// Logic is counted in levels, each as slow as an adder.
constexpr int multiplyLevels = 4;
constexpr int castLevels = 2;
constexpr int tableLevels = 6;
/// Reading a FIFO, and writing one.
constexpr int transferCycles = 2;
constexpr double usableClockShare = 0.7;
constexpr double series7Slowdown = 2.5;

double levelNs(const Part& part, int bits) {
    return (1 + bits / 32.0) * (part.family == DspFamily::Dsp48E1 ? series7Slowdown : 1);
}

double levelsOfReduce(const Plan& plan, const primitives::Reduce& reduce) {
    const int cells = cellCount(reduce.window);
    return (needsCellOrder(plan, reduce) ? cells * (1 + castLevels) : ceilLog2(cells)) + 3 * castLevels;
}

double levelsOf(const Plan& plan, const Schedule& schedule, const Node& node) {
    using namespace primitives;
    return std::visit(Overloaded{[](const Elementwise& p) -> double {
                                     return (p.op == Elementwise::Op::Multiply ? multiplyLevels : 1) + castLevels;
                                 },
                                 [&](const OneOf<Contract, MatMul> auto&) -> double {
                                     return multiplyLevels + ceilLog2(schedule.productOf(node.output).inputs + 1) +
                                            2 * castLevels;
                                 },
                                 [&](const Reduce& p) { return levelsOfReduce(plan, p); },
                                 [](const OneOf<Table, Gather> auto&) -> double { return tableLevels + castLevels; },
                                 [](const Concat&) -> double { return castLevels; },
                                 [](const OneOf<Move, Scan> auto&) -> double { return 0; }},
                      node.primitive);
}

} // namespace

int mostCyclesOf(const Plan& plan, const Schedule& schedule, const Stage& stage) {
    double cycles = transferCycles + stage.wordsRead + stage.wordsWritten - 2;
    for (const Node& node : stage.nodesIn(plan.program)) {
        const ValueId accumulator = accumulatorOf(node);
        const int bits = plan.typeOf(accumulator != noValue ? accumulator : node.output).width;
        const double level = levelNs(schedule.target.part, bits) / (usableClockShare * schedule.target.clockNs);
        cycles += level * levelsOf(plan, schedule, node);
        if (const auto loop = stage.loops.find(node.output); loop != stage.loops.end()) {
            cycles += loop->second.interval.value_or(1) - 1;
        }
        if (divides(node)) {
            cycles += dividerCycles(bits) * std::max(level, 1.0);
        }
    }
    return static_cast<int>(std::min<double>(std::ceil(cycles), maxTensorElements));
}

} // namespace lutra
