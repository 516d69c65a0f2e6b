#pragma once

#include "core/compile/program/plan.hpp"

namespace lutra {

struct Model;

/// What a trace looks at, worked out once from the model and its Plan.
struct TraceLayout {
    struct Layer {
        /// Whether it has nodes.
        bool computes = false;
        /// What it computes for other layers or as its outputs.
        std::vector<ValueId> exported;
        /// What it computes and a knob types.
        std::vector<ValueId> typed;
        /// Indices into `tables`.
        std::vector<int> tables;
        /// For a softmax, the row of each element.
        std::vector<int> softmaxRows;
    };

    TraceLayout(const Model& model, const Plan& tracedPlan);

    const Plan& plan;
    /// See referenceProgram.
    Program exact;
    std::vector<int> producers;
    std::vector<Layer> layers;
    /// The Plan's Table nodes.
    std::vector<const Node*> tables;
};

} // namespace lutra
