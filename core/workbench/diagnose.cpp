#include "core/workbench/diagnose.hpp"

#include "core/base/text.hpp"
#include "core/explore/diagnosis/hardware_findings.hpp"
#include "core/explore/diagnosis/trace_files.hpp"
#include "core/project/config/hls4ml_differences.hpp"
#include "core/workbench/exploring.hpp"

#include <algorithm>

namespace lutra {
namespace {

std::vector<Array> firstInputsOf(const Workbench& bench, std::optional<std::size_t> samples) {
    const DataSet& data = bench.requireData();
    return data.slice(0, samples.value_or(data.samples())).inputs;
}

/// Names the locks that a fit would otherwise have replaced.
std::string locksLeftByFit(const Design& design) {
    constexpr std::size_t mostNamed = 4;
    const Design replaced = withoutPrecision(design);
    std::vector<std::string> names;
    for (const Design::Key& key : design.locks()) {
        if (!replaced.entries().contains(key)) {
            names.push_back(toString(key));
        }
    }
    return names.empty() ? "" : fmt::format("Locked, and left as they are: {}.", firstFewOf(names, mostNamed));
}

/// A search trades accuracy for size on purpose. While its limits are kept, the fixes for that would only undo it.
void excuseWithinLimits(std::vector<Finding>& findings, const Workbench& bench, const Job& job) {
    const LossLimits limits = bench.project() ? latestLimits(*bench.project()) : LossLimits();
    if (limits.empty() || !keepsAll(limits, bench.score({.intervals = true}, job))) {
        return;
    }
    for (Finding& finding : findings) {
        // A value that wraps may do any harm on other rows.
        if (finding.severity != Finding::Severity::Note && finding.kind != Finding::Kind::Overflow) {
            finding.severity = Finding::Severity::Note;
            finding.message += " The design keeps its limits all the same.";
        }
    }
}

} // namespace

Diagnosis traceDesign(const Workbench& bench, const TraceOptions& options, Notices& notices, const Job& job) {
    const std::vector<Array> inputs = firstInputsOf(bench, options.samples);
    const std::shared_ptr<const Plan> plan = bench.evaluator()->plan(bench.design());
    notices.insert(notices.end(), plan->notices.begin(), plan->notices.end());
    if (plan->weights) {
        notices.emplace_back("hidden layers are compared with the retrained weights in float, and the outputs with the "
                             "original model");
    }
    Diagnosis diagnosis{bench.evaluator()->sharedModel(), traceModel(bench.model(), plan, inputs, options, job)};
    if (diagnosis.trace.samples < inputs.front().samples()) {
        notices.push_back(
            fmt::format("the reference has only {} samples, so no more are traced", diagnosis.trace.samples));
    }
    diagnosis.findings = diagnose(bench.model(), diagnosis.trace);
    excuseWithinLimits(diagnosis.findings, bench, job.quiet());
    std::ranges::move(hardwareFindings(bench.model(), *plan, bench.design(), job.quiet()),
                      std::back_inserter(diagnosis.findings));
    return diagnosis;
}

Diagnosis diagnoseDesign(const Workbench& bench, const TraceOptions& options, const Job& job) {
    // The diagnosis has its Plan and its number of samples, which is all that these say.
    Notices notices;
    Diagnosis diagnosis = traceDesign(bench, options, notices, job);
    if (const DataSet& data = bench.requireData(); data.labels) {
        const Evaluator& evaluator = *bench.evaluator();
        diagnosis.floatCurves = rocCurves(data, evaluator.floatOutputs(job.quiet()), job.quiet());
        diagnosis.fixedCurves = rocCurves(asReceivedBy(*evaluator.plan(bench.design()), data),
                                          evaluator.fixedOutputs(bench.design(), job.quiet()), job.quiet());
    }
    return diagnosis;
}

void writeTrace(const Workbench& bench, const std::filesystem::path& path, std::optional<std::size_t> samples,
                const Job& job) {
    writeTraceArrays(path, bench.model(), *bench.evaluator()->plan(bench.design()), firstInputsOf(bench, samples), job);
}

FitProposal proposeFit(const Workbench& bench, const FitRequest& request, const Job& job) {
    const Model& model = bench.model();
    const Design& design = bench.design();
    const std::vector<Array>& inputs = bench.requireData().inputs;
    FitProposal proposal{.ranges = request.ranges, .locksLeft = locksLeftByFit(design)};
    if (!proposal.ranges) {
        proposal.ranges = std::make_shared<const Ranges>(measureRanges(model, design, inputs, job.part(0, 0.7)));
    }
    proposal.preview = previewFit(model, design, fitDesign(model, design, *proposal.ranges, request.options), inputs,
                                  job.part(0.7, 1), request.declined);
    requireMatch(model, proposal.preview.design, *bench.evaluator()->plan(proposal.preview.design));
    return proposal;
}

FitProposal proposeAndScoreFit(const Workbench& bench, const FitRequest& request, const Job& job) {
    FitProposal proposal = proposeFit(bench, request, job.part(0, 0.5));
    proposal.metric = bench.headlineMetric();
    const ScoreOptions options{.metrics = {proposal.metric->id}};
    proposal.before = bench.evaluate(options, job.part(0.5, 0.75));
    Workbench fitted = bench;
    fitted.setDesign(proposal.preview.design);
    proposal.after = fitted.evaluate(options, job.part(0.75, 1));
    return proposal;
}

} // namespace lutra
