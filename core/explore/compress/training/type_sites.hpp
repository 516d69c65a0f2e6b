#pragma once

#include "core/explore/compress/training/trainable_model.hpp"

namespace lutra::training {

/// A knob that types values, and what training does with it.
struct TypeSite {
    enum class Treatment {
        /// It is locked, the model dictates it, or it types an index.
        Kept,
        /// Nothing costly reads it, so narrowing it would only add logic.
        Lossless,
        Learnt,
        /// Only an output reads it, so it loses low bits alone.
        LearntStep
    };
    LayerId layer = noLayer;
    std::string knob;
    Treatment treatment = Treatment::Lossless;
    /// The number of types, which repeat along the values' last axis.
    int channels = 1;
    /// The values that it types.
    std::vector<ValueId> values;

    bool isLearnt() const { return treatment == Treatment::Learnt || treatment == Treatment::LearntStep; }
};

/// The trained quantiser of each value of the Program that has one. Element i has the type at i modulo their number.
std::map<ValueId, ElementTypes> trainedTypesOf(const Program& program);

std::vector<TypeSite> findTypeSites(const TrainableModel& trainable, const Design& base);

} // namespace lutra::training
