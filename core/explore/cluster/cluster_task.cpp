#include "core/explore/cluster/cluster_task.hpp"
#include "core/project/exported_project.hpp"

#include "core/base/files.hpp"
#include "core/base/utility.hpp"
#include "core/explore/cluster/job_folder.hpp"
#include "core/explore/sweep/sweep.hpp"
#include "core/hardware/export/project_folder.hpp"
#include "core/hardware/hls/vendor_tools.hpp"
#include "core/hardware/verilog/open_tools.hpp"
#include "core/model/anomaly_score.hpp"
#include "core/run/metrics/label_matching.hpp"

#include <set>

namespace lutra {
namespace {

void sweepTask(const JobFolder& folder, const JobOrder& order, int task, const Job& job) {
    if (order.sweep.engine != engineVersion) {
        fail("another version of Lutra submitted this sweep; use the same version on every machine");
    }
    const auto own = std::make_shared<const Model>(importModel(folder.readModel()));
    const SweepSpec spec = parseSweepSpec(order.sweep.definition, *own, order.sweep.weights);
    const std::shared_ptr<const Model> model = scoredModel(own, spec.base);
    const Evaluator evaluator(Evaluator(model, loadDataSet(order.data, *model, job.quiet())), order.workingPoint);
    if (evaluator.data()->scoringKey() != order.sweep.data) {
        fail("the data files have changed since the sweep was submitted");
    }
    std::set<std::int64_t> missing(order.tasks[task].points.begin(), order.tasks[task].points.end());
    std::uintmax_t offset = 0;
    for (const FinishedPoint& point : folder.readPoints(order, task, *model, offset)) {
        missing.erase(point.index);
    }
    computePoints(evaluator, spec, {missing.begin(), missing.end()},
                  {.commit = [&](const auto& points) { folder.appendPoints(task, points); }}, job);
}

void synthesisTask(const JobFolder& folder, const JobOrder& order, int task, const LineSink& log, const Job& job) {
    if (std::filesystem::exists(folder.reportOf(task))) {
        return;
    }
    const Model model = importModel(folder.readModel());
    const Design design = order.designOf(order.tasks[task].config, model);
    const bool isVerilog = targetOf(design).isVerilog();
    const std::filesystem::path tool = isVerilog ? findYosys() : findSynthesisTool(order.settings.tool);
    const std::filesystem::path project = folder.firmwareFolderOf(task);
    writeProject(generateProject(withScore(model, addedScoreOf(design)), design, {}, job.quiet()), project);
    const std::string report =
        readFile(isVerilog ? synthesiseVerilog(project, log, job) : synthesiseProject(project, tool, log, job));
    parseReport(report);
    writeFileAtomically(folder.reportOf(task), report);
}

} // namespace

void runClusterTask(const std::filesystem::path& folder, int task, const LineSink& log, const Job& job) {
    const JobFolder files(folder);
    const JobOrder order = files.readOrder();
    if (task < 0 || task >= sizeOf(order.tasks)) {
        fail("{}: the job has no task {}", folder.string(), task);
    }
    try {
        if (order.isSweep()) {
            sweepTask(files, order, task, job);
        } else {
            synthesisTask(files, order, task, log, job);
        }
    } catch (const Error& error) {
        // Slurm signals the vendor's tool along with this program, and that is no fault of the task.
        job.throwIfStopped();
        writeFileAtomically(files.errorOf(task), error.what());
        throw;
    }
}

} // namespace lutra
