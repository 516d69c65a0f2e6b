#include "core/workbench/compressing.hpp"

#include "core/workbench/exploring.hpp"
#include "core/workbench/result_group.hpp"

#include <algorithm>

namespace lutra {
namespace {

SweepRecord groupFor(const CompressionGoal& goal) {
    return {.name = "compression, " + goal.title(),
            .kind = "compression",
            .definition = fmt::format("{}; metric {}; seed {}; effort {}; base {}; pinned {}", goal.title(),
                                      goal.limits.front().metric, goal.seed, goal.effort, toHex(hashOf(goal.base)),
                                      toHex(hashOf(goal.base.lockedPart())))};
}

} // namespace

CompressionGoal usualCompressionGoal(const Workbench& bench) {
    return {.base = bench.design(), .budget = bench.state().budget};
}

CompressionReport compressModel(const Workbench& bench, CompressionGoal goal, Destination& destination, const Job& job,
                                const CompressionWatcher& watcher, const ResultListener& listener) {
    checkGoal(goal);
    bench.requireData();
    if (bench.state().data && bench.state().data->inputs.empty()) {
        fail("a compression needs real rows: it keeps only what they need, so random samples would give a design that "
             "fails on real ones");
    }
    goal.base = settledOn(bench, goal.base, job);
    goal.reports = destination.reports();
    ResultGroup group(*bench.evaluator(), groupFor(goal), destination, listener, job);
    const auto store = [&](const CompressedDesign& design) {
        group.add(design.design, design.estimated, design.losses.front().fitted, design.losses.front().heldOut);
    };
    const auto onDesign = [&](const CompressedDesign& design) {
        if (design.meetsGoal() && destination.exists()) {
            store(design);
        }
        if (watcher.onDesign) {
            watcher.onDesign(design);
        }
    };
    CompressionReport report = compress(*bench.evaluator(), goal, job, {watcher.onForecast, onDesign});
    std::ranges::copy(lockNotices(goal.base), std::back_inserter(report.notices));
    if (report.best && destination.exists() && !goal.wholeFront) {
        group.pinAsBest(report.best->design);
        store(*report.best);
    }
    return report;
}

} // namespace lutra
