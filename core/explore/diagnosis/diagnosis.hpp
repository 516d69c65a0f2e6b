#pragma once

#include "core/explore/diagnosis/findings.hpp"
#include "core/explore/diagnosis/trace.hpp"
#include "core/run/metrics/metrics.hpp"

namespace lutra {

class Evaluator;

/// All that the window shows of why a design differs from float.
struct Diagnosis {
    std::shared_ptr<const Model> model;
    Trace trace;
    std::vector<Finding> findings;
    /// Empty without class labels.
    std::vector<RocCurve> floatCurves;
    std::vector<RocCurve> fixedCurves;
};

/// Throws an Error if the evaluator has no data or the design cannot be built.
Diagnosis diagnoseDesign(const Evaluator& evaluator, const Design& design, const TraceOptions& options = {},
                         const Job& job = {});

} // namespace lutra
