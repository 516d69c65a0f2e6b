#pragma once

#include "core/model/design/design.hpp"
#include "core/model/weight_slots.hpp"

#include <cmath>

namespace lutra::testing {

/// Stands in for a compression: its own weights are the model's, rounded to whole steps.
inline Design retrainedDesign(const Model& model, double step = 0.125) {
    OwnWeights::Tensors tensors;
    for (const Layer& layer : model.layers) {
        for (const WeightSlot& slot : weightSlotsOf(layer)) {
            if (slot.weights != nullptr) {
                std::vector<double> values;
                for (const double value : slot.weights->values.values()) {
                    values.push_back(step * std::round(value / step));
                }
                tensors[{layer.name, slot.name}] = Tensor(slot.weights->values.shape(), values);
            }
        }
    }
    Design design;
    design.setWeights(OwnWeights(model, tensors));
    return design;
}

} // namespace lutra::testing
