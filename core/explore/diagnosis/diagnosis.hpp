#pragma once

#include "core/explore/diagnosis/findings.hpp"
#include "core/explore/diagnosis/trace.hpp"
#include "core/run/metrics/metrics.hpp"

#include <algorithm>

namespace lutra {

/// All that the window shows of why a design differs from float.
struct Diagnosis {
    std::shared_ptr<const Model> model;
    Trace trace;
    std::vector<Finding> findings;
    /// Empty without class labels.
    std::vector<RocCurve> floatCurves;
    std::vector<RocCurve> fixedCurves;

    /// The layer whose own error changes the outputs most.
    int mostHarmfulLayer() const {
        return static_cast<int>(std::ranges::max_element(trace.layers, {}, &LayerTrace::harm) - trace.layers.begin());
    }
};

} // namespace lutra
