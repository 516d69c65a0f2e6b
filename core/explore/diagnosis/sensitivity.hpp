#pragma once

#include "core/base/job.hpp"
#include "core/explore/diagnosis/type_key.hpp"
#include "core/hardware/reports/figures.hpp"
#include "core/model/design/design.hpp"

namespace lutra {

class Evaluator;

/// What taking the lowest bit off one type does, with all else unchanged.
struct TypeSensitivity {
    TypeKey key;
    FixedType type;
    FixedType narrower;
    /// How much worse the metric gets; negative if it gets better.
    double cost = 0;
    /// Estimated, as the HLS report would give them.
    Figures saved;
};

struct Sensitivity {
    /// The id of the metric.
    std::string metric;
    /// Its value for the design itself.
    double score = 0;
    /// In the order of the layers. Accumulators, tables and values that are automatic follow the others, and are
    /// left out.
    std::vector<TypeSensitivity> types;
    /// For each layer that has one of them, the largest cost among its types, or 0.
    std::map<int, double> layerCosts;
};

/// Evaluates the design once for each type. An empty metric means the data's first. Throws an Error without data.
Sensitivity measureSensitivity(const Evaluator& evaluator, const Design& design, std::string_view metric = {},
                               const Job& job = {});

} // namespace lutra
