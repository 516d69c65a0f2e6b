#pragma once

#include "core/explore/compress/training/objective.hpp"
#include "core/explore/compress/training/type_sites.hpp"

namespace lutra::training {

/// A model as a network that can be trained, and the way back from that to a Design.
class Student {
public:
    /// `stripped` is `model` after stripToLogits. `model` must outlive the student.
    Student(const Model& model, const Model& stripped, const Design& base, const Objective& objective);

    /// It computes what the model does: its grids are as trained, or else so wide and fine that they lose nothing.
    const ScalarNetwork& network() const { return network_; }

    /// Steps and reaches must be powers of two. Weights are cut to 24 bits, counted from the largest of their tensor.
    Design designOf(const ScalarNetwork& trained) const;

private:
    friend class StudentBuilder;

    OwnWeights weightsOf(const ScalarNetwork& trained, const std::vector<bool>& isLive) const;

    const Model& model_;
    /// Without the types that are not locked.
    Design base_;
    TrainableModel trainable_;
    std::vector<TypeSite> sites_;
    /// For each site, the grid of each channel if it is learnt.
    std::vector<std::vector<int>> grids_;
    /// What each element of the slots has become.
    struct ElementParameter {
        int parameter = -1;
        double factor = 1;
    };
    std::vector<ElementParameter> parameters_;
    ScalarNetwork network_;
};

} // namespace lutra::training
