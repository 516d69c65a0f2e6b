#pragma once

#include "core/compile/program/program.hpp"
#include "core/model/design/design.hpp"
#include "core/model/model.hpp"

#include <set>

namespace lutra::training {

/// Takes a last softmax or sigmoid off an output, and returns which it was, or Linear.
Function stripToLogits(Model& model, int output);

/// A model in the form that suits training: its weights have no quantisers, every dense or convolutional layer has a
/// bias, and normalisations are folded into their neighbours.
struct TrainableModel {
    /// What `base` locks is not folded.
    TrainableModel(Model source, const Design& base);

    struct Slot {
        OwnWeights::Place place;
        Tensor values;
        /// The index of its first element among those of all slots.
        int first = 0;
    };
    /// Where an element of a constant comes from: it is `factor` times this element of all slots, if that is not -1.
    struct Source {
        int element = -1;
        double factor = 1;
    };

    Model model;
    /// The normalisations that now multiply by 1 and add 0.
    std::set<LayerId> folded;
    /// The weights that are trained.
    std::vector<Slot> slots;
    std::vector<double> elements;
    /// The model lowered exactly. Elements of constants that have a source hold no meaningful value.
    Program program;
    /// For each value of the Program that is a constant, one for each element.
    std::vector<std::vector<Source>> sources;
};

} // namespace lutra::training
