#include "core/explore/diagnosis/diagnosis.hpp"

#include "core/explore/evaluation/evaluator.hpp"

namespace lutra {

Diagnosis diagnoseDesign(const Evaluator& evaluator, const Design& design, const TraceOptions& options,
                         const Job& job) {
    if (!evaluator.data()) {
        fail("a diagnosis needs input data");
    }
    const DataSet& data = *evaluator.data();
    Diagnosis diagnosis{evaluator.sharedModel(),
                        traceModel(evaluator.model(), evaluator.plan(design), data.inputs, options, job)};
    diagnosis.findings = diagnose(evaluator.model(), diagnosis.trace);
    if (data.labels) {
        diagnosis.floatCurves = rocCurves(data, evaluator.floatOutputs(job.quiet()), job.quiet());
        diagnosis.fixedCurves = rocCurves(data, evaluator.fixedOutputs(design, job.quiet()), job.quiet());
    }
    return diagnosis;
}

} // namespace lutra
